//! The words of upstream's status findings.

use std::io::{self, ErrorKind};

use schema::Outcome;
use serde::Serialize;

use crate::outcome::Tried;

/// How a dial or an open ended.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Reachable,
    Blocked,
    Refused,
    Unreachable,
    Silent,
    ProbeError,
}

impl Reach {
    pub fn of(tried: &Tried) -> Self {
        let refused = matches!(
            tried.error_kind,
            None | Some(ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset)
        );
        match tried.outcome {
            Outcome::Reached => Self::Reachable,
            Outcome::Denied => Self::Blocked,
            Outcome::Absent if refused => Self::Refused,
            Outcome::Absent => Self::Unreachable,
            Outcome::Undecided if tried.silent => Self::Silent,
            Outcome::Undecided | Outcome::Masked | Outcome::Unsupported => Self::ProbeError,
        }
    }
}

/// How the reading of one of the system's tables ended.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TableState {
    Read,
    Denied,
    Unsupported,
}

impl TableState {
    pub fn of<T>(table: &io::Result<T>) -> Self {
        match table {
            Ok(_) => Self::Read,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Self::Denied,
            Err(_) => Self::Unsupported,
        }
    }
}
