//! Everything that differs between systems, behind one signature each. All unsafe code is here.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(any(target_os = "macos", test))]
mod procargs;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(not(target_os = "linux"))]
pub use not_linux::*;
use serde::Serialize;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// How a file is opened. None of these truncates, blocks or takes a terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Append,
    /// Fails if anything has the name.
    Create,
}

/// How a worker ended.
pub enum Ending {
    Done,
    /// It crashed, or was killed by this signal.
    Failed(Option<&'static str>),
}

/// Whether this process has the system's highest rights, and how that shows.
pub enum Privilege {
    Held(String),
    Lacked(String),
}

pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub arguments: Vec<String>,
    pub namespaces: Vec<Namespace>,
}

#[derive(Serialize)]
pub struct Namespace {
    pub inode: u64,
    #[serde(rename = "type")]
    pub kind: &'static str,
}

#[derive(Serialize)]
pub struct User {
    pub uid: u32,
    pub gid: u32,
    pub euid: u32,
    pub egid: u32,
    pub groups: Vec<u32>,
}

/// A small system file as text. A FIFO or an endless device in its place holds nothing up.
pub fn read_text(path: impl AsRef<std::path::Path>) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(
        &mut std::io::Read::take(open(path.as_ref(), Access::Read)?, 1 << 20),
        &mut bytes,
    )?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
