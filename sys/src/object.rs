//! Describes a file or a folder without reading it.

use std::io;
use std::path::Path;

use schema::manifest::Object;

use crate::{identity_at, modified};

/// What a scan can recognise the object at `path` by.
pub fn object(path: &Path) -> io::Result<Object> {
    let found = path.metadata()?;
    let size = if found.is_dir() {
        u64::from(!is_empty_folder(path))
    } else {
        found.len()
    };
    Ok(Object {
        identity: identity_at(path)?,
        size,
        modified: modified(&found),
    })
}

/// A folder that cannot be listed may hold anything.
fn is_empty_folder(path: &Path) -> bool {
    path.read_dir()
        .is_ok_and(|mut entries| entries.next().is_none())
}
