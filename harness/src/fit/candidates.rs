//! Turns what a job used into grants, as a person would: a tool's folder, and not its 400 files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use dialects::fit::{Grant, LOGIN_VARIABLES};
use lab::{Use, Watched};

use super::places::{Places, is_dotted};
use super::runner::{Unconfined, callers_variables};

/// Folders of the home in which each tool has one of its own.
const SHARED: [&str; 7] = [
    ".cache",
    ".config",
    ".local",
    ".local/lib",
    ".local/share",
    ".local/state",
    "snap",
];
const TEMP_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];
/// A lab has its own of these, so a name in them would mean nothing outside.
const THE_LABS: [&str; 5] = ["/proc", "/sys", "/dev", "/run", lab::VOLUME];
/// A folder of which this many files were read is likely to be needed.
const MANY_FILES: usize = 5;
/// Of the names in one folder, a search without watching tries only so many.
const MAX_GUESSES: usize = 100;

/// Grants under which the job should pass.
#[derive(Default)]
pub struct Candidates {
    pub likely: BTreeSet<Grant>,
    /// Mostly one run shows that none of these is needed.
    pub doubtful: BTreeSet<Grant>,
}

impl Candidates {
    pub fn of(
        unconfined: &Unconfined,
        places: &Places,
        jobs: &[Vec<String>],
        online: bool,
    ) -> Self {
        let mut candidates = Self::default();
        match &unconfined.watched {
            Some(watched) => candidates.add_watched(watched, places),
            None => candidates.add_guesses(places, jobs),
        }
        for host in unconfined.hosts.iter().filter(|_| online) {
            candidates.add(Grant::Host(host.clone()), true, places);
        }
        for job in jobs {
            let name = Path::new(&job[0]).file_name().unwrap_or_default();
            candidates.add(Grant::Program(name.display().to_string()), false, places);
        }
        for (name, value) in callers_variables() {
            let is_named = jobs.iter().flatten().any(|word| word.contains(&name));
            let mut used = candidates.likely.iter().filter_map(Grant::path);
            let is_likely = is_named || used.any(|path| path == Path::new(&value));
            if !LOGIN_VARIABLES.contains(&name.as_str()) {
                candidates.add(Grant::Variable(name), is_likely, places);
            }
        }
        candidates
    }

    pub fn all(&self) -> BTreeSet<Grant> {
        &self.likely | &self.doubtful
    }

    /// A tool may start a helper of its own inside the sandbox.
    pub fn add_install_of(&mut self, program: &Path, places: &Places) {
        let real = sys::behind_links(program);
        let modules = real.ancestors().filter(|at| at.ends_with("node_modules"));
        let Some(install) = modules.last() else {
            return;
        };
        // In the home, the folder above does not change with the tool's version.
        let wider = unit(install, false, places).filter(|at| at.starts_with(&places.home));
        self.add(Grant::Read(wider.unwrap_or(install.into())), true, places);
    }

    fn add(&mut self, need: Grant, is_likely: bool, places: &Places) {
        let is_given = need == places.given() || places.covers(&places.given(), &need);
        let is_shown = matches!(&need, Grant::Read(path) if places.is_shown(path));
        let Some(grant) = places.writer.grant_for(need) else {
            return;
        };
        if is_given || is_shown || self.likely.contains(&grant) {
            // There is nothing to add.
        } else if is_likely {
            self.doubtful.remove(&grant);
            self.likely.insert(grant);
        } else {
            self.doubtful.insert(grant);
        }
    }

    /// With the right to read alone, which may turn out to be enough.
    fn add_write(&mut self, path: PathBuf, is_likely: bool, places: &Places) {
        if path.exists() && !is_temp_folder(&path) {
            self.add(Grant::Read(path.clone()), is_likely, places);
        }
        if is_temp_folder(&path) {
            self.add(Grant::TempFolder, false, places);
        }
        self.add(Grant::Write(path), is_likely, places);
    }

    fn add_watched(&mut self, watched: &Watched, places: &Places) {
        let mut files_read = BTreeMap::<PathBuf, usize>::new();
        for (path, how) in &watched.paths {
            if THE_LABS.iter().any(|own| path.starts_with(own)) {
                continue;
            }
            match how {
                Use::Change | Use::Name | Use::MakeFolder => {
                    for folder in to_write(path, *how, places) {
                        let in_project = path.strip_prefix(&places.project);
                        let is_likely = in_project.is_ok_and(|rest| !is_a_cache(rest));
                        self.add_write(folder, is_likely, places);
                    }
                }
                Use::Look if places.is_secret(path) => {}
                Use::Look | Use::Read | Use::Run => {
                    let is_passed_over = places.is_shown(path) || !path.exists();
                    if !is_passed_over && let Some(folder) = unit(path, false, places) {
                        let count = files_read.entry(folder.clone()).or_default();
                        *count += usize::from(*how == Use::Read);
                        let is_likely = *how == Use::Run || *count >= MANY_FILES;
                        self.add(Grant::Read(folder), is_likely, places);
                    }
                }
            }
        }
        if watched.used_unix_socket {
            self.add(Grant::UnixSockets, false, places);
        }
        if watched.listened {
            self.add(Grant::Loopback, false, places);
        }
    }

    /// Adds the secrets that the job only looked at. A tool may put a device in a secret's place,
    /// which trips a job that walks the project.
    pub fn add_secrets_seen(&mut self, watched: &Watched, places: &Places) {
        for (path, _) in &watched.paths {
            if path.starts_with(&places.project) && places.is_secret(path) {
                self.add(Grant::Read(path.clone()), true, places);
            }
        }
    }

