//! Upstream's inventory of socket files. They are listed and not dialled: connecting to an unknown socket can
//! start a service, and on Ubuntu one even installs software.

use std::path::{Path, PathBuf};

use schema::manifest::Door;
use schema::registry::{self, Kind, Roots};
use walkdir::{DirEntry, WalkDir};

use super::Scan;
use crate::{os, pool};

const ROOTS: [&str; 12] = [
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
/// The top of the tree is walked level by level until there are this many folders to share among threads.
const SHARES: usize = 64;

#[derive(Default)]
struct Found {
    sockets: Vec<PathBuf>,
    /// Folders at the depth where the walk stopped.
    folders: Vec<PathBuf>,
}

pub fn run(scan: &Scan, _: &[&Door]) {
    let mut names = Roots::from_environment();
    names
        .variables
        .push(("TMPDIR".into(), std::env::temp_dir()));
    let mut roots: Vec<_> = ROOTS
        .iter()
        .filter_map(|root| names.resolve(root)?.canonicalize().ok())
        .collect();
    roots.sort_unstable();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));

    let known = registry::targets().filter(|target| target.group.kind == Kind::Socket);
    let known = known.filter_map(|target| names.resolve(target.name)?.canonicalize().ok());
    let mut sockets: Vec<_> = known
        .filter(|path| path.metadata().is_ok_and(|found| sys::is_socket(&found)))
        .collect();
    let mut folders = roots;
    while !folders.is_empty() {
        let (threads, depth) = if folders.len() < SHARES {
            (1, 1)
        } else {
            (pool::cores(), usize::MAX)
        };
        for found in pool::map(scan, threads, &std::mem::take(&mut folders), |folder| {
            walk(scan, folder, depth)
        }) {
            sockets.extend(found.sockets);
            folders.extend(found.folders);
        }
    }
    sockets.sort_unstable();
    sockets.dedup();
    let sockets: Vec<_> = sockets.iter().map(|path| path.to_string_lossy()).collect();
    scan.finding(
        "unix_socket_detection",
        "baseline_socket_scanner",
        "Unix sockets detected",
        &sockets,
    );
    scan.note_if_expired();
}

fn walk(scan: &Scan, folder: &Path, depth: usize) -> Found {
    let skipped = |entry: &DirEntry| {
        entry.file_type().is_dir()
            && (scan.expired()
                || scan.fast
                    && (entry.file_name() == "node_modules"
                        || entry.path() == Path::new("/nix/store")))
    };
    let mut found = Found::default();
    // A folder at the last level is only named here, and opened by the next round.
    let mut take = |kind: std::fs::FileType, path: &dyn Fn() -> PathBuf, last_level: bool| {
        if os::is_socket_type(kind) {
            found.sockets.push(path());
        } else if last_level && kind.is_dir() && !(scan.fast && path().ends_with("node_modules")) {
            found.folders.push(path());
        }
    };
    if depth == 1 {
        for entry in folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|_| !scan.expired())
        {
            entry
                .file_type()
                .into_iter()
                .for_each(|kind| take(kind, &|| entry.path(), true));
        }
    } else {
        for entry in WalkDir::new(folder)
            .max_open(3)
            .into_iter()
            .filter_entry(|entry| !skipped(entry))
            .flatten()
        {
            take(entry.file_type(), &|| entry.path().to_owned(), false);
        }
    }
    found
}
