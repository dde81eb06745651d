//! The invented reports, for a test program of one file.

#![allow(dead_code, unused_imports, reason = "each test file uses its own part")]

mod command;

pub use command::{Ended, matrix, shared_data};
pub use support::invented::*;
