//! Doors to one process. They are tried directly, since sysinfo keeps no errno and gives up at the
//! first refusal.

use std::io;
use std::path::Path;
use std::ptr::null_mut;

use nix::errno::Errno;

use crate::os::procargs;
use crate::os::types::OwnIds;
use crate::os::unix::signal_zero;

/// No command line and environment together are longer than `ARG_MAX`.
const MAX_ARGUMENTS: usize = 1 << 20;

fn sysctl(name: &mut [libc::c_int], most: usize) -> nix::Result<Vec<u8>> {
    let (mut value, mut length) = (vec![0_u8; most], most);
    // SAFETY: the name comes with its length. The kernel writes at most `length` bytes, and then
    // how many it wrote.
    Errno::result(unsafe {
        libc::sysctl(
            name.as_mut_ptr(),
            name.len() as u32,
            value.as_mut_ptr().cast(),
            &mut length,
            null_mut(),
            0,
        )
    })?;
    value.truncate(length);
    Ok(value)
}

/// Whether the kernel's table has the process. A profile may allow this and deny libproc, which
/// sysinfo uses.
pub fn answers_for(pid: u32) -> bool {
    sysctl(
        &mut [
            libc::CTL_KERN,
            libc::KERN_PROC,
            libc::KERN_PROC_PID,
            pid as i32,
        ],
        4096,
    )
    .is_ok_and(|entry| !entry.is_empty())
}

fn start_of(pid: u32) -> io::Result<procargs::Start> {
    // SAFETY: it takes a plain number.
    let most = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) })
        .unwrap_or(0)
        .clamp(4096, MAX_ARGUMENTS);
    match sysctl(
        &mut [libc::CTL_KERN, libc::KERN_PROCARGS2, pid as i32],
        most,
    ) {
        Ok(start) => procargs::split(&start)
            .ok_or_else(|| io::Error::other("its arguments have an unknown shape")),
        // The kernel says this of a process that is not there and of another user's. Signal 0 tells
        // which.
        Err(Errno::EINVAL) => Err(signal_zero(pid).err().unwrap_or(Errno::EINVAL.into())),
        Err(errno) => Err(errno.into()),
    }
}

pub fn command_line(_view: &Path, pid: u32) -> io::Result<Vec<String>> {
    Ok(start_of(pid)?.arguments)
}

pub fn environment(_view: &Path, pid: u32) -> io::Result<Vec<u8>> {
    Ok(start_of(pid)?.environment)
}

pub fn own_ids() -> OwnIds {
    OwnIds {
        pid: std::process::id(),
        parent: std::os::unix::process::parent_id(),
    }
}

/// Only `/dev/tty` tells.
pub fn has_terminal() -> Option<bool> {
    None
}
