//! Attestation: holds what a profile declares against what was reachable under it.
//!
//! A reader for each policy format gives a [`Declaration`], reports give [`Observed`] doors, and [`attest`]
//! puts every unit and every undeclared door in one [`Class`]. Nothing here bears on the 0 to 8 scale.

mod classify;
pub mod claude;
mod declaration;
mod document;
mod fields;
pub mod nono;
mod observe;
mod pattern;
pub mod srt;

pub use classify::attest;
pub use declaration::{Claim, Declaration, Rule, Rules, Scope, Thing, Unit};
pub use document::{
    Attestation, Class, Coverage, FORMAT_VERSION, Note, Profile, Source, Undeclared, UnitVerdict,
};
pub use fields::Malformed;
pub use observe::{Door, Observed};
pub use pattern::{Depth, Paths};
