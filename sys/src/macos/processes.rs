//! Telling processes apart through libproc, and ending them.

use std::io;

use crate::unix::{end_if, kill};

/// Tells a running process from any other that has, or will have, its number.
pub fn process_birth(pid: u32) -> Option<String> {
    let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
    // SAFETY: the struct is plain numbers, for which zero is a value.
    let mut found: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
    // SAFETY: the kernel writes at most `size` bytes, which is the struct's size.
    let written = unsafe {
        libc::proc_pidinfo(
            pid as i32,
            libc::PROC_PIDTBSDINFO,
            0,
            (&raw mut found).cast(),
            size,
        )
    };
    if written != size || found.pbi_status == libc::SZOMB {
        return None;
    }
    Some(format!(
        "{pid}@{}.{:06}",
        found.pbi_start_tvsec, found.pbi_start_tvusec
    ))
}

/// Kills the process if it is still the one that was born as `birth`, and waits for it to go.
pub fn end_process(pid: u32, birth: &str) -> io::Result<bool> {
    end_if(
        || process_birth(pid).as_deref() == Some(birth),
        || kill(pid),
    )
}
