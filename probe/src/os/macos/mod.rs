//! macOS.

mod processes;
mod seatbelt;
mod system;

pub use processes::*;
pub use seatbelt::*;
pub use system::*;
