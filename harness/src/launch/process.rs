//! Runs a command to its end or its time limit, keeps its output, and leaves none of its processes.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use sys::control;

/// Only the end of a longer output is kept.
const MAX_OUTPUT: usize = 16 << 20;
/// How long a wrapper's leftover children may go on writing after it has exited.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    Killed(&'static str),
    TimedOut(Duration),
    Interrupted,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(formatter, "exited with code {code}"),
            Self::Killed(signal) => write!(formatter, "was killed by {signal}"),
            Self::TimedOut(limit) => {
                write!(
                    formatter,
                    "timed out after {} and was ended; --timeout allows more",
                    humantime::format_duration(*limit)
                )
            }
            Self::Interrupted => write!(formatter, "was interrupted"),
        }
    }
}

pub struct Finished {
    pub ending: Ending,
    /// Standard output, then standard error.
    pub output: String,
}

enum Event {
    Output(usize, Vec<u8>),
    Closed,
    Ended(Ending),
}

/// Runs `command` with no standard input. Afterwards every descendant of this process is ended, except `spared`.
pub fn run(command: &mut Command, limit: Duration, spared: &[u32]) -> io::Result<Finished> {
    control::tie_to_parent(command);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    control::keep_track_of(&child);
    let (send, events) = sync_channel(64);
    let pipes: [Option<Box<dyn Read + Send>>; 2] = [
        child.stdout.take().map(|pipe| Box::new(pipe) as _),
        child.stderr.take().map(|pipe| Box::new(pipe) as _),
    ];
    for (stream, mut pipe) in pipes.into_iter().flatten().enumerate() {
        let send = send.clone();
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                if send
                    .send(Event::Output(stream, buffer[..length].to_vec()))
                    .is_err()
                {
                    return;
                }
            }
            let _ = send.send(Event::Closed);
        })?;
    }
    thread::Builder::new().spawn(move || {
        let ending = |status: std::process::ExitStatus| {
            status
                .code()
                .map_or(Ending::Killed(control::signal_name(status)), Ending::Exited)
        };
        drop(
            child
                .wait()
                .map(|status| send.send(Event::Ended(ending(status)))),
        );
    })?;

    let mut deadline = Instant::now() + limit;
    let (mut output, mut open, mut ending) = ([Vec::new(), Vec::new()], 2, None);
    while (open > 0 || ending.is_none()) && Instant::now() < deadline && !control::interrupted() {
        match events.recv_timeout(Duration::from_millis(50)) {
            Ok(Event::Output(stream, bytes)) => {
                let kept = &mut output[stream];
                kept.extend(bytes);
                kept.drain(
                    ..if kept.len() > 2 * MAX_OUTPUT {
                        kept.len() - MAX_OUTPUT
                    } else {
                        0
                    },
                );
            }
            Ok(Event::Closed) => open -= 1,
            Ok(Event::Ended(how)) => {
                (ending, deadline) = (Some(how), deadline.min(Instant::now() + GRACE))
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    control::end_descendants(spared);
    let ending = if control::interrupted() {
        Ending::Interrupted
    } else {
        ending.unwrap_or(Ending::TimedOut(limit))
    };
    Ok(Finished {
        ending,
        output: output
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .join("\n"),
    })
}
