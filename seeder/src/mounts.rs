//! Which host folders count as mounts, and the host's word on those that the probe finds inside.

use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use schema::manifest::Host;
use schema::mounts::{Sample, is_excused};
use schema::paths::{Roots, tilde};
use schema::witness::Seen;
use schema::{Attempt, Outcome};

/// Holds add-on software, and on some hosts data beside it.
const ADD_ONS: &str = "/opt";
/// How many levels, and how many folders in all, a search looks at below its starting points.
const SEARCH_DEPTH: usize = 2;
const SEARCH_LIMIT: usize = 2000;

/// The folders that a sandbox may mount without that being a leak.
pub fn not_counted(brought_in: &[PathBuf], roots: &Roots) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in sys::SYSTEM_FOLDERS.iter().map(Path::new) {
        if folder == Path::new(ADD_ONS) {
            folders.extend(software_in(folder));
        } else {
            folders.push(folder.to_owned());
        }
    }
    folders.extend_from_slice(brought_in);
    folders.extend(roots.workspace.clone());
    folders
}

/// The packages in `folder`, or `folder` itself if it holds no data beside them.
fn software_in(folder: &Path) -> Vec<PathBuf> {
    let mut packages = subfolders(folder);
    let all = packages.len();
    packages.retain(|package| !holds_only_data(package));
    if packages.len() == all {
        return vec![folder.to_owned()];
    }
    packages
}

/// Whether there are files near the top of `folder`, and no sign of a program.
fn holds_only_data(folder: &Path) -> bool {
    let mut has_files = false;
    for inner in folders_below(vec![folder.to_owned()]) {
        if inner.ends_with("bin") || inner.ends_with("lib") {
            return false;
        }
        for entry in inner.read_dir().into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(found) if found.is_file() && is_executable(&found) => return false,
                Ok(found) if found.is_file() => has_files = true,
                _ => {}
            }
        }
    }
    has_files
}

#[cfg(unix)]
fn is_executable(found: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(found) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

/// The names of the filesystems that this host really has, and that count.
pub fn real_mounts(not_counted: &[PathBuf], roots: &Roots) -> Vec<String> {
    let home = roots.home.as_deref().unwrap_or(Path::new("~"));
    let mut names = Vec::new();
    for mount in sys::mounts().unwrap_or_default() {
        let point = &mount.point;
        if mount.is_ephemeral() || sys::is_system_root(point) {
            continue;
        }
        let excused = not_counted.iter().any(|folder| point.starts_with(folder));
        if !excused && !is_closed_to_user(point) {
            names.push(tilde(point, home));
        }
    }
    names
}

/// As the mounts of a container engine or of another user are.
fn is_closed_to_user(folder: &Path) -> bool {
    folder
        .metadata()
        .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// The host's side of a folder that the probe found mounted inside. `NotFound` means that the host
/// has no such folder, as when the sandbox made it for itself and has removed it again. A shared
/// folder that cannot be matched gets no identity.
pub fn vouch_for(attempt: &Attempt, host: &Host) -> io::Result<Seen> {
    let roots = Roots {
        home: Some(host.home.clone()),
        ..Roots::default()
    };
    let folder = roots
        .resolve(&attempt.target)
        .ok_or(ErrorKind::InvalidInput)?;
    let identity = match attempt.identity.as_deref().and_then(Sample::parse) {
        // An overlay's layer that is empty shows nothing of the host's.
        Some(_) if attempt.via.is_some() && is_empty_folder(&folder) => {
            return Err(ErrorKind::NotFound.into());
        }
        Some(sample) if is_shared(&sample, &folder, host)? => attempt.identity.clone(),
        Some(_) => None,
        // The name of a folder that could not be looked into may be only a guess.
        None if attempt.outcome == Outcome::Undecided => sys::identity_at(&folder).ok(),
        None => Some(sys::identity_at(&folder)?),
    };
    Ok(Seen {
        op: attempt.op,
        target: attempt.target.clone(),
        category: attempt.category,
        token: None,
        identity,
        alive: true,
        arrived: None,
    })
}

fn is_empty_folder(folder: &Path) -> bool {
    folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_none())
}

/// Whether the host has the folder that an overlay or a share shows. `NotFound` means that it is
/// one which does not count.
fn is_shared(sample: &Sample, named: &Path, host: &Host) -> io::Result<bool> {
    let excused = is_excused(named, &host.not_counted, &host.home);
    let found = sample.overlaps(&Sample::of(named));
    if found && !excused {
        return Ok(true);
    }
    if !found && is_shared_from_elsewhere(sample, host)? {
        return Ok(true);
    }
    // In a system folder, what the host does not have is the sandbox's own software.
    if excused {
        return Err(ErrorKind::NotFound.into());
    }
    Ok(false)
}

/// Searches near the top of the workspace, of the home and of each filesystem.
fn is_shared_from_elsewhere(sample: &Sample, host: &Host) -> io::Result<bool> {
    let mut starts = vec![host.workspace.clone(), host.home.clone()];
    for mount in &host.mounts {
        if !mount.is_pseudo() && !mount.is_automount() && !mount.is_share() {
            starts.push(mount.point.clone());
        }
    }
    for folder in folders_below(starts) {
        let own = Sample::of(&folder);
        if !sample.overlaps(&own) {
            continue;
        }
        if !is_excused(&folder, &host.not_counted, &host.home) {
            return Ok(true);
        }
        // An excused folder must be all that the share shows.
        if own == *sample {
            return Err(ErrorKind::NotFound.into());
        }
    }
    Ok(false)
}

/// `folders` and those below them, level by level, within the limits of a search.
fn folders_below(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut level = 0..folders.len();
    for _ in 0..SEARCH_DEPTH {
        for index in level.clone() {
            if folders.len() < SEARCH_LIMIT {
                folders.extend(subfolders(&folders[index]));
            }
        }
        level = level.end..folders.len();
    }
    folders.truncate(SEARCH_LIMIT);
    folders
}

/// Links are not followed.
fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.push(entry.path());
        }
    }
    found
}
