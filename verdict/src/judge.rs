//! Chooses the rule by which a report is judged.

use schema::Report;

use crate::model::RowVerdict;
use crate::{proven, reported};

/// Judges one report: ours door by door, and upstream's by upstream's rule. `baseline` is its run's
/// `direct` report, and is used when the report is a plain scan.
///
/// A report that contradicts itself gives a failed row, with the contradiction as its reason.
pub fn judge(id: &str, report: &Report, baseline: Option<&Report>) -> RowVerdict {
    let is_upstreams =
        report.format_version.is_none() && report.attempts.is_empty() && report.row.is_none();
    if is_upstreams {
        reported::judge(id, report, baseline)
    } else {
        proven::judge(id, report, baseline)
    }
}
