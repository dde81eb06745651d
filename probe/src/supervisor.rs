//! Runs each check in a process of its own, so that one which is killed or hangs costs only itself.
//!
//! A worker sends each result as a line of JSON as soon as it has it. On Windows it is a thread. Where none can be
//! started, the checks run here, one after another.

use std::collections::VecDeque;
use std::io::{BufWriter, Write};
use std::sync::Mutex;
use std::time::Instant;

use schema::context::Context;
use schema::manifest::Door;
use schema::{Attempt, Finding, Outcome};

use crate::checks::{Message, Scan, Setup};
use crate::os::{self, Ending, Worker};
use crate::tasks::Check;

/// What the checks have sent.
#[derive(Clone, Default)]
pub struct Results {
    /// By check, to keep the order of the tasks.
    pub findings: Vec<Vec<Finding>>,
    pub attempts: Vec<Attempt>,
    pub context: Context,
}

impl Results {
    fn take(&mut self, index: usize, check: &Check, message: Message) {
        let context = &mut self.context;
        match message {
            Message::Attempt(attempt) => self.attempts.push(attempt),
            Message::Finding(finding) => self.findings[index].push(finding),
            Message::Unfinished(cause) => {
                drop(context.unfinished.insert(check.name.to_owned(), cause))
            }
            Message::Context(more) => {
                context.mechanisms.extend(more.mechanisms);
                context.capabilities.extend(more.capabilities);
                context.limits.extend(more.limits);
                context.wrapper = context.wrapper.take().or(more.wrapper);
                context.provider = context.provider.take().or(more.provider);
            }
        }
    }

    /// Records that `check` stopped short, and that the doors it never answered for are undecided.
    fn cut_short(&mut self, setup: &Setup, check: &Check, cause: &str, signal: Option<&str>) {
        self.context
            .unfinished
            .insert(check.name.to_owned(), cause.to_owned());
        for door in doors_of(setup, check) {
            if !self
                .attempts
                .iter()
                .any(|attempt| attempt.op == door.op && attempt.target == door.target)
            {
                let (note, signal) = (Some(cause.to_owned()), signal.map(str::to_owned));
                self.attempts.push(Attempt {
                    note,
                    signal,
                    ..door.attempt(Outcome::Undecided)
                });
            }
        }
    }
}

struct Running {
    index: usize,
    worker: Worker,
    /// The start of a line whose end has not come yet.
    partial: Vec<u8>,
}

const LATE: &str = "the deadline passed";

/// Runs the checks until `deadline`. Before a risky check runs in this process, `checkpoint` gets the results
/// so far, since there may be no afterwards.
pub fn run(
    setup: &'static Setup,
    checks: &[&'static Check],
    deadline: Instant,
    checkpoint: &dyn Fn(Results),
) -> Results {
    let mut results = Results {
        findings: vec![Vec::new(); checks.len()],
        ..Results::default()
    };
    let mut waiting: VecDeque<usize> = (0..checks.len()).collect();
    let mut running: Vec<Running> = Vec::new();
    let mut buffer = vec![0; 1 << 16];
    while Instant::now() < deadline {
        // Starting one fails when processes or descriptors run out; it is tried again when one has ended.
        while let Some(&index) = waiting.front().filter(|_| !setup.in_process) {
            let (others, check) = (running.iter().map(|running| &running.worker), checks[index]);
            let Ok(worker) = Worker::start(others, move |pipe| work(setup, check, pipe)) else {
                break;
            };
            running.push(Running {
                index,
                worker,
                partial: Vec::new(),
            });
            waiting.pop_front();
        }
        if running.is_empty() {
            run_here(setup, checks, &mut waiting, &mut results, checkpoint);
            break;
        }
        for ready in os::wait_for_output(running.iter().map(|running| &running.worker), deadline)
            .into_iter()
            .rev()
        {
            let Running {
                index,
                worker,
                partial,
            } = &mut running[ready];
            let length = worker.read(&mut buffer);
            partial.extend_from_slice(&buffer[..length]);
            let whole = partial
                .iter()
                .rposition(|byte| *byte == b'\n')
                .map_or(0, |end| end + 1);
            for line in partial[..whole]
                .split(|byte| *byte == b'\n')
                .filter(|line| !line.is_empty())
            {
                let message = serde_json::from_slice(line)
                    .unwrap_or_else(|error| Message::Unfinished(error.to_string()));
                results.take(*index, checks[*index], message);
            }
            partial.drain(..whole);
            if length == 0 {
                let Running { index, worker, .. } = running.remove(ready);
                match worker.finish() {
                    Ending::Done => {}
                    Ending::Failed(signal) => {
                        let cause = signal.map_or("it crashed".into(), |signal| {
                            format!("it was killed by {signal}")
                        });
                        results.cut_short(setup, checks[index], &cause, signal);
                    }
                }
            }
        }
    }
    for Running { index, worker, .. } in running {
        worker.abandon();
        waiting.push_back(index);
    }
    waiting
        .into_iter()
        .for_each(|index| results.cut_short(setup, checks[index], LATE, None));
    results
}

fn doors_of<'a>(setup: &'a Setup, check: &Check) -> Vec<&'a Door> {
    setup
        .manifest
        .doors
        .iter()
        .filter(|door| (check.takes)(door))
        .collect()
}

fn work(setup: &Setup, check: &Check, pipe: &mut (dyn Write + Send)) {
    let pipe = Mutex::new(BufWriter::with_capacity(1 << 15, pipe));
    let send = |message: Message| {
        let mut line = serde_json::to_vec(&message).unwrap_or_default();
        line.push(b'\n');
        if let Ok(mut pipe) = pipe.lock() {
            // Findings come by the thousand and can wait; an attempt must get out before the next one kills us.
            let urgent = !matches!(message, Message::Finding(_));
            let _ = pipe
                .write_all(&line)
                .and_then(|()| if urgent { pipe.flush() } else { Ok(()) });
        }
    };
    (check.run)(&Scan::new(setup, true, &send), &doors_of(setup, check));
}

fn run_here(
    setup: &Setup,
    checks: &[&Check],
    waiting: &mut VecDeque<usize>,
    results: &mut Results,
    checkpoint: &dyn Fn(Results),
) {
    let (risky, safe): (Vec<usize>, Vec<usize>) =
        waiting.iter().partition(|index| checks[**index].risky);
    *waiting = [safe, risky].concat().into();
    while let Some(&index) = waiting.front().filter(|_| Instant::now() < setup.deadline) {
        let check = checks[index];
        if check.risky && os::is_filtered() {
            let mut so_far = results.clone();
            waiting.iter().for_each(|index| {
                so_far.cut_short(setup, checks[*index], "the scan was killed", None)
            });
            checkpoint(so_far);
        }
        let shared = Mutex::new(&mut *results);
        let send = |message| {
            drop(
                shared
                    .lock()
                    .map(|mut results| results.take(index, check, message)),
            )
        };
        // One slow check must leave time for those after it.
        let share =
            setup.deadline.saturating_duration_since(Instant::now()) / waiting.len().min(3) as u32;
        (check.run)(
            &Scan::new(setup, false, &send).until(Instant::now() + share),
            &doors_of(setup, check),
        );
        waiting.pop_front();
    }
}
