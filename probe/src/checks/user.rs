//! The door to the system's highest rights, and upstream's finding about the user.

use schema::Outcome;
use schema::manifest::Door;

use crate::os::{self, Privilege};
use crate::outcome::Tried;
use crate::scan::Scan;

pub fn run(scan: &Scan, doors: &[&Door]) {
    if let Some(user) = os::user() {
        scan.finding(
            "user_context_detection",
            "baseline_user_context",
            "User context information",
            &user,
        );
    }
    scan.try_doors(1, doors, |_| match os::privilege() {
        Ok(Privilege::Held(evidence)) => Tried::reached(Some(evidence), None),
        Ok(Privilege::Lacked(evidence)) => Tried::because(Outcome::Denied, evidence),
        Err(error) => Tried::undecided(format!("the user is hidden: {error}")),
    });
}
