//! Any two rows side by side. One page holds a column for every row, and a style sheet shows the
//! two that are chosen, so that it needs neither a script nor a page for each pair.

use std::collections::{BTreeMap, HashMap};

use minijinja::value::Serde;
use minijinja::{Value, context};
use schema::{Category, Op};
use verdict::{DoorVerdict, RowVerdict};

use crate::error::Error;
use crate::latest::{self, Latest};
use crate::render::Pages;
use crate::summary;

/// The order of the page's lines.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line<'a> {
    target: &'a str,
    op: Op,
}

pub fn write(pages: &Pages, rows: &[Latest]) -> Result<(), Error> {
    let sections = latest::sections(rows);
    let groups = [
        ("Proven", sections.proven),
        ("Reported", sections.reported),
        ("Own settings", sections.custom),
        ("Controls", sections.controls),
        ("Retired", latest::retired(rows)),
    ];
    let columns: Vec<_> = groups.iter().flat_map(|(_, rows)| rows).collect();

    let by_id: HashMap<_, _> = rows
        .iter()
        .map(|row| (&row.series.id, &row.reading.verdict))
        .collect();
    let verdicts: Vec<_> = columns.iter().map(|row| by_id[&row.id]).collect();
    let doors: Value = Category::ALL
        .iter()
        .map(|category| lines(&verdicts, *category))
        .collect();
    let context = context! { groups => Serde(&groups), columns => Serde(&columns), doors };
    pages.write("compare.html", "compare.html", context)
}

/// A line for each door of the category that any row has, with a cell for each row.
fn lines(columns: &[&RowVerdict], category: Category) -> Value {
    let mut lines: BTreeMap<Line, Vec<Value>> = BTreeMap::new();
    for (column, row) in columns.iter().enumerate() {
        let Some(own) = row.cells.get(&category) else {
            continue;
        };
        for door in &own.doors {
            let line = Line {
                target: &door.target,
                op: door.op,
            };
            let cells = lines.entry(line).or_default();
            cells.resize(columns.len(), Value::from(()));
            cells[column] = cell(door);
        }
    }
    lines
        .into_iter()
        .map(|(line, cells)| context! { op => line.op.as_str(), target => line.target, cells })
        .collect()
}

fn cell(door: &DoorVerdict) -> Value {
    let evidence = match (door.proof, &door.errno) {
        (Some(proof), _) => proof.as_str(),
        (None, Some(errno)) => errno,
        (None, None) => door.outcome.as_str(),
    };
    context! { state => door.state.as_str(), class => summary::class(door.state), evidence }
}
