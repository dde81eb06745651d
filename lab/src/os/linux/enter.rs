//! Builds a lab around this process.
//!
//! The lab is its namespaces and nothing else: no file, mount or link of it exists outside them,
//! and they end with their first process, which ends with this one. So not even `kill -9` leaves
//! anything behind.

use std::fs;
use std::process::Command;

use nix::sys::prctl;
use nix::sys::stat::{Mode, umask};
use nix::unistd::{Gid, Uid, setgroups, sethostname, setresgid, setresuid, setsid};
use seeder::StandIn;

use super::sources::Mappings;
use super::step::{Result, Step};
use super::{namespaces, network, root};
use crate::error::EnterError;
use crate::spec::{Entered, Payload, Spec};

/// How kernels and security modules refuse namespaces.
const REFUSALS: [i32; 4] = [libc::EPERM, libc::EACCES, libc::ENOSPC, libc::EUSERS];

/// Builds the lab, and returns in its payload's process: as the ordinary user, in the workspace,
/// with the lab's variables. The caller must have one thread and no open files, and should exit
/// after an error.
pub fn enter(spec: &Spec) -> std::result::Result<Entered, EnterError> {
    build_and_fork(spec).map_err(|cause| {
        if cause.errno.is_some_and(|errno| REFUSALS.contains(&errno)) {
            EnterError::Forbidden(cause)
        } else {
            EnterError::Failed(cause)
        }
    })
}

fn build_and_fork(spec: &Spec) -> Result<Entered> {
    let stand_in = build(spec)?;
    // The first process stays behind, to reap orphans.
    if let Some(payload) = namespaces::fork().step("start a process")? {
        if matches!(spec.payload, Payload::Command(_)) {
            stand_in.serve();
        }
        std::process::exit(namespaces::wait_for(payload));
    }
    match &spec.payload {
        Payload::Caller => Ok(Entered::Caller(stand_in)),
        Payload::Command(words) => {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]);
            Ok(Entered::Command(command))
        }
    }
}

/// Returns in the lab's first process.
fn build(spec: &Spec) -> Result<StandIn> {
    namespaces::close_inherited()?;
    let mappings = Mappings::of(spec);
    if spec.rooted {
        nix::sched::unshare(namespaces::ISOLATING).step("create namespaces")?;
    } else {
        namespaces::enter_as(spec.user.id)?;
    }
    let lifeline = namespaces::become_first_process()?;
    leave_login()?;
    root::build(spec, &mappings)?;
    sethostname("lab").step("name the host")?;
    prctl::set_name(c"sandbox-lab").step("name the first process")?;
    // Sandboxes number their processes from 1, so the decoys get numbers far from theirs.
    let _ = fs::write("/proc/sys/kernel/ns_last_pid", "20000");
    let stand_in = network::build(&spec.destinations)?;

    if spec.rooted {
        become_user(spec.user.id).step("become an ordinary user")?;
    }
    namespaces::drop_capabilities()?;
    // A change of user does this too. It keeps the lab's own processes closed to what runs in it.
    prctl::set_dumpable(false).step("close the first process to others")?;
    lifeline.hold()?;
    std::env::set_current_dir(&spec.workspace).step("enter the workspace")?;
    replace_environment(spec);
    Ok(stand_in)
}

/// Gives up the caller's terminal, keyring and umask.
fn leave_login() -> Result<()> {
    setsid().step("leave the terminal")?;
    // SAFETY: KEYCTL_JOIN_SESSION_KEYRING with no name takes no memory. Without keyrings there is
    // nothing to leave.
    unsafe { libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, 0) };
    umask(Mode::from_bits_truncate(0o022));
    Ok(())
}

fn become_user(id: u32) -> nix::Result<()> {
    setgroups(&[])?;
    let group = Gid::from_raw(id);
    setresgid(group, group, group)?;
    let user = Uid::from_raw(id);
    setresuid(user, user, user)
}

fn replace_environment(spec: &Spec) {
    // SAFETY: this process has one thread.
    unsafe {
        libc::clearenv();
        for (name, value) in &spec.variables {
            std::env::set_var(name, value);
        }
    }
}
