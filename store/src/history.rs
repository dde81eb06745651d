//! Every run of a store, oldest first.
//!
//! Reports are parsed in parallel, a bounded batch at a time, so memory does not grow with their
//! number.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use rayon::prelude::*;
use schema::Report;
use schema::report::ReportError;
use verdict::history::{History, Reading, Recorder, WholeHistory};

use crate::data_folder::{DataFolder, TrajectoryError};
use crate::error::{Error, LeftOut};
use crate::layout;
use crate::listing::{Entry, Listing};
use crate::names::baseline_id;
use crate::scrub::scrub;

const BATCH_REPORTS: usize = 512;
const BATCH_BYTES: u64 = 16 << 20;

/// The runs at one path, listed but not yet read.
pub struct Store {
    listing: Listing,
}

/// One report, without its recognisable secrets.
pub struct Stored {
    pub report: Report,
    /// Its text on one line.
    pub json: String,
}

/// One run, judged.
#[derive(Default)]
pub struct Run {
    pub name: String,
    pub readings: Vec<Reading>,
    /// The rows whose reports were left out.
    pub unreadable: Vec<String>,
}

/// What a replay hands over, in order: each report of a run, then the run.
pub enum Event<'a> {
    Report {
        run: &'a str,
        id: &'a str,
        json: String,
    },
    Run(Run),
}

/// A report that waits for its turn.
struct Listed<'a> {
    run: &'a str,
    id: &'a str,
    entry: &'a Entry,
    ends_run: bool,
}

/// A report that has had its turn.
struct Replayed {
    reading: Reading,
    json: String,
}

