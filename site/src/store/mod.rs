//! Reads stored runs: a folder of `<timestamp>/<os>-<row>.json`, or upstream's `all-reports.json`.
//!
//! Reports are parsed in parallel, a bounded batch at a time, so memory does not grow with their number.

mod bundle;
mod layout;
mod one_run;
mod scrub;
mod trajectory;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use layout::{row_id, run_name};
pub use one_run::{OneRun, Source};
use rayon::prelude::*;
use schema::report::{MAX_BYTES, ReportError};
use schema::{Report, text};
use scrub::scrub;
use serde::Serialize;
use verdict::history::{History, Reading, Recorder};

use crate::Error;

const BATCH_REPORTS: usize = 512;
const BATCH_BYTES: u64 = 16 << 20;

/// The runs at one path, listed but not yet read.
pub struct Store {
    /// The folder that holds the runs, or the one file.
    path: PathBuf,
    /// Each run's reports, by row id.
    runs: BTreeMap<String, BTreeMap<String, Entry>>,
    bundle: Option<bundle::Bundle>,
    /// What could not even be listed.
    left_out: Vec<LeftOut>,
}

/// Where one report is.
struct Entry {
    /// What a message calls it.
    label: String,
    place: Place,
}

enum Place {
    File { path: PathBuf, bytes: u64 },
    InBundle(Range<u64>),
}

/// A file that is no part of the result.
#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    /// Its name within the data, such as `2026-01-05T08-00-00Z/linux-srt.json`.
    pub name: String,
    pub reason: String,
}

/// One report, read.
pub(crate) struct Stored {
    pub report: Report,
    /// Its text on one line, without recognisable secrets.
    pub json: String,
}

/// One run, judged.
pub(crate) struct Run {
    pub name: String,
    pub readings: Vec<Reading>,
    /// The rows whose reports were left out.
    pub unreadable: Vec<String>,
}

/// What a replay hands over, in order: each report of a run, then the run.
pub(crate) enum Event<'a> {
    Report {
        run: &'a str,
        id: &'a str,
        json: String,
    },
    Run(Run),
}

impl fmt::Display for LeftOut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}: {}",
            text::printable(&self.name),
            text::printable(&self.reason)
        )
    }
}

impl Entry {
    fn bytes(&self) -> u64 {
        match &self.place {
            Place::File { bytes, .. } => *bytes,
            Place::InBundle(range) => range.end - range.start,
        }
    }
}

/// The id of the row that `id` is held against.
pub(crate) fn baseline_id(id: &str) -> String {
    format!("{}-direct", id.split_once('-').map_or(id, |(os, _)| os))
}

