//! The front page. All that grows with the history is cut short here, so that its size does not.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use minijinja::value::Serde;
use minijinja::{Value, context};
use schema::row::RowKind;
use verdict::history::History;

use super::Latest;
use crate::render::Pages;
use crate::summary::{Sections, os_label};
use crate::{Error, Options, changes, link};

const CHANGES: usize = 6;
const RETIRED: usize = 12;

pub fn write(
    pages: &Pages,
    history: &History,
    rows: &[Latest],
    warnings: &[String],
    left_out: usize,
    options: &Options,
) -> Result<(), Error> {
    let (mut retired, current): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.series.retired);
    retired.sort_by_key(|row| Reverse(&row.summary.run));
    let sections = Sections::of(current.iter().map(|row| &row.summary));
    let fair = || sections.proven.iter().chain(&sections.reported);

    let mut systems: BTreeMap<_, _> = fair()
        .map(|row| (row.os.clone(), row.os_label.clone()))
        .collect();
    let mut kinds: BTreeSet<_> = fair().filter_map(|row| row.kind).collect();
    let mut untested: Vec<Value> = Vec::new();
    for defined in options
        .rows
        .iter()
        .filter(|defined| defined.kind != RowKind::Control)
    {
        let (os, name) = defined.id.split_once('-').unwrap_or(("", &defined.id));
        if rows.iter().all(|row| row.series.id != defined.id) {
            systems.insert(link::slug(os), os_label(os));
            kinds.insert(defined.kind);
            let (title, kind) = (&defined.title, defined.kind.as_str());
            untested.push(
                context! { name, title, kind, os => link::slug(os), os_label => os_label(os) },
            );
        }
    }

    let context = context! {
        run => history.runs.last().cloned(),
        runs => history.runs.len(),
        measured => fair().filter(|row| row.measured).count(),
        doors => fair().map(|row| row.doors).sum::<usize>(),
        sections => Serde(&sections),
        systems => Serde(systems),
        kinds => Serde(kinds),
        untested,
        changes => Serde(changes::group(super::history::public_flips(history, rows), changes::BRIEF).take(CHANGES).collect::<Vec<_>>()),
        retired => Serde(retired.iter().take(RETIRED).map(|row| &row.summary).collect::<Vec<_>>()),
        more_retired => retired.len().saturating_sub(RETIRED),
        warnings => Serde(warnings),
        left_out,
    };
    pages.write("index.html", "index.html", context)
}
