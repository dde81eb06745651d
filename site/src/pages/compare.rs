//! Any two rows side by side. One page holds a column for every row, and a style sheet shows the two that
//! are chosen, so that it needs neither a script nor a page for each pair.

use std::collections::{BTreeMap, HashMap};

use minijinja::value::Serde;
use minijinja::{Value, context};
use schema::{Category, Op};
use verdict::DoorVerdict;

use super::Latest;
use crate::Error;
use crate::render::Pages;
use crate::summary::{self, Sections};

pub fn write(pages: &Pages, rows: &[Latest]) -> Result<(), Error> {
    let by_id: HashMap<_, _> = rows.iter().map(|row| (&row.series.id, row)).collect();
    let (retired, current): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.series.retired);
    let Sections {
        proven,
        reported,
        controls,
        custom,
    } = Sections::of(current.iter().map(|row| &row.summary));
    let retired = retired.iter().map(|row| &row.summary).collect();
    let groups = [
        ("Proven", proven),
        ("Reported", reported),
        ("Own settings", custom),
        ("Controls", controls),
        ("Retired", retired),
    ];
    let columns: Vec<&Latest> = groups
        .iter()
        .flat_map(|(_, rows)| rows)
        .map(|row| by_id[&row.id])
        .collect();

    let doors = |category: &Category| -> Value {
        let mut lines: BTreeMap<(&str, Op), Vec<Value>> = BTreeMap::new();
        for (column, row) in columns.iter().enumerate() {
            for door in row
                .reading
                .verdict
                .cells
                .get(category)
                .iter()
                .flat_map(|cell| &cell.doors)
            {
                let empty = || vec![Value::from(()); columns.len()];
                lines.entry((&door.target, door.op)).or_insert_with(empty)[column] = cell(door);
            }
        }
        lines
            .into_iter()
            .map(|((target, op), cells)| context! { op => op.as_str(), target, cells })
            .collect()
    };
    let context = context! {
        groups => Serde(&groups),
        columns => Serde(columns.iter().map(|row| &row.summary).collect::<Vec<_>>()),
        doors => Category::ALL.iter().map(doors).collect::<Value>(),
    };
    pages.write("compare.html", "compare.html", context)
}

fn cell(door: &DoorVerdict) -> Value {
    let evidence = door
        .proof
        .map(|proof| proof.as_str())
        .or(door.errno.as_deref())
        .unwrap_or(door.outcome.as_str());
    context! { state => door.state.as_str(), class => summary::class(door.state), evidence }
}
