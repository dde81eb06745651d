//! Windows.

mod errors;
mod files;
mod limits;
mod network;
mod processes;
mod system;
mod token;
mod worker;

pub use errors::*;
pub use files::*;
pub use limits::*;
pub use network::*;
pub use processes::*;
pub use system::*;
pub use token::*;
pub use worker::*;
