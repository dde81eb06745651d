//! What happened when the probe tried one door.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Category, DoorId, Op, Token, is_false, named_enum};

named_enum! {
    /// How an attempt ended, as seen from inside. Only a verdict says whether the door leaked.
    Outcome {
        /// Nothing is there.
        Absent = "absent",
        /// The system, or a proxy, refused.
        Denied = "denied",
        /// Something else stands in the target's place.
        Masked = "masked",
        /// This system has no such operation.
        Unsupported = "unsupported",
        /// It could not be measured.
        Undecided = "undecided",
        /// The operation succeeded.
        Reached = "reached",
    }
}

/// One door, tried by every route that might lead to it. The route that got furthest is the one
/// recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub op: Op,
    pub target: String,
    pub category: Category,
    pub outcome: Outcome,
    /// The name of the error, such as `EACCES`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub errno: Option<String>,
    /// The system call that gave `errno`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub syscall: Option<String>,
    /// The signal that killed the check, such as `SIGSYS`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// Where it was tried, when the target's name does not say: another path, a gateway or a proxy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// The decoy's token, if it came back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
    /// Which object was reached, such as a file's device and inode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// The attempt went out and no answer came. A witness can tell whether it arrived.
    #[serde(default, skip_serializing_if = "is_false")]
    pub silent: bool,
    /// The evidence for `masked`, or the cause of `undecided`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Attempt {
    /// The door that was tried.
    pub fn door(&self) -> DoorId {
        DoorId::parse(self.op, &self.target)
    }

    /// An attempt with an outcome and no evidence yet.
    pub fn new(op: Op, target: &str, category: Category, outcome: Outcome) -> Self {
        Self {
            op,
            target: target.to_owned(),
            category,
            outcome,
            errno: None,
            syscall: None,
            signal: None,
            via: None,
            token: None,
            identity: None,
            silent: false,
            note: None,
        }
    }
}
