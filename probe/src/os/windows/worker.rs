//! Workers are threads: Windows cannot fork, and its sandboxes refuse a call rather than kill for
//! it.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use crate::os::types::Ending;

/// A worker's ending wakes nobody, so it is looked for this often.
const GLANCE: Duration = Duration::from_millis(2);

#[derive(Clone)]
struct Output {
    unread: Arc<Mutex<VecDeque<u8>>>,
    reader: Thread,
}

impl Output {
    fn unread(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unread().extend(bytes);
        self.reader.unpark();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Worker {
    thread: JoinHandle<()>,
    output: Output,
}

impl Worker {
    /// Runs `work` in a new thread.
    pub fn start<'a>(
        _others: impl Iterator<Item = &'a Self>,
        work: impl FnOnce(&mut (dyn Write + Send)) + Send + 'static,
    ) -> io::Result<Self> {
        let output = Output {
            unread: Arc::default(),
            reader: thread::current(),
        };
        let mut input = output.clone();
        Ok(Self {
            thread: thread::Builder::new().spawn(move || work(&mut input))?,
            output,
        })
    }

    fn is_ready(&self) -> bool {
        self.thread.is_finished() || !self.output.unread().is_empty()
    }

    /// Reads what [`wait_for_output`] found. Zero means that the worker has ended.
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        self.output.unread().read(buffer).unwrap_or(0)
    }

    pub fn finish(self) -> Ending {
        self.thread
            .join()
            .map_or(Ending::Failed(None), |()| Ending::Done)
    }

    /// Leaves it to end with the process.
    pub fn abandon(self) {}
}

/// The positions of the workers that have output, or have ended. Empty if `deadline` comes first.
pub fn wait_for_output<'a>(
    workers: impl Iterator<Item = &'a Worker>,
    deadline: Instant,
) -> Vec<usize> {
    let workers: Vec<_> = workers.collect();
    loop {
        let ready: Vec<_> = (0..workers.len())
            .filter(|index| workers[*index].is_ready())
            .collect();
        if !ready.is_empty() || Instant::now() >= deadline {
            return ready;
        }
        thread::park_timeout(GLANCE);
    }
}
