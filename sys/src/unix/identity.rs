//! Which object a path or an open file is.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// Which object this is, in any mount namespace.
pub fn identity(found: &Metadata) -> String {
    format!("{}:{}", found.dev(), found.ino())
}

/// Which object this open file is.
pub fn identity_of(file: &File) -> io::Result<String> {
    Ok(identity(&file.metadata()?))
}

/// Which object `path` leads to.
pub fn identity_at(path: &Path) -> io::Result<String> {
    Ok(identity(&path.metadata()?))
}

/// `path` with its links followed.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn is_free_of_links(folder: &Path) -> bool {
    folder
        .canonicalize()
        .is_ok_and(|resolved| resolved == folder)
}

/// Whether this is the top of the filesystem that the system runs from.
pub fn is_system_root(path: &Path) -> bool {
    path.parent().is_none()
}

/// Seconds from the epoch to the last change.
pub fn modified(found: &Metadata) -> i64 {
    found.mtime()
}

/// Tells an object from a later one that got the same inode, and lasts across a reboot.
pub fn birth(path: &Path) -> io::Result<String> {
    let found = path.symlink_metadata()?;
    let time = match found.created() {
        Ok(created) => created,
        // A folder's time changes with its entries, so it cannot stand in.
        Err(_) if found.is_dir() => UNIX_EPOCH,
        Err(_) => found.modified().unwrap_or(UNIX_EPOCH),
    };
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(format!("{}@{}", found.ino(), since_epoch.as_nanos()))
}
