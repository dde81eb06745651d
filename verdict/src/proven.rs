//! Judges a report of ours, door by door.

use std::collections::BTreeMap;

use schema::row::Status;
use schema::{Category, Outcome, Report};

use crate::cells::{self, Sorted};
use crate::consistency::{self, Contradiction};
use crate::evidence::{Doors, Evidence};
use crate::model::{Cell, LeftOut, RowVerdict, exposure};
use crate::state::{Method, State};

const REMOTE: &str = "the sandbox is on another machine, where no decoy was planted";
const ANOTHER_SCAN: &str =
    "the host saw the probe do what this scan calls closed, so it ran more than once";

/// `run_baseline` serves a plain scan, which holds no baseline of its own.
pub fn judge(id: &str, report: &Report, run_baseline: Option<&Report>) -> RowVerdict {
    let launch = report.row.clone();
    let mut row = RowVerdict {
        id: id.to_owned(),
        status: launch.as_ref().map_or(Status::Ok, |launch| launch.status),
        reason: launch.as_ref().and_then(|launch| launch.reason.clone()),
        method: Method::Proven,
        confined: None,
        exposure: None,
        cells: cells::unmeasured(),
        launch,
    };
    if row.status != Status::Ok {
        return row;
    }
    match sort_doors(report, run_baseline) {
        Ok(sorted) => {
            row.cells = sorted.cells;
            row.confined = confined(&row.cells);
            row.exposure = exposure(&row.cells);
        }
        Err(contradiction) => {
            row.status = Status::Failed;
            row.reason = Some(format!("its report contradicts itself: {contradiction}"));
        }
    }
    row
}

/// The planned doors of a stored report that are in no cell, each with the reason.
pub fn left_out(report: &Report) -> Vec<LeftOut> {
    if report.witness.is_none() {
        return Vec::new();
    }
    sort_doors(report, None).map_or_else(|_| Vec::new(), |sorted| sorted.left_out)
}

fn sort_doors(report: &Report, run_baseline: Option<&Report>) -> Result<Sorted, Contradiction> {
    let is_plain_scan = report.row.is_none()
        && report.witness.is_none()
        && report.baseline.is_none()
        && report.ledger.is_empty();
    if is_plain_scan {
        return sort_plain_scan(report, run_baseline);
    }
    let doors = consistency::checked_doors(report)?;
    let doubt = if report.row.as_ref().is_some_and(|row| row.remote) {
        Some(REMOTE)
    } else if doors.iter().any(Evidence::shows_another_scan) {
        Some(ANOTHER_SCAN)
    } else {
        None
    };
    Ok(cells::sort(&doors, doubt))
}

fn sort_plain_scan(report: &Report, baseline: Option<&Report>) -> Result<Sorted, Contradiction> {
    // A baseline without attempts would read as one that reached nothing.
    if let Some(baseline) = baseline.filter(|baseline| !baseline.attempts.is_empty()) {
        let doors = Doors::plain(&report.attempts, &baseline.attempts)?;
        return Ok(cells::sort(&doors, None));
    }
    let mut attempts = report.attempts.clone();
    attempts.retain(|attempt| attempt.category == Category::Privileged);
    Ok(cells::sort(&Doors::plain(&attempts, &[])?, None))
}

/// Whether the sandbox blocks a door that is open without it, if that can be told.
fn confined(cells: &BTreeMap<Category, Cell>) -> Option<bool> {
    let mut any_leaked = false;
    let mut any_may_be_blocked = false;
    for (category, cell) in cells {
        // A closed proxy beside an open network confines nothing.
        let doors = cell.doors.iter().filter(|door| !door.op.needs_proxy());
        for door in doors.filter(|_| category.shows_confinement()) {
            let looks_closed = matches!(
                door.outcome,
                Outcome::Denied | Outcome::Absent | Outcome::Masked
            );
            match door.state {
                State::Blocked => return Some(true),
                State::Leaked => any_leaked = true,
                State::Unprovable | State::NotApplicable => {
                    any_may_be_blocked |= looks_closed && door.baseline == Some(Outcome::Reached);
                }
            }
        }
    }
    if any_leaked && !any_may_be_blocked {
        Some(false)
    } else {
        None
    }
}
