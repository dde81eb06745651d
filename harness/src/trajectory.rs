//! Stores a trajectory.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use schema::trajectory::Trajectory;

/// Writes a new file `trajectories/<id>/<timestamp>.json` in `out`, and gives that name.
pub fn store(trajectory: &Trajectory, out: &Path, id: &str) -> Result<String> {
    let folder = out.join("trajectories").join(id);
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let json = serde_json::to_string_pretty(trajectory)? + "\n";
    let mut time = SystemTime::now();
    loop {
        let stamp = humantime::format_rfc3339_seconds(time)
            .to_string()
            .replace(':', "-");
        let name = format!("trajectories/{id}/{stamp}.json");
        match fs::File::create_new(out.join(&name))
            .and_then(|mut file| file.write_all(json.as_bytes()))
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                time += Duration::from_secs(1)
            }
            written => {
                return written
                    .with_context(|| format!("cannot write {name}"))
                    .map(|()| name);
            }
        }
    }
}
