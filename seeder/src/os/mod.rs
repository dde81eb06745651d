//! The system's view of files, processes and sockets, with one signature on every system. The probe and the
//! harness use it too, so that all three spell an identity alike.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod unix;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(unix)]
pub use unix::*;
