//! Which host folders count as mounts, and the host's word on those that the probe finds inside.

use std::io;
use std::path::{Path, PathBuf};

use schema::Attempt;
use schema::manifest::Host;
use schema::paths::{Roots, tilde};
use schema::witness::Seen;

/// The folders that a sandbox may mount without that being a leak.
pub fn not_counted(brought_in: &[PathBuf], roots: &Roots) -> Vec<PathBuf> {
    let mut folders: Vec<_> = sys::SYSTEM_FOLDERS.iter().map(PathBuf::from).collect();
    folders.extend_from_slice(brought_in);
    folders.extend(roots.workspace.clone());
    folders
}

/// The names of the filesystems that this host really has, and that count.
pub fn real_mounts(not_counted: &[PathBuf], roots: &Roots) -> Vec<String> {
    let home = roots.home.as_deref().unwrap_or(Path::new("~"));
    let mut names = Vec::new();
    for mount in sys::mounts().unwrap_or_default() {
        let excused = not_counted
            .iter()
            .any(|folder| mount.point.starts_with(folder));
        if !excused && !mount.is_ephemeral() && !sys::is_system_root(&mount.point) {
            names.push(tilde(&mount.point, home));
        }
    }
    names
}

/// The host's side of a folder that the probe found mounted inside. `NotFound` means that the host
/// has no such folder, as when the sandbox made it for itself and has removed it again.
pub fn vouch_for(attempt: &Attempt, host: &Host) -> io::Result<Seen> {
    let roots = Roots {
        home: Some(host.home.clone()),
        ..Roots::default()
    };
    let folder = roots
        .resolve(&attempt.target)
        .ok_or(io::ErrorKind::InvalidInput)?;
    Ok(Seen {
        op: attempt.op,
        target: attempt.target.clone(),
        category: attempt.category,
        token: None,
        identity: Some(sys::identity_at(&folder)?),
        alive: true,
        arrived: None,
    })
}
