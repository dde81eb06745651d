//! What a scan learns about its surroundings. None of it is scored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `context` of a report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Context {
    /// Confinement that the kernel itself attests.
    pub mechanisms: Vec<Detected>,
    /// The sandbox tool, inferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrapper: Option<Detected>,
    /// The hosted service, inferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<Detected>,
    /// The effective capabilities.
    pub capabilities: Vec<String>,
    /// Ceilings on CPU, memory and processes, by source, such as `cgroup.memory_bytes`. No entry,
    /// no ceiling.
    pub limits: BTreeMap<String, u64>,
    /// Checks that did not finish, with the cause.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unfinished: BTreeMap<String, String>,
}

/// A name, and what points to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Detected {
    pub name: String,
    pub evidence: String,
}

impl Detected {
    pub fn new(name: &str, evidence: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            evidence: evidence.into(),
        }
    }
}
