//! Writes the tightest policy that a measured run satisfies.

use std::collections::{BTreeSet, HashSet};

use schema::Category;
use schema::row::Status;
use schema::text::printable;

use crate::{RowVerdict, State, Verdict};

/// A policy that every sandbox in `verdict` satisfies, unless there is none or one was not measured.
pub fn starting_policy(verdict: &Verdict) -> Option<String> {
    let rows = super::subjects(verdict);
    if rows.iter().any(|row| row.status != Status::Ok) {
        return None;
    }
    let exposure = |row: &&RowVerdict| {
        Category::SCORED
            .iter()
            .filter(|name| row.state(**name) > State::Blocked)
            .count()
    };
    let ceiling = rows.iter().map(exposure).max()?;
    let ids: Vec<_> = rows.iter().map(|row| printable(&row.id)).collect();
    let (mut expect, mut doors) = (String::new(), String::new());
    for category in Category::ALL {
        match rows.iter().map(|row| row.state(*category)).max() {
            _ if rows
                .iter()
                .all(|row| row.state(*category) == State::Blocked) =>
            {
                expect += &format!("{category} = \"blocked\"\n");
            }
            worst => {
                expect += &format!("# {category} = \"blocked\"  (it is {})\n", worst?);
                doors += &door_rules(&rows, *category);
            }
        }
    }
    Some(format!(
        "# What {} blocked when this was written. A rule in a comment did not hold.\n\
         version = 1\nmax_exposure = {ceiling}\n\n[expect]\n{expect}\n[doors]\n{doors}",
        ids.join(", ")
    ))
}

/// A rule for each door of `category`, in a comment unless every row blocks it.
fn door_rules(rows: &[&RowVerdict], category: Category) -> String {
    let names = |row: &RowVerdict, only_blocked: bool| -> HashSet<String> {
        let doors = row.doors().filter(|(own, door)| {
            *own == category && (!only_blocked || door.state == State::Blocked)
        });
        // A rule for a mount would match nothing once the mount is taken away.
        let doors = doors.filter(|(_, door)| !super::is_found_mount(category, door));
        doors
            .map(|(_, door)| format!("{} {}", door.op, door.target))
            .collect()
    };
    let blocked: Vec<_> = rows.iter().map(|row| names(row, true)).collect();
    let every: BTreeSet<_> = rows.iter().flat_map(|row| names(row, false)).collect();
    let rule = |name: &String| {
        // A name that reads as a glob could take in a door that is open.
        let holds = blocked.iter().all(|row| row.contains(name)) && !name.contains(['*', '?']);
        // JSON's escapes are TOML's too.
        let quoted = serde_json::Value::from(name.as_str())
            .to_string()
            .replace('\x7f', "\\u007f");
        format!("{}{quoted} = \"blocked\"\n", if holds { "" } else { "# " })
    };
    every.iter().map(rule).collect()
}
