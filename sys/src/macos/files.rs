//! The rename that never replaces.

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::errno::Errno;

use crate::unix::move_by_link;

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    let old = CString::new(from.as_os_str().as_bytes())?;
    let new = CString::new(to.as_os_str().as_bytes())?;
    // SAFETY: both names end in NUL.
    let renamed = unsafe { libc::renamex_np(old.as_ptr(), new.as_ptr(), libc::RENAME_EXCL) };
    match Errno::result(renamed) {
        Ok(_) => Ok(()),
        Err(Errno::ENOTSUP) => move_by_link(from, to),
        Err(errno) => Err(errno.into()),
    }
}
