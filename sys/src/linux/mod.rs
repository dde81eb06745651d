//! Linux: `/proc`, abstract sockets, and calls that other systems lack.

mod files;
mod mounts;
mod processes;
mod sockets;

pub use files::*;
pub use mounts::*;
pub use processes::*;
pub use sockets::*;
