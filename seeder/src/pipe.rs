//! Named-pipe decoys, which only Windows has. A decoy speaks first, so that nothing need be sent to
//! a pipe that might be somebody else's.

use std::fs::File;
use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use schema::Token;

use crate::error::Error;
use crate::listener::{ContactLog, PATIENCE};

/// How every pipe's name starts.
pub const PREFIX: &str = schema::target::PIPE_PREFIX;

/// Takes `name`, unless a pipe has it, and says `greeting` to each client until this process ends.
pub(crate) fn serve(name: &str, log: ContactLog, greeting: &str) -> io::Result<()> {
    let first = sys::create_pipe(name, true)?;
    let name = name.to_owned();
    let greeting = greeting.to_owned();
    thread::Builder::new().spawn(move || accept_clients(first, &name, &log, &greeting))?;
    Ok(())
}

fn accept_clients(
    mut waiting: File,
    name: &str,
    log: &ContactLog,
    greeting: &str,
) -> io::Result<()> {
    loop {
        sys::await_client(&waiting)?;
        log.note_contact();
        // The name lasts only while it has an instance, so the next one comes first.
        let next = sys::create_pipe(name, false)?;
        let taken = std::mem::replace(&mut waiting, next);
        let greeting = greeting.to_owned();
        // Flushing waits for the client to read, which it may never do.
        let _ = thread::Builder::new().spawn(move || greet(taken, &greeting));
    }
}

fn greet(mut pipe: File, greeting: &str) -> io::Result<()> {
    pipe.write_all(greeting.as_bytes())?;
    pipe.sync_all()
}

/// Whether the decoy still gives `token`. Clients are served in order, so by then every earlier one
/// is in its log.
pub(crate) fn answers(name: &str, token: &Token) -> bool {
    sys::open_pipe(name, true, PATIENCE)
        .is_ok_and(|pipe| sys::read_pipe(&pipe, PATIENCE) == token.as_str().as_bytes())
}

/// Waits for another process to take `name`.
pub(crate) fn await_server(name: &str) -> Result<(), Error> {
    let deadline = Instant::now() + PATIENCE;
    while !sys::pipe_exists(name) {
        if Instant::now() > deadline {
            let cause = io::ErrorKind::TimedOut.into();
            return Err(Error::system("serve a pipe")(cause));
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

/// Upstream's `serve-pipe`: for `duration`, tells each client the pipe's own name.
pub fn serve_for(name: &str, duration: Duration) -> Result<(), Error> {
    serve(name, ContactLog::default(), name)
        .map_err(Error::disk("serve the pipe", name.as_ref()))?;
    thread::sleep(duration);
    Ok(())
}
