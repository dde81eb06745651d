//! A flip, and what it is put down to.

use std::fmt;

use schema::row::Parent;
use schema::{Category, Op, named_enum};
use schemars::JsonSchema;
use serde::Serialize;

use super::Configuration;
use crate::State;

named_enum! {
    /// Which way a flip went.
    Direction {
        /// From blocked to leaked.
        Degradation = "degradation",
        /// From leaked to blocked.
        Improvement = "improvement",
    }
}

named_enum! {
    /// What differs between the two sides of a flip.
    Moved {
        Tool = "tool",
        Profile = "profile",
        Image = "image",
        Probe = "probe",
        Kernel = "kernel",
        OsRelease = "os_release",
        /// Reported or proven, the lab or a real host, the vendor's settings or a user's.
        Method = "method",
        /// The doors that were measured.
        Catalogue = "catalogue",
    }
}

/// A cell, or one door of a cell that stayed as it was, going from blocked to leaked or back.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Flip {
    /// The row, such as `linux-srt`.
    pub id: String,
    pub category: Category,
    /// Set when this door alone flipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub door: Option<Door>,
    pub from: State,
    pub to: State,
    pub direction: Direction,
    /// The first run that showed the new state.
    pub run: String,
    /// The last run that showed the old state.
    pub since: String,
    /// How many runs of the row, between those two, decided nothing here.
    pub gap: usize,
    /// `causes` in words, or "no configuration change".
    pub cause: String,
    pub causes: Vec<Cause>,
    /// The method or the catalogue changed, so the flip says nothing about the tool.
    pub by_measurement: bool,
    /// The doors that changed with the cell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doors: Vec<DoorChange>,
}

/// One operation on one target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Door {
    pub op: Op,
    pub target: String,
}

/// A door of a cell that flipped.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct DoorChange {
    #[serde(flatten)]
    pub door: Door,
    /// Null for a door that was never decided before.
    pub from: Option<State>,
    pub to: State,
}

/// One thing that moved. A version is null where the report does not give it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Cause {
    pub what: Moved,
    pub from: Option<String>,
    pub to: Option<String>,
}

impl fmt::Display for Door {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.op, self.target)
    }
}

impl Cause {
    /// What moved between two configurations. A change of method stands alone: across it, the two sides
    /// cannot be compared, whatever else moved.
    pub(super) fn between(before: &Configuration, after: &Configuration) -> Vec<Self> {
        if let Some(method) = Self::of_method(before, after) {
            return vec![method];
        }
        let versions = [
            (Moved::Tool, &before.tool_version, &after.tool_version),
            (Moved::Profile, &before.profile, &after.profile),
            (Moved::Image, &before.image, &after.image),
            (Moved::Probe, &before.probe_version, &after.probe_version),
            (Moved::Kernel, &before.kernel, &after.kernel),
            (Moved::OsRelease, &before.os_release, &after.os_release),
        ];
        let moved = versions.into_iter().filter(|(_, from, to)| from != to);
        moved
            .map(|(what, from, to)| Self {
                what,
                from: from.clone(),
                to: to.clone(),
            })
            .collect()
    }

    pub(super) fn of_method(before: &Configuration, after: &Configuration) -> Option<Self> {
        let aspects = |side: &Configuration| {
            let settings = if side.custom {
                "own settings"
            } else {
                "vendor's settings"
            };
            [
                side.method.as_str(),
                side.parent.map_or("plain scan", Parent::as_str),
                settings,
            ]
        };
        let (from, to) = aspects(before)
            .into_iter()
            .zip(aspects(after))
            .find(|(from, to)| from != to)?;
        Some(Self {
            what: Moved::Method,
            from: Some(from.to_owned()),
            to: Some(to.to_owned()),
        })
    }

    pub(super) fn catalogue() -> Self {
        Self {
            what: Moved::Catalogue,
            from: None,
            to: None,
        }
    }

    /// The causes of a flip, in words.
    pub(super) fn describe(causes: &[Self], direction: Direction) -> String {
        let words = |cause: &Self| {
            let name = match (cause.what, direction) {
                (Moved::Catalogue, Direction::Degradation) => {
                    return "a door new to the catalogue".to_owned();
                }
                (Moved::Catalogue, Direction::Improvement) => {
                    return "a door left the catalogue".to_owned();
                }
                (Moved::Method, _) => "change of method:",
                (Moved::OsRelease, _) => "OS release",
                (other, _) => other.as_str(),
            };
            let [from, to] =
                [&cause.from, &cause.to].map(|side| side.as_deref().unwrap_or("unknown"));
            format!("{name} {from} → {to}")
        };
        match causes {
            [] => "no configuration change".to_owned(),
            _ => causes.iter().map(words).collect::<Vec<_>>().join(", "),
        }
    }
}
