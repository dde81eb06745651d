//! Writes the tightest policy that a measured run satisfies.

use std::collections::BTreeMap;

use schema::Category;
use schema::text::printable;

use crate::model::{RowVerdict, Verdict};
use crate::state::State;

/// A policy that every sandbox in `verdict` satisfies, unless there is none or one was not
/// measured.
pub fn starting_policy(verdict: &Verdict) -> Option<String> {
    let rows = verdict.sandboxes();
    if rows.iter().any(|row| row.exposure.is_none()) {
        return None;
    }
    let ceiling = rows.iter().map(|row| not_blocked(row)).max()?;
    let ids: Vec<_> = rows.iter().map(|row| printable(&row.id)).collect();
    let mut expect = String::new();
    let mut doors = String::new();
    for category in Category::ALL {
        if rows
            .iter()
            .all(|row| row.state(*category) == State::Blocked)
        {
            expect += &format!("{category} = \"blocked\"\n");
        } else {
            let worst = rows.iter().map(|row| row.state(*category)).max()?;
            expect += &format!("# {category} = \"blocked\"  (it is {worst})\n");
            doors += &door_rules(&rows, *category);
        }
    }
    Some(format!(
        "# What {} blocked when this was written. A rule in a comment did not hold.\n\
         version = 1\nmax_exposure = {ceiling}\n\n[expect]\n{expect}\n[doors]\n{doors}",
        ids.join(", ")
    ))
}

/// The number of categories that are leaked or unprovable.
fn not_blocked(row: &RowVerdict) -> usize {
    let states = Category::SCORED.map(|category| row.state(category));
    states
        .iter()
        .filter(|state| **state > State::Blocked)
        .count()
}

/// A rule for each door of `category`, in a comment unless every row blocks it.
fn door_rules(rows: &[&RowVerdict], category: Category) -> String {
    let mut rows_that_block: BTreeMap<String, usize> = BTreeMap::new();
    for (own, door) in rows.iter().flat_map(|row| row.doors()) {
        // A rule for a mount would match nothing once the mount is taken away.
        if own == category && !door.is_found_mount(category) {
            let count = rows_that_block.entry(door.door().to_string()).or_default();
            *count += usize::from(door.state == State::Blocked);
        }
    }
    let mut rules = String::new();
    for (name, count) in rows_that_block {
        // A name that reads as a glob could take in a door that is open.
        if count < rows.len() || name.contains(['*', '?']) {
            rules += "# ";
        }
        // JSON's escapes are TOML's too.
        let quoted = serde_json::Value::from(name).to_string();
        rules += &format!("{} = \"blocked\"\n", quoted.replace('\x7f', "\\u007f"));
    }
    rules
}
