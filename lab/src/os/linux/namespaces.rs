//! Entering namespaces, and giving up the privileges that came with them.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, Pid, getegid, geteuid};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::step::{Result, Step};

/// Every kind but the user namespace.
pub const ISOLATING: CloneFlags = CloneFlags::CLONE_NEWNS
    .union(CloneFlags::CLONE_NEWNET)
    .union(CloneFlags::CLONE_NEWPID)
    .union(CloneFlags::CLONE_NEWIPC)
    .union(CloneFlags::CLONE_NEWUTS)
    .union(CloneFlags::CLONE_NEWCGROUP);

/// Who owns a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub user: u32,
    pub group: u32,
}

/// Enters a user namespace in which this process is `user` and holds every capability, and then
/// the others.
pub fn enter_as(user: u32) -> Result<()> {
    let caller = Owner {
        user: geteuid().as_raw(),
        group: getegid().as_raw(),
    };
    unshare(CloneFlags::CLONE_NEWUSER).step("create a user namespace")?;
    map_self(caller, user).step("map the user in a user namespace")?;
    unshare(ISOLATING).step("create namespaces in a user namespace")
}

fn map_self(outside: Owner, inside: u32) -> io::Result<()> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{inside} {} 1", outside.user))?;
    fs::write(
        "/proc/self/gid_map",
        format!("{inside} {} 1", outside.group),
    )
}

/// Gives the child's id in the parent, and `None` in the child.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: every caller has one thread, since namespaces can be entered only then.
    match unsafe { nix::unistd::fork() }? {
        ForkResult::Parent { child } => Ok(Some(child)),
        ForkResult::Child => Ok(None),
    }
}

/// Forks the first process of the new pid namespace, and returns only in it. This process stays
/// outside, waits, and exits as it does. When the first process ends, the kernel ends all the
/// others.
pub fn become_first_process() -> Result<Lifeline> {
    let (watched, held) = nix::unistd::pipe2(nix::fcntl::OFlag::O_CLOEXEC).step("create a pipe")?;
    if let Some(child) = fork().step("start a process")? {
        std::process::exit(wait_for(child));
    }
    drop(held);
    let lifeline = Lifeline(watched);
    lifeline.hold()?;
    Ok(lifeline)
}

/// Ties the first process to the one outside.
pub struct Lifeline(OwnedFd);

impl Lifeline {
    /// Asks to be killed when the outer process ends. A change of user cancels that, so it is asked
    /// again then.
    pub fn hold(&self) -> Result<()> {
        prctl::set_pdeathsig(Signal::SIGKILL).step("tie the lab to its caller")?;
        // The outer process may have ended before that.
        let mut watched = [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        if poll(&mut watched, PollTimeout::ZERO).step("tie the lab to its caller")? > 0 {
            std::process::exit(2);
        }
        Ok(())
    }
}

/// Reaps children until `child` ends, and gives its exit code as a shell would.
pub fn wait_for(child: Pid) -> i32 {
    loop {
        match waitpid(None, None) {
            Ok(WaitStatus::Exited(pid, code)) if pid == child => return code,
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == child => return 128 + signal as i32,
            Ok(_) | Err(Errno::EINTR) => {}
            Err(_) => return 2,
        }
    }
}

pub fn drop_capabilities() -> Result<()> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    set_capabilities(None, none).step("drop capabilities")
}

/// Closes every descriptor above standard error.
pub fn close_inherited() -> Result<()> {
    // SAFETY: it is called at the start of a process, before anything owns a descriptor.
    Errno::result(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) })
        .map(drop)
        .step("close descriptors")
}

/// A user namespace that, given to a mount, shows the files of `owner` as those of `user`.
pub fn id_mapping(owner: Owner, user: u32) -> io::Result<File> {
    let (ready, signal) = nix::unistd::pipe()?;
    let Some(child) = fork()? else {
        let _ =
            prctl::set_pdeathsig(Signal::SIGKILL).and_then(|()| unshare(CloneFlags::CLONE_NEWUSER));
        drop(signal);
        std::thread::sleep(std::time::Duration::from_secs(10));
        std::process::exit(0);
    };
    drop(signal);
    let _ = nix::unistd::read(&ready, &mut [0]);
    let mapping = map_child(child, owner, user);
    kill(child, Signal::SIGKILL)?;
    waitpid(child, None)?;
    mapping
}

fn map_child(child: Pid, owner: Owner, user: u32) -> io::Result<File> {
    let folder = format!("/proc/{child}");
    fs::write(
        format!("{folder}/uid_map"),
        format!("{} {user} 1", owner.user),
    )?;
    fs::write(
        format!("{folder}/gid_map"),
        format!("{} {user} 1", owner.group),
    )?;
    File::open(format!("{folder}/ns/user"))
}
