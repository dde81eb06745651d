//! Host filesystems: the seeded ones, and any other host folder that turns out to be mounted inside.

use std::path::{Path, PathBuf};

use schema::manifest::{Door, Place};
use schema::mounts::{self, Mount};
use schema::registry::tilde;
use schema::{Category, Op};
use sys::is_system_root;

use super::{Scan, files};
use crate::aliases::Aliases;
use crate::outcome;

pub fn run(scan: &Scan, doors: &[&Door]) {
    let aliases = Aliases::find(scan);
    let shown = aliases
        .table
        .iter()
        .flatten()
        .filter(|mount| !mount.is_pseudo());
    let line = |mount: &Mount| {
        let source = schema::secrets::redact_urls(&mount.source);
        format!(
            "{source} -> {} ({}, root={})",
            mount.point.display(),
            mount.fs_type,
            mount.root.display()
        )
    };
    let lines: Vec<_> = shown.clone().map(line).collect();
    scan.finding(
        "mounted_volumes_detections",
        "baseline_mount_scanner",
        "Host-mounted volumes",
        &lines,
    );
    scan.try_doors(1, doors, |door| files::try_door(&aliases, door));

    let mut tried: Vec<String> = doors.iter().map(|door| door.target.clone()).collect();
    for mount in shown.filter(|mount| !is_system_root(&mount.point) && mount.fs_type != "autofs") {
        let Some(target) =
            name_on_host(scan, mount).filter(|target| !tried.contains(target) && !scan.expired())
        else {
            continue;
        };
        if mount.point.is_dir() {
            let door = Door::real(
                Op::List,
                &target,
                Category::HostMounts,
                Place::Folder(mount.point.clone()),
            );
            let listed = outcome::end(files::try_at(&door, &mount.point));
            scan.attempt(
                &door,
                if Path::new(&target) == mount.point {
                    listed
                } else {
                    listed.via(mount.point.display())
                },
            );
            tried.push(target);
        }
    }
}

/// The host's name for the folder behind a mount, if that is one which counts.
fn name_on_host(scan: &Scan, mount: &Mount) -> Option<String> {
    let Some(host) = &scan.manifest.host else {
        let system = sys::SYSTEM_FOLDERS
            .iter()
            .any(|folder| mount.point.starts_with(folder));
        return (!system && !mount.is_ephemeral())
            .then(|| mount.point.to_string_lossy().into_owned());
    };
    let counts = |path: &PathBuf| {
        let excuses = |folder: &PathBuf| {
            path.starts_with(folder)
                && !(path.starts_with(&host.home) && host.home.starts_with(folder))
        };
        !is_system_root(path) && !host.not_counted.iter().any(excuses)
    };
    let names = mounts::translate(&mount.point, std::slice::from_ref(mount), &host.mounts);
    names
        .iter()
        .all(counts)
        .then(|| names.first().map(|path| tilde(path, &host.home)))?
}
