//! `sandbox-probe`: tries a sandbox's doors from inside, and reports what happened at each.
//!
//! A *door* is one operation on one target, such as `read ~/.aws/credentials`. A scan takes its
//! doors from a seed manifest or from the registry, hands each to the check for its kind, runs
//! every check in a process of its own, and writes one attempt for each door. It judges nothing:
//! whether a door leaked is decided outside, with the host's witness.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     // As in `sandbox-probe scan --offline`.
//!     sandbox_probe::run()
//! }
//! ```

mod checks;
mod cli;
mod commands;
mod config;
mod console;
mod deadline;
mod doors;
mod error;
mod filesystem;
mod net;
mod options;
mod os;
mod outcome;
mod pool;
mod results;
mod routing;
mod scan;
mod settings;
mod summary;
mod supervisor;
mod tasks;
mod trials;
mod upstream;

pub use cli::{command, run};
