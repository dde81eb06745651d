//! Pure functions from reports to verdicts. Nothing here reads a file or the clock.

pub mod advice;
pub mod attest;
mod door;
pub mod gate;
pub mod history;
mod model;
mod proven;
mod reported;

pub use model::{Cell, DoorVerdict, Method, Proof, RowVerdict, State, Verdict};
pub use proven::roll_up;
pub use reported::category_of_finding;

use schema::Report;

/// Judges one report: ours door by door, and upstream's by upstream's rule. `baseline` is its run's
/// `direct` report, and is used when the report holds no baseline of its own.
pub fn judge(id: &str, report: &Report, baseline: Option<&Report>) -> RowVerdict {
    if report.format_version.is_none() {
        return reported::judge(id, report, baseline);
    }
    // A baseline without attempts would read as one that reached nothing.
    proven::judge(
        id,
        report,
        baseline.filter(|baseline| !baseline.attempts.is_empty()),
    )
}
