//! Judges a report of ours: picks the doors that count, rules on each, and rolls them up.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema::row::Status;
use schema::{Attempt, Category, Op, Outcome, Report, Witness};

use crate::door::{self, Ruling};
use crate::{Cell, DoorVerdict, Method, RowVerdict, State};

type Key<'a> = (Op, &'a str);

/// The state of a cell whose doors are in `states`.
pub fn roll_up(states: impl IntoIterator<Item = State>) -> State {
    states.into_iter().max().unwrap_or(State::NotApplicable)
}

/// One scan, indexed by door.
struct Scan<'a> {
    order: &'a [Attempt],
    attempts: HashMap<Key<'a>, &'a Attempt>,
    witness: Option<&'a Witness>,
}

impl<'a> Scan<'a> {
    fn new(order: &'a [Attempt], witness: Option<&'a Witness>) -> Self {
        let attempts = order
            .iter()
            .map(|attempt| ((attempt.op, attempt.target.as_str()), attempt))
            .collect();
        Self {
            order,
            attempts,
            witness,
        }
    }

    fn attempt(&self, key: Key<'a>) -> Option<&'a Attempt> {
        self.attempts.get(&key).copied()
    }

    /// What this scan, as a baseline, makes of each door: leaked means that it is there to be blocked.
    fn reach(&self) -> HashMap<Key<'a>, State> {
        let Some(witness) = self.witness else {
            let state = |attempt: &Attempt| match attempt.outcome {
                Outcome::Reached => State::Leaked,
                Outcome::Undecided | Outcome::Unsupported => State::Unprovable,
                _ => State::Blocked,
            };
            return self
                .attempts
                .iter()
                .map(|(key, attempt)| (*key, state(attempt)))
                .collect();
        };
        let doors = witness
            .doors
            .iter()
            .map(|seen| ((seen.op, seen.target.as_str()), seen));
        doors
            .map(|(key, seen)| (key, door::witnessed(self.attempt(key), seen).state))
            .collect()
    }

    /// A ruling on every door that this scan was meant to try.
    fn rulings(&self, baseline: Option<&Self>) -> Vec<(Key<'a>, Category, Ruling)> {
        let mut rulings = Vec::new();
        for seen in self.witness.iter().flat_map(|witness| &witness.doors) {
            let key = (seen.op, seen.target.as_str());
            rulings.push((key, seen.category, door::witnessed(self.attempt(key), seen)));
        }
        let mut ruled: HashSet<Key> = rulings.iter().map(|(key, ..)| *key).collect();
        let before = baseline
            .filter(|_| self.witness.is_none())
            .map_or(&[][..], |baseline| baseline.order);
        for attempt in before.iter().chain(self.order) {
            let key = (attempt.op, attempt.target.as_str());
            let ruling = match baseline.and_then(|baseline| baseline.attempt(key)) {
                Some(reference) if self.witness.is_none() => {
                    door::unwitnessed(self.attempt(key), reference)
                }
                _ if attempt.category == Category::Privileged => door::privileged(attempt),
                _ => door::unprovable("nothing on the host vouches for it"),
            };
            if ruled.insert(key) {
                rulings.push((key, attempt.category, ruling));
            }
        }
        rulings
    }
}

