//! Invented reports of invented tools, for the tests that only read stored runs.

mod histories;
mod reports;

pub use histories::{HOSTILE, hostile, run, store, story};
pub use reports::{add_door, add_finding, failed, leaking, proven, reported};
