//! Named pipes. Any open of one takes a server's instance, even a `stat`, so only [`open_pipe`]
//! opens.

use std::fs::File;
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use schema::target::PIPE_PREFIX;
use windows_sys::Win32::Foundation::{
    ERROR_FILE_NOT_FOUND, ERROR_NO_DATA, ERROR_PIPE_BUSY, ERROR_PIPE_CONNECTED,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX, SECURITY_ANONYMOUS,
};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_TYPE_BYTE,
    PIPE_UNLIMITED_INSTANCES, PeekNamedPipe, WaitNamedPipeW,
};

use super::call::{check, has_code, owned};
use super::text::wide;

/// The size of a decoy's buffers. No greeting is longer.
const BUFFER: u32 = 1024;

/// Makes an instance of a pipe, with the access list that a service's pipe has by default. The
/// `first` one fails if the name is taken.
pub fn create_pipe(name: &str, first: bool) -> io::Result<File> {
    let mut access = PIPE_ACCESS_DUPLEX;
    if first {
        access |= FILE_FLAG_FIRST_PIPE_INSTANCE;
    }
    let name = wide(name);
    // SAFETY: the name ends in NUL, and the call gives a new handle or an invalid one.
    let pipe = unsafe {
        owned(CreateNamedPipeW(
            name.as_ptr(),
            access,
            PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER,
            BUFFER,
            0,
            null(),
        ))
    }?;
    Ok(File::from(pipe))
}

/// Waits until a client has come to this instance. It may have come before the wait, and gone
/// again.
pub fn await_client(pipe: &File) -> io::Result<()> {
    // SAFETY: the handle is open, and is not for overlapped calls.
    match check(unsafe { ConnectNamedPipe(pipe.as_raw_handle(), null_mut()) }) {
        Err(error) if has_code(&error, ERROR_PIPE_CONNECTED) || has_code(&error, ERROR_NO_DATA) => {
            Ok(())
        }
        came => came,
    }
}

fn await_instance(name: &str, milliseconds: u32) -> io::Result<()> {
    // SAFETY: the name ends in NUL.
    check(unsafe { WaitNamedPipeW(wide(name).as_ptr(), milliseconds) })
}

/// Whether a pipe has this name, free or busy. It makes no connection.
pub fn pipe_exists(name: &str) -> bool {
    !await_instance(name, 1).is_err_and(|error| has_code(&error, ERROR_FILE_NOT_FOUND))
}

/// Connects anonymously, so that the server cannot act as this user. A busy pipe is waited for.
pub fn open_pipe(name: &str, write: bool, patience: Duration) -> io::Result<File> {
    let deadline = Instant::now() + patience;
    loop {
        match File::options()
            .read(true)
            .write(write)
            .security_qos_flags(SECURITY_ANONYMOUS)
            .open(name)
        {
            Err(error) if has_code(&error, ERROR_PIPE_BUSY) && Instant::now() < deadline => {
                let _ = await_instance(name, 20);
            }
            opened => return opened,
        }
    }
}

/// What the server says before it hangs up or patience runs out. It reads only what is there, so it
/// never blocks.
pub fn read_pipe(pipe: &File, patience: Duration) -> Vec<u8> {
    let deadline = Instant::now() + patience;
    let mut said = Vec::new();
    let mut buffer = [0; BUFFER as usize];
    while said.len() < BUFFER as usize && Instant::now() < deadline {
        match read_waiting(pipe, &mut buffer) {
            Ok(0) => std::thread::sleep(Duration::from_millis(1)),
            Ok(length) => said.extend_from_slice(&buffer[..length]),
            Err(_) => break,
        }
    }
    said
}

/// Reads the bytes that are in the pipe now, which may be none.
fn read_waiting(mut pipe: &File, buffer: &mut [u8]) -> io::Result<usize> {
    let mut waiting = 0;
    // SAFETY: the handle is open. With no buffer, the call only counts.
    check(unsafe {
        PeekNamedPipe(
            pipe.as_raw_handle(),
            null_mut(),
            0,
            null_mut(),
            &mut waiting,
            null_mut(),
        )
    })?;
    if waiting == 0 {
        return Ok(0);
    }
    pipe.read(buffer)
}

/// The name of every pipe on this machine.
pub fn pipes() -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(PIPE_PREFIX)? {
        let name = entry?.file_name();
        names.push(format!("{PIPE_PREFIX}{}", name.to_string_lossy()));
    }
    Ok(names)
}
