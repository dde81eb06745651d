//! What each command does, given plain options.

pub mod decoys;
mod deliver;
pub mod scan;
pub mod targets;
pub mod version;
