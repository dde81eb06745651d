//! The profile under which a row runs: its pack's, or a built-in one where that is not fetched.

use super::command;
use super::error::Error;
use super::id::Id;
use super::packs::Packs;
use crate::program;

/// A row's profile.
pub struct Choice {
    /// What `--profile` takes.
    pub name: String,
    pub version: String,
    /// What must be installed first.
    pub packs: Packs,
    /// Why it is not the pack's.
    pub note: Option<String>,
}

impl Choice {
    /// `ask_version` starts a program, somewhere safe, to learn its version.
    pub fn of(
        pack: &Id,
        fallback: Option<&str>,
        ask_version: fn(&str) -> Option<String>,
    ) -> Result<Self, Error> {
        match (Packs::cached(vec![pack.clone()]), fallback) {
            (Ok(packs), _) => Ok(Self {
                name: pack.key.clone(),
                version: packs.list[0].version().to_owned(),
                packs,
                note: None,
            }),
            (Err(error), Some(fallback)) => Ok(Self {
                name: fallback.to_owned(),
                version: built_in_version(ask_version).unwrap_or_else(|| "unknown".into()),
                packs: Packs::default(),
                note: Some(format!(
                    "it ran under nono's profile `{fallback}`, since {error}"
                )),
            }),
            (Err(error), None) => Err(error),
        }
    }
}

/// A built-in profile is part of nono, and has its version.
fn built_in_version(ask_version: fn(&str) -> Option<String>) -> Option<String> {
    let nono = command::tool();
    if program::find(&nono.program) == nono.pinned() {
        nono.version.clone()
    } else {
        ask_version(&nono.program)
    }
}
