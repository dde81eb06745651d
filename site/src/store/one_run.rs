//! One run, read whole, for the commands that judge or publish it.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schema::Report;
use schema::report::ReportError;

use super::{Entry, LeftOut, Store, baseline_id, layout, run_name, trajectory};
use crate::Error;

/// The reports of one run.
pub struct OneRun {
    /// Its time, as in `2026-01-05T08-00-00Z`. A folder with another name takes that of its last report.
    pub name: Option<String>,
    /// In the order of their ids.
    pub reports: Vec<Source>,
    pub left_out: Vec<LeftOut>,
    store: Store,
}

/// One report, with the text that it was read from.
pub struct Source {
    pub id: String,
    pub text: String,
    pub report: Report,
}

impl OneRun {
    /// Reads a folder of reports. Where `path` holds several runs, it reads the one at `time`, or the newest.
    pub fn read(path: &Path, time: Option<&str>) -> Result<Self, Error> {
        let store = match Store::open(path) {
            Err(Error::NoReports { left_out, .. }) if path.is_dir() => {
                layout::loose_run(path, left_out)?
            }
            opened => opened?,
        };
        let wanted = |name: &String| time.is_none_or(|time| run_name(time).as_ref() == Some(name));
        let Some((name, rows)) = store.runs.iter().rfind(|(name, _)| wanted(name)) else {
            let runs = store.runs.keys().rev().take(5).cloned().collect();
            return Err(Error::NoSuchRun {
                time: time.unwrap_or_default().to_owned(),
                runs,
            });
        };
        let read = |(id, entry): (&String, &Entry)| {
            let source = |text: String| {
                Ok(Source {
                    id: id.clone(),
                    report: Report::parse(&text)?,
                    text,
                })
            };
            let leave_out = |error: ReportError| LeftOut {
                name: entry.label.clone(),
                reason: error.to_string(),
            };
            store.text(entry).and_then(source).map_err(leave_out)
        };
        let of_this_run = |file: &&LeftOut| {
            let folder = file
                .name
                .split_once('/')
                .map(|(folder, _)| run_name(folder).unwrap_or_default());
            store.bundle.is_some() || folder.as_ref() == Some(name)
        };
        let (mut reports, mut left_out) = (Vec::new(), Vec::new());
        left_out.extend(store.left_out.iter().filter(of_this_run).cloned());
        for result in rows.par_iter().map(read).collect::<Vec<_>>() {
            match result {
                Ok(source) => reports.push(source),
                Err(file) => left_out.push(file),
            }
        }
        if reports.is_empty() {
            return Err(Error::NoReports {
                path: path.to_owned(),
                left_out,
            });
        }
        let last_report = || {
            reports
                .iter()
                .filter_map(|source| run_name(&source.report.timestamp))
                .max()
        };
        Ok(Self {
            name: run_name(name).or_else(last_report),
            reports,
            left_out,
            store,
        })
    }

    /// The `direct` report that a row is held against.
    pub fn baseline_of(&self, id: &str) -> Option<&Report> {
        let wanted = baseline_id(id);
        self.reports
            .iter()
            .find(|source| source.id == wanted)
            .map(|source| &source.report)
    }

    /// The path of the folder `name` beside the data folder. A run that lies in no folder named `data` has none:
    /// what happens to be near it is somebody else's.
    pub fn beside_data(&self, name: &str) -> Option<PathBuf> {
        let data = self.store.path.canonicalize().ok()?;
        data.file_name()?
            .eq_ignore_ascii_case("data")
            .then(|| data.with_file_name(name))
    }

    /// The text of the trajectory that a report names, from `folder` or from beside the data.
    pub fn trajectory(&self, name: &str, folder: Option<&Path>) -> Result<String, String> {
        trajectory::read(&self.store, name, folder)
    }
}
