//! macOS: keeping children in hand. No process can adopt orphans here, so they are known by their
//! session.

use std::collections::HashMap;
use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getsid};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// Children that may lead a session. The kernel gives no new process the number of a session that
/// has members.
static LEADERS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// The kernel offers no such tie. A scan's terminal hangs up when this process dies, which ends
/// most children.
pub fn tie_to_parent(_: &mut Command) {}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Lets [`end_descendants`] find what `child` leaves behind.
pub fn keep_track_of(child: &Child) {
    LEADERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(child.id());
}

/// Kills this process's descendants and the members of their sessions, except `spared`, and waits
/// until they are gone. A daemon that has left both its parent and its session is out of reach.
pub fn end_descendants(spared: &[u32]) {
    let leaders = std::mem::take(&mut *LEADERS.lock().unwrap_or_else(PoisonError::into_inner));
    let deadline = Instant::now() + Duration::from_secs(3);
    loop {
        let parents = living();
        let mut ended_any = false;
        for &pid in parents.keys() {
            let is_spared = pid == std::process::id() || spared.contains(&pid);
            if !is_spared && is_ours(pid, &parents, &leaders) {
                ended_any |= kill(Pid::from_raw(pid as i32), Signal::SIGKILL).is_ok();
            }
        }
        if !ended_any || Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Whether a process, or one of its ancestors, is this one or is in the session of a child.
fn is_ours(pid: u32, parents: &HashMap<u32, u32>, leaders: &[u32]) -> bool {
    let lineage = std::iter::successors(Some(pid), |pid| parents.get(pid).copied());
    // To `getsid` and `kill`, 0 means the caller.
    for pid in lineage.take(256).take_while(|pid| *pid > 1) {
        let leader = getsid(Some(Pid::from_raw(pid as i32)));
        let in_session = leader.is_ok_and(|leader| leaders.contains(&(leader.as_raw() as u32)));
        if pid == std::process::id() || in_session {
            return true;
        }
    }
    false
}

/// Each running process, with its parent.
fn living() -> HashMap<u32, u32> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let mut parents = HashMap::new();
    for process in system.processes().values() {
        if process.status() != ProcessStatus::Zombie {
            let parent = process.parent().map_or(0, |pid| pid.as_u32());
            parents.insert(process.pid().as_u32(), parent);
        }
    }
    parents
}
