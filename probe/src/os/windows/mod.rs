//! Windows.

mod errors;
mod files;
mod limits;
mod network;
mod processes;
mod token;
mod worker;

pub use errors::*;
pub use files::*;
pub use limits::*;
pub use network::*;
pub use processes::*;
use sysinfo::System;
pub use token::*;
pub use worker::*;

pub const HAS_PIPES: bool = true;

pub fn hostname() -> Option<String> {
    System::host_name()
}

/// The build's number, and the long version line.
pub fn kernel() -> (String, String) {
    (
        System::kernel_version().unwrap_or_default(),
        System::kernel_long_version(),
    )
}
