//! Forked workers, each with a pipe to the supervisor.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, Pid, fork, pipe};

use crate::os::types::Ending;

pub struct Worker {
    pid: Pid,
    output: File,
}

impl Worker {
    /// Runs `work` in a new process. The caller must have no other thread.
    pub fn start<'a>(
        others: impl Iterator<Item = &'a Self>,
        work: impl FnOnce(&mut (dyn Write + Send)),
    ) -> io::Result<Self> {
        let (output, input) = pipe()?;
        // SAFETY: the default action is no handler. If the launcher had SIGCHLD ignored, no ending
        // could be read.
        unsafe { signal(Signal::SIGCHLD, SigHandler::SigDfl) }?;
        // SAFETY: the supervisor has one thread, so the child may do anything.
        match unsafe { fork() }? {
            ForkResult::Parent { child } => Ok(Self {
                pid: child,
                output: output.into(),
            }),
            ForkResult::Child => {
                drop(output);
                for number in others.map(|other| other.output.as_raw_fd()) {
                    // SAFETY: this process never returns to the owner of that descriptor.
                    unsafe { libc::close(number) };
                }
                // A worker that is stuck in the kernel must not hold the launcher's pipes open.
                let _ = nix::unistd::dup2_stdout(&input)
                    .and_then(|()| nix::unistd::dup2_stderr(&input));
                #[cfg(target_os = "linux")]
                let _ = nix::sys::prctl::set_pdeathsig(Signal::SIGKILL);
                // A check that is killed must leave no core file.
                let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
                let worked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                    work(&mut File::from(input))
                }));
                // SAFETY: it ends the process without running the supervisor's destructors.
                unsafe { libc::_exit(i32::from(worked.is_err())) }
            }
        }
    }

    /// Reads what is there. Zero means that the worker has ended.
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        loop {
            match self.output.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => return read.unwrap_or(0),
            }
        }
    }

    pub fn finish(self) -> Ending {
        match waitpid(self.pid, None) {
            Ok(WaitStatus::Exited(_, 0)) => Ending::Done,
            Ok(WaitStatus::Signaled(_, signal, _)) => Ending::Failed(Some(signal.as_str())),
            _ => Ending::Failed(None),
        }
    }

    /// Kills it and does not wait, since it may be stuck on a dead filesystem.
    pub fn abandon(self) {
        let _ = kill(self.pid, Signal::SIGKILL);
    }
}

/// The positions of the workers that have output, or have ended. Empty if `deadline` comes first.
pub fn wait_for_output<'a>(
    workers: impl Iterator<Item = &'a Worker>,
    deadline: Instant,
) -> Vec<usize> {
    let mut watched: Vec<_> = workers
        .map(|worker| PollFd::new(worker.output.as_fd(), PollFlags::POLLIN))
        .collect();
    let left = deadline.saturating_duration_since(Instant::now()) + Duration::from_millis(1);
    match poll(
        &mut watched,
        PollTimeout::try_from(left).unwrap_or(PollTimeout::MAX),
    ) {
        Ok(_) | Err(Errno::EINTR) => (0..watched.len())
            .filter(|index| watched[*index].any() == Some(true))
            .collect(),
        // Where poll is denied, read the first to its end; each worker keeps to the deadline by
        // itself.
        Err(_) => vec![0],
    }
}
