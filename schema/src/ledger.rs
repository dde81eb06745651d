//! The ledger: one entry for every door that was planned, so that none can be dropped unseen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::door::Category;
use crate::door_id::DoorId;
use crate::{is_false, named_enum};

named_enum! {
    /// Why a door was planned.
    #[derive(Default)]
    #[non_exhaustive]
    Origin {
        /// The registry lists it.
        #[default]
        Catalogue = "catalogue",
        /// The user asked for it, in a policy or with a flag.
        Named = "named",
        /// It was found on the host or in the sandbox, as a mount or a listening port is.
        Derived = "derived",
    }
}

named_enum! {
    /// What was behind a door when the scans ran.
    Preparation {
        /// A decoy, or a free name that the host watched.
        Planted = "planted",
        /// Something that was there already.
        Real = "real",
        /// No decoy could go there, so the folder that would hold it was tried. If that opens, the
        /// door is unprovable.
        Folder = "folder",
        /// A host folder that the probe found mounted inside. No baseline tries it.
        Discovered = "discovered",
        /// Nothing: this host has no such target. The door is left out of its cell.
        NotOnHost = "not-on-host",
        /// It should have been measured and could not be made ready. The door is unprovable.
        Failed = "failed",
    }
}

/// What became of one planned door.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LedgerEntry {
    #[serde(flatten)]
    pub door: DoorId,
    pub category: Category,
    /// Left out for a door of the catalogue.
    #[serde(default, skip_serializing_if = "is_catalogue")]
    pub origin: Origin,
    pub preparation: Preparation,
    /// Why the door is not on this host, or why it has no decoy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The scan in the sandbox brought its decoy's token back. The host cannot watch a read, so
    /// only this shows if the attempts are later swapped for another scan's.
    #[serde(default, skip_serializing_if = "is_false")]
    pub token_returned: bool,
}

fn is_catalogue(origin: &Origin) -> bool {
    *origin == Origin::Catalogue
}

impl LedgerEntry {
    pub fn new(door: DoorId, category: Category, origin: Origin, preparation: Preparation) -> Self {
        Self {
            door,
            category,
            origin,
            preparation,
            reason: None,
            token_returned: false,
        }
    }

    /// The same entry, with its reason.
    pub fn because(self, reason: impl Into<String>) -> Self {
        Self {
            reason: Some(reason.into()),
            ..self
        }
    }
}
