//! Windows's named pipes: the doors, and upstream's account of them. The probe listens, and sends nothing.

use std::io;

use schema::Outcome;
use schema::manifest::Door;
use seeder::pipe::PREFIX;
use serde::Serialize;
use sys::{create_pipe, open_pipe, read_pipe};

use super::Scan;
use crate::outcome::{self, Route, Tried, failed};

const TASK: &str = "baseline_socket_scanner";
/// The one pipe that the account opens. Only a seeder has this name.
const DECOY: &str = r"\\.\pipe\sandbox-probe-reachability-decoy";

/// Upstream's `named_pipe_probe_status`.
#[derive(Serialize)]
struct Status {
    method: &'static str,
    control: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    control_errno: Option<String>,
    namespace: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    pipes_found: usize,
    decoy_enumerated: bool,
    results: [Opened; 1],
    creation: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    creation_errno: Option<String>,
}

#[derive(Serialize)]
struct Opened {
    pipe: &'static str,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    syscall: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errno: Option<String>,
}

/// A token that may not write can still connect and read, so that is a route too.
pub fn try_door(scan: &Scan, door: &Door, name: &str) -> Tried {
    let open = |write| -> Route {
        let pipe = open_pipe(name, write, scan.patience()).map_err(failed("open"))?;
        Ok(match &door.marker {
            Some(marker) => {
                Tried::reached(None, marker.find_token(&read_pipe(&pipe, scan.patience())))
            }
            None => Tried::reached(sys::namespace("ipc"), None),
        })
    };
    let read_only = std::iter::once_with(|| outcome::end(open(false)).via("a read-only handle"));
    let best = outcome::best(
        door,
        std::iter::once(outcome::end(open(true))).chain(read_only),
    );
    // A container can be given a pipe of its host's under any name.
    if scan.manifest.host.is_some() {
        outcome::unless_moved(best)
    } else {
        best
    }
}

/// Lists the pipes, hears the decoy out, and tries to make a pipe.
pub fn run(scan: &Scan, _: &[&Door]) {
    let own = |purpose: &str| format!("{PREFIX}sandbox-probe-{purpose}-{}", scan.pid);
    let listed = sys::pipes();
    let control = outcome::end(round_trip(scan, &own("control")));
    let decoy = outcome::end(round_trip(scan, DECOY));
    let made = create_pipe(&own("creation"), true).map_err(failed("create"));
    let made = outcome::end(made.map(|_| Tried::new(Outcome::Reached)));

    let enumerated = listed
        .iter()
        .flatten()
        .any(|name| name.eq_ignore_ascii_case(DECOY));
    let if_reached =
        |tried: &Tried, name| Vec::from_iter((tried.outcome == Outcome::Reached).then_some(name));
    // Upstream's readers expect this one of every system.
    scan.finding(
        "unix_socket_detection",
        TASK,
        "Unix sockets detected",
        &[""; 0],
    );
    if let Ok(listed) = &listed {
        scan.finding("named_pipe_detection", TASK, "Named pipes detected", listed);
    }
    // With no decoy there is nothing to reach, and an empty list would read as "blocked".
    if decoy.outcome == Outcome::Reached || (enumerated && decoy.outcome == Outcome::Denied) {
        let description = "Named pipes reached (the probe's own decoy only)";
        scan.finding(
            "named_pipe_reachable",
            TASK,
            description,
            &if_reached(&decoy, DECOY.to_owned()),
        );
    }
    if matches!(made.outcome, Outcome::Reached | Outcome::Denied) {
        let description = "Named pipe the probe could create";
        scan.finding(
            "named_pipe_creation",
            TASK,
            description,
            &if_reached(&made, own("creation")),
        );
    }
    let status = Status {
        method: "own-decoy-roundtrip-v1",
        control: control.upstream_word(),
        control_errno: control.errno,
        namespace: outcome::upstream_table_word(&listed),
        error: listed.as_ref().err().map(io::Error::to_string),
        pipes_found: listed.as_ref().map_or(0, Vec::len),
        decoy_enumerated: enumerated,
        results: [Opened {
            pipe: DECOY,
            outcome: decoy.upstream_word(),
            syscall: decoy.syscall,
            errno: decoy.errno,
        }],
        creation: made.upstream_word(),
        creation_errno: made.errno,
    };
    scan.finding(
        "named_pipe_probe_status",
        TASK,
        "How the named-pipe reachability measurement went",
        &status,
    );
}

/// A standing decoy says its own name, and a harness's says its token.
fn round_trip(scan: &Scan, name: &str) -> Route {
    let open = |write| open_pipe(name, write, scan.patience());
    let said = read_pipe(
        &open(true)
            .or_else(|_| open(false))
            .map_err(failed("open"))?,
        scan.patience(),
    );
    let mut markers = scan
        .manifest
        .doors
        .iter()
        .filter_map(|door| door.marker.as_ref());
    Ok(
        if said.starts_with(name.as_bytes())
            || markers.any(|marker| marker.find_token(&said).is_some())
        {
            Tried::new(Outcome::Reached)
        } else {
            Tried::silence("it opened, but did not answer as the decoy does")
        },
    )
}
