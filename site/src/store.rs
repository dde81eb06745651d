//! Stored runs, with this crate's [`Error`]. The crate `sandbox-probe-store` does the reading.

use std::path::{Path, PathBuf};

use schema::Report;
pub use store::{LeftOut, Source, row_id, run_name};
use verdict::history::History;

use crate::error::Error;

/// The runs at one path, listed but not yet read.
pub struct Store(store::Store);

impl Store {
    /// Lists the runs at `path`: a data folder, its parent, one run's folder, or an
    /// `all-reports.json`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self(store::Store::open(path)?))
    }

    /// The points and flips of every row, and the files that were left out of them.
    pub fn history(&self) -> Result<(History, Vec<LeftOut>), Error> {
        Ok(self.0.history()?)
    }
}

/// The reports of one run.
pub struct OneRun {
    /// Its time, as in `2026-01-05T08-00-00Z`. A folder with another name takes that of its last
    /// report.
    pub name: Option<String>,
    /// In the order of their ids.
    pub reports: Vec<Source>,
    pub left_out: Vec<LeftOut>,
    data: store::DataFolder,
}

impl OneRun {
    /// Reads a folder of reports. Where `path` holds several runs, it reads the one at `time`, or
    /// the newest.
    pub fn read(path: &Path, time: Option<&str>) -> Result<Self, Error> {
        let run = store::OneRun::read(path, time)?;
        Ok(Self {
            name: run.name,
            reports: run.reports,
            left_out: run.left_out,
            data: run.data,
        })
    }

    /// The `direct` report that a row is held against.
    pub fn baseline_of(&self, id: &str) -> Option<&Report> {
        store::baseline_of(&self.reports, id)
    }

    /// The path of the folder `name` beside the data folder, if the run lies in one named `data`.
    pub fn beside_data(&self, name: &str) -> Option<PathBuf> {
        self.data.beside(name)
    }

    /// The text of the trajectory that a report names, from `folder` or from beside the data.
    pub fn trajectory(&self, name: &str, folder: Option<&Path>) -> Result<String, String> {
        let text = self.data.trajectory(name, folder);
        text.map_err(|cause| cause.to_string())
    }
}
