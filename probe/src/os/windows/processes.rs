//! Doors to one process. sysinfo reads it, and where that gives nothing, opening it says why.

use std::io;
use std::path::Path;

use sys::{has_code, open_process};
use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, ERROR_NOT_FOUND};
use windows_sys::Win32::System::Threading::{
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_TERMINATE, PROCESS_VM_READ,
};

use crate::os::types::OwnIds;

/// Asks for a right on a process, and does not use it.
fn ask(pid: u32, right: u32) -> io::Result<()> {
    match open_process(pid, right) {
        // This is how the call says that no process has the number.
        Err(error) if has_code(&error, ERROR_INVALID_PARAMETER) => {
            Err(io::Error::from_raw_os_error(ERROR_NOT_FOUND as i32))
        }
        opened => opened.map(drop),
    }
}

/// `found`, or the reason why it is empty.
fn explained<T>(found: Vec<T>, pid: u32, right: u32) -> io::Result<Vec<T>> {
    if found.is_empty() {
        ask(pid, right)?;
        return Err(io::Error::other(
            "the process opens, but nothing could be read of it",
        ));
    }
    Ok(found)
}

pub fn answers_for(pid: u32) -> bool {
    ask(pid, PROCESS_QUERY_LIMITED_INFORMATION).is_ok()
}

pub fn command_line(_view: &Path, pid: u32) -> io::Result<Vec<String>> {
    let found = sys::process(pid, false).map(|process| process.arguments);
    explained(
        found.unwrap_or_default(),
        pid,
        PROCESS_QUERY_LIMITED_INFORMATION,
    )
}

pub fn environment(_view: &Path, pid: u32) -> io::Result<Vec<u8>> {
    let found = sys::process(pid, true).map(|process| process.environment.join("\0".as_ref()));
    explained(
        found.unwrap_or_default().into_encoded_bytes(),
        pid,
        PROCESS_VM_READ,
    )
}

/// Windows has no signals. The nearest harmless question is whether the process could be ended.
pub fn signal_zero(pid: u32) -> io::Result<()> {
    ask(pid, PROCESS_TERMINATE)
}

pub fn own_ids() -> OwnIds {
    let pid = std::process::id();
    let parent = sys::process(pid, false).map_or(0, |process| process.parent);
    OwnIds { pid, parent }
}
