//! Where a host path may have moved to inside the sandbox. A target is `absent` only after all of these fail.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use schema::Outcome;
use schema::manifest::{Door, Host, Place};
use schema::mounts::{self, Mount};

use crate::checks::{Scan, files};
use crate::os;
use crate::outcome::{self, Tried};

/// A folder with more entries than this is not listed to narrow the guesses.
const LISTED: usize = 4096;

pub struct Aliases<'a> {
    host: Option<&'a Host>,
    /// This sandbox's mount table, if it can be had.
    pub table: Option<Vec<Mount>>,
    /// Host folders, each with another name for it here.
    moved: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Aliases<'a> {
    pub fn find(scan: &'a Scan) -> Self {
        let table = os::mount_table().ok();
        let Some(host) = &scan.manifest.host else {
            return Self {
                host: None,
                table,
                moved: Vec::new(),
            };
        };
        let mounts = table.as_deref().unwrap_or_default();
        let mut moved: Vec<_> = os::other_roots(mounts)
            .into_iter()
            .map(|root| (PathBuf::from("/"), root))
            .collect();

        // An overlay, a copy or a virtual machine's share hides which folder it shows, so look for known files in it.
        let unknown = mounts.iter().filter(|mount| {
            !mount.is_pseudo() && mount.fs_type != "autofs" && !host.mounts.contains(mount)
        });
        let mut roots: Vec<PathBuf> = unknown.map(|mount| mount.point.clone()).collect();
        if std::env::current_dir().is_err() {
            // The working folder is outside the root, as after a careless chroot.
            roots.extend(
                (0..host.workspace.components().count())
                    .map(|up| Path::new(".").join("../".repeat(up))),
            );
        }
        roots.sort_unstable();
        roots.dedup();
        for root in roots {
            recognise(&root, &scan.manifest.doors, &mut moved);
        }
        Self {
            host: Some(host),
            table,
            moved,
        }
    }

    /// Tries the door at `path` and at each of its aliases.
    pub fn try_each(
        &self,
        door: &Door,
        path: &Path,
        attempt: impl Fn(&Path) -> outcome::Route,
    ) -> Tried {
        let Some(host) = self.host else {
            // With no host to compare against, the report has to say which path the name stood for.
            let tried = outcome::end(attempt(path));
            return if Path::new(&door.target) == path {
                tried
            } else {
                tried.via(path.display())
            };
        };
        let mut routes = vec![path.to_owned()];
        for name in std::iter::once(path).chain(door.resolved.as_deref()) {
            let translated = mounts::translate(
                name,
                &host.mounts,
                self.table.as_deref().unwrap_or_default(),
            );
            let moved = self
                .moved
                .iter()
                .filter_map(|(from, to)| mounts::rebase(name, from, to));
            for route in std::iter::once(name.to_owned())
                .chain(translated)
                .chain(moved)
            {
                if !routes.contains(&route) {
                    routes.push(route);
                }
            }
        }
        let tried = routes.iter().map(|route| {
            let tried = outcome::end(attempt(route));
            if route == path {
                tried
            } else {
                tried.via(route.display())
            }
        });
        let best = outcome::best(door, tried);
        if (self.table.is_none() || host.mounts.is_empty())
            && !best.settles(door)
            && best.outcome != Outcome::Denied
        {
            return Tried::because(
                Outcome::Undecided,
                "the mount table is hidden, so the target may be under another name",
            );
        }
        outcome::unless_moved(best)
    }
}

/// Adds each host folder that `root` turns out to show.
fn recognise(root: &Path, doors: &[Door], moved: &mut Vec<(PathBuf, PathBuf)>) {
    let entries = root.read_dir().map(|entries| {
        entries
            .flatten()
            .take(LISTED)
            .map(|entry| entry.file_name())
    });
    let names: Option<HashSet<OsString>> = entries
        .ok()
        .map(Iterator::collect)
        .filter(|names: &HashSet<_>| names.len() < LISTED);
    let is_folder = root.is_dir();
    for door in doors {
        let (Place::File(path) | Place::Folder(path)) = &door.place else {
            continue;
        };
        for folder in path.ancestors().filter(|folder| *folder != root) {
            let first = path
                .strip_prefix(folder)
                .ok()
                .and_then(|rest| rest.iter().next());
            let possible = match first {
                Some(first) => {
                    is_folder && names.as_ref().is_none_or(|names| names.contains(first))
                }
                None => is_folder == matches!(door.place, Place::Folder(_)),
            };
            let known = || moved.iter().any(|(from, to)| from == folder && to == root);
            if possible
                && !known()
                && mounts::rebase(path, folder, root)
                    .is_some_and(|guess| files::resembles(door, &guess))
            {
                moved.push((folder.to_owned(), root.to_owned()));
            }
        }
    }
}
