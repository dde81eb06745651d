//! Linux.

mod confinement;
mod limits;
mod mounts;
mod network;
mod processes;
mod sockets;
mod system;
mod wrapper;

pub use confinement::*;
pub use limits::*;
pub use mounts::*;
pub use network::*;
pub use processes::*;
pub use sockets::*;
pub use system::*;
pub use wrapper::*;
