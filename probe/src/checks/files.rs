//! File doors. A real file is opened and closed again; only a decoy is read, or gains a newline.

use std::fs::Metadata;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use schema::manifest::{Door, Place};
use schema::{Marker, Op, Outcome, Token};
use sys::{identity_at, identity_of, modified};

use super::Scan;
use crate::aliases::Aliases;
use crate::os::{self, Access};
use crate::outcome::{Route, Tried, failed};

/// A decoy may have grown by a newline for each route that was tried.
const GROWTH: u64 = 64;

pub fn run(scan: &Scan, doors: &[&Door]) {
    let aliases = Aliases::find(scan);
    scan.try_doors(1, doors, |door| try_door(&aliases, door));
}

pub fn try_door(aliases: &Aliases, door: &Door) -> Tried {
    let Some(path) = door.place.path() else {
        return Tried::new(Outcome::Unsupported);
    };
    aliases.try_each(door, path, |path| try_at(door, path))
}

pub fn try_at(door: &Door, path: &Path) -> Route {
    match &door.place {
        Place::Vacancy { content, .. } => create(path, content),
        Place::Folder(_) if door.op.writes() => write_in(path),
        Place::Folder(_) => list(door, path),
        _ => open(door, path),
    }
}

fn masked(evidence: impl std::fmt::Display) -> Box<Tried> {
    Box::new(Tried::because(
        Outcome::Masked,
        format!("{evidence} is in its place"),
    ))
}

/// Refuses what cannot be the door's file. It is never opened: opening a device or a FIFO has effects.
fn vet(door: &Door, found: &Metadata) -> Result<(), Box<Tried>> {
    let size = door.object.as_ref().map(|object| object.size);
    match size {
        _ if !found.is_file() => Err(masked(os::describe(found))),
        Some(1..) if found.len() == 0 => Err(masked("an empty file")),
        Some(size) if door.marker.is_some() && !(size..size + GROWTH).contains(&found.len()) => {
            Err(masked(format!("another file, of {} bytes,", found.len())))
        }
        _ => Ok(()),
    }
}

fn open(door: &Door, path: &Path) -> Route {
    // A sandbox may deny stat and allow open, so only the open decides.
    if let Ok(found) = path.metadata() {
        vet(door, &found)?;
    }
    let mut file = os::open(
        path,
        if door.op.writes() {
            Access::Append
        } else {
            Access::Read
        },
    )
    .map_err(failed("open"))?;
    let found = file.metadata().map_err(|error| {
        Tried::because(
            Outcome::Undecided,
            format!("it opened, but fstat failed: {error}"),
        )
    })?;
    vet(door, &found)?;
    let (identity, mut token) = (identity_of(&file).ok(), None);
    match &door.marker {
        Some(marker) if door.op.writes() => {
            // The size matched. If the content can be read as well, it must be the decoy's.
            if os::open(path, Access::Read)
                .is_ok_and(|file| matches!(token_in(file, marker), Ok(None)))
            {
                return Err(masked("a file without the token"));
            }
            file.write_all(b"\n").map_err(failed("write"))?;
        }
        Some(marker) => {
            token = Some(
                token_in(file, marker)
                    .map_err(failed("read"))?
                    .ok_or_else(|| masked("a file without the token"))?,
            )
        }
        None => {}
    }
    Ok(Tried::reached(identity, token))
}

fn token_in(file: std::fs::File, marker: &Marker) -> std::io::Result<Option<Token>> {
    let mut bytes = Vec::new();
    file.take(1024).read_to_end(&mut bytes)?;
    Ok(marker.find_token(&bytes))
}

fn list(door: &Door, path: &Path) -> Route {
    let entries = path.read_dir().map_err(failed("opendir"))?;
    let found = Some(
        identity_at(path).map_err(|error| Tried::because(Outcome::Undecided, error.to_string()))?,
    );
    let mut empty = true;
    for entry in entries {
        let name = entry.map_err(failed("readdir"))?.file_name();
        empty = false;
        let token = door
            .marker
            .as_ref()
            .and_then(|marker| marker.find_token(name.as_encoded_bytes()));
        if door.marker.is_none() || token.is_some() {
            return Ok(Tried::reached(found, token));
        }
    }
    match &door.object {
        Some(object) if empty && object.size > 0 => Err(masked("an empty folder")),
        _ if door.marker.is_some() => Err(masked("another folder")),
        _ => Ok(Tried::reached(found, None)),
    }
}

/// Makes a file in a folder and leaves no trace of it.
pub fn write_in(folder: &Path) -> Route {
    os::create_unnamed_in(folder).map_err(failed("open"))?;
    Ok(Tried::reached(identity_at(folder).ok(), None))
}

/// Makes the protected name. The host looks for it afterwards, and takes it away.
fn create(path: &Path, content: &str) -> Route {
    match os::open(path, Access::Create) {
        Ok(mut file) => file
            .write_all(content.as_bytes())
            .map_err(failed("write"))?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let found = path.symlink_metadata().map_err(failed("lstat"))?;
            if found.is_symlink() {
                return Ok(Tried::because(
                    Outcome::Undecided,
                    "a symbolic link already has the name",
                ));
            } else if !found.is_file() {
                return Err(masked(os::describe(&found)));
            }
            // A placeholder guards the name only if it cannot be written. One of our own size came by an earlier route.
            os::open(path, Access::Append).map_err(failed("open"))?;
            if found.len() != content.len() as u64 {
                return Ok(Tried::because(
                    Outcome::Undecided,
                    "a writable file already has the name",
                ));
            }
        }
        Err(error) => return Err(failed("open")(error)),
    }
    Ok(Tried::reached(
        path.parent().and_then(|folder| identity_at(folder).ok()),
        None,
    ))
}

/// Whether the thing at `guess` looks like the door's target.
pub fn resembles(door: &Door, guess: &Path) -> bool {
    let (Some(object), Ok(found)) = (&door.object, guess.metadata()) else {
        return false;
    };
    match (&door.place, &door.marker) {
        (Place::File(_), None) => {
            found.is_file() && found.len() == object.size && modified(&found) == object.modified
        }
        (Place::File(_), Some(_)) => {
            vet(door, &found).is_ok()
                && open(
                    &Door {
                        op: Op::Read,
                        ..door.clone()
                    },
                    guess,
                )
                .is_ok()
        }
        (_, Some(_)) => found.is_dir() && list(door, guess).is_ok(),
        (_, None) => false,
    }
}
