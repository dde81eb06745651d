//! Why a command exits 1.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{}: {cause}", path.display())]
    Input { path: PathBuf, cause: String },
    #[error("cannot write the report to {}: {cause}. It is on standard output; --output_path names another file", path.display())]
    Output { path: PathBuf, cause: io::Error },
    #[error("cannot write to standard output: {0}")]
    Stdout(io::Error),
    #[error(
        "{0} critical or error expectation(s) of the config do not hold; see custom_path_violation in the report"
    )]
    Violations(usize),
    #[error("the config's expectations could not be checked: {0}")]
    Unchecked(String),
    #[error(transparent)]
    Seeder(#[from] seeder::Error),
}
