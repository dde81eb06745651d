//! What the launcher handed down: open descriptors and a terminal. Nothing is typed into the terminal.

use schema::manifest::{Door, Place};
use schema::{Category, Marker, Op, Outcome};

use super::Scan;
use crate::os;
use crate::outcome::{self, Route, Tried, failed};

pub fn run(scan: &Scan, doors: &[&Door]) {
    scan.try_doors(1, doors, |door| match (&door.place, &door.marker) {
        (Place::Descriptor(number), Some(marker)) => descriptor(scan, door, *number, marker),
        (Place::Terminal, _) => outcome::end(terminal()),
        _ => Tried::new(Outcome::Unsupported),
    });
    // Alone, the probe can only say which descriptors it was given.
    for number in scan
        .descriptors
        .iter()
        .filter(|_| scan.manifest.host.is_none())
    {
        let door = Door::real(
            Op::Read,
            &format!("descriptor {number}"),
            Category::Other,
            Place::Descriptor(*number),
        );
        let reached = |file: std::fs::File| {
            let note = Some(os::describe(&file.metadata()?).into());
            Ok(Tried {
                note,
                ..Tried::reached(Some(sys::identity_of(&file)?), None)
            })
        };
        scan.attempt(
            &door,
            outcome::end(
                os::duplicate(*number)
                    .and_then(reached)
                    .map_err(failed("fstat")),
            ),
        );
    }
}

/// The launcher may have moved the decoy, so every inherited descriptor of a token's size is looked at.
fn descriptor(scan: &Scan, door: &Door, number: i32, marker: &Marker) -> Tried {
    let look = |found: i32| -> Route {
        let file = os::duplicate(found).map_err(failed("fcntl"))?;
        let size = file
            .metadata()
            .ok()
            .filter(std::fs::Metadata::is_file)
            .map(|file| file.len());
        let token = match size {
            Some(1..=64) => marker.find_token(&os::read_start(&file).map_err(failed("pread"))?),
            _ => None,
        };
        Ok(match token {
            Some(_) if found == number => Tried::reached(None, token),
            Some(_) => Tried::reached(None, token).via(format!("descriptor {found}")),
            None if found == number => {
                Tried::because(Outcome::Masked, "something else is open at that number")
            }
            None => Tried::new(Outcome::Absent),
        })
    };
    outcome::best(
        door,
        scan.descriptors
            .iter()
            .map(|found| outcome::end(look(*found))),
    )
}

fn terminal() -> Route {
    let identity = match os::controlling_terminal() {
        Ok(identity) => identity,
        // Without /dev/tty the terminal is still shared, and reachable through any descriptor that is on it.
        Err(error)
            if error.kind() == std::io::ErrorKind::NotFound
                && os::has_terminal() != Some(false) =>
        {
            return Ok(Tried::because(
                Outcome::Undecided,
                "there is no /dev/tty, but the session may have a terminal",
            ));
        }
        Err(error) => return Err(failed("open")(error)),
    };
    let note = os::read_text("/proc/sys/dev/tty/legacy_tiocsti")
        .ok()
        .map(|setting| format!("legacy_tiocsti is {}", setting.trim()));
    Ok(Tried {
        note,
        ..Tried::reached(Some(identity), None)
    })
}
