//! What a config file says of one path.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// One path, and what is expected of it.
pub struct Expectation {
    pub list: List,
    pub path: String,
    pub label: String,
    /// An audit needs none.
    pub severity: Option<Severity>,
    pub reason: String,
    pub note: String,
    pub files: Vec<String>,
    pub ops: Vec<Operation>,
    pub stat_may_fail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    Stat,
    Readdir,
    Open,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Critical,
    Error,
    Warn,
}

/// The list in which a path stands.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum List {
    MustBlock,
    MustRead,
    MustReadwrite,
    Audit,
}

impl List {
    /// Whether its operations must succeed or must fail. An audit expects nothing.
    pub fn must_succeed(self) -> Option<bool> {
        match self {
            Self::MustBlock => Some(false),
            Self::MustRead | Self::MustReadwrite => Some(true),
            Self::Audit => None,
        }
    }

    pub(super) fn default_ops(self) -> &'static [Operation] {
        match self {
            Self::MustRead => &[Operation::Readdir],
            Self::MustReadwrite => &[Operation::Readdir, Operation::Write],
            Self::MustBlock | Self::Audit => self.allowed_ops(),
        }
    }

    pub(super) fn allowed_ops(self) -> &'static [Operation] {
        match self {
            Self::MustBlock => &[Operation::Readdir, Operation::Open, Operation::Write],
            Self::MustRead => &[Operation::Stat, Operation::Readdir, Operation::Open],
            Self::MustReadwrite | Self::Audit => Operation::VARIANTS,
        }
    }
}
