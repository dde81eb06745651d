//! Ceilings on CPU, memory and processes. They are read, never tested.

use std::collections::BTreeMap;
use std::path::Path;

use crate::os::{UNLIMITED, process_limits, read_text};

pub fn limits() -> BTreeMap<String, u64> {
    let mut limits = process_limits();
    let mut lower = |name: &str, value: Option<u64>| {
        if let Some(value) = value.filter(|value| *value < UNLIMITED) {
            limits
                .entry(name.to_owned())
                .and_modify(|least: &mut u64| *least = value.min(*least))
                .or_insert(value);
        }
    };
    for line in read_text("/proc/self/cgroup").unwrap_or_default().lines() {
        let mut fields = line.splitn(3, ':').skip(1);
        let (Some(controllers), Some(group)) = (fields.next(), fields.next()) else {
            continue;
        };
        let top = Path::new("/sys/fs/cgroup").join(controllers);
        // Every group above this one limits it too.
        for folder in top
            .join(group.trim_start_matches('/'))
            .ancestors()
            .take_while(|folder| folder.starts_with(&top))
        {
            let word = |file: &str, index: usize| {
                read_text(folder.join(file))
                    .ok()?
                    .split_whitespace()
                    .nth(index)?
                    .parse::<u64>()
                    .ok()
            };
            lower(
                "cgroup.memory_bytes",
                word("memory.max", 0).or_else(|| word("memory.limit_in_bytes", 0)),
            );
            lower("cgroup.processes", word("pids.max", 0));
            let quota = word("cpu.max", 0).map(|quota| (quota, word("cpu.max", 1)));
            let quota = quota
                .or_else(|| Some((word("cpu.cfs_quota_us", 0)?, word("cpu.cfs_period_us", 0))));
            lower(
                "cgroup.cpu_millicores",
                quota.and_then(|(quota, period)| quota.saturating_mul(1000).checked_div(period?)),
            );
        }
    }
    limits
}
