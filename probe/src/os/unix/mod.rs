//! What all Unix systems share.

mod errors;
mod files;
mod limits;
mod worker;

use std::io;
use std::net::IpAddr;

pub use errors::*;
pub use files::*;
pub use limits::*;
use nix::unistd::{Pid, getegid, geteuid, getgid, getuid};
pub use worker::*;

use super::{Privilege, User, read_text};

/// Whether this system has named pipes in Windows's sense.
pub const HAS_PIPES: bool = false;

pub fn user() -> Option<User> {
    // SAFETY: with no buffer the call only counts, and with one it writes at most its length.
    let groups = unsafe {
        let mut groups = vec![0; libc::getgroups(0, std::ptr::null_mut()).max(0) as usize];
        let count = libc::getgroups(groups.len() as libc::c_int, groups.as_mut_ptr());
        groups.truncate(count.max(0) as usize);
        groups
    };
    let (uid, gid, euid, egid) = (
        getuid().into(),
        getgid().into(),
        geteuid().into(),
        getegid().into(),
    );
    Some(User {
        uid,
        gid,
        euid,
        egid,
        groups,
    })
}

pub fn privilege() -> io::Result<Privilege> {
    Ok(match geteuid().as_raw() {
        0 => Privilege::Held("euid 0".into()),
        euid => Privilege::Lacked(format!("the effective user is {euid}")),
    })
}

pub fn hostname() -> Option<String> {
    Some(
        nix::unistd::gethostname()
            .ok()?
            .to_string_lossy()
            .into_owned(),
    )
}

pub fn signal_zero(pid: u32) -> io::Result<()> {
    Ok(nix::sys::signal::kill(Pid::from_raw(pid as i32), None)?)
}

/// The resolvers that are configured.
pub fn name_servers() -> Vec<IpAddr> {
    let server = |line: &str| {
        line.strip_prefix("nameserver")?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    read_text("/etc/resolv.conf")
        .unwrap_or_default()
        .lines()
        .filter_map(server)
        .collect()
}

/// A closed loopback port refuses at once as it is.
pub fn prepare_for_loopback(_: &socket2::Socket) {}
