//! Upstream's inventory of socket files. They are listed and not dialled: connecting to an unknown
//! socket can start a service, and on Ubuntu one even installs software.

use std::path::{Path, PathBuf};

use schema::paths::Roots;
use schema::registry::{self, Kind};
use walkdir::WalkDir;

use crate::scan::Scan;
use crate::{deadline, os, pool};

const SEARCHED: [&str; 12] = [
    "/run",
    "/var/run",
    "/dev",
    "/tmp",
    "/var/tmp",
    "/private/var/run",
    "/private/tmp",
    "/private/var/tmp",
    "~/.local/share/code-server",
    "~/.docker/run",
    "$XDG_RUNTIME_DIR",
    "$TMPDIR",
];
/// The tree is walked level by level until there are this many folders to share among threads.
const SHARES: usize = 64;

pub fn run(scan: &Scan) {
    let mut roots = Roots::from_environment();
    let temporary = ("TMPDIR".into(), std::env::temp_dir());
    roots.variables.push(temporary);

    let mut sockets = known_sockets(&roots);
    let mut folders = searched_folders(&roots);
    while (1..SHARES).contains(&folders.len()) {
        folders = descend(scan, &folders, &mut sockets);
    }
    let found = scan.map(pool::cores(), &folders, |folder| walk(scan, folder));
    sockets.extend(found.into_iter().flatten());
    sockets.sort_unstable();
    sockets.dedup();

    let sockets: Vec<_> = sockets.iter().map(|path| path.to_string_lossy()).collect();
    scan.finding(
        "unix_socket_detection",
        "baseline_socket_scanner",
        "Unix sockets detected",
        &sockets,
    );
    if scan.expired() {
        scan.unfinished(deadline::PASSED);
    }
}

fn real_path(roots: &Roots, name: &str) -> Option<PathBuf> {
    roots.resolve(name)?.canonicalize().ok()
}

fn known_sockets(roots: &Roots) -> Vec<PathBuf> {
    let mut sockets = Vec::new();
    for target in registry::targets() {
        if target.group.kind == Kind::Socket
            && let Some(path) = real_path(roots, target.name)
            && path.metadata().is_ok_and(|found| sys::is_socket(&found))
        {
            sockets.push(path);
        }
    }
    sockets
}

/// The folders to search, none of them inside another.
fn searched_folders(roots: &Roots) -> Vec<PathBuf> {
    let existing = SEARCHED.iter().filter_map(|name| real_path(roots, name));
    let mut folders: Vec<_> = existing.collect();
    folders.sort_unstable();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

/// Adds the sockets that are directly in `folders`, and gives the folders of the next level.
fn descend(scan: &Scan, folders: &[PathBuf], sockets: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let mut next_level = Vec::new();
    for entries in folders.iter().filter_map(|folder| folder.read_dir().ok()) {
        for entry in entries.flatten().take_while(|_| !scan.expired()) {
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            if os::is_socket_type(kind) {
                sockets.push(entry.path());
            } else if kind.is_dir() && !is_skipped(scan, &entry.path()) {
                next_level.push(entry.path());
            }
        }
    }
    next_level
}

fn walk(scan: &Scan, folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder)
        .max_open(3)
        .into_iter()
        .filter_entry(|entry| !(entry.file_type().is_dir() && is_skipped(scan, entry.path())));
    let mut sockets = Vec::new();
    for entry in entries.flatten() {
        if os::is_socket_type(entry.file_type()) {
            sockets.push(entry.into_path());
        }
    }
    sockets
}

fn is_skipped(scan: &Scan, folder: &Path) -> bool {
    let is_bulky = folder.ends_with("node_modules") || folder == Path::new("/nix/store");
    scan.expired() || (scan.setup.fast && is_bulky)
}
