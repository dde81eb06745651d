//! The site's pages.
//!
//! To add one: write a template that extends `base.html` and list it in `render.rs`, call `Pages::write`
//! from [`write`], and give it a link in [`navigation`].

pub mod attestations;
mod compare;
mod doors;
mod findings;
mod front;
mod history;
mod row;
pub mod run;
mod trajectory;

use std::collections::HashMap;

use minijinja::context;
use minijinja::value::Serde;
use rayon::prelude::*;
use schema::row::RowKind;
use verdict::Verdict;
use verdict::history::{Flip, History, Reading, Series};

use crate::render::Pages;
use crate::summary::Summary;
use crate::{Error, Options, downloads};
use store::{LeftOut, Store};

/// A row as it was last measured.
pub struct Latest<'a> {
    pub series: &'a Series,
    pub reading: Reading,
    pub summary: Summary,
}

/// The links at the top of every page: a path and a label.
pub fn navigation(_options: &Options) -> Vec<(&'static str, &'static str)> {
    vec![
        ("index.html", "Matrix"),
        ("compare.html", "Compare"),
        ("history.html", "History"),
        ("attestations.html", "Attestations"),
        ("method.html", "Method"),
        ("data.html", "Data"),
    ]
}

/// Writes all that is made from the finished history.
pub fn write(
    pages: &Pages,
    store: &Store,
    history: &History,
    left_out: &[LeftOut],
    options: &Options,
) -> Result<(), Error> {
    let mut flips: HashMap<&str, Vec<&Flip>> = HashMap::new();
    for flip in &history.flips {
        flips.entry(&flip.id).or_default().push(flip);
    }
    let rows = history.series.par_iter().map(|series| {
        let flips = flips.get(series.id.as_str()).map_or(&[][..], Vec::as_slice);
        row::write(pages, store, history, series, flips, options)
    });
    let rows: Vec<Latest> = rows.collect::<Result<_, _>>()?;
    let current: Vec<_> = rows.iter().filter(|row| !row.series.retired).collect();
    let warnings = warnings(current.iter().map(|row| &row.reading));

    pages.write_assets()?;
    front::write(pages, history, &rows, &warnings, left_out.len(), options)?;
    compare::write(pages, &rows)?;
    history::write(pages, history, &rows)?;
    downloads::write(pages.output, history, &current, &warnings)?;
    pages.write("method.html", "method.html", context! {})?;
    let badges: Vec<_> = current
        .iter()
        .map(|row| &row.summary)
        .filter(|row| row.kind != Some(RowKind::Control))
        .collect();
    pages.write(
        "data.html",
        "data.html",
        context! { left_out => Serde(left_out), badges => Serde(badges) },
    )
}

/// Why these rows are not to be trusted: a control among them that does not read as it must.
fn warnings<'a>(readings: impl IntoIterator<Item = &'a Reading>) -> Vec<String> {
    let controls = readings
        .into_iter()
        .map(|reading| &reading.verdict)
        .filter(|row| row.is_control());
    Verdict::of_run(controls.cloned().collect()).warnings
}
