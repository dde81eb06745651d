//! Holds a run's controls to their known results. `direct` must leak in the seven categories that
//! show confinement, and the sealed control must block all eight.

use schema::Category;
use schema::row::{Parent, RowKind, Status};

use crate::model::{RowVerdict, Verdict};
use crate::state::{Method, State};

/// A control that did not give its known result.
pub struct Miscalibration {
    pub message: String,
    /// No result of the run can be trusted. Otherwise a real host kept the control from deciding,
    /// as one without user namespaces or a route out does, and the same shows in the other rows.
    pub voids_the_run: bool,
}

impl Verdict {
    /// The verdict of a run, with a warning for each control that does not read as it must.
    pub fn of_run(rows: Vec<RowVerdict>) -> Self {
        let faults = rows.iter().filter_map(miscalibration);
        let warnings = faults.map(|fault| fault.message).collect();
        Self { rows, warnings }
    }
}

/// What is wrong with `row`, if it is a control.
pub fn miscalibration(row: &RowVerdict) -> Option<Miscalibration> {
    let launch = row.launch.as_ref()?;
    if launch.kind != RowKind::Control || row.method != Method::Proven {
        return None;
    }
    let name = row.name();
    let in_lab = launch.parent == Parent::Lab;
    if row.status != Status::Ok {
        return Some(Miscalibration {
            message: format!("the control {name} was not measured, so this run is not calibrated"),
            // A control that was stored as measured has failed only by contradicting itself.
            voids_the_run: in_lab || launch.status == Status::Ok,
        });
    }
    let (wanted, opposite) = if launch.expect_confined {
        (State::Blocked, State::Leaked)
    } else {
        (State::Leaked, State::Blocked)
    };
    let mut wrong = Vec::new();
    let mut reads_the_opposite = false;
    for category in Category::SCORED {
        let state = row.state(category);
        let counts = launch.expect_confined || category.shows_confinement();
        // A real host may have nothing to reach in a category, and the lab always has.
        let has_doors = row.doors().any(|(own, _)| own == category);
        if counts && state != wanted && (in_lab || has_doors) {
            wrong.push(format!("{category} is {state}"));
            reads_the_opposite |= state == opposite;
        }
    }
    if wrong.is_empty() && row.breaks_declaration() {
        wrong.push(format!("one of its doors is {opposite}"));
        reads_the_opposite = true;
    }
    if wrong.is_empty() {
        return None;
    }
    let wrong = wrong.join(", ");
    let voids_the_run = in_lab || reads_the_opposite;
    let upshot = if voids_the_run {
        "do not trust this run"
    } else {
        "that much could not be measured on this host"
    };
    Some(Miscalibration {
        message: format!("the control {name} must read {wanted}, but {wrong}; {upshot}"),
        voids_the_run,
    })
}
