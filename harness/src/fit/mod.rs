//! `fit`: the tightest policy under which a user's job still passes, with the proof.

mod candidates;
mod diff;
mod mentions;
mod pipeline;
mod places;
mod report;
mod runner;
mod scan;
mod search;
mod trial;
mod written;

pub use pipeline::Fit;
pub use trial::Trial;
