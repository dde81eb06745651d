//! Pure functions from reports to verdicts. Nothing here reads a file or the clock.

mod door;
mod model;
mod proven;

pub use model::{Cell, DoorVerdict, Method, Proof, RowVerdict, State, Verdict};
pub use proven::roll_up;

use schema::Report;

/// Judges one report. `baseline` is its run's `direct` report, and is used when the report holds no
/// baseline of its own.
pub fn judge(id: &str, report: &Report, baseline: Option<&Report>) -> RowVerdict {
    proven::judge(id, report, baseline)
}
