//! Linux: the lab, the sealed control, and ending a row's processes.

mod lab;
mod mounts;
mod namespaces;
mod network;
mod root;
mod seal;

use std::collections::HashMap;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

pub use lab::{can_root_lab, enter_lab};
use nix::sys::prctl;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
pub use seal::{seal, writing_only_in};

/// Fails on a system that has no lab.
pub fn require_lab() -> anyhow::Result<()> {
    Ok(())
}

/// Has the kernel kill the child when the thread that starts it ends, as it does under `kill -9`.
pub fn tie_to_parent(command: &mut Command) {
    // SAFETY: one system call, which is safe after fork.
    unsafe { command.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)) };
}

/// Makes this process the parent of every descendant that loses its own, so that none can slip away.
pub fn adopt_orphans() {
    let _ = prctl::set_child_subreaper(true);
}

/// Adoption already keeps whatever a child leaves behind in reach.
pub fn keep_track_of(_: &Child) {}

/// Kills this process's descendants, except `spared`, and waits until they are gone.
pub fn end_descendants(spared: &[u32]) {
    let deadline = Instant::now() + Duration::from_secs(3);
    loop {
        let stats = procfs::process::all_processes()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|process| process.stat().ok());
        let parents: HashMap<i32, (i32, char)> = stats
            .map(|stat| (stat.pid, (stat.ppid, stat.state)))
            .collect();
        let own = std::process::id() as i32;
        let descends = |pid: i32| {
            std::iter::successors(Some(pid), |pid| Some(parents.get(pid)?.0))
                .skip(1)
                .take(256)
                .any(|pid| pid == own)
        };
        let living = parents.iter().filter(|(pid, (_, state))| {
            *state != 'Z' && !spared.contains(&(**pid as u32)) && descends(**pid)
        });
        // A setuid wrapper's processes refuse the signal. They end with their children, or with the lab.
        let killed = living
            .filter(|(pid, _)| kill(Pid::from_raw(**pid), Signal::SIGKILL).is_ok())
            .count();
        if killed == 0 || Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
