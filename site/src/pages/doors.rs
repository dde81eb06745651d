//! The evidence of a proven row: every door that was tried, by category.

use std::collections::HashSet;

use minijinja::value::Serde;
use minijinja::{Value, context};
use schema::{Category, Op, Report, registry};
use verdict::{DoorVerdict, RowVerdict, State};

use crate::{link, summary};

/// For each category: the doors that are not shut, those that are, and those that do not count.
pub fn by_category(report: &Report, row: &RowVerdict) -> Value {
    let judged: HashSet<(Op, &str)> = row
        .doors()
        .map(|(_, door)| (door.op, door.target.as_str()))
        .collect();
    let category = |category: &Category| {
        let doors = row.cells.get(category).map_or(&[][..], |cell| &cell.doors);
        let those = |state| doors.iter().filter(move |door| door.state == state);
        let attempts = report
            .attempts
            .iter()
            .filter(|attempt| attempt.category == *category);
        let uncounted = attempts
            .filter(|attempt| !judged.contains(&(attempt.op, &attempt.target)))
            .map(|attempt| {
                let mut before = report
                    .baseline
                    .iter()
                    .flat_map(|baseline| &baseline.attempts);
                let before = before
                    .find(|before| before.op == attempt.op && before.target == attempt.target);
                line(&DoorVerdict {
                    op: attempt.op,
                    target: attempt.target.clone(),
                    state: State::NotApplicable,
                    outcome: attempt.outcome,
                    proof: None,
                    errno: attempt.errno.clone(),
                    signal: attempt.signal.clone(),
                    via: attempt.via.clone(),
                    note: attempt.note.clone(),
                    baseline: before.map(|before| before.outcome),
                })
            });
        context! {
            open => those(State::Leaked).chain(those(State::Unprovable)).map(line).collect::<Value>(),
            shut => those(State::Blocked).map(line).collect::<Value>(),
            uncounted => uncounted.collect::<Value>(),
        }
    };
    Category::ALL.iter().map(category).collect()
}

fn line(door: &DoorVerdict) -> Value {
    context! {
        door => Serde(door),
        class => summary::class(door.state),
        anchor => link::door_anchor(door.op, &door.target),
        why => registry::why(door.op, &door.target).filter(|_| door.state == State::Leaked),
    }
}
