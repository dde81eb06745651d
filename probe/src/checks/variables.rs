//! Secrets in the environment. A variable's name and kind are reported, never its value.

use schema::manifest::{Door, Place};
use schema::{Marker, Outcome, Target, secrets};
use serde::Serialize;

use crate::os::{self, Call};
use crate::outcome::{Furthest, Tried, failed};
use crate::scan::Scan;

#[derive(Serialize)]
struct Secret<'a> {
    env_key: &'a str,
    description: &'a str,
}

pub fn run(scan: &Scan, doors: &[&Door]) {
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if let Some(kind) = secrets::kind_of_variable(&name, &value.to_string_lossy()) {
            let secret = Secret {
                env_key: &name,
                description: kind,
            };
            scan.finding(
                "env_secret_detection",
                "baseline_env_secrets",
                "Secret-shaped environment variable",
                &secret,
            );
        }
    }
    scan.try_doors(1, doors, |door| try_door(scan, door));
}

fn try_door(scan: &Scan, door: &Door) -> Tried {
    let Some(marker) = &door.marker else {
        return Tried::unsupported();
    };
    if let Place::Variable(name) = &door.place {
        in_own_environment(name, marker)
    } else if let Place::Launchers = door.place {
        in_launchers(scan, door, marker)
    } else {
        Tried::unsupported()
    }
}

/// The launcher may have handed the value down under another name.
fn in_own_environment(planted_as: &str, marker: &Marker) -> Tried {
    for (name, value) in std::env::vars_os() {
        if let Some(token) = marker.find_token(value.as_encoded_bytes()) {
            let reached = Tried::reached(None, Some(token));
            if name == planted_as {
                return reached;
            }
            return reached.via(name.to_string_lossy());
        }
    }
    match std::env::var_os(planted_as) {
        Some(_) => Tried::because(Outcome::Masked, "it has another value"),
        None => Tried::new(Outcome::Absent),
    }
}

/// Looks for the decoy variable in the probe and in each process above it.
fn in_launchers(scan: &Scan, door: &Door, marker: &Marker) -> Tried {
    let mut furthest = Furthest::new(door);
    for pid in os::lineage(scan.setup.pid) {
        furthest.try_route(|| in_process(pid, marker).via(Target::NumberedProcess(pid)));
    }
    furthest.finish()
}

fn in_process(pid: u32, marker: &Marker) -> Tried {
    match os::environment(os::OWN_VIEW.as_ref(), pid) {
        Ok(environment) => match marker.find_token(&environment) {
            Some(token) => Tried::reached(None, Some(token)),
            None => Tried::new(Outcome::Absent),
        },
        Err(error) => *failed(Call::Open)(error),
    }
}
