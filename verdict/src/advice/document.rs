//! Advice, as it is shown and stored.

use schema::{Category, Op, named_enum};
use schemars::JsonSchema;
use serde::Serialize;

named_enum! {
    /// How a change is written.
    Language {
        /// Flags, for a POSIX shell.
        Shell = "sh",
        Json = "json",
        Toml = "toml",
    }
}

named_enum! {
    /// What can be done about a leak.
    Remedy {
        /// Add the flags or settings in `fix`.
        Add = "add",
        /// Do what `note` says, which is not a matter of adding something.
        Manual = "manual",
        /// The tool has no way to close it.
        Cannot = "cannot",
        /// There is no advice for this tool, or for this door.
        Unknown = "unknown",
    }
}

/// The advice for one row.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Advice {
    /// The tool that the advice is for, if there is advice for the row's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Every leak's fix, as one change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    pub leaks: Vec<Leak>,
}

/// Flags or settings to add.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    /// Where the text goes.
    pub how: String,
    pub language: Language,
    pub text: String,
}

/// One open door.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Leak {
    pub category: Category,
    pub op: Op,
    pub target: String,
    /// Why it matters, in a line.
    pub why: String,
    pub remedy: Remedy,
    /// The flags or settings that close this door.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// What the fix costs, or what to do when there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
