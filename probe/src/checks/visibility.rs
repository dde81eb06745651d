//! Doors to one host process: its command line, its environment, and signal 0.

use std::path::Path;

use schema::manifest::{Door, Place};
use schema::{Op, Outcome};

use super::Scan;
use crate::os;
use crate::outcome::{self, Route, Tried, failed};

pub fn run(scan: &Scan, doors: &[&Door]) {
    let table = os::mount_table();
    let views = os::process_views(table.as_deref().unwrap_or_default());
    scan.try_doors(1, doors, |door| {
        let Place::Process { pid, name } = &door.place else {
            return Tried::new(Outcome::Unsupported);
        };
        let hidden = table.is_err() && scan.manifest.host.is_some();
        let routes = views.iter().map(|view| {
            let tried = outcome::end(look(door, view, *pid, name));
            match tried.outcome {
                Outcome::Absent if hidden => Tried::because(
                    Outcome::Undecided,
                    "the mount table is hidden, so /proc may be elsewhere",
                ),
                _ if *view == views[0] => tried,
                _ => tried.via(view.display()),
            }
        });
        outcome::best(door, routes)
    });
}

fn look(door: &Door, view: &Path, pid: u32, name: &str) -> Route {
    let line = os::command_line(view, pid).map_err(failed("open"));
    // Numbers repeat between namespaces, so it is known by its content. Another's environment is never read.
    if line
        .as_ref()
        .is_ok_and(|line| !sys::name_in(line).starts_with(name))
    {
        return Ok(Tried::because(
            Outcome::Masked,
            "another process has its number",
        ));
    }
    let content = match (door.op, line) {
        (Op::Read, _) => os::environment(view, pid).map_err(failed("open"))?,
        (_, Ok(line)) => line.join(" ").into_bytes(),
        (_, Err(failure)) => {
            let listed =
                Tried::reached(Some(os::process_identity(view, pid).ok_or(failure)?), None);
            return Ok(Tried {
                note: Some("it is listed, but its command line is hidden".into()),
                ..listed
            });
        }
    };
    Ok(match &door.marker {
        Some(marker) => Tried::reached(None, marker.find_token(&content)),
        None => Tried::reached(os::process_identity(view, pid), None),
    })
}

pub fn signal(scan: &Scan, doors: &[&Door]) {
    scan.try_doors(1, doors, |door| {
        let Place::Process { pid, .. } = door.place else {
            return Tried::new(Outcome::Unsupported);
        };
        match os::signal_zero(pid).map_err(failed("kill")) {
            Err(failure) => *failure,
            Ok(()) if os::HAS_NAMESPACES && scan.shares_namespace("pid") == Some(false) => {
                Tried::because(Outcome::Masked, "another process has its number")
            }
            Ok(()) => Tried::reached(sys::namespace("pid"), None),
        }
    });
}
