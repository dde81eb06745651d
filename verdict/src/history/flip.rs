//! A flip: a cell or a door that went from blocked to leaked, or back.

use schema::Category;
use schemars::JsonSchema;
use serde::Serialize;

use super::cause::{Cause, Direction};
use super::door::Door;
use crate::state::State;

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

/// A door of a cell that flipped.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct DoorChange {
    #[serde(flatten)]
    pub door: Door,
    /// Null for a door that was never decided before.
    pub from: Option<State>,
    pub to: State,
}
