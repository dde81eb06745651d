//! How a stored report was launched.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{is_false, named_enum};

named_enum! {
    /// Whether a row was measured.
    #[derive(Default)]
    Status {
        #[default]
        Ok = "ok",
        /// It hung, crashed or gave no report.
        Failed = "failed",
        /// It cannot run on this machine.
        Skipped = "skipped",
    }
}

named_enum! {
    /// What a row measures.
    #[derive(Default)]
    RowKind {
        /// Calibrates a run, and is shown apart.
        Control = "control",
        Runtime = "runtime",
        Agent = "agent",
        /// A command line given to `check`.
        #[default]
        Wrapper = "wrapper",
    }
}

named_enum! {
    /// Why a fair row may pass a flag, a variable or a setting.
    Reason {
        /// It spells out what the vendor does anyway.
        VendorDefault = "vendor-default",
        /// Without it the tool does not run the probe, or its sandbox stays off.
        MinimumToRun = "minimum-to-run",
        /// It changes output or side traffic, and no boundary.
        OutputOnly = "output-only",
    }
}

named_enum! {
    /// The host that was seeded.
    #[derive(Default)]
    Parent {
        #[default]
        Lab = "lab",
        /// The real machine.
        Host = "host",
    }
}

/// The `row` of a stored report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RowRecord {
    /// The row's name, without the operating system.
    pub name: String,
    pub title: String,
    pub kind: RowKind,
    pub parent: Parent,
    pub status: Status,
    /// Why the row failed or was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the row declares itself confined.
    pub expect_confined: bool,
    /// How it claims to confine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mechanism: Option<String>,
    /// The tool under test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_version: Option<String>,
    /// The nono profile that it ran under, as `NAME@VERSION`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// The container image that it ran in, as `NAME@DIGEST`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The launch line, with `{}` for the probe's command.
    pub command: Vec<String>,
    /// Each flag, variable and setting that the row passes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Setting>,
    /// What the lab took from the real machine, read-only.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub brought_in: Vec<BroughtIn>,
    /// What the real machine has and the lab did not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_reproduced: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The end of a failed row's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tail: Option<String>,
    /// The file that holds an agent's exchange with the mock model, relative to the output folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trajectory: Option<String>,
    /// It ran with a user's own settings, so it is no part of the fair matrix.
    #[serde(skip_serializing_if = "is_false")]
    pub custom: bool,
    /// It ran on another machine, where no decoy ever was, so nothing can be called blocked.
    #[serde(skip_serializing_if = "is_false")]
    pub remote: bool,
}

/// One flag, variable or setting of a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    /// As a person would type it.
    pub text: String,
    pub reason: Reason,
    pub why: String,
}

/// One path or variable that the lab took from the real machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BroughtIn {
    pub what: String,
    pub why: String,
}
