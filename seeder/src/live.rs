//! Decoy processes, and the processes that keep a standing socket or pipe answering. Both are this program again.
//!
//! A child does nothing until it reads its orders, which are sent only after it is in the record. If the
//! parent dies first, the pipe closes and the child ends, so no process is ever left unrecorded.

use std::io::{self, BufRead, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use schema::Token;

use crate::listener::{self, Ledger};
use crate::record::{Record, Step};
use crate::{Error, pipe};

pub const ARGUMENT: &str = "serve-decoy";

/// A process to start.
pub struct Spawn<'a> {
    /// The name that it goes by. Empty for a process that only serves `socket`; a pipe's name has it serve that.
    pub name: &'a str,
    /// Shown in its command line, and given to whoever connects to `socket`.
    pub token: &'a Token,
    /// Held in its environment.
    pub environ_token: Option<&'a Token>,
    pub socket: Option<socket2::Socket>,
    /// With none, it lives for as long as the returned child's standard input stays open.
    pub lifetime: Option<Duration>,
}

pub fn spawn(record: &mut Record, spawn: Spawn) -> Result<Child, Error> {
    let failed = || Error::system("start a decoy process");
    let mut command = Command::new(sys::own_program().map_err(failed())?);
    command
        .args([ARGUMENT, spawn.token.as_str()])
        .env_clear()
        .current_dir("/");
    command.envs(
        spawn
            .environ_token
            .map(|token| ("DECOY_SESSION_TOKEN", token.as_str())),
    );
    command.stdin(Stdio::piped()).stderr(Stdio::null());
    command.stdout(spawn.socket.map_or_else(Stdio::null, sys::socket_as_output));
    sys::detach(
        &mut command,
        if spawn.name.is_empty() {
            "sandbox-probe"
        } else {
            spawn.name
        },
    );

    let mut child = command.spawn().map_err(failed())?;
    let birth =
        sys::process_birth(child.id()).ok_or_else(|| failed()(io::ErrorKind::NotFound.into()))?;
    record.note(Step::Process {
        pid: child.id(),
        birth,
        command: spawn.name.to_owned(),
    })?;
    let orders = format!(
        "{}\n",
        spawn
            .lifetime
            .map_or(0, |lifetime| lifetime.as_millis().max(1))
    );
    child
        .stdin
        .as_mut()
        .map_or(Ok(()), |pipe| pipe.write_all(orders.as_bytes()))
        .map_err(failed())?;
    Ok(child)
}

/// If this process was started as a decoy, plays that part and exits. Every program that seeds calls this first.
pub fn serve_if_asked() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != ARGUMENT) {
        return;
    }
    let token = arguments
        .next()
        .and_then(|token| Token::try_from(token.into_string().ok()?).ok());
    let mut lines = io::stdin().lock().lines();
    if let Some(millis) = lines.next().and_then(|orders| orders.ok()?.parse().ok()) {
        if let Some(socket) = sys::output_as_socket() {
            listener::serve_stream(socket, Ledger::default(), token);
        }
        if let Some(name) = arguments.next().and_then(|name| name.into_string().ok())
            && name.starts_with(pipe::PREFIX)
            && pipe::serve(&name, Ledger::default(), &name).is_err()
        {
            std::process::exit(1);
        }
        match millis {
            0 => drop(lines.next()),
            _ => std::thread::sleep(Duration::from_millis(millis)),
        }
    }
    std::process::exit(0);
}
