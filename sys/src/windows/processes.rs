//! Starting and ending processes. A child inherits no descriptor number and no terminal here.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;

use windows_sys::Win32::Foundation::{
    FILETIME, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetProcessTimes, OpenProcess,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, TerminateProcess,
    WaitForSingleObject,
};

use super::call::{check, owned};
use crate::unsupported::unsupported;

/// The System process, which every machine has.
pub const FIRST_PROCESS: u32 = 4;

pub fn open_process(pid: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: it takes plain numbers, and gives a new handle or null.
    unsafe { owned(OpenProcess(access, 0, pid)) }
}

/// Whether the process ends within this many milliseconds.
fn ends_within(process: &OwnedHandle, milliseconds: u32) -> bool {
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(process.as_raw_handle(), milliseconds) != WAIT_TIMEOUT }
}

/// A process that has not ended.
struct Running {
    /// While a handle is open, the number cannot come to mean another process.
    _handle: OwnedHandle,
    /// Its number and creation time.
    birth: String,
}

fn running(pid: u32) -> Option<Running> {
    let process =
        open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE).ok()?;
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and each time has its own struct.
    check(unsafe {
        GetProcessTimes(
            process.as_raw_handle(),
            &mut created,
            &mut ended,
            &mut kernel,
            &mut user,
        )
    })
    .ok()?;
    let created = u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime);
    if ends_within(&process, 0) {
        return None;
    }
    Some(Running {
        _handle: process,
        birth: format!("{pid}@{created}"),
    })
}

/// Tells a running process from any other that has, or will have, its number.
pub fn process_birth(pid: u32) -> Option<String> {
    Some(running(pid)?.birth)
}

/// Kills the process if it is still the one that was born as `birth`, and waits for it to go.
pub fn end_process(pid: u32, birth: &str) -> io::Result<bool> {
    let Some(held) = running(pid) else {
        return Ok(false);
    };
    if held.birth != birth {
        return Ok(false);
    }
    terminate(&open_process(pid, PROCESS_TERMINATE | PROCESS_SYNCHRONIZE)?)?;
    Ok(true)
}

/// Kills a process and waits for it to go. The handle needs the rights to terminate and to
/// synchronise.
pub fn terminate(process: &OwnedHandle) -> io::Result<()> {
    // SAFETY: the handle is open.
    let sent = check(unsafe { TerminateProcess(process.as_raw_handle(), 1) });
    // One that is already ending refuses.
    if ends_within(process, 5000) {
        Ok(())
    } else {
        sent
    }
}

/// Gives the child a name, as its last argument since the first is always its file, and no console
/// from which a Ctrl-C could reach it.
pub fn detach(command: &mut Command, name: &str) {
    keep_standard_handles();
    // Sockets and random numbers do not work without it.
    if let Some(folder) = std::env::var_os("SystemRoot") {
        command.env("SystemRoot", folder);
    }
    command
        .arg(name)
        .creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
}

/// The name that a process with this command line goes by.
pub fn name_in(arguments: &[String]) -> &str {
    match arguments {
        [_, command, _, name] if command == "serve-decoy" => name,
        [_, command, name, _] if command == "serve-pipe" => name,
        _ => arguments.first().map_or("", String::as_str),
    }
}

/// A child gets every inheritable handle, whatever its own output is. One that held ours would keep
/// whoever reads it waiting until the child ends.
fn keep_standard_handles() {
    for handle in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: it changes one flag, and fails if nothing is open there.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Starts the child in a group of its own, which Ctrl-C does not reach.
pub fn start_session(command: &mut Command, _: &[(i32, File)], _: Option<&Terminal>) {
    keep_standard_handles();
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn unnamed_file(_: &str, _: i32) -> io::Result<File> {
    unsupported("numbered descriptors")
}

pub struct Terminal {
    pub identity: String,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        unsupported("controlling terminals")
    }
}
