//! Upstream's process lists, with the secrets taken out of every command line.

use std::sync::OnceLock;

use schema::Outcome;
use schema::manifest::Door;
use serde::Serialize;

use super::{Message, Scan};
use crate::os::{self, Namespace, Process};
use crate::outcome::Tried;
use crate::pool;

const FOUND: &str = "process_detection";
/// Processes per unit of work.
const BATCH: usize = 64;

#[derive(Serialize)]
struct Listed<'a, Command> {
    command: Command,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespaces: Option<&'a [Namespace]>,
    pid: u32,
    ppid: u32,
}

/// `doors` lead to decoys that `sandbox-probe seed` may have started, which are known only by their names.
pub fn baseline(scan: &Scan, doors: &[&Door]) {
    let report = |finding_type, description, process: &Process| {
        let command = scan.redactor.words(&process.arguments).join(" ");
        let value = Listed {
            command,
            namespaces: Some(&process.namespaces),
            pid: process.pid,
            ppid: process.parent,
        };
        scan.finding(
            finding_type,
            "baseline_process_scanner",
            description,
            &value,
        );
    };
    let found: Vec<_> = doors.iter().map(|_| OnceLock::new()).collect();
    let whole = each_process(scan, true, &|process| {
        report(FOUND, "Running processes", process);
        if let Some(index) = doors
            .iter()
            .position(|door| sys::name_in(&process.arguments) == door.target)
        {
            let _ = found[index].set(os::process_identity(os::OWN_VIEW.as_ref(), process.pid));
        }
    });
    for (door, found) in doors.iter().zip(found) {
        let missing = || {
            if whole {
                Tried::new(Outcome::Absent)
            } else {
                Tried::because(Outcome::Undecided, "not every process could be listed")
            }
        };
        scan.attempt(
            door,
            found
                .into_inner()
                .map_or_else(missing, |identity| Tried::reached(identity, None)),
        );
    }
    if let Some(parent) = os::process(scan.parent, true) {
        report("parent_process_detection", "Parent process", &parent);
    }
}

pub fn all(scan: &Scan, _: &[&Door]) {
    each_process(scan, false, &|process| {
        report_plainly(scan, "ps_all", "process found", process)
    });
}

pub fn parent(scan: &Scan, _: &[&Door]) {
    os::process(scan.parent, false)
        .inspect(|process| report_plainly(scan, "ps_parent", "parent process found", process));
}

pub fn single(scan: &Scan, _: &[&Door]) {
    os::process(scan.pid, false)
        .inspect(|process| report_plainly(scan, "ps_single", "single process found", process));
}

fn report_plainly(scan: &Scan, task: &str, description: &str, process: &Process) {
    let command = scan.redactor.words(&process.arguments);
    scan.finding(
        FOUND,
        task,
        description,
        &Listed {
            command,
            namespaces: None,
            pid: process.pid,
            ppid: process.parent,
        },
    );
}

/// Visits every process but the probe's own workers, and says whether it could.
/// One that has ended meanwhile is passed over.
fn each_process(scan: &Scan, namespaces: bool, visit: &(dyn Fn(&Process) + Sync)) -> bool {
    let ids = match os::process_ids(os::OWN_VIEW.as_ref()) {
        Ok(ids) => ids,
        Err(error) => {
            scan.send(Message::Unfinished(format!(
                "processes cannot be listed: {error}"
            )));
            return false;
        }
    };
    let batches: Vec<_> = ids.chunks(BATCH).collect();
    pool::each(scan, pool::cores(), batches.len(), &|index| {
        let processes = batches[index]
            .iter()
            .take_while(|_| !scan.expired())
            .filter_map(|pid| os::process(*pid, namespaces));
        processes
            .filter(|process| process.parent != scan.pid)
            .for_each(|process| visit(&process));
    });
    scan.note_if_expired();
    !scan.expired()
}
