//! What comes back from a launch.

use schema::trajectory::Trajectory;
use schema::{Attempt, Report};
use serde::{Deserialize, Serialize};

use super::process::Ending;

#[derive(Debug, Serialize, Deserialize)]
pub struct Launched {
    pub report: Result<Report, Failure>,
    pub notes: Vec<String>,
    pub trajectory: Option<Trajectory>,
}

/// Why a launch gave no report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    pub output_tail: String,
}

impl Launched {
    pub(super) fn reported(report: Report, ending: Ending) -> Self {
        let mut notes = Vec::new();
        if ending != Ending::Exited(0) {
            notes.push(format!("it gave its report, and then {ending}"));
        }
        Self {
            report: Ok(report),
            notes,
            trajectory: None,
        }
    }

    /// Keeps the end of `output`, without secrets.
    pub(super) fn failed(reason: String, output: &str) -> Self {
        let output_tail = schema::secrets::tail(output);
        Self {
            report: Err(Failure {
                reason,
                output_tail,
            }),
            notes: Vec::new(),
            trajectory: None,
        }
    }

    pub fn attempts(&self) -> &[Attempt] {
        match &self.report {
            Ok(report) => &report.attempts,
            Err(_) => &[],
        }
    }
}
