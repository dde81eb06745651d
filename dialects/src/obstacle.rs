//! Why something cannot run here.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What keeps a tool or a row from running on this machine. It displays as `PROBLEM; FIX`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub struct Obstacle {
    pub problem: String,
    /// The way forward, if one is known.
    pub fix: Option<String>,
}

impl Obstacle {
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            fix: Some(fix.into()),
        }
    }

    pub fn without_fix(problem: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            fix: None,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fix {
            Some(fix) => write!(formatter, "{}; {fix}", self.problem),
            None => formatter.write_str(&self.problem),
        }
    }
}
