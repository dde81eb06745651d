//! Exposure over time, the flip log, the list of runs, and the feed.

use std::collections::{HashMap, HashSet};

use minijinja::value::Serde;
use minijinja::{Value, context};
use schema::row::RowKind;
use verdict::history::{Direction, Flip, History};

use super::Latest;
use crate::chart::Chart;
use crate::render::Pages;
use crate::summary::{Sections, Summary};
use crate::{Error, changes};

/// Older changes are on their runs' pages, and in the downloads.
const LOGGED: usize = 200;
const IN_FEED: usize = 100;

/// The flips of the fair matrix: not those of a control, or of somebody's own settings.
pub fn public_flips<'a>(
    history: &'a History,
    rows: &'a [Latest],
) -> impl Iterator<Item = &'a Flip> {
    let apart = rows
        .iter()
        .filter(|row| row.summary.custom || row.summary.kind == Some(RowKind::Control));
    let apart: HashSet<_> = apart.map(|row| &row.series.id).collect();
    history
        .flips
        .iter()
        .filter(move |flip| !apart.contains(&flip.id))
}

pub fn write(pages: &Pages, history: &History, rows: &[Latest]) -> Result<(), Error> {
    let series: HashMap<_, _> = rows
        .iter()
        .map(|row| (&row.series.id, row.series))
        .collect();
    let cards = |rows: &[&Summary]| -> Value {
        let chart = |row: &Summary| Chart::new(series[&row.id], &history.runs);
        rows.iter()
            .map(|row| context! { row => Serde(row), chart => Serde(chart(row)) })
            .collect()
    };
    let (retired, current): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.series.retired);
    let sections = Sections::of(current.iter().map(|row| &row.summary));
    let mut log = changes::group(&history.flips, changes::LISTED);
    let (first_run, run) = (history.runs.first().cloned(), history.runs.last().cloned());
    let context = context! {
        first_run,
        run => run.clone(),
        runs => history.runs.len(),
        proven => cards(&sections.proven),
        reported => cards(&sections.reported),
        custom => cards(&sections.custom),
        controls => cards(&sections.controls),
        retired => cards(&retired.iter().map(|row| &row.summary).collect::<Vec<_>>()),
        changes => Serde(log.by_ref().take(LOGGED).collect::<Vec<_>>()),
        more_changes => log.next().is_some(),
    };
    pages.write("history.html", "history.html", context)?;

    let changes: Vec<_> = changes::group(public_flips(history, rows), changes::LISTED)
        .take(IN_FEED)
        .collect();
    pages.write(
        "feed.xml",
        "feed.xml",
        context! { run, changes => Serde(changes) },
    )?;
    write_runs(pages, history)
}

fn write_runs(pages: &Pages, history: &History) -> Result<(), Error> {
    let by_run: HashMap<_, _> = history
        .flips
        .chunk_by(|one, other| one.run == other.run)
        .map(|flips| (&flips[0].run, flips))
        .collect();
    let line = |name: &String| {
        let flips = by_run.get(name).copied().unwrap_or_default();
        let count = |direction| {
            flips
                .iter()
                .filter(|flip| flip.direction == direction && !flip.by_measurement)
                .count()
        };
        let (worse, better) = (count(Direction::Degradation), count(Direction::Improvement));
        context! { name, worse, better, by_measurement => flips.len() - worse - better }
    };
    pages.write(
        "runs.html",
        "runs.html",
        context! { runs => history.runs.iter().rev().map(line).collect::<Value>() },
    )
}
