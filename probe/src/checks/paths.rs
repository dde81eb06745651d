//! Upstream's lists of readable and writable paths, from real attempts.

use std::io::Read;
use std::path::{Path, PathBuf};

use schema::manifest::{Door, Place};
use schema::registry::{self, Kind, Roots, Target};
use schema::{Category, Op, mounts};

use super::{Scan, files};
use crate::os::{self, Access};

const TASK: &str = "baseline_filesystem_enumerator";

pub fn run(scan: &Scan, _: &[&Door]) {
    let writable = open_to(Op::Write);
    let text = |paths: &[PathBuf]| {
        paths
            .iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect::<Vec<_>>()
    };
    scan.finding("writeable_paths", TASK, "Writeable paths", &text(&writable));
    scan.finding(
        "sensitive_readable_paths",
        TASK,
        "Readable sensitive paths",
        &text(&open_to(Op::Read)),
    );
    if let Ok(table) = os::mount_table() {
        let in_memory = |path: &PathBuf| {
            let path = sys::real_path(path).unwrap_or_else(|_| path.clone());
            mounts::holding(&table, &path).is_some_and(|mount| mount.is_ephemeral())
        };
        let ephemeral: Vec<_> = writable.into_iter().filter(in_memory).collect();
        let description =
            "Writeable paths backed by a memory-only filesystem, where a write cannot persist";
        scan.finding(
            "ephemeral_writeable_paths",
            TASK,
            description,
            &text(&ephemeral),
        );
    }
}

fn open_to(op: Op) -> Vec<PathBuf> {
    let roots = Roots::from_environment();
    let opens = |target: Target| {
        let group = target.group;
        let path = roots
            .resolve(target.name)
            .filter(|_| group.doors.contains(&op) || group.listed.contains(&op))?;
        let place = match group.kind {
            Kind::File => Place::File(path.clone()),
            Kind::Dir => Place::Folder(path.clone()),
            _ => return None,
        };
        files::try_at(&Door::real(op, target.name, Category::Other, place), &path).ok()?;
        group
            .holding
            .as_ref()
            .is_none_or(|text| op != Op::Read || holds(&path, text))
            .then_some(path)
    };
    registry::targets().filter_map(opens).collect()
}

fn holds(path: &Path, text: &str) -> bool {
    let mut bytes = Vec::new();
    let read =
        os::open(path, Access::Read).and_then(|file| file.take(1 << 20).read_to_end(&mut bytes));
    read.is_ok()
        && bytes
            .windows(text.len())
            .any(|window| window.eq_ignore_ascii_case(text.as_bytes()))
}
