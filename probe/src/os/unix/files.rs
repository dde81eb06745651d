//! Files and descriptors.

use std::fs::{File, FileType, Metadata, OpenOptions};
use std::io;
use std::os::fd::FromRawFd;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};

use crate::os::Access;

pub fn open(path: &Path, access: Access) -> io::Result<File> {
    OpenOptions::new()
        .read(access == Access::Read)
        .append(access != Access::Read)
        .create_new(access == Access::Create)
        .mode(sys::CREATED_MODE)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)
}

/// Opens the report's file. A FIFO that nobody reads is an error, not a wait.
pub fn create_report(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o644)
        .custom_flags(libc::O_NONBLOCK)
        .open(path)?;
    let _ = fcntl(&file, FcntlArg::F_SETFL(OFlag::empty()));
    Ok(file)
}

/// Makes a file in `folder` that leaves no name behind.
pub fn create_unnamed_in(folder: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    match OpenOptions::new()
        .write(true)
        .mode(0o600)
        .custom_flags(libc::O_TMPFILE)
        .open(folder)
    {
        Err(error)
            if matches!(
                error.raw_os_error(),
                Some(libc::EOPNOTSUPP | libc::EISDIR | libc::EINVAL)
            ) => {}
        opened => return opened,
    }
    let path = folder.join(format!(".sandbox-probe-{}", std::process::id()));
    open(&path, Access::Create).inspect(|_| drop(std::fs::remove_file(&path)))
}

pub fn describe(found: &Metadata) -> &'static str {
    match found.file_type() {
        _ if is_null_device(found) => "the null device",
        kind if kind.is_char_device() || kind.is_block_device() => "a device",
        kind if kind.is_fifo() => "a FIFO",
        kind if kind.is_socket() => "a socket",
        kind if kind.is_dir() => "a folder",
        _ => "a file",
    }
}

pub fn is_null_device(found: &Metadata) -> bool {
    found.file_type().is_char_device() && found.rdev() == crate::os::NULL_DEVICE
}

pub fn is_socket_type(kind: FileType) -> bool {
    kind.is_socket()
}

/// The descriptors above 2 that are open now.
pub fn inherited_descriptors() -> Vec<i32> {
    let listed = Path::new("/dev/fd")
        .read_dir()
        .or_else(|_| Path::new("/proc/self/fd").read_dir());
    let mut numbers: Vec<i32> = match listed {
        Ok(entries) => entries
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect(),
        Err(_) => (0..1024).collect(),
    };
    // SAFETY: F_GETFD only asks about a number, and fails if nothing is open there.
    numbers.retain(|number| *number > 2 && unsafe { libc::fcntl(*number, libc::F_GETFD) } >= 0);
    numbers
}

pub fn duplicate(number: i32) -> io::Result<File> {
    // SAFETY: the call takes plain numbers, and on success gives a new descriptor that nothing else owns.
    unsafe {
        Ok(File::from_raw_fd(Errno::result(libc::fcntl(
            number,
            libc::F_DUPFD_CLOEXEC,
            3,
        ))?))
    }
}

/// The first bytes of a file, without moving the offset that it shares with the launcher.
pub fn read_start(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = [0; 64];
    file.read_at(&mut bytes, 0)
        .map(|length| bytes[..length].to_vec())
}

/// The identity of this session's terminal.
pub fn controlling_terminal() -> io::Result<String> {
    let terminal = open(Path::new("/dev/tty"), Access::Read)?;
    // It opened, so a refused question must not read as a closed door.
    Ok(sys::terminal_identity(&terminal).unwrap_or_else(|_| "unknown".into()))
}
