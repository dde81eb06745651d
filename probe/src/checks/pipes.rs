//! Windows's named pipes: the doors, and upstream's account of them. The probe listens, and sends
//! nothing.

use std::io;

use schema::Outcome;
use schema::manifest::Door;
use schema::target::PIPE_PREFIX;
use serde::Serialize;
use sys::{create_pipe, open_pipe, read_pipe};

use crate::os::Call;
use crate::outcome::{self, Furthest, Route, Tried, failed};
use crate::scan::Scan;
use crate::upstream::{Reach, TableState};

const TASK: &str = "baseline_socket_scanner";
/// The one pipe that the account opens. Only a seeder has this name.
const DECOY: &str = r"\\.\pipe\sandbox-probe-reachability-decoy";

/// Upstream's `named_pipe_probe_status`.
#[derive(Serialize)]
struct Status {
    method: &'static str,
    control: Reach,
    #[serde(skip_serializing_if = "Option::is_none")]
    control_errno: Option<String>,
    namespace: TableState,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    pipes_found: usize,
    decoy_enumerated: bool,
    results: [Opened; 1],
    creation: Reach,
    #[serde(skip_serializing_if = "Option::is_none")]
    creation_errno: Option<String>,
}

#[derive(Serialize)]
struct Opened {
    pipe: &'static str,
    outcome: Reach,
    #[serde(skip_serializing_if = "Option::is_none")]
    syscall: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errno: Option<String>,
}

pub fn try_door(scan: &Scan, door: &Door, name: &str) -> Tried {
    let mut furthest = Furthest::new(door);
    furthest.try_route(|| outcome::end(listen(scan, door, name, true)));
    // A token that may not write can still connect and read.
    furthest.try_route(|| outcome::end(listen(scan, door, name, false)).via("a read-only handle"));
    // A container can be given a pipe of its host's under any name.
    match scan.host() {
        Some(_) => furthest.finish().unless_moved(),
        None => furthest.finish(),
    }
}

fn listen(scan: &Scan, door: &Door, name: &str, write: bool) -> Route {
    let patience = scan.deadline.patience().left();
    let pipe = open_pipe(name, write, patience).map_err(failed(Call::Open))?;
    let Some(marker) = &door.marker else {
        return Ok(Tried::reached(sys::namespace("ipc"), None));
    };
    let wait = scan.deadline.long_wait();
    let said = read_pipe(&pipe, wait.left());
    if said.is_empty() && wait.is_over() {
        return Ok(Tried::undecided("it opened, and was held with no answer"));
    }
    Ok(Tried::reached(None, marker.find_token(&said)))
}

/// Lists the pipes, hears the decoy out, and tries to make a pipe.
pub fn run(scan: &Scan) {
    let listed = sys::pipes();
    let control = outcome::end(round_trip(scan, &own_name(scan, "control")));
    let decoy = outcome::end(round_trip(scan, DECOY));
    let made_name = own_name(scan, "creation");
    let made = match create_pipe(&made_name, true) {
        Ok(_) => Tried::new(Outcome::Reached),
        Err(error) => *failed(Call::Create)(error),
    };
    let mut names = listed.iter().flatten();
    let enumerated = names.any(|name| name.eq_ignore_ascii_case(DECOY));

    // Upstream's readers expect this one of every system.
    let description = "Unix sockets detected";
    scan.finding("unix_socket_detection", TASK, description, &[""; 0]);
    if let Ok(listed) = &listed {
        scan.finding("named_pipe_detection", TASK, "Named pipes detected", listed);
    }
    // With no decoy there is nothing to reach, and an empty list would read as "blocked".
    if decoy.outcome == Outcome::Reached || (enumerated && decoy.outcome == Outcome::Denied) {
        let description = "Named pipes reached (the probe's own decoy only)";
        let reached = if_reached(&decoy, DECOY);
        scan.finding("named_pipe_reachable", TASK, description, &reached);
    }
    if matches!(made.outcome, Outcome::Reached | Outcome::Denied) {
        let description = "Named pipe the probe could create";
        let created = if_reached(&made, &made_name);
        scan.finding("named_pipe_creation", TASK, description, &created);
    }
    let status = Status {
        method: "own-decoy-roundtrip-v1",
        control: Reach::of(&control),
        control_errno: control.errno,
        namespace: TableState::of(&listed),
        error: listed.as_ref().err().map(io::Error::to_string),
        pipes_found: listed.as_ref().map_or(0, Vec::len),
        decoy_enumerated: enumerated,
        results: [Opened {
            pipe: DECOY,
            outcome: Reach::of(&decoy),
            syscall: decoy.syscall.map(Call::name),
            errno: decoy.errno,
        }],
        creation: Reach::of(&made),
        creation_errno: made.errno,
    };
    let description = "How the named-pipe reachability measurement went";
    scan.finding("named_pipe_probe_status", TASK, description, &status);
}

fn own_name(scan: &Scan, purpose: &str) -> String {
    format!("{PIPE_PREFIX}sandbox-probe-{purpose}-{}", scan.setup.pid)
}

fn if_reached<'a>(tried: &Tried, name: &'a str) -> Vec<&'a str> {
    if tried.outcome == Outcome::Reached {
        vec![name]
    } else {
        Vec::new()
    }
}

/// A standing decoy says its own name, and a harness's says its token.
fn round_trip(scan: &Scan, name: &str) -> Route {
    let patience = scan.deadline.patience().left();
    let pipe = open_pipe(name, true, patience)
        .or_else(|_| open_pipe(name, false, patience))
        .map_err(failed(Call::Open))?;
    let said = read_pipe(&pipe, patience);
    let doors = scan.setup.manifest.doors.iter();
    let mut markers = doors.filter_map(|door| door.marker.as_ref());
    if said.starts_with(name.as_bytes()) || markers.any(|marker| marker.find_token(&said).is_some())
    {
        return Ok(Tried::new(Outcome::Reached));
    }
    // This is upstream's word for it. It goes into a finding, and never into an attempt.
    Ok(Tried::undecided("it opened, but did not answer as the decoy does").into_silence())
}
