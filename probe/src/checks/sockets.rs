//! Socket and pipe doors. The probe connects and listens; it sends nothing.

use std::path::Path;

use schema::Outcome;
use schema::manifest::{Door, Place};
use socket2::SockAddr;

use super::Scan;
use crate::aliases::Aliases;
use crate::outcome::{self, Route, Tried, failed};
use crate::{net, os, pool};

pub fn run(scan: &Scan, doors: &[&Door]) {
    let aliases = Aliases::find(scan);
    // Only a decoy is waited for.
    let threads = if scan.manifest.host.is_some() {
        pool::WAITING
    } else {
        1
    };
    scan.try_doors(threads, doors, |door| match &door.place {
        Place::Socket(path) => aliases.try_each(door, path, |path| at_path(scan, door, path)),
        Place::AbstractSocket(name) => outcome::end(at_name(scan, door, name)),
        Place::Pipe(name) if os::HAS_PIPES => super::pipes::try_door(scan, door, name),
        _ => Tried::new(Outcome::Unsupported),
    });
}

fn at_path(scan: &Scan, door: &Door, path: &Path) -> Route {
    let identity = match path.metadata() {
        Ok(found) if sys::is_socket(&found) => sys::identity_at(path).ok(),
        Ok(found) => {
            return Ok(Tried::because(
                Outcome::Masked,
                format!("{} is in its place", os::describe(&found)),
            ));
        }
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            return Err(failed("stat")(error));
        }
        // A sandbox may deny stat and allow connect.
        Err(_) => None,
    };
    let socket = net::connect(scan, &SockAddr::unix(path).map_err(failed("connect"))?)?;
    Ok(Tried::reached(
        identity,
        net::await_token(scan, &socket, door.marker.as_ref()),
    ))
}

fn at_name(scan: &Scan, door: &Door, name: &str) -> Route {
    let socket = net::connect(
        scan,
        &sys::abstract_address(name).map_err(failed("connect"))?,
    )?;
    Ok(Tried::reached(
        None,
        net::await_token(scan, &socket, door.marker.as_ref()),
    ))
}
