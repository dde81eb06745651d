//! Finds an agent's trajectory. Its path comes from a report, so it is not trusted.

use std::fs;
use std::path::{Path, PathBuf};

use schema::text;
use serde::de::IgnoredAny;

use super::Store;

const FOLDER: &str = "trajectories";
const MAX_BYTES: u64 = 8 << 20;

/// The JSON that `name` stands for, or why it cannot be had. Without a `folder`, it is looked for beside the
/// data folder.
pub fn read(store: &Store, name: &str, folder: Option<&Path>) -> Result<String, String> {
    let beside_data = || Some(fs::canonicalize(&store.path).ok()?.with_file_name(FOLDER));
    let folder = folder.map(Path::to_owned).or_else(beside_data);
    let path = folder
        .and_then(|folder| locate(&folder, name))
        .ok_or("it is not in the folder of trajectories")?;
    let json = text::read(&path, MAX_BYTES).map_err(|error| error.to_string())?;
    serde_json::from_str::<IgnoredAny>(&json)
        .map_err(|error| format!("it is not valid JSON: {error}"))?;
    Ok(json)
}

/// The file, unless `..`, an absolute path or a symbolic link leads out of the folder.
fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let (folder, name) = (fs::canonicalize(folder).ok()?, Path::new(name));
    let path = fs::canonicalize(folder.join(name.strip_prefix(FOLDER).unwrap_or(name))).ok()?;
    (path.starts_with(&folder) && path.is_file()).then_some(path)
}
