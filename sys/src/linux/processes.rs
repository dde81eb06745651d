//! Processes and their namespaces, as `/proc` shows them.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;

use crate::unix::{end_if, kill};

/// The kinds of namespace, as `/proc/PID/ns` names them.
pub const NAMESPACES: &[&str] = &["cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts"];

/// This process's namespace of one kind, such as `net:[4026531840]`.
pub fn namespace(kind: &str) -> Option<String> {
    let link = fs::read_link(format!("/proc/self/ns/{kind}")).ok()?;
    Some(link.to_string_lossy().into_owned())
}

/// When a running process started, as the `/proc` mounted at `proc` tells.
pub fn process_start(proc: &Path, pid: u32) -> Option<String> {
    let stat = fs::read(proc.join(format!("{pid}/stat"))).ok()?;
    // The name may hold anything, so fields are counted from its closing bracket: the state, and 19
    // later the start.
    let after_name = stat.rsplit(|byte| *byte == b')').next()?;
    let mut fields = std::str::from_utf8(after_name)
        .ok()?
        .split_ascii_whitespace();
    let has_ended = matches!(fields.next()?, "Z" | "X");
    if has_ended {
        return None;
    }
    Some(format!("{pid}@{}", fields.nth(18)?))
}

/// Which process this is, as a scan spells it.
pub fn process_identity(pid: u32) -> Option<String> {
    process_start(Path::new("/proc"), pid)
}

/// Tells a running process from any other that has, or will have, its number.
pub fn process_birth(pid: u32) -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    Some(format!("{} {}", process_identity(pid)?, boot.trim()))
}

/// A process's `argv[0]`.
pub fn process_name(pid: u32) -> Option<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(line.split(|byte| *byte == 0).next()?).into_owned())
}

/// Kills the process if it is still the one that was born as `birth`, and waits for it to go.
pub fn end_process(pid: u32, birth: &str) -> io::Result<bool> {
    // A handle taken before the check cannot come to mean another process after it.
    let handle = open_handle(pid);
    end_if(
        || process_birth(pid).as_deref() == Some(birth),
        || match &handle {
            Some(handle) => kill_by_handle(handle),
            None => kill(pid),
        },
    )
}

/// A kernel that is old, or filters the call, gives none.
fn open_handle(pid: u32) -> Option<OwnedFd> {
    // SAFETY: pidfd_open takes two numbers.
    let number = Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0) }).ok()?;
    // SAFETY: the descriptor is new, and nothing else owns it.
    Some(unsafe { OwnedFd::from_raw_fd(number as RawFd) })
}

fn kill_by_handle(handle: &OwnedFd) -> nix::Result<()> {
    // SAFETY: the descriptor is open, and a null `siginfo` is allowed.
    Errno::result(unsafe {
        libc::syscall(
            libc::SYS_pidfd_send_signal,
            handle.as_raw_fd(),
            libc::SIGKILL,
            std::ptr::null::<u8>(),
            0,
        )
    })?;
    Ok(())
}

/// This program, even if its file has been replaced or is outside the lab.
pub fn own_program() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() {
        Ok(link)
    } else {
        std::env::current_exe()
    }
}
