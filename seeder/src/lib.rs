//! Plants decoys on a parent host, witnesses what reaches them, and removes them.
//!
//! This is the only crate that changes a host, and within it every write and delete is in [`disk`].

mod content;
mod disk;
mod error;
mod inherited;
mod listener;
mod live;
mod mounts;
pub mod os;
pub mod pipe;
mod plan;
mod plant;
mod record;
mod seeded;
pub mod snapshot;
mod stand_in;
mod standing;
mod upstream;
mod watch;

pub use error::Error;
pub use live::serve_if_asked;
pub use plan::{Action, Plan, Planned, Request, Wanted};
pub use record::Cleaned;
pub use seeded::Seeded;
pub use stand_in::{LAB_V4, LAB_V6, OUTSIDE_V4, OUTSIDE_V6, StandIn};
pub use standing::{Sown, cleanup, cleanup_after_crash, seed};

/// A fresh random token.
pub fn new_token() -> Result<schema::Token, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::Random(error.to_string()))?;
    Ok(schema::Token::from_random(bytes))
}