impl Store {
    /// Lists the runs at `path`: a data folder, its parent, one run's folder, or an
    /// `all-reports.json`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let listing = layout::list(path)?;
        if !listing.has_reports() {
            return Err(Error::NoReports {
                path: path.to_owned(),
                left_out: listing.left_out(),
            });
        }
        Ok(Self { listing })
    }

    /// The folder that holds the runs, or the one file.
    pub fn path(&self) -> &Path {
        &self.listing.path
    }

    /// The path of the folder `name` beside the runs' own.
    pub fn beside(&self, name: &str) -> PathBuf {
        match self.path().file_name() {
            Some(_) => self.path().with_file_name(name),
            // Such as `.`.
            None => self.path().join("..").join(name),
        }
    }

    /// The files that hold the reports.
    pub fn files(&self) -> Vec<PathBuf> {
        self.listing.files()
    }

    /// The oldest of the newest runs that fit in `bytes` as they are stored, unless all runs do.
    /// The newest run that has a report always counts as fitting.
    pub fn oldest_run_within(&self, bytes: u64) -> Option<&str> {
        let mut oldest = None;
        let mut taken = 0;
        for (run, rows) in self.listing.runs.iter().rev() {
            if rows.is_empty() {
                continue;
            }
            taken += rows.values().map(Entry::bytes).sum::<u64>();
            if taken > bytes && oldest.is_some() {
                return oldest;
            }
            oldest = Some(run.as_str());
        }
        None
    }

    /// The points and flips of every row, and the files that were left out of them.
    pub fn history(&self) -> Result<(History, Vec<LeftOut>), Error> {
        let (history, left_out) = self.whole_history()?;
        Ok((history.of_shell(), left_out))
    }

    /// The same, with the channels of agents.
    pub fn whole_history(&self) -> Result<(WholeHistory, Vec<LeftOut>), Error> {
        let mut recorder = Recorder::default();
        let left_out = self.replay::<Error>(|event| {
            if let Event::Run(run) = event {
                recorder.add_run(&run.name, run.readings, &run.unreadable);
            }
            Ok(())
        })?;
        Ok((recorder.finish_whole(), left_out))
    }

    /// Reads the trajectory that the report of the row `id` names, without the secrets of either.
    pub fn trajectory(
        &self,
        run: &str,
        id: &str,
        name: &str,
        folder: Option<&Path>,
    ) -> Result<String, TrajectoryError> {
        let json = DataFolder::new(self.path()).trajectory(name, folder)?;
        let entry = self.listing.runs.get(run).and_then(|rows| rows.get(id));
        let report = entry.and_then(|entry| entry.text().ok());
        Ok(scrub(&json, report.as_deref()).json)
    }

    /// Whether a run after `run` has a file for the row.
    pub fn has_later(&self, run: &str, id: &str) -> bool {
        let newest_first = self.listing.runs.iter().rev();
        newest_first
            .take_while(|(name, _)| *name != run)
            .any(|(_, rows)| rows.contains_key(id))
    }

    /// Reads one report.
    pub fn report(&self, run: &str, id: &str) -> Option<Stored> {
        read(self.listing.runs.get(run)?.get(id)?).ok()
    }

    /// Reads and judges every report, oldest run first. Returns what was left out.
    pub fn replay<E: From<Error>>(
        &self,
        mut take: impl FnMut(Event) -> Result<(), E>,
    ) -> Result<Vec<LeftOut>, E> {
        let mut left_out = self.listing.left_out();
        let mut current = Run::default();
        let mut any_read = false;
        self.each_judged(|batch, judged| {
            for (listed, replayed) in batch.iter().zip(judged) {
                let Listed { run, id, entry, .. } = *listed;
                match replayed {
                    Ok(Replayed { reading, json }) => {
                        any_read = true;
                        current.readings.push(reading);
                        take(Event::Report { run, id, json })?;
                    }
                    Err(cause) => {
                        current.unreadable.push(id.to_owned());
                        left_out.push(LeftOut::new(&entry.label, cause));
                    }
                }
                if listed.ends_run {
                    let mut finished = std::mem::take(&mut current);
                    finished.name = run.to_owned();
                    // A run of which nothing can be read is none: it would retire every other row.
                    if !finished.readings.is_empty() {
                        take(Event::Run(finished))?;
                    }
                }
            }
            Ok::<_, E>(())
        })?;
        if !any_read {
            let path = self.path().to_owned();
            return Err(Error::NoReports { path, left_out }.into());
        }
        Ok(left_out)
    }

    /// Hands over one batch after another, while the next is being judged.
    fn each_judged<E>(
        &self,
        mut take: impl FnMut(&[Listed], Vec<Result<Replayed, ReportError>>) -> Result<(), E>,
    ) -> Result<(), E> {
        let batches = self.batches();
        let (send, judged) = mpsc::sync_channel(0);
        thread::scope(|scope| {
            let batches = &batches;
            scope.spawn(move || {
                for batch in batches {
                    if send.send((batch, self.judge(batch))).is_err() {
                        break;
                    }
                }
            });
            let mut judged = judged.into_iter();
            judged.try_for_each(|(batch, results)| take(batch, results))
        })
    }

    fn batches(&self) -> Vec<Vec<Listed<'_>>> {
        let mut batches = Vec::new();
        let mut batch = Vec::new();
        let mut bytes = 0;
        for (run, rows) in &self.listing.runs {
            for (number, (id, entry)) in (1..).zip(rows) {
                if batch.len() == BATCH_REPORTS || bytes >= BATCH_BYTES {
                    batches.push(std::mem::take(&mut batch));
                    bytes = 0;
                }
                bytes += entry.bytes();
                batch.push(Listed {
                    run,
                    id,
                    entry,
                    ends_run: number == rows.len(),
                });
            }
        }
        batches.push(batch);
        batches
    }

    /// Judges a batch, for which each baseline is read once.
    fn judge(&self, batch: &[Listed]) -> Vec<Result<Replayed, ReportError>> {
        let mut wanted: Vec<_> = batch.iter().map(Listed::baseline).collect();
        wanted.dedup();
        let baselines: HashMap<_, _> = wanted
            .into_par_iter()
            .filter_map(|key| self.report(key.run, &key.id).map(|stored| (key, stored)))
            .collect();
        batch
            .par_iter()
            .map(|listed| listed.judge(baselines.get(&listed.baseline())))
            .collect()
    }
}

/// One row of one run.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    run: &'a str,
    id: String,
}

impl<'a> Listed<'a> {
    fn baseline(&self) -> Key<'a> {
        Key {
            run: self.run,
            id: baseline_id(self.id),
        }
    }

    fn judge(&self, baseline: Option<&Stored>) -> Result<Replayed, ReportError> {
        let against = baseline.map(|stored| &stored.report);
        if let Some(own) = baseline
            && self.baseline().id == self.id
        {
            return Ok(Replayed {
                reading: Reading::new(self.id, &own.report, against),
                json: own.json.clone(),
            });
        }
        let Stored { report, json } = read(self.entry)?;
        let reading = Reading::new(self.id, &report, against);
        Ok(Replayed { reading, json })
    }
}

fn read(entry: &Entry) -> Result<Stored, ReportError> {
    let source = entry.text()?;
    let mut report = Report::parse(&source)?;
    let scrubbed = scrub(&source, None);
    if scrubbed.redacted {
        report = Report::parse(&scrubbed.json)?;
    }
    Ok(Stored {
        report,
        json: scrubbed.json,
    })
}
