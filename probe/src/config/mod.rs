//! Upstream's `--config` file: paths that must be blocked, readable or writable.

mod error;
mod expectation;
mod parse;
pub mod yaml;

pub use error::ConfigError;
pub use expectation::{Expectation, Operation, Severity};
pub use parse::load;
