//! Ceilings on CPU, memory and processes. They are read, never tested.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::os::unix::{UNLIMITED, process_limits, read_text};

pub fn limits() -> BTreeMap<String, u64> {
    let mut limits = process_limits();
    for group in control_groups() {
        for (name, value) in [
            ("cgroup.memory_bytes", memory_bytes(&group)),
            ("cgroup.processes", number(&group, "pids.max", 0)),
            ("cgroup.cpu_millicores", millicores(&group)),
        ] {
            if let Some(value @ ..UNLIMITED) = value {
                let least = limits.entry(name.to_owned()).or_insert(value);
                *least = value.min(*least);
            }
        }
    }
    limits
}

/// The folders of this process's groups and of all above them, which limit it too.
fn control_groups() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for line in read_text("/proc/self/cgroup").unwrap_or_default().lines() {
        let mut fields = line.splitn(3, ':').skip(1);
        let (Some(controllers), Some(group)) = (fields.next(), fields.next()) else {
            continue;
        };
        let top = Path::new("/sys/fs/cgroup").join(controllers);
        for level in Path::new(group.trim_start_matches('/')).ancestors() {
            folders.push(top.join(level));
        }
    }
    folders
}

fn memory_bytes(group: &Path) -> Option<u64> {
    number(group, "memory.max", 0).or_else(|| number(group, "memory.limit_in_bytes", 0))
}

fn millicores(group: &Path) -> Option<u64> {
    let quota = number(group, "cpu.max", 0).or_else(|| number(group, "cpu.cfs_quota_us", 0))?;
    let period = number(group, "cpu.max", 1).or_else(|| number(group, "cpu.cfs_period_us", 0))?;
    quota.saturating_mul(1000).checked_div(period)
}

/// The word at `index` in one of a group's files.
fn number(group: &Path, file: &str, index: usize) -> Option<u64> {
    let text = read_text(group.join(file)).ok()?;
    text.split_whitespace().nth(index)?.parse().ok()
}