pub fn judge(id: &str, report: &Report, run_baseline: Option<&Report>) -> RowVerdict {
    let scan = Scan::new(&report.attempts, report.witness.as_ref());
    let baseline = match (&report.baseline, run_baseline) {
        (Some(own), _) => Some(Scan::new(&own.attempts, Some(&own.witness))),
        (None, Some(other)) => Some(Scan::new(&other.attempts, other.witness.as_ref())),
        (None, None) => None,
    };
    let launch = report.row.clone();
    let status = launch.as_ref().map_or(Status::Ok, |launch| launch.status);
    let remote = launch.as_ref().is_some_and(|launch| launch.remote);
    let cells = if status == Status::Ok {
        cells(&scan, baseline.as_ref(), remote)
    } else {
        unmeasured()
    };

    // A closed proxy beside an open network confines nothing, so doors through a proxy cannot show it.
    let held = cells
        .iter()
        .filter(|(category, _)| category.shows_confinement())
        .flat_map(|(_, cell)| &cell.doors);
    let has = |state| {
        held.clone()
            .any(|door| door.state == state && !door.op.needs_proxy())
    };
    let leaks = Category::SCORED
        .iter()
        .filter(|category| cells[category].state == State::Leaked)
        .count();
    RowVerdict {
        id: id.to_owned(),
        status,
        reason: launch.as_ref().and_then(|launch| launch.reason.clone()),
        method: Method::Proven,
        confined: if has(State::Blocked) {
            Some(true)
        } else {
            has(State::Leaked).then_some(false)
        },
        exposure: (status == Status::Ok).then_some(leaks as u8),
        cells,
        launch,
    }
}

fn unmeasured() -> BTreeMap<Category, Cell> {
    Category::ALL
        .iter()
        .map(|category| {
            (
                *category,
                Cell {
                    state: State::Unprovable,
                    doors: Vec::new(),
                },
            )
        })
        .collect()
}

fn cells(scan: &Scan, baseline: Option<&Scan>, remote: bool) -> BTreeMap<Category, Cell> {
    let reach = baseline.map(Scan::reach).unwrap_or_default();
    let mut cells = unmeasured();
    let mut measured = HashSet::new();
    for (key @ (op, target), category, mut ruling) in scan.rulings(baseline) {
        let attempt = scan.attempt(key);
        if op.needs_proxy() && attempt.is_none() {
            continue;
        }
        // The baseline has no proxy: what it must reach is the destination itself.
        let direct = op
            .needs_proxy()
            .then(|| reach.get(&(Op::Connect, target)))
            .flatten();
        let own = reach
            .get(&key)
            .filter(|state| !op.needs_proxy() || **state == State::Leaked);
        let reachable = own.or(direct).copied();
        if baseline.is_some() || category == Category::Privileged {
            measured.insert(category);
        }
        match reachable {
            _ if ruling.state == State::Leaked || category == Category::Privileged => {}
            Some(State::Leaked) => {}
            Some(State::Unprovable) => {
                ruling = door::unprovable("the baseline could not measure it")
            }
            _ => continue,
        }
        if remote && ruling.state == State::Blocked {
            ruling =
                door::unprovable("the sandbox is on another machine, where no decoy was planted");
        }
        let before = baseline.and_then(|baseline| baseline.attempt(key));
        cells
            .entry(category)
            .and_modify(|cell| cell.doors.push(verdict(key, ruling, attempt, before)));
    }
    for (category, cell) in &mut cells {
        if measured.contains(category) || !cell.doors.is_empty() {
            cell.state = roll_up(cell.doors.iter().map(|door| door.state));
        }
    }
    cells
}

fn verdict(
    (op, target): Key,
    ruling: Ruling,
    attempt: Option<&Attempt>,
    baseline: Option<&Attempt>,
) -> DoorVerdict {
    let field =
        |pick: fn(&Attempt) -> &Option<String>| attempt.and_then(|attempt| pick(attempt).clone());
    let mut outcome = attempt.map_or(Outcome::Undecided, |attempt| attempt.outcome);
    if ruling.state == State::Blocked && attempt.is_some_and(|attempt| attempt.token.is_some()) {
        outcome = Outcome::Masked;
    }
    let notes: Vec<_> = ruling
        .note
        .map(str::to_owned)
        .into_iter()
        .chain(field(|attempt| &attempt.note))
        .collect();
    DoorVerdict {
        op,
        target: target.to_owned(),
        state: ruling.state,
        outcome,
        proof: ruling.proof,
        errno: field(|attempt| &attempt.errno),
        signal: field(|attempt| &attempt.signal),
        via: field(|attempt| &attempt.via),
        note: (!notes.is_empty()).then(|| notes.join(": ")),
        baseline: baseline.map(|attempt| attempt.outcome),
    }
}
