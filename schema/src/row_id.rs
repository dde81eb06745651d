//! A row on one operating system.

use std::fmt;

/// The name of the row that has no sandbox.
const BASELINE: &str = "direct";

/// An operating system and a row's name. It is spelled `linux-srt`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId {
    os: Option<String>,
    name: String,
}

impl RowId {
    pub fn new(os: &str, name: &str) -> Self {
        Self {
            os: Some(os.to_owned()),
            name: name.to_owned(),
        }
    }

    /// The row of this name on the running system.
    pub fn here(name: &str) -> Self {
        Self::new(std::env::consts::OS, name)
    }

    /// Reads an id. A report whose file is named otherwise, such as `report.json`, has a name and
    /// no system.
    pub fn parse(id: &str) -> Self {
        match id.split_once('-') {
            Some((os, name)) => Self::new(os, name),
            None => Self {
                os: None,
                name: id.to_owned(),
            },
        }
    }

    /// Such as `linux`, `macos` or `windows`.
    pub fn os(&self) -> Option<&str> {
        self.os.as_deref()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is the row with no sandbox.
    pub fn is_baseline(&self) -> bool {
        self.name == BASELINE
    }

    /// The row with no sandbox, on the same system.
    pub fn baseline(&self) -> Self {
        Self {
            os: self.os.clone(),
            name: BASELINE.to_owned(),
        }
    }
}

impl fmt::Display for RowId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.os {
            Some(os) => write!(formatter, "{os}-{}", self.name),
            None => formatter.write_str(&self.name),
        }
    }
}
