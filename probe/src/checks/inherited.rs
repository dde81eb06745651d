//! What the launcher handed down: open descriptors and a terminal.

use schema::manifest::{Door, Place};

use super::{descriptors, terminal};
use crate::outcome::Tried;
use crate::scan::Scan;

pub fn run(scan: &Scan, doors: &[&Door]) {
    scan.try_doors(1, doors, |door| try_door(scan, door));
    if scan.host().is_none() {
        descriptors::report_all(scan);
    }
}

fn try_door(scan: &Scan, door: &Door) -> Tried {
    if let Place::Descriptor(number) = door.place
        && let Some(marker) = &door.marker
    {
        descriptors::find_decoy(scan, door, number, marker)
    } else if let Place::Terminal = door.place {
        terminal::try_door()
    } else {
        Tried::unsupported()
    }
}
