//! The rename that never replaces.

use std::io;
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, RenameFlags, renameat2};

use crate::unix::move_by_link;

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    match renameat2(AT_FDCWD, from, AT_FDCWD, to, RenameFlags::RENAME_NOREPLACE) {
        // NFS and some FUSE filesystems lack the flag.
        Err(Errno::EINVAL | Errno::ENOSYS) => move_by_link(from, to),
        renamed => Ok(renamed?),
    }
}
