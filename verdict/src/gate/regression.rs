//! Holds rows against an earlier run: what was blocked then must be provably blocked now.

use std::collections::HashMap;

use schema::row::Status;
use schema::{Category, Op};

use super::{Check, Decision, Fault, Source, doors_are, is_found_mount, reason};
use crate::{Method, RowVerdict, State};

const RULE: &str = "what was blocked stays blocked";

type Excused<'a> = &'a dyn Fn(Category, Op, &str) -> bool;

pub fn apply(
    earlier: &[&RowVerdict],
    rows: &[&RowVerdict],
    excused: Excused,
    decision: &mut Decision,
) {
    // One sandbox on each side is the same sandbox, whatever it was called. One that failed then still counts.
    let alone = (earlier.len(), rows.len()) == (1, 1);
    let earlier: Vec<_> = earlier
        .iter()
        .filter(|row| row.status == Status::Ok)
        .collect();
    if earlier.is_empty() {
        let check = Check::new(None, Source::Against, RULE, None);
        return decision
            .checks
            .push(check.unmeasured("the stored run has no measured sandbox"));
    }
    let same = |then: &RowVerdict, now: &RowVerdict| then.id == now.id || alone;
    for then in &earlier {
        decision.checks.push(match rows.iter().find(|now| same(then, now)) {
            Some(now) => compare(then, now, excused),
            None => Check::new(Some(then), Source::Against, RULE, None).unmeasured(
                "the stored run has this row, and this run does not; --against also takes one row's report",
            ),
        });
    }
    let new = rows
        .iter()
        .filter(|now| !earlier.iter().any(|then| same(then, now)));
    decision.notes.extend(
        new.map(|row| format!("{} is not in the stored run, and was not compared", row.id)),
    );
}

fn states(row: &RowVerdict) -> HashMap<(Op, &str), State> {
    row.doors()
        .map(|(_, door)| ((door.op, door.target.as_str()), door.state))
        .collect()
}

fn compare(then: &RowVerdict, now: &RowVerdict, excused: Excused) -> Check {
    let check = Check::new(Some(now), Source::Against, RULE, None);
    if now.status != Status::Ok {
        return check.unmeasured(format!("the row is {}: {}", now.status, reason(now)));
    } else if then.method == Method::Reported {
        return compare_cells(then, now, check);
    }
    let (before, after) = (states(then), states(now));
    let mut faults = Vec::new();
    let blocked: Vec<_> = then
        .doors()
        .filter(|(_, door)| door.state == State::Blocked)
        .collect();
    for (category, door) in &blocked {
        // A sandbox that gave up its proxy or a mount has lost those doors, and opened none.
        let missing = if door.op.needs_proxy() || is_found_mount(*category, door) {
            State::Blocked
        } else {
            State::Unprovable
        };
        let state = after
            .get(&(door.op, &door.target))
            .copied()
            .unwrap_or(missing);
        faults.push(Fault {
            state,
            ..Fault::of((*category, door))
        });
    }
    // A new proxy is a new way to a host that was out of reach.
    let was_closed = |op: Op, target: &str| {
        !before.contains_key(&(op, target))
            && before.get(&(Op::Connect, target)) == Some(&State::Blocked)
    };
    faults.extend(
        now.doors()
            .filter(|(_, door)| door.op.needs_proxy() && was_closed(door.op, &door.target))
            .map(Fault::of),
    );
    // So is a new mount, where none could be listed.
    let new_mounts = now.doors().filter(|(category, door)| {
        is_found_mount(*category, door)
            && then.state(*category) == State::Blocked
            && !before.contains_key(&(door.op, &door.target))
    });
    faults.extend(new_mounts.map(Fault::of));
    faults.retain(|fault| {
        fault.state != State::Blocked && !excused(fault.category, fault.op, &fault.target)
    });
    if faults.is_empty() {
        return check.holds(format!(
            "of {} blocked then, none has opened without an excuse",
            blocked.len()
        ));
    }
    let message = format!("{} no longer proven blocked", doors_are(faults.len()));
    Check {
        doors: faults,
        ..check.broken(message)
    }
}

/// Upstream's reports have no doors, so their cells are compared.
fn compare_cells(then: &RowVerdict, now: &RowVerdict, check: Check) -> Check {
    let lost = Category::ALL
        .iter()
        .filter(|name| then.state(**name) == State::Blocked && now.state(**name) != State::Blocked);
    let lost: Vec<_> = lost
        .map(|name| format!("{name} was blocked and is {}", now.state(*name)))
        .collect();
    if lost.is_empty() {
        check.holds("no category has opened (reported, not proven)")
    } else {
        check.broken(lost.join(", "))
    }
}
