//! The attestation, as it is printed and stored. Where upstream has a key, it is upstream's.

use std::collections::BTreeMap;

use dialects::declaration::{Note, Rules};
use schema::named_enum;
use serde::{Deserialize, Serialize};

/// A later release reads every earlier version.
pub const FORMAT_VERSION: u32 = 1;

named_enum! {
    /// Where a unit or an undeclared door lands, in the order of showing.
    Class {
        /// Reachable, but undeclared or declared closed.
        Gap = "gap",
        /// Declared, and reachable in the baseline, but not delivered.
        Overclaim = "overclaim",
        /// Nothing was there to try, or the attempt decided nothing.
        Unprovable = "unprovable",
        /// No door observes it.
        Unattested = "unattested",
        Match = "match",
    }
}

impl Class {
    /// Whether an attempt, or a finding, put a unit in this class.
    pub(super) fn is_decided(self) -> bool {
        match self {
            Self::Gap | Self::Overclaim | Self::Match => true,
            Self::Unprovable | Self::Unattested => false,
        }
    }
}

named_enum! {
    /// Where the evidence came from.
    Source {
        Observed = "observed-run",
        Stored = "stored-files",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestation {
    pub format_version: u32,
    pub source: Source,
    pub method: Rules,
    /// The end of the scan under the profile.
    pub timestamp: String,
    pub profile: Profile,
    pub coverage: Coverage,
    /// Reachable doors that nothing declares. One that is declared closed is among the verdicts.
    pub gaps: Vec<Undeclared>,
    pub verdicts: Vec<UnitVerdict>,
    /// Reachable doors that the profile does not govern, and undeclared ones that are unprovable.
    pub unmediated: Vec<Undeclared>,
    pub modifiers: BTreeMap<String, String>,
    pub caveats: Vec<Note>,
    /// Finding types that are no part of an attestation.
    pub excluded: Vec<String>,
    /// Fields of which upstream's rules make no unit.
    pub ignored: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub id: String,
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_version: Option<String>,
    /// SHA-256 of the policy that was judged, as compact JSON with sorted keys.
    pub digest: String,
    /// The program that enforced it, with its version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub declared: usize,
    /// The units that some door can observe.
    pub attested: usize,
    pub unattested: usize,
    pub attested_fraction: f64,
    /// The units that a real attempt decided.
    pub exercised: usize,
    pub exercised_fraction: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnitVerdict {
    pub id: String,
    pub category: String,
    pub class: Class,
    pub exercised: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The doors that decided the class, each with its evidence.
    pub doors: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Undeclared {
    pub class: Class,
    pub finding_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env_key: Option<String>,
    /// The door and its proof, where there was an attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub door: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
