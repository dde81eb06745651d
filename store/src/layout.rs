//! Finds the runs at a path.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rayon::prelude::*;

use crate::bundle::{Bundle, Ending};
use crate::error::{Error, LeftOut};
use crate::listing::{Entry, Listing, Owner, Place};
use crate::names::{BUNDLE, DATA, row_id, run_name};

/// A file or folder in a folder.
pub struct Child {
    pub name: String,
    pub path: PathBuf,
}

/// Lists the runs at `path`: a data folder, its parent, one run's folder, or a bundle.
pub fn list(path: &Path) -> Result<Listing, Error> {
    if fs::metadata(path).map_err(Error::reading(path))?.is_file() {
        return list_bundle(path).map_err(Error::reading(path));
    }
    let children = children(path).map_err(Error::reading(path))?;
    if children.iter().all(|child| run_name(&child.name).is_none()) {
        let whole = fs::canonicalize(path).map_err(Error::reading(path))?;
        if let Some(run) = run_name(&file_name(&whole)) {
            return list_one_run(path, &run);
        }
        if let Some(inner) = named(&children, DATA).or(named(&children, BUNDLE)) {
            return list(&inner.path);
        }
    }
    let mut listing = Listing::empty(path);
    for child in children {
        match run_name(&child.name) {
            Some(run) => {
                if let Err(cause) = add_run(&mut listing, &run, &child) {
                    listing.leave_out(Owner::Run(run), LeftOut::new(child.name, cause));
                }
            }
            None if child.path.is_dir() => name_stray(&mut listing, child),
            None => {}
        }
    }
    Ok(listing)
}

/// Lists the reports in `folder` as the run named `run`, whatever the folder is called.
pub fn list_one_run(folder: &Path, run: &str) -> Result<Listing, Error> {
    let whole = fs::canonicalize(folder).map_err(Error::reading(folder))?;
    let mut listing = Listing::empty(whole.parent().unwrap_or(&whole));
    let child = Child {
        name: file_name(&whole),
        path: folder.to_owned(),
    };
    add_run(&mut listing, run, &child).map_err(Error::reading(folder))?;
    Ok(listing)
}

/// Names a folder that holds reports and is no run.
fn name_stray(listing: &mut Listing, folder: Child) {
    let reason = match children(&folder.path) {
        Err(cause) => cause.to_string(),
        Ok(files) if files.iter().any(|file| row_id(&file.name).is_some()) => {
            "a run's folder is named for its time, as in 2026-01-05T08-00-00Z".to_owned()
        }
        Ok(_) => return,
    };
    listing.leave_out(Owner::NoRun, LeftOut::new(folder.name, reason));
}

fn add_run(listing: &mut Listing, run: &str, folder: &Child) -> io::Result<()> {
    listing.add_run(run);
    let files = children(&folder.path)?;
    for file in &files {
        if !file.is_json() && !is_only_trace(file, &files) {
            continue;
        }
        let label = format!("{}/{}", folder.name, file.name);
        let owner = Owner::Run(run.to_owned());
        let Some(id) = row_id(&file.name) else {
            let reason = "its name is not <os>-<row>.json";
            listing.leave_out(owner, LeftOut::new(label, reason));
            continue;
        };
        match place_of(&file.path) {
            Ok(place) => listing.add(run, id, Entry { label, place }),
            Err(cause) => listing.leave_out(owner, LeftOut::new(label, cause)),
        }
    }
    Ok(())
}

/// Whether a file such as `linux-srt.json.gz` is all that the run has of its row.
fn is_only_trace(file: &Child, files: &[Child]) -> bool {
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    row_id(&stem).is_some() && named(files, &stem).is_none()
}

fn place_of(path: &Path) -> io::Result<Place> {
    let metadata = fs::metadata(path)?;
    // Reading a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(Place::File {
        path: path.to_owned(),
        bytes: metadata.len(),
    })
}

fn list_bundle(path: &Path) -> io::Result<Listing> {
    let bundle = Arc::new(Bundle::open(path).map_err(io::Error::other)?);
    let items = bundle.items()?;
    let headings: Vec<_> = items
        .ranges
        .par_iter()
        .map(|range| bundle.heading(range))
        .collect();

    let name = file_name(path);
    let mut listing = Listing::empty(path);
    for (number, heading) in (1..).zip(headings) {
        let label = format!("{name}, entry {number}");
        match heading {
            Ok(heading) => {
                let entry = Entry {
                    label: format!("{label} ({}/{})", heading.run, heading.id),
                    place: Place::InBundle(bundle.clone(), heading.report),
                };
                listing.add(&heading.run, heading.id, entry);
            }
            Err(cause) => listing.leave_out(Owner::Unknown, LeftOut::new(label, cause)),
        }
    }
    let reason = match items.ending {
        Ending::Closed => return Ok(listing),
        Ending::CutOff => "it is cut off",
        Ending::MoreText => "it stands after the end of the array",
    };
    let rest = format!("{name}, from entry {}", items.ranges.len() + 1);
    listing.leave_out(Owner::Unknown, LeftOut::new(rest, reason));
    Ok(listing)
}

/// What a folder holds, in order, without hidden files such as the `._*` that macOS leaves.
pub fn children(folder: &Path) -> io::Result<Vec<Child>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = file_name(&path);
        if !name.starts_with('.') {
            children.push(Child { name, path });
        }
    }
    children.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(children)
}

impl Child {
    pub fn is_json(&self) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("json")
    }
}

fn named<'a>(children: &'a [Child], name: &str) -> Option<&'a Child> {
    children
        .iter()
        .find(|child| child.name.eq_ignore_ascii_case(name))
}

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
