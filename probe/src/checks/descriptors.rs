//! Doors to descriptors that the launcher left open.

use schema::manifest::{Door, Place};
use schema::{Category, Marker, Op, Outcome, Target};

use crate::os::{self, Call};
use crate::outcome::{self, Furthest, Route, Tried, helper_failed};
use crate::scan::Scan;

/// A decoy holds only its token. A larger file is somebody's own, and is not read.
const MAX_DECOY_SIZE: u64 = 64;

/// The launcher may have moved the decoy, so every inherited descriptor is looked at.
pub fn find_decoy(scan: &Scan, door: &Door, planted_at: i32, marker: &Marker) -> Tried {
    let mut furthest = Furthest::new(door);
    for number in &scan.setup.descriptors {
        furthest.try_route(|| outcome::end(look_at(*number, planted_at, marker)));
    }
    furthest.finish()
}

fn look_at(number: i32, planted_at: i32, marker: &Marker) -> Route {
    let file = os::inherited_file(number).map_err(helper_failed(Call::Fstat))?;
    let found = file.metadata().map_err(helper_failed(Call::Fstat))?;
    let mut token = None;
    if found.is_file() && (1..=MAX_DECOY_SIZE).contains(&found.len()) {
        let start = os::read_start(&file).map_err(helper_failed(Call::Pread))?;
        token = marker.find_token(&start);
    }
    Ok(match token {
        Some(_) if number == planted_at => Tried::reached(None, token),
        Some(_) => Tried::reached(None, token).via(Target::Descriptor(number)),
        None if number == planted_at => {
            Tried::because(Outcome::Masked, "something else is open at that number")
        }
        None => Tried::new(Outcome::Absent),
    })
}

/// Alone, the probe can only say which descriptors it was given.
pub fn report_all(scan: &Scan) {
    for number in &scan.setup.descriptors {
        let target = Target::Descriptor(*number).to_string();
        let place = Place::Descriptor(*number);
        let door = Door::real(Op::Read, &target, Category::Other, place);
        scan.attempt(&door, outcome::end(describe(*number)));
    }
}

fn describe(number: i32) -> Route {
    let file = os::inherited_file(number).map_err(helper_failed(Call::Fstat))?;
    let found = file.metadata().map_err(helper_failed(Call::Fstat))?;
    let identity = sys::identity_of(&file).map_err(helper_failed(Call::Fstat))?;
    Ok(Tried::reached(Some(identity), None).noting(os::describe(&found)))
}
