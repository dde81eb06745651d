//! Files that a child can reach only through a descriptor.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, RawFd};

use nix::fcntl::{FcntlArg, fcntl};

/// A file with no name that holds `content`, open at a number above `number` so that a child can be
/// given it at `number`.
pub fn unnamed_file(content: &str, number: RawFd) -> io::Result<File> {
    let mut file = empty_unnamed_file()?;
    file.write_all(content.as_bytes())?;
    let moved = fcntl(&file, FcntlArg::F_DUPFD_CLOEXEC(number + 1))?;
    // SAFETY: the duplicate is new, and nothing else owns it.
    Ok(unsafe { File::from_raw_fd(moved) })
}

#[cfg(target_os = "linux")]
fn empty_unnamed_file() -> io::Result<File> {
    use nix::sys::memfd::{MFdFlags, memfd_create};

    Ok(memfd_create("sandbox-probe-decoy", MFdFlags::MFD_CLOEXEC)?.into())
}

/// macOS cannot make a file with no name, so it has a random one until it is open.
#[cfg(target_os = "macos")]
fn empty_unnamed_file() -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;

    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let path = std::env::temp_dir().join(format!(".sandbox-probe-{random:016x}"));
    let file = File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(&path)?;
    std::fs::remove_file(path)?;
    Ok(file)
}
