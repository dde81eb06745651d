//! Everything that differs between systems, behind one signature each. All unsafe code is here.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod no_lab;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(not(target_os = "linux"))]
pub use no_lab::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Whether the user has asked to stop since [`catch_interrupts`].
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}