impl Store {
    /// Lists the runs at `path`: a data folder, its parent, one run's folder, or an `all-reports.json`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut store = Self::at(path);
        layout::list(&mut store)?;
        if store.runs.is_empty() {
            return Err(Error::NoReports {
                path: path.to_owned(),
                left_out: store.left_out,
            });
        }
        Ok(store)
    }

    fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            runs: BTreeMap::new(),
            bundle: None,
            left_out: Vec::new(),
        }
    }

    /// The points and flips of every row, and the files that were left out of them.
    pub fn history(&self) -> Result<(History, Vec<LeftOut>), Error> {
        let mut recorder = Recorder::default();
        let left_out = self.replay(|event| {
            if let Event::Run(run) = event {
                recorder.add_run(&run.name, run.readings, &run.unreadable);
            }
            Ok(())
        })?;
        Ok((recorder.finish(), left_out))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Reads a trajectory, without its recognisable secrets.
    pub(crate) fn trajectory(&self, name: &str, folder: Option<&Path>) -> Result<String, String> {
        trajectory::read(self, name, folder).map(|json| scrub(&json).0)
    }

    /// Whether a run after `run` has a file for the row.
    pub(crate) fn has_later(&self, run: &str, id: &str) -> bool {
        self.runs
            .iter()
            .rev()
            .take_while(|(name, _)| *name != run)
            .any(|(_, rows)| rows.contains_key(id))
    }

    /// Reads one report again.
    pub(crate) fn report(&self, run: &str, id: &str) -> Option<Stored> {
        self.read(self.runs.get(run)?.get(id)?).ok()
    }

    /// Reads and judges every report, oldest run first. Returns what was left out.
    pub(crate) fn replay(
        &self,
        mut take: impl FnMut(Event) -> Result<(), Error>,
    ) -> Result<Vec<LeftOut>, Error> {
        let listed = self
            .runs
            .iter()
            .flat_map(|(run, rows)| rows.iter().map(move |row| (run, row.0, row.1)));
        let mut listed = listed.peekable();
        let (mut left_out, mut any) = (self.left_out.clone(), false);
        let (mut readings, mut unreadable) = (Vec::new(), Vec::new());
        while listed.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(next) =
                listed.next_if(|_| batch.len() < BATCH_REPORTS && bytes < BATCH_BYTES)
            {
                bytes += next.2.bytes();
                batch.push(next);
            }
            for (&(run, id, entry), judged) in batch.iter().zip(self.judge(&batch)) {
                match judged {
                    Ok((reading, json)) => {
                        any = true;
                        readings.push(reading);
                        take(Event::Report { run, id, json })?;
                    }
                    Err(error) => {
                        unreadable.push(id.clone());
                        left_out.push(LeftOut {
                            name: entry.label.clone(),
                            reason: error.to_string(),
                        });
                    }
                }
                if self.runs[run].keys().next_back() == Some(id) {
                    let (readings, unreadable) = (
                        std::mem::take(&mut readings),
                        std::mem::take(&mut unreadable),
                    );
                    // A run of which nothing can be read is no run: it would retire every other row.
                    if !readings.is_empty() {
                        take(Event::Run(Run {
                            name: run.clone(),
                            readings,
                            unreadable,
                        }))?;
                    }
                }
            }
        }
        if any {
            Ok(left_out)
        } else {
            Err(Error::NoReports {
                path: self.path.clone(),
                left_out,
            })
        }
    }

    fn judge(
        &self,
        batch: &[(&String, &String, &Entry)],
    ) -> Vec<Result<(Reading, String), ReportError>> {
        let mut wanted: Vec<_> = batch
            .iter()
            .map(|(run, id, _)| (*run, baseline_id(id)))
            .collect();
        wanted.dedup();
        let baselines: HashMap<_, _> = wanted
            .into_par_iter()
            .filter_map(|key| self.report(key.0, &key.1).map(|stored| (key, stored)))
            .collect();
        let judge = |&(run, id, entry): &(&String, &String, &Entry)| {
            let key = (run, baseline_id(id));
            let baseline = baselines.get(&key);
            let reading = |report: &Report| {
                Reading::new(id, report, baseline.map(|baseline| &baseline.report))
            };
            if let Some(own) = baseline.filter(|_| key.1 == *id) {
                return Ok((reading(&own.report), own.json.clone()));
            }
            let Stored { report, json } = self.read(entry)?;
            Ok((reading(&report), json))
        };
        batch.par_iter().map(judge).collect()
    }

    fn text(&self, entry: &Entry) -> Result<String, ReportError> {
        match (&entry.place, &self.bundle) {
            (Place::File { path, .. }, _) => Ok(text::read(path, MAX_BYTES)?),
            (Place::InBundle(range), Some(bundle)) => Ok(bundle.text(range)?),
            (Place::InBundle(_), None) => Err(ReportError::Empty),
        }
    }

    fn read(&self, entry: &Entry) -> Result<Stored, ReportError> {
        let source = self.text(entry)?;
        let report = Report::parse(&source)?;
        let (json, redacted) = scrub(&source);
        Ok(Stored {
            report: if redacted {
                Report::parse(&json)?
            } else {
                report
            },
            json,
        })
    }

    fn add(&mut self, run: String, id: String, entry: Entry) {
        let rows = self.runs.entry(run).or_default();
        match rows.get(&id) {
            Some(first) => {
                let reason = format!("{} is the same row of the same run", first.label);
                self.leave_out(entry.label, reason);
            }
            None => drop(rows.insert(id, entry)),
        }
    }

    fn leave_out(&mut self, name: String, reason: impl ToString) {
        self.left_out.push(LeftOut {
            name,
            reason: reason.to_string(),
        });
    }
}
