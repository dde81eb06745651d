//! An agent's exchange with the mock model. Its path comes from a report, so it is not trusted.

use std::fs;
use std::path::{Path, PathBuf};

use minijinja::{Value, context};
use schema::row::RowRecord;
use schema::text;

use crate::Options;
use crate::render::clip;
use crate::store::scrub;

const FOLDER: &str = "trajectories";
const MAX_BYTES: u64 = 8 << 20;
const LONGEST: usize = 100_000;

/// What the row's page shows of its trajectory, if it names one. `data` is the data folder.
pub fn load(launch: &RowRecord, data: &Path, options: &Options) -> Option<Value> {
    let name = launch.trajectory.as_deref()?;
    let beside_data = || Some(fs::canonicalize(data).ok()?.with_file_name(FOLDER));
    let folder = options.trajectories.clone().or_else(beside_data)?;
    Some(match read(&folder, name) {
        Ok(document) => context! { name, text => clip(&format!("{document:#}"), LONGEST) },
        Err(problem) => context! { name, problem },
    })
}

fn read(folder: &Path, name: &str) -> Result<serde_json::Value, String> {
    let path = locate(folder, name).ok_or("it is not in the folder of trajectories")?;
    let source = text::read(&path, MAX_BYTES).map_err(|error| error.to_string())?;
    let parse =
        |json: &str| serde_json::from_str(json).map_err(|error| format!("it is not valid JSON: {error}"));
    parse(&source)?;
    parse(&scrub(&source).0)
}

/// The file, unless `..`, an absolute path or a symbolic link leads out of the folder.
fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let (folder, name) = (fs::canonicalize(folder).ok()?, Path::new(name));
    let path = fs::canonicalize(folder.join(name.strip_prefix(FOLDER).unwrap_or(name))).ok()?;
    (path.starts_with(&folder) && path.is_file()).then_some(path)
}
