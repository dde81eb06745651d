//! Linux: keeping children in hand.

use std::collections::HashMap;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::sys::prctl;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::Stat;

/// Has the kernel kill the child when the thread that starts it ends, as it does under `kill -9`.
pub fn tie_to_parent(command: &mut Command) {
    // SAFETY: one system call, which is safe after fork.
    unsafe { command.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)) };
}

/// Makes this process the parent of every descendant that loses its own, so that none can slip
/// away.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(prctl::set_child_subreaper(true)?)
}

/// Adoption already keeps whatever a child leaves behind in reach.
pub fn keep_track_of(_: &Child) {}

/// Kills this process's descendants, except `spared`, and waits until they are gone.
pub fn end_descendants(spared: &[u32]) {
    let deadline = Instant::now() + Duration::from_secs(3);
    loop {
        let processes = processes();
        let mut ended_any = false;
        for (&pid, stat) in &processes {
            let is_spared = stat.state == 'Z' || spared.contains(&(pid as u32));
            if !is_spared && descends_from_us(stat, &processes) {
                // A setuid wrapper's processes refuse the signal. They end with their children, or
                // with the lab.
                ended_any |= kill(Pid::from_raw(pid), Signal::SIGKILL).is_ok();
            }
        }
        if !ended_any || Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn processes() -> HashMap<i32, Stat> {
    let mut processes = HashMap::new();
    for process in procfs::process::all_processes().into_iter().flatten() {
        if let Ok(stat) = process.and_then(|process| process.stat()) {
            processes.insert(stat.pid, stat);
        }
    }
    processes
}

fn descends_from_us(process: &Stat, processes: &HashMap<i32, Stat>) -> bool {
    let lineage = std::iter::successors(Some(process), |child| processes.get(&child.ppid));
    // The table is not read at one instant, so a reused number could close a loop.
    lineage
        .take(256)
        .any(|process| process.ppid as u32 == std::process::id())
}
