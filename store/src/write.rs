//! Every write to a store on disk. Runs and trajectories get new names, and replace nothing.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use schema::Report;
use schema::trajectory::Trajectory;
use serde::Serialize;

use crate::error::Error;
use crate::names::{DATA, TRAJECTORIES, time_name};

/// A file of a store, in memory.
pub struct File {
    /// Its path from the top of the store, with forward slashes.
    pub path: String,
    pub text: String,
}

impl File {
    /// Writes the file into the store at `out`.
    pub fn write(&self, out: &Path) -> Result<(), Error> {
        let path = out.join(&self.path);
        create_folder(path.parent().unwrap_or(out))?;
        fs::write(&path, &self.text).map_err(Error::writing(&path))
    }
}

/// Stores each id and report as one new run under `out`, and gives the run's folder.
pub fn write_run<'a>(
    out: &Path,
    rows: impl IntoIterator<Item = (impl AsRef<str>, &'a Report)>,
) -> Result<PathBuf, Error> {
    let folder = new_run_folder(out)?;
    for (id, report) in rows {
        write_report(&folder, id.as_ref(), report)?;
    }
    Ok(folder)
}

/// Makes the folder of a new run under `out`.
pub fn new_run_folder(out: &Path) -> Result<PathBuf, Error> {
    let data = out.join(DATA);
    let name = create_named_for_now(&data, "", |path| fs::create_dir(path))?;
    Ok(data.join(name))
}

/// Stores one report in the folder of its run.
pub fn write_report(run: &Path, id: &str, report: &Report) -> Result<(), Error> {
    let path = run.join(format!("{id}.json"));
    let json = pretty(report).map_err(Error::writing(&path))?;
    fs::write(&path, json).map_err(Error::writing(&path))
}

/// Stores a trajectory of the row `id` under `out`, and gives the name that a report knows it by.
pub fn write_trajectory(out: &Path, id: &str, trajectory: &Trajectory) -> Result<String, Error> {
    let folder = out.join(TRAJECTORIES).join(id);
    let json = pretty(trajectory).map_err(Error::writing(&folder))?;
    let name = create_named_for_now(&folder, ".json", |path| {
        fs::File::create_new(path)?.write_all(json.as_bytes())
    })?;
    Ok(format!("{TRAJECTORIES}/{id}/{name}"))
}

/// Has `create` make something in `folder`, and gives its name. Two in one second get successive
/// names, so neither overwrites the other.
fn create_named_for_now(
    folder: &Path,
    ending: &str,
    create: impl Fn(&Path) -> io::Result<()>,
) -> Result<String, Error> {
    create_folder(folder)?;
    let mut time = SystemTime::now();
    loop {
        let name = time_name(time) + ending;
        let path = folder.join(&name);
        match create(&path) {
            Ok(()) => return Ok(name),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                time += Duration::from_secs(1);
            }
            Err(cause) => return Err(Error::Write { path, cause }),
        }
    }
}

fn create_folder(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::writing(folder))
}

fn pretty(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
