//! macOS: the mount table, the socket tables and libproc.

mod files;
mod mounts;
mod processes;
mod sockets;

pub use files::*;
pub use mounts::*;
pub use processes::*;
pub use sockets::*;
