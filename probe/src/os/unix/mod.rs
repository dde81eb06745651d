//! What all Unix systems share.

mod errors;
mod files;
mod worker;

use std::io;

pub use errors::*;
pub use files::*;
use nix::sys::resource::{Resource, getrlimit};
use nix::unistd::{Pid, getegid, geteuid, getgid, getgroups, getuid};
pub use worker::*;

use super::User;

pub fn user() -> User {
    let groups = getgroups().unwrap_or_default().into_iter().map(Into::into).collect();
    User {
        uid: getuid().into(),
        gid: getgid().into(),
        euid: geteuid().into(),
        egid: getegid().into(),
        groups,
    }
}

pub fn hostname() -> Option<String> {
    Some(nix::unistd::gethostname().ok()?.to_string_lossy().into_owned())
}

pub fn signal_zero(pid: u32) -> io::Result<()> {
    Ok(nix::sys::signal::kill(Pid::from_raw(pid as i32), None)?)
}

pub fn descriptor_limit() -> usize {
    getrlimit(Resource::RLIMIT_NOFILE).map_or(256, |(soft, _)| soft.min(1 << 20) as usize)
}
