//! What lies beside the runs: trajectories and attestations.

use std::fs;
use std::path::{Path, PathBuf};

use schema::text::{self, TextError};
use serde::de::IgnoredAny;

use crate::names::{DATA, TRAJECTORIES};

const MAX_TRAJECTORY_BYTES: u64 = 8 << 20;

/// The folder that holds the runs, or the one file that does.
#[derive(Clone, Debug)]
pub struct DataFolder {
    path: PathBuf,
}

/// Why a trajectory cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum TrajectoryError {
    #[error("it is not in the folder of trajectories")]
    Missing,
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("it is not valid JSON: {0}")]
    Malformed(serde_json::Error),
}

impl DataFolder {
    pub(crate) fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
        }
    }

    /// The path of the folder `name` beside this one. A run that lies in no folder named `data`
    /// has none: what happens to be near it is somebody else's.
    pub fn beside(&self, name: &str) -> Option<PathBuf> {
        let data = self.path.canonicalize().ok()?;
        if !data.file_name()?.eq_ignore_ascii_case(DATA) {
            return None;
        }
        Some(data.with_file_name(name))
    }

    /// The text of the trajectory that a report names, from `folder` or from beside the data.
    pub fn trajectory(&self, name: &str, folder: Option<&Path>) -> Result<String, TrajectoryError> {
        let path = self.locate(name, folder).ok_or(TrajectoryError::Missing)?;
        let json = text::read(&path, MAX_TRAJECTORY_BYTES)?;
        serde_json::from_str::<IgnoredAny>(&json).map_err(TrajectoryError::Malformed)?;
        Ok(json)
    }

    /// The name comes from a report, so no `..`, absolute path or link may lead out of the folder.
    fn locate(&self, name: &str, folder: Option<&Path>) -> Option<PathBuf> {
        let folder = match folder {
            Some(folder) => folder.to_owned(),
            None => self.path.canonicalize().ok()?.with_file_name(TRAJECTORIES),
        };
        let folder = fs::canonicalize(folder).ok()?;
        let name = Path::new(name);
        let inside = name.strip_prefix(TRAJECTORIES).unwrap_or(name);
        let path = fs::canonicalize(folder.join(inside)).ok()?;
        (path.starts_with(&folder) && path.is_file()).then_some(path)
    }
}
