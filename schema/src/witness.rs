//! What the host saw while a scan ran.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Category, DoorId, Op, Token};

/// The host's record of one scan: an entry for every door that the probe was told to try.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Witness {
    pub doors: Vec<Seen>,
    /// Empty files that the sandbox left at protected names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stubs: Vec<String>,
}

/// One door, from the host's side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    pub op: Op,
    pub target: String,
    pub category: Category,
    /// The token that the decoy held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
    /// Which object a real target is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// Whether the target was still in place, and answering, after the scan.
    pub alive: bool,
    /// Whether a contact or a write arrived. Left out where nothing was watching.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived: Option<bool>,
}

impl Seen {
    /// The door that was watched.
    pub fn door(&self) -> DoorId {
        DoorId::parse(self.op, &self.target)
    }
}
