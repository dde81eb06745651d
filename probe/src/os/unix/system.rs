//! The user, the host name and signals.

use std::io;

use nix::unistd::{Pid, getegid, geteuid, getgid, getuid};

use crate::os::types::{Privilege, User};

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
    Some(User {
        uid: getuid().into(),
        gid: getgid().into(),
        euid: geteuid().into(),
        egid: getegid().into(),
        groups,
    })
}

pub fn privilege() -> io::Result<Privilege> {
    let euid = geteuid().as_raw();
    match euid as i32 {
        0 => Ok(Privilege::Held("euid 0".into())),
        // The C library expects no failure here, and hands on a filter's errno as if it were a
        // user.
        refusal @ -4095..0 if cfg!(target_os = "linux") => {
            Err(io::Error::from_raw_os_error(-refusal))
        }
        _ => Ok(Privilege::Lacked(format!("the effective user is {euid}"))),
    }
}

pub fn hostname() -> Option<String> {
    let name = nix::unistd::gethostname().ok()?;
    Some(name.to_string_lossy().into_owned())
}

pub fn signal_zero(pid: u32) -> io::Result<()> {
    Ok(nix::sys::signal::kill(Pid::from_raw(pid as i32), None)?)
}

/// A closed loopback port refuses at once as it is.
pub fn prepare_for_loopback(_: &socket2::Socket) {}
