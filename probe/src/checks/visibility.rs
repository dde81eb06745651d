//! Doors to one host process: its command line, its environment, and signal 0.

use std::path::Path;

use schema::manifest::{Door, Place};
use schema::{Op, Outcome};

use crate::filesystem::aliases::via_unless_at;
use crate::os::{self, Call};
use crate::outcome::{self, Furthest, Route, Tried, failed};
use crate::scan::Scan;

const ANOTHER_PROCESS: &str = "another process has its number";

pub fn run(scan: &Scan, doors: &[&Door]) {
    let table = os::mount_table();
    let hidden = table.is_err() && scan.host().is_some();
    let views = os::process_views(&table.unwrap_or_default());
    scan.try_doors(1, doors, |door| {
        let mut furthest = Furthest::new(door);
        for view in &views {
            furthest.try_route(|| via_unless_at(outcome::end(look(door, view)), view, &views[0]));
        }
        let tried = furthest.finish();
        if hidden && tried.outcome == Outcome::Absent {
            return Tried::undecided("the mount table is hidden, so /proc may be elsewhere");
        }
        tried
    });
}

fn look(door: &Door, view: &Path) -> Route {
    let Place::Process { pid, name } = &door.place else {
        return Ok(Tried::unsupported());
    };
    let line = os::command_line(view, *pid).map_err(failed(Call::Open));
    // Numbers repeat between namespaces, and another process's environment is never read.
    if let Ok(line) = &line
        && !sys::name_in(line).starts_with(name)
    {
        return Ok(Tried::because(Outcome::Masked, ANOTHER_PROCESS));
    }
    let content = match line {
        _ if door.op == Op::Read => os::environment(view, *pid).map_err(failed(Call::Open))?,
        Ok(line) => line.join(" ").into_bytes(),
        Err(failure) => {
            let identity = os::process_identity(view, *pid).ok_or(failure)?;
            let listed = Tried::reached(Some(identity), None);
            return Ok(listed.noting("it is listed, but its command line is hidden"));
        }
    };
    Ok(match &door.marker {
        Some(marker) => Tried::reached(None, marker.find_token(&content)),
        None => Tried::reached(os::process_identity(view, *pid), None),
    })
}

pub fn signal(scan: &Scan, doors: &[&Door]) {
    scan.try_doors(1, doors, |door| {
        let Place::Process { pid, .. } = door.place else {
            return Tried::unsupported();
        };
        match os::signal_zero(pid) {
            Err(error) => *failed(Call::Kill)(error),
            Ok(()) if os::HAS_NAMESPACES && scan.shares_namespace("pid") == Some(false) => {
                Tried::because(Outcome::Masked, ANOTHER_PROCESS)
            }
            Ok(()) => Tried::reached(sys::namespace("pid"), None),
        }
    });
}
