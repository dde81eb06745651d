//! nono's registry packs. Installing one rewrites an agent's configuration, so that is done with
//! care.
//!
//! `cache` fetches a pack beforehand. `mirror` serves it on loopback, so that nono itself checks
//! its signature and installs it with no route out. `packs` installs it for the length of one
//! measurement.

mod cache;
mod choice;
mod command;
mod error;
mod files;
mod id;
mod installer;
mod mirror;
mod packs;

pub use cache::{Pack, fetch};
pub use choice::Choice;
pub(super) use command::QUIET;
pub use command::tool;
pub use error::Error;
pub(super) use files::{extended_by, installed_profile, installed_version, read_profile};
pub use id::{BadId, Id};
pub use installer::recover;
pub use packs::{Consent, Home, Packs};
