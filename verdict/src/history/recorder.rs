//! Folds runs into a history.

use std::collections::BTreeMap;

use schema::row::Status;
use schema::{Category, Op, RowId};
use schemars::JsonSchema;
use serde::Serialize;

use super::flip::Flip;
use super::memory::Memory;
use super::reading::{Configuration, Reading};
use crate::model::RowVerdict;
use crate::state::State;

/// The version of the JSON that [`History`] is printed as.
pub const FORMAT_VERSION: u32 = 1;

/// Every row over every run, as `history --format json` prints it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct History {
    pub format_version: u32,
    /// Newest first.
    pub flips: Vec<Flip>,
    /// In the order of their ids.
    pub series: Vec<Series>,
    /// The runs' names, oldest first.
    pub runs: Vec<String>,
}

/// One row on one operating system, over time.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Series {
    pub id: String,
    /// It is missing from the latest run of its operating system.
    pub retired: bool,
    /// Oldest first.
    pub points: Vec<Point>,
}

/// Consecutive runs of one configuration that agree in every cell and door.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Point {
    pub first_run: String,
    pub last_run: String,
    /// How many runs agreed.
    pub runs: usize,
    pub configuration: Configuration,
    pub status: Status,
    pub exposure: Option<u8>,
    pub cells: BTreeMap<Category, State>,
}

/// Folds runs into a [`History`].
#[derive(Default)]
pub struct Recorder {
    tracks: BTreeMap<String, Track>,
    /// The last run that held a file for each row, readable or not.
    last_seen: BTreeMap<String, usize>,
    /// The last run that tried to measure a row of each system.
    last_run_on: BTreeMap<String, usize>,
    runs: Vec<String>,
    /// The flips of each run.
    flips: Vec<Vec<Flip>>,
}

#[derive(Default)]
struct Track {
    points: Vec<Point>,
    memory: Memory,
    latest: Option<Reading>,
}

impl Recorder {
    /// Adds the next run, and returns its flips. `unreadable` names the rows whose reports were
    /// left out: a damaged file retires nothing.
    pub fn add_run(&mut self, run: &str, readings: Vec<Reading>, unreadable: &[String]) -> &[Flip] {
        let number = self.runs.len();
        self.runs.push(run.to_owned());
        for id in unreadable {
            self.last_seen.insert(id.clone(), number);
            self.last_run_on.insert(system_of(id), number);
        }
        let mut flips = Vec::new();
        for reading in readings {
            let row = &reading.verdict;
            self.last_seen.insert(row.id.clone(), number);
            if row.status != Status::Skipped {
                self.last_run_on.insert(system_of(&row.id), number);
            }
            let track = self.tracks.entry(row.id.clone()).or_default();
            // The baseline confines nothing, so it cannot flip.
            if !row.row_id().is_baseline() {
                flips.extend(track.memory.advance(run, &reading));
            }
            track.extend(run, reading);
        }
        self.flips.push(flips);
        &self.flips[number]
    }

    pub fn finish(self) -> History {
        let mut series = Vec::new();
        for (id, track) in self.tracks {
            series.push(Series {
                retired: self.last_seen.get(&id) < self.last_run_on.get(&system_of(&id)),
                points: track.points,
                id,
            });
        }
        History {
            format_version: FORMAT_VERSION,
            series,
            flips: self.flips.into_iter().rev().flatten().collect(),
            runs: self.runs,
        }
    }
}

impl Track {
    fn extend(&mut self, run: &str, reading: Reading) {
        if let (Some(latest), Some(point)) = (&self.latest, self.points.last_mut())
            && agree(latest, &reading)
        {
            run.clone_into(&mut point.last_run);
            point.runs += 1;
        } else {
            self.points.push(Point {
                first_run: run.to_owned(),
                last_run: run.to_owned(),
                runs: 1,
                configuration: reading.configuration.clone(),
                status: reading.verdict.status,
                exposure: reading.verdict.exposure,
                cells: cell_states(&reading.verdict),
            });
        }
        self.latest = Some(reading);
    }
}

/// A row whose id names no system is alone on one of its own.
fn system_of(id: &str) -> String {
    RowId::parse(id).os().unwrap_or(id).to_owned()
}

fn agree(one: &Reading, other: &Reading) -> bool {
    one.configuration == other.configuration
        && one.verdict.status == other.verdict.status
        && cell_states(&one.verdict) == cell_states(&other.verdict)
        && door_states(&one.verdict) == door_states(&other.verdict)
}

fn cell_states(row: &RowVerdict) -> BTreeMap<Category, State> {
    row.cells
        .iter()
        .map(|(category, cell)| (*category, cell.state))
        .collect()
}

fn door_states(row: &RowVerdict) -> BTreeMap<(Op, &str), State> {
    row.doors()
        .map(|(_, door)| ((door.op, door.target.as_str()), door.state))
        .collect()
}
