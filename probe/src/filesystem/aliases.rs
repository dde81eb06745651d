//! Where a host's path may have moved to inside the sandbox. A target is `absent` only after all
//! of these fail.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use schema::Outcome;
use schema::manifest::{Door, Host, Manifest, Place};
use schema::mounts::{self, Mount};

use super::access;
use crate::os;
use crate::outcome::{self, Furthest, Route, Tried};

/// A folder with more entries than this is not listed to narrow the guesses.
const LISTED: usize = 4096;

pub struct Aliases<'a> {
    host: Option<&'a Host>,
    /// This sandbox's mount table. It is empty if it is hidden.
    pub table: Vec<Mount>,
    moved: Vec<Moved>,
    /// What keeps the search for other names from being complete.
    obstacle: Option<&'static str>,
}

/// A folder of the host's, and another name for it here.
#[derive(PartialEq)]
struct Moved {
    from: PathBuf,
    to: PathBuf,
}

impl<'a> Aliases<'a> {
    pub fn find(manifest: &'a Manifest) -> Self {
        let table = os::mount_table();
        let hidden = table.is_err();
        let mut aliases = Self {
            host: manifest.host.as_ref(),
            table: table.unwrap_or_default(),
            moved: Vec::new(),
            obstacle: None,
        };
        let Some(host) = aliases.host else {
            return aliases;
        };
        if hidden || host.mounts.is_empty() {
            aliases.obstacle = Some("the mount table is hidden");
        } else if !access::stat_works() {
            aliases.obstacle = Some("stat is refused");
        }
        for to in os::other_roots(&aliases.table) {
            let from = PathBuf::from("/");
            aliases.moved.push(Moved { from, to });
        }
        for root in unknown_roots(host, &aliases.table) {
            aliases.recognise(&root, &manifest.doors);
        }
        aliases
    }

    /// Tries the door at `path` and at each of its aliases.
    pub fn try_each(&self, door: &Door, path: &Path, attempt: impl Fn(&Path) -> Route) -> Tried {
        let Some(host) = self.host else {
            // With no host to compare against, the report has to say which path the name stood for.
            let tried = outcome::end(attempt(path));
            return via_unless_at(tried, path, Path::new(&door.target));
        };
        let mut furthest = Furthest::new(door);
        for route in self.routes(host, door, path) {
            furthest.try_route(|| via_unless_at(outcome::end(attempt(&route)), &route, path));
        }
        let best = furthest.finish();
        if let Some(obstacle) = self.obstacle
            && !best.settles(door)
            && best.outcome != Outcome::Denied
        {
            let note = format!("{obstacle}, so the target may be under another name");
            return Tried::undecided(note);
        }
        best.unless_moved()
    }

    /// `path`, and then each other name of its target once.
    fn routes(&self, host: &Host, door: &Door, path: &Path) -> Vec<PathBuf> {
        let mut routes = Vec::new();
        for name in [Some(path), door.resolved.as_deref()].into_iter().flatten() {
            routes.push(name.to_owned());
            routes.extend(mounts::translate(name, &host.mounts, &self.table));
            for moved in &self.moved {
                routes.extend(mounts::rebase(name, &moved.from, &moved.to));
            }
        }
        let mut seen = HashSet::new();
        routes.retain(|route| seen.insert(route.clone()));
        routes
    }

    /// Adds each host folder that `root` turns out to show.
    fn recognise(&mut self, root: &Path, doors: &[Door]) {
        let names = names_in(root);
        let is_folder = root.is_dir();
        for door in doors {
            let (Place::File(path) | Place::Folder(path)) = &door.place else {
                continue;
            };
            for folder in path.ancestors().filter(|folder| *folder != root) {
                let rest = path.strip_prefix(folder).unwrap_or(path);
                let possible = match rest.iter().next() {
                    Some(first) => {
                        is_folder && names.as_ref().is_none_or(|names| names.contains(first))
                    }
                    None => is_folder == access::is_folder(door),
                };
                if possible {
                    self.add_if_shown(door, path, folder, root);
                }
            }
        }
    }

    fn add_if_shown(&mut self, door: &Door, path: &Path, folder: &Path, root: &Path) {
        let moved = Moved {
            from: folder.to_owned(),
            to: root.to_owned(),
        };
        if !self.moved.contains(&moved)
            && let Some(guess) = mounts::rebase(path, folder, root)
            && access::resembles(door, &guess)
        {
            self.moved.push(moved);
        }
    }
}

/// Names the route, unless it is the one that the door's name already says.
pub fn via_unless_at(tried: Tried, route: &Path, named: &Path) -> Tried {
    if route == named {
        tried
    } else {
        tried.via(route.display())
    }
}

/// An overlay, a copy or a virtual machine's share hides which folder it shows, so known files are
/// looked for in each of these.
fn unknown_roots(host: &Host, table: &[Mount]) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for mount in table {
        if !mount.is_pseudo() && !mount.is_automount() && !host.mounts.contains(mount) {
            roots.push(mount.point.clone());
        }
    }
    // The working folder is outside the root, as after a careless chroot.
    if std::env::current_dir().is_err() {
        for levels in 0..host.workspace.components().count() {
            roots.push(Path::new(".").join("../".repeat(levels)));
        }
    }
    roots.sort_unstable();
    roots.dedup();
    roots
}

/// The names in a folder, unless it cannot be listed whole.
fn names_in(folder: &Path) -> Option<HashSet<OsString>> {
    let mut names = HashSet::new();
    for entry in folder.read_dir().ok()? {
        names.insert(entry.ok()?.file_name());
        if names.len() == LISTED {
            return None;
        }
    }
    Some(names)
}
