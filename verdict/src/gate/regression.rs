//! Holds rows against an earlier run: what was blocked then must be provably blocked now.

use std::collections::HashMap;

use schema::row::Status;
use schema::{Category, DoorId, Op};

use super::decision::{Check, Decision, Fault, Source, doors_are};
use super::policy::Policy;
use crate::calibration::miscalibration;
use crate::model::{DoorVerdict, RowVerdict, Verdict};
use crate::state::{Method, State};

const RULE: &str = "what was blocked stays blocked";

/// The policy whose exceptions let a door open.
#[derive(Clone, Copy)]
pub struct Excuses<'a> {
    pub policy: Option<&'a Policy>,
    pub today: &'a str,
}

impl Excuses<'_> {
    fn cover(self, fault: &Fault) -> bool {
        self.policy.is_some_and(|policy| {
            policy.excuses(fault.category, fault.op, &fault.target, self.today)
        })
    }
}

pub fn hold_against(
    earlier: &Verdict,
    rows: &[&RowVerdict],
    excuses: Excuses,
    decision: &mut Decision,
) {
    let stored = earlier.sandboxes();
    if let Some(flaw) = flaw_of_run(earlier) {
        let check = Check::new(None, Source::Against, RULE);
        decision.checks.push(check.unmeasured(flaw));
        return;
    }
    // One sandbox on each side is the same sandbox, whatever it was called.
    let alone = stored.len() == 1 && rows.len() == 1;
    for then in &stored {
        let now = rows.iter().find(|now| alone || now.id == then.id);
        if let Some(now) = now {
            decision.checks.push(compare(then, now, excuses));
        } else if then.status == Status::Ok {
            let check = Check::new(Some(then), Source::Against, RULE);
            decision.checks.push(check.unmeasured(
                "the stored run has this row, and this run does not; --against also takes one \
                 row's report",
            ));
        }
    }
    for now in rows {
        if !alone && stored.iter().all(|then| then.id != now.id) {
            let note = format!("{} is not in the stored run, and was not compared", now.id);
            decision.notes.push(note);
        }
    }
}

/// Why no row of a stored run can serve as a reference.
fn flaw_of_run(earlier: &Verdict) -> Option<String> {
    let mut faults = earlier.rows.iter().filter_map(miscalibration);
    if let Some(fault) = faults.find(|fault| fault.voids_the_run) {
        return Some(format!("in the stored run, {}", fault.message));
    }
    let stored = earlier.sandboxes();
    if stored.iter().any(|row| row.status == Status::Ok) {
        return None;
    }
    Some(match stored.first() {
        Some(row) => format!("the stored run has no measured sandbox: {}", row.why_not()),
        None => "the stored run has no measured sandbox".to_owned(),
    })
}

fn compare(then: &RowVerdict, now: &RowVerdict, excuses: Excuses) -> Check {
    let check = Check::new(Some(now), Source::Against, RULE);
    if now.status != Status::Ok {
        return check.unmeasured(format!("the row is {}: {}", now.status, now.why_not()));
    }
    if then.status != Status::Ok {
        let reason = then.why_not();
        return check.unmeasured(format!("the stored row is {}: {reason}", then.status));
    }
    let blocked_cells = Category::ALL
        .iter()
        .filter(|own| then.state(**own) == State::Blocked);
    let blocked_doors = then
        .doors()
        .filter(|(_, door)| door.state == State::Blocked);
    let blocked_doors = blocked_doors.count();
    if then.confined.is_none() || blocked_doors + blocked_cells.count() == 0 {
        return check.unmeasured("the stored row proves nothing blocked; store a run that does");
    }
    if then.method == Method::Reported {
        return compare_cells(then, now, check);
    }
    let mut faults = no_longer_blocked(then, now);
    faults.extend(newly_open(then, now));
    faults.retain(|fault| !excuses.cover(fault));
    if faults.is_empty() {
        return check.holds(format!(
            "of {blocked_doors} blocked then, none has opened without an excuse"
        ));
    }
    let message = format!("{} no longer proven blocked", doors_are(faults.len()));
    check.naming(faults).broken(message)
}

fn states(row: &RowVerdict) -> HashMap<DoorId, State> {
    row.doors()
        .map(|(_, door)| (door.door(), door.state))
        .collect()
}

fn no_longer_blocked(then: &RowVerdict, now: &RowVerdict) -> Vec<Fault> {
    let after = states(now);
    let mut faults = Vec::new();
    for (category, door) in then.doors() {
        let state = match after.get(&door.door()) {
            Some(state) => *state,
            // A sandbox that gave up its proxy or a mount has lost those doors, and opened none.
            None if door.op.needs_proxy() || door.is_found_mount(category) => continue,
            None => State::Unprovable,
        };
        if door.state == State::Blocked && state != State::Blocked {
            faults.push(Fault {
                state,
                ..Fault::of(category, door)
            });
        }
    }
    faults
}

/// Doors that the stored run did not show open, although it could have.
fn newly_open(then: &RowVerdict, now: &RowVerdict) -> Vec<Fault> {
    let before = states(then);
    let mut faults = Vec::new();
    for (category, door) in now.doors() {
        let opened = match before.get(&door.door()) {
            Some(state) => *state == State::Unprovable && door.state == State::Leaked,
            None => door.state != State::Blocked && is_new_way(category, door, then, &before),
        };
        if opened {
            faults.push(Fault::of(category, door));
        }
    }
    faults
}

/// A new proxy is a new way to a host that was out of reach. So is a new mount, where none could be
/// listed.
fn is_new_way(
    category: Category,
    door: &DoorVerdict,
    then: &RowVerdict,
    before: &HashMap<DoorId, State>,
) -> bool {
    if door.op.needs_proxy() {
        let direct = DoorId::new(Op::Connect, door.door().target);
        before.get(&direct) == Some(&State::Blocked)
    } else {
        door.is_found_mount(category) && then.state(category) == State::Blocked
    }
}

/// Upstream's reports have no doors, so their cells are compared.
fn compare_cells(then: &RowVerdict, now: &RowVerdict, check: Check) -> Check {
    let mut lost = Vec::new();
    for category in Category::ALL {
        let state = now.state(*category);
        if then.state(*category) == State::Blocked && state != State::Blocked {
            lost.push(format!("{category} was blocked and is {state}"));
        }
    }
    if lost.is_empty() {
        check.holds("no category has opened (reported, not proven)")
    } else {
        check.broken(lost.join(", "))
    }
}
