//! Gives a ledger to a report that was stored without one. Its witnesses listed the doors that were
//! prepared, and each scan added the mounts that it found.

use std::collections::HashSet;

use schema::ledger::{LedgerEntry, Origin, Preparation};
use schema::witness::Seen;
use schema::{Attempt, Category, DoorId, Report, registry};

pub fn ledger_from_witness(report: &Report) -> Vec<LedgerEntry> {
    let (Some(baseline), Some(witness)) = (&report.baseline, &report.witness) else {
        return Vec::new();
    };
    let before: HashSet<_> = baseline.witness.doors.iter().map(Seen::door).collect();
    let after: HashSet<_> = witness.doors.iter().map(Seen::door).collect();
    let mut known = HashSet::new();
    let mut ledger = Vec::new();
    for seen in witness.doors.iter().chain(&baseline.witness.doors) {
        let door = seen.door();
        let in_both = before.contains(&door) && after.contains(&door);
        let preparation = if seen.category == Category::HostMounts && !in_both {
            Preparation::Discovered
        } else if seen.token.is_some() || seen.arrived.is_some() {
            Preparation::Planted
        } else {
            Preparation::Real
        };
        if known.insert(door.clone()) {
            ledger.push(entry_for(door, seen.category, preparation));
        }
    }
    for attempt in report.attempts.iter().chain(&baseline.attempts) {
        if is_found_mount(attempt) && known.insert(attempt.door()) {
            let entry = entry_for(attempt.door(), attempt.category, Preparation::NotOnHost);
            ledger.push(entry.because("the host had no such folder after the scan"));
        }
    }
    ledger
}

fn is_found_mount(attempt: &Attempt) -> bool {
    attempt.category == Category::HostMounts && registry::group_of(&attempt.door()).is_none()
}

/// An entry for a door of which no plan is known.
pub fn entry_for(door: DoorId, category: Category, preparation: Preparation) -> LedgerEntry {
    let origin = match registry::group_of(&door) {
        Some(_) => Origin::Catalogue,
        None => Origin::Derived,
    };
    LedgerEntry::new(door, category, origin, preparation)
}
