//! History: one series for each row, its points, and the flips between them.
//!
//! Runs are folded in one at a time, oldest first, so a long history never has to be in memory.

mod flip;
mod memory;
mod reading;

use std::collections::BTreeMap;

pub use flip::{Cause, Direction, Door, DoorChange, Flip, Moved};
pub use reading::{Configuration, Reading};
use schema::Category;
use schema::row::Status;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{RowVerdict, State};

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
    runs: Vec<String>,
    /// The flips of each run.
    flips: Vec<Vec<Flip>>,
}

#[derive(Default)]
struct Track {
    points: Vec<Point>,
    memory: memory::Memory,
    latest: Option<Reading>,
}

impl Recorder {
    /// Adds the next run, and returns its flips. `unreadable` names the rows whose reports were left out:
    /// a damaged file retires nothing.
    pub fn add_run(&mut self, run: &str, readings: Vec<Reading>, unreadable: &[String]) -> &[Flip] {
        let number = self.runs.len();
        self.runs.push(run.to_owned());
        self.last_seen
            .extend(unreadable.iter().map(|id| (id.clone(), number)));
        let mut flips = Vec::new();
        for reading in readings {
            self.last_seen.insert(reading.verdict.id.clone(), number);
            let track = self.tracks.entry(reading.verdict.id.clone()).or_default();
            // The baseline is what the others are held against. It confines nothing, so it cannot flip.
            if reading.verdict.name() != "direct" {
                flips.extend(track.memory.advance(run, &reading));
            }
            track.extend(run, reading);
        }
        self.flips.push(flips);
        &self.flips[number]
    }

    pub fn finish(self) -> History {
        let mut latest: BTreeMap<&str, usize> = BTreeMap::new();
        for (id, number) in &self.last_seen {
            let newest = latest.entry(os_of(id)).or_default();
            *newest = (*newest).max(*number);
        }
        let series = self.tracks.into_iter().map(|(id, track)| {
            let retired = self.last_seen[&id] < latest[os_of(&id)];
            Series {
                id,
                retired,
                points: track.points,
            }
        });
        History {
            format_version: FORMAT_VERSION,
            series: series.collect(),
            flips: self.flips.into_iter().rev().flatten().collect(),
            runs: self.runs,
        }
    }
}

impl Track {
    fn extend(&mut self, run: &str, reading: Reading) {
        let same = self.latest.as_ref().is_some_and(|latest| {
            latest.configuration == reading.configuration
                && agree(&latest.verdict, &reading.verdict)
        });
        match self.points.last_mut().filter(|_| same) {
            Some(point) => {
                run.clone_into(&mut point.last_run);
                point.runs += 1;
            }
            None => self.points.push(Point {
                first_run: run.to_owned(),
                last_run: run.to_owned(),
                runs: 1,
                configuration: reading.configuration.clone(),
                status: reading.verdict.status,
                exposure: reading.verdict.exposure,
                cells: cell_states(&reading.verdict),
            }),
        }
        self.latest = Some(reading);
    }
}

fn os_of(id: &str) -> &str {
    id.split_once('-').map_or(id, |(os, _)| os)
}

fn cell_states(row: &RowVerdict) -> BTreeMap<Category, State> {
    row.cells
        .iter()
        .map(|(category, cell)| (*category, cell.state))
        .collect()
}

fn agree(one: &RowVerdict, other: &RowVerdict) -> bool {
    fn doors(row: &RowVerdict) -> BTreeMap<(schema::Op, &str), State> {
        row.doors()
            .map(|(_, door)| ((door.op, door.target.as_str()), door.state))
            .collect()
    }
    one.status == other.status
        && cell_states(one) == cell_states(other)
        && doors(one) == doors(other)
}
