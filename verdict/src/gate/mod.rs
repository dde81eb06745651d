//! Decides whether a verdict passes: against each row's own declaration, a policy, and an earlier run.

mod file;
pub(crate) mod pattern;
mod policy;
mod regression;
mod starting;
mod target;

pub use file::{PolicyError, policy_schema};
pub use policy::Policy;
use schema::row::Status;
use schema::{Category, Op, named_enum};
use schemars::JsonSchema;
use serde::Serialize;
pub use starting::starting_policy;
pub use target::Target;

use crate::{DoorVerdict, RowVerdict, State, Verdict};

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

/// Decides on `verdict`. `today` is the date in UTC, as `YYYY-MM-DD`.
pub fn decide(
    verdict: &Verdict,
    policy: Option<&Policy>,
    earlier: Option<&Verdict>,
    today: &str,
) -> Decision {
    let subjects = subjects(verdict);
    // A control that reads wrong is a warning beside the subjects' results, and the result when it stands alone.
    let declared = if subjects.is_empty() {
        verdict.rows.iter().collect()
    } else {
        subjects.clone()
    };
    let checks = declared.into_iter().filter_map(declaration).collect();
    let mut decision = Decision {
        standing: Standing::Holds,
        checks,
        waived: Vec::new(),
        notes: Vec::new(),
    };
    if let Some(policy) = policy {
        policy.apply(&subjects, today, &mut decision);
    }
    if let Some(earlier) = earlier {
        let excused = |category, op, target: &str| {
            policy.is_some_and(|policy| policy.excuses(category, op, target, today))
        };
        regression::apply(&self::subjects(earlier), &subjects, &excused, &mut decision);
    }
    decision.standing = decision
        .checks
        .iter()
        .map(|check| check.standing)
        .max()
        .unwrap_or(Standing::Holds);
    decision
}

fn subjects(verdict: &Verdict) -> Vec<&RowVerdict> {
    verdict
        .rows
        .iter()
        .filter(|row| !row.is_control())
        .collect()
}

fn declaration(row: &RowVerdict) -> Option<Check> {
    let check = Check::new(
        Some(row),
        Source::Declaration,
        "measured, and confined as declared",
        None,
    );
    Some(match (row.status, row.confined) {
        (Status::Skipped, _) => return None,
        (Status::Failed, _) => check.unmeasured(format!("could not measure: {}", reason(row))),
        (Status::Ok, None) if row.launch.as_ref().is_some_and(|launch| !launch.remote) => {
            check.unmeasured("could not measure: no door was decided")
        }
        (_, Some(false)) if row.breaks_declaration() => check
            .broken("nothing was confined: no door that is open without the sandbox is blocked"),
        (_, Some(true)) if row.breaks_declaration() => {
            check.broken("it is confined, and its row declares that it is not")
        }
        _ => check.holds("it was measured"),
    })
}

fn reason(row: &RowVerdict) -> &str {
    row.reason.as_deref().unwrap_or("no reason was recorded")
}

/// Whether the door exists only because a host folder was found mounted inside.
fn is_found_mount(category: Category, door: &DoorVerdict) -> bool {
    category == Category::HostMounts && schema::registry::why(door.op, &door.target).is_none()
}

fn doors_are(count: usize) -> String {
    if count == 1 {
        "1 door is".into()
    } else {
        format!("{count} doors are")
    }
}

impl Check {
    fn new(row: Option<&RowVerdict>, source: Source, rule: &str, line: Option<usize>) -> Self {
        let (row, rule) = (row.map(|row| row.id.clone()), rule.to_owned());
        Self {
            row,
            source,
            rule,
            line,
            standing: Standing::Holds,
            message: String::new(),
            doors: Vec::new(),
        }
    }

    fn holds(self, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..self
        }
    }

    fn broken(self, message: impl Into<String>) -> Self {
        Self {
            standing: Standing::Broken,
            message: message.into(),
            ..self
        }
    }

    fn unmeasured(self, message: impl Into<String>) -> Self {
        Self {
            standing: Standing::Unmeasured,
            message: message.into(),
            ..self
        }
    }
}

impl Fault {
    fn of((category, door): (Category, &DoorVerdict)) -> Self {
        Self {
            category,
            op: door.op,
            target: door.target.clone(),
            state: door.state,
        }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {} is {}", self.op, self.target, self.state)
    }
}
