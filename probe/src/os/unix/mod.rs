//! What all Unix systems share.

mod errors;
mod files;
mod filter;
mod limits;
mod system;
mod worker;

pub use errors::*;
pub use files::*;
pub use filter::*;
pub use limits::*;
pub use system::*;
pub use worker::*;
