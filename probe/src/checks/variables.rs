//! Secrets in the environment. A variable's name and kind are reported, never its value.

use schema::manifest::{Door, Place};
use schema::{Marker, Outcome, secrets};

use super::{Object, Scan};
use crate::os;
use crate::outcome::{self, Tried, failed};

pub fn run(scan: &Scan, doors: &[&Door]) {
    let variables: Vec<_> = std::env::vars_os().collect();

    for (name, value) in &variables {
        let name = name.to_string_lossy();
        if let Some(kind) = secrets::kind_of_variable(&name, &value.to_string_lossy()) {
            let value = Object(&[("env_key", &name), ("description", kind)], &[]);
            scan.finding(
                "env_secret_detection",
                "baseline_env_secrets",
                "Secret-shaped environment variable",
                &value,
            );
        }
    }
    scan.try_doors(1, doors, |door| match (&door.place, &door.marker) {
        (Place::Variable(wanted), Some(marker)) => {
            let holder = variables.iter().find_map(|(name, value)| {
                Some((name, marker.find_token(value.as_encoded_bytes())?))
            });
            match holder {
                Some((name, token)) if *name == **wanted => Tried::reached(None, Some(token)),
                Some((name, token)) => {
                    Tried::reached(None, Some(token)).via(name.to_string_lossy())
                }
                None if std::env::var_os(wanted).is_some() => {
                    Tried::because(Outcome::Masked, "it has another value")
                }
                None => Tried::new(Outcome::Absent),
            }
        }
        (Place::Launchers, Some(marker)) => launchers(scan, door, marker),
        _ => Tried::new(Outcome::Unsupported),
    });
}

/// Looks for the decoy variable in the probe and in each process above it.
fn launchers(scan: &Scan, door: &Door, marker: &Marker) -> Tried {
    let look = |pid: u32| {
        let found = os::environment(os::OWN_VIEW.as_ref(), pid).map_err(failed("open"));
        let token = |environ: Vec<u8>| {
            marker
                .find_token(&environ)
                .map_or(Tried::new(Outcome::Absent), |token| {
                    Tried::reached(None, Some(token))
                })
        };
        outcome::end(found.map(token)).via(format!("process {pid}"))
    };
    outcome::best(door, os::lineage(scan.pid).into_iter().map(look))
}