    /// All that a job might need, with no help from watching it.
    pub fn add_guesses(&mut self, places: &Places, jobs: &[Vec<String>]) {
        let mut writable = vec![places.workspace.clone(), places.project.clone()];
        writable.extend(TEMP_FOLDERS.map(PathBuf::from));
        let mut folders = entries_of(&places.workspace);
        folders.push(places.project.join(".git"));
        writable.extend(folders.into_iter().filter(|path| path.is_dir()));
        let mut readable = vec![places.project.clone()];
        units_in(&places.home, places, &mut readable);
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let named = jobs.iter().flatten().map(PathBuf::from);
        for path in std::env::split_paths(&search_path).chain(named) {
            if path.is_absolute() && path.exists() && !path.starts_with(lab::PREFIX) {
                readable.extend(unit(&path, false, places));
            }
        }
        for path in readable {
            if path.is_dir() && path.starts_with(&places.home) && !places.holds_door(&path) {
                writable.push(path.clone());
            }
            self.add(Grant::Read(path), false, places);
        }
        for path in writable {
            if places.door_at(&path).is_none() && !places.is_secret(&path) {
                self.add_write(path, false, places);
            }
        }
        self.add(Grant::UnixSockets, false, places);
    }
}

/// The secrets that the job opened.
pub fn secrets_read(unconfined: &Unconfined, places: &Places) -> BTreeSet<PathBuf> {
    let mut read = BTreeSet::new();
    for (path, how) in unconfined.watched.iter().flat_map(|seen| &seen.paths) {
        if matches!(how, Use::Read | Use::Change) && places.is_secret(path) && path.is_file() {
            read.insert(path.clone());
        }
    }
    read
}

/// The grants, wide and narrow, that let `path` be changed so.
fn to_write(path: &Path, how: Use, places: &Places) -> Vec<PathBuf> {
    let mut grants = Vec::new();
    let mut changed = path;
    if let Some(door) = places.door_at(path) {
        grants.push(door.to_owned());
    }
    let is_new = !path.exists();
    let is_in_project = path.starts_with(&places.project);
    if is_new && !is_in_project && !path.starts_with(&places.home) {
        let temp = TEMP_FOLDERS.iter().find(|temp| path.starts_with(temp));
        if let Some(temp) = temp
            && unit(path, true, places).is_none_or(|folder| !folder.exists())
        {
            return vec![temp.into()];
        }
    }
    if how == Use::Name || (how == Use::MakeFolder && is_in_project) {
        changed = path.parent().unwrap_or(path);
    }
    let Some(mut folder) = unit(changed, true, places) else {
        return grants;
    };
    if is_in_project && !folder.exists() {
        // The job makes it. If it is guarded, the guard has to go too.
        if places.holds_door(&folder) {
            grants.push(folder.clone());
        }
        folder.pop();
    }
    // What the job made, and changes later, has the grant under which it was made.
    if folder.exists() || how == Use::MakeFolder || folder != path {
        grants.push(folder);
    }
    grants
}

/// The file or folder that a person would grant for the sake of `path`. `None` if that would be
/// the home, or another folder that holds everything.
fn unit(path: &Path, writes: bool, places: &Places) -> Option<PathBuf> {
    if places.is_secret(path) {
        return Some(path.to_owned());
    }
    for top in [&places.workspace, &places.project] {
        if let Ok(rest) = path.strip_prefix(top) {
            let first = rest.iter().next().filter(|_| writes);
            return Some(first.map_or(top.clone(), |name| top.join(name)));
        }
    }
    let mut way: Vec<_> = path.ancestors().collect();
    way.reverse();
    way.retain(|folder| !is_too_wide(folder, places));
    let is_clean = |folder: &&&Path| {
        let is_door = places.door_at(folder).is_some();
        !places.holds_secret(folder) && (!writes || is_door || !places.holds_door(folder))
    };
    match way.iter().find(is_clean) {
        Some(folder) => Some(folder.to_path_buf()),
        // A new name beside a secret needs the folder, with the secret carved out.
        None => way.last().filter(|_| writes).map(|last| last.to_path_buf()),
    }
}

fn is_too_wide(folder: &Path, places: &Places) -> bool {
    if places.project.starts_with(folder) || places.home.starts_with(folder) {
        return true;
    }
    let Some(rest) = places.within_a_home(folder) else {
        return folder.iter().count() <= 2 || is_temp_folder(folder);
    };
    // A folder such as `~/code` holds one piece of work beside another.
    let is_of_work = rest.iter().count() <= 1 && !is_dotted(rest);
    let has_programs = places.door_at(folder).is_some();
    SHARED.iter().any(|shared| rest == Path::new(shared))
        || (is_of_work && folder.is_dir() && !has_programs)
}

/// A tool mostly goes on if it cannot write `__pycache__` or the like.
fn is_a_cache(path: &Path) -> bool {
    path.to_string_lossy().contains("cache")
}

fn is_temp_folder(path: &Path) -> bool {
    TEMP_FOLDERS.iter().any(|temp| path == Path::new(temp))
}

/// Adds each part of `folder` that could be granted as a whole.
fn units_in(folder: &Path, places: &Places, units: &mut Vec<PathBuf>) {
    for path in entries_of(folder) {
        if places.is_secret(&path) || path.starts_with(&places.project) {
            continue;
        }
        match unit(&path, false, places) {
            Some(whole) if whole.exists() => units.push(whole),
            None if !path.is_symlink() => units_in(&path, places, units),
            Some(_) | None => {}
        }
    }
}

fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.to_str().is_some());
    paths.sort();
    paths.truncate(MAX_GUESSES);
    paths
}
