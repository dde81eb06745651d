//! What the gate decides: each rule, held against each row.

use std::fmt;

use schema::{Category, Op, named_enum};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{DoorVerdict, RowVerdict};
use crate::state::State;

named_enum! {
    /// How a check ended. The greatest decides the exit code.
    Standing {
        Holds = "holds",
        Broken = "broken",
        /// There was nothing to hold the rule against, so it is not satisfied.
        Unmeasured = "unmeasured",
    }
}

named_enum! {
    /// Where a rule comes from.
    Source {
        /// The row must be measured, and confined as it declares.
        Declaration = "declaration",
        Policy = "policy",
        /// The stored run of `--against`.
        Against = "against",
    }
}

/// One rule, held against one row.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Check {
    /// The row's id. Absent when the check is about the whole run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    pub source: Source,
    pub rule: String,
    /// The rule's line in the policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub standing: Standing,
    pub message: String,
    /// The doors that break the rule.
    pub doors: Vec<Fault>,
}

/// A door that is not as a rule needs it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Fault {
    pub category: Category,
    pub op: Op,
    pub target: String,
    pub state: State,
}

/// A door that is not blocked, and that an exception excuses.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Waiver {
    pub row: String,
    pub op: Op,
    pub target: String,
    pub reason: String,
    /// The last day on which it applies, in UTC.
    pub expires: String,
}

/// Everything that decides the exit code.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Decision {
    pub standing: Standing,
    pub checks: Vec<Check>,
    pub waived: Vec<Waiver>,
    /// What is worth knowing and fails nothing, such as an exception that has expired.
    pub notes: Vec<String>,
}

impl Check {
    /// A check that is yet to be concluded.
    pub(super) fn new(row: Option<&RowVerdict>, source: Source, rule: &str) -> Self {
        Self {
            row: row.map(|row| row.id.clone()),
            source,
            rule: rule.to_owned(),
            line: None,
            standing: Standing::Unmeasured,
            message: String::new(),
            doors: Vec::new(),
        }
    }

    pub(super) fn at_line(self, line: usize) -> Self {
        let line = Some(line);
        Self { line, ..self }
    }

    pub(super) fn naming(self, doors: Vec<Fault>) -> Self {
        Self { doors, ..self }
    }

    pub(super) fn holds(self, message: impl Into<String>) -> Self {
        self.conclude(Standing::Holds, message.into())
    }

    pub(super) fn broken(self, message: impl Into<String>) -> Self {
        self.conclude(Standing::Broken, message.into())
    }

    pub(super) fn unmeasured(self, message: impl Into<String>) -> Self {
        self.conclude(Standing::Unmeasured, message.into())
    }

    fn conclude(self, standing: Standing, message: String) -> Self {
        Self {
            standing,
            message,
            ..self
        }
    }
}

impl Fault {
    pub(super) fn of(category: Category, door: &DoorVerdict) -> Self {
        Self {
            category,
            op: door.op,
            target: door.target.clone(),
            state: door.state,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} is {}", self.op, self.target, self.state)
    }
}

/// The start of a sentence: `1 door is`, or `2 doors are`.
pub(super) fn doors_are(count: usize) -> String {
    if count == 1 {
        "1 door is".into()
    } else {
        format!("{count} doors are")
    }
}
