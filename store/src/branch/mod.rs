//! The data branch: a store in git, to which each run is one commit that only adds files.

mod addition;
mod error;
mod git;
mod push;

pub use addition::Addition;
pub use error::Error;
pub use push::{Published, publish};
