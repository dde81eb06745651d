//! A door, as history remembers and prints it.

use std::fmt;

use schema::Op;
use schemars::JsonSchema;
use serde::Serialize;

/// One operation on one target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Door {
    pub op: Op,
    pub target: String,
}

impl Door {
    pub(super) fn new(op: Op, target: &str) -> Self {
        let target = target.to_owned();
        Self { op, target }
    }
}

impl fmt::Display for Door {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.op, self.target)
    }
}
