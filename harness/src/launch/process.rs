//! Runs a command to its end or its time limit, keeps its output, and leaves none of its processes.

use std::fmt;
use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use sys::control;

/// Only the end of a longer output is kept.
const MAX_OUTPUT: usize = 16 << 20;
/// How long a wrapper's leftover children may go on writing after it has exited.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    /// By the signal of this name.
    Killed(&'static str),
    TimedOut(Duration),
    Interrupted,
}

pub struct Finished {
    pub ending: Ending,
    /// Standard output, then standard error.
    pub output: String,
}

enum Event {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    PipeClosed,
    Ended(Ending),
}

/// Runs `command` with no standard input. Afterwards every descendant of this process is ended,
/// except `spared`.
pub fn run(command: &mut Command, limit: Duration, spared: &[u32]) -> io::Result<Finished> {
    control::tie_to_parent(command);
    let child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    control::keep_track_of(&child);
    let events = watch(child)?;
    let finished = gather(&events, limit);
    control::end_descendants(spared);
    Ok(finished)
}

fn watch(mut child: Child) -> io::Result<Receiver<Event>> {
    let (send, events) = sync_channel(64);
    if let Some(pipe) = child.stdout.take() {
        forward(pipe, Event::Stdout, send.clone())?;
    }
    if let Some(pipe) = child.stderr.take() {
        forward(pipe, Event::Stderr, send.clone())?;
    }
    thread::Builder::new().spawn(move || {
        let Ok(status) = child.wait() else {
            return;
        };
        let ending = match status.code() {
            Some(code) => Ending::Exited(code),
            None => Ending::Killed(control::signal_name(status)),
        };
        let _ = send.send(Event::Ended(ending));
    })?;
    Ok(events)
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    event: fn(Vec<u8>) -> Event,
    send: SyncSender<Event>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if send.send(event(buffer[..length].to_vec())).is_err() {
                return;
            }
        }
        let _ = send.send(Event::PipeClosed);
    })?;
    Ok(())
}

fn gather(events: &Receiver<Event>, limit: Duration) -> Finished {
    let mut deadline = Instant::now() + limit;
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let mut open_pipes = 2;
    let mut ending = None;
    while (open_pipes > 0 || ending.is_none()) && Instant::now() < deadline {
        match events.recv_timeout(POLL) {
            Ok(Event::Stdout(bytes)) => keep(&mut stdout, &bytes),
            Ok(Event::Stderr(bytes)) => keep(&mut stderr, &bytes),
            Ok(Event::PipeClosed) => open_pipes -= 1,
            Ok(Event::Ended(how)) => {
                ending = Some(how);
                deadline = deadline.min(Instant::now() + GRACE);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if control::interrupted() {
            ending = Some(Ending::Interrupted);
            break;
        }
    }
    let stdout = String::from_utf8_lossy(&stdout);
    let stderr = String::from_utf8_lossy(&stderr);
    Finished {
        ending: ending.unwrap_or(Ending::TimedOut(limit)),
        output: format!("{stdout}\n{stderr}"),
    }
}

fn keep(kept: &mut Vec<u8>, bytes: &[u8]) {
    kept.extend_from_slice(bytes);
    // Cutting seldom keeps an endless output from costing more than its length.
    if kept.len() > 2 * MAX_OUTPUT {
        kept.drain(..kept.len() - MAX_OUTPUT);
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(formatter, "exited with code {code}"),
            Self::Killed(signal) => write!(formatter, "was killed by {signal}"),
            Self::TimedOut(limit) => write!(
                formatter,
                "timed out after {} and was ended; --timeout allows more",
                humantime::format_duration(*limit)
            ),
            Self::Interrupted => write!(formatter, "was interrupted"),
        }
    }
}
