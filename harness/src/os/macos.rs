//! macOS: keeping children in hand. No process can adopt orphans here, so they are known by their session.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getsid};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// Children that may lead a session. The kernel gives no new process the number of a session that has members.
static LEADERS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// The kernel offers no such tie. A scan's terminal hangs up when this process dies, which ends most children.
pub fn tie_to_parent(_: &mut Command) {}

pub fn adopt_orphans() {}

/// Lets [`end_descendants`] find what `child` leaves behind.
pub fn keep_track_of(child: &Child) {
    LEADERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(child.id());
}

/// Kills this process's descendants and the members of their sessions, except `spared`, and waits until they are
/// gone. A daemon that has left both its parent and its session is out of reach.
pub fn end_descendants(spared: &[u32]) {
    let leaders = std::mem::take(&mut *LEADERS.lock().unwrap_or_else(PoisonError::into_inner));
    let (own, deadline) = (std::process::id(), Instant::now() + Duration::from_secs(3));
    let in_session = |pid: u32| {
        getsid(Some(Pid::from_raw(pid as i32)))
            .is_ok_and(|leader| leaders.contains(&(leader.as_raw() as u32)))
    };
    loop {
        let parents = living();
        let ours = |pid: u32| {
            let line = std::iter::successors(Some(pid), |pid| parents.get(pid).copied());
            // To `getsid` and `kill`, 0 means the caller.
            line.take(256)
                .take_while(|pid| *pid > 1)
                .any(|pid| pid == own || in_session(pid))
        };
        let doomed = parents
            .keys()
            .filter(|pid| **pid != own && !spared.contains(pid) && ours(**pid));
        let killed = doomed
            .filter(|pid| kill(Pid::from_raw(**pid as i32), Signal::SIGKILL).is_ok())
            .count();
        if killed == 0 || Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Each running process, with its parent.
fn living() -> HashMap<u32, u32> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let running = system
        .processes()
        .values()
        .filter(|process| process.status() != ProcessStatus::Zombie);
    running
        .map(|process| {
            (
                process.pid().as_u32(),
                process.parent().map_or(0, |pid| pid.as_u32()),
            )
        })
        .collect()
}

/// A command for `program` that can change nothing outside `folder`, which must be free of links.
pub fn writing_only_in(folder: &Path, program: &Path) -> anyhow::Result<Command> {
    const PROFILE: &str = r#"(version 1) (allow default) (deny file-write*)
        (allow file-write* (subpath (param "FOLDER")) (literal "/dev/null"))"#;
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command
        .args(["-p", PROFILE, "-D", &format!("FOLDER={}", folder.display())])
        .arg(program);
    Ok(command)
}
