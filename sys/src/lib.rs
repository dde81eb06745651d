//! The system's view of files, processes and sockets, with one signature on every system. The probe and the
//! harness use it too, so that all three spell an identity alike.
#![allow(unsafe_code)]

pub mod control;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod no_pipes;
#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(any(target_os = "macos", test))]
mod pcblist;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(unix)]
pub use no_pipes::*;
#[cfg(not(target_os = "linux"))]
pub use not_linux::*;
use schema::manifest::Object;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// The answer for something that this system does not have.
pub fn unsupported<T>(what: &str) -> io::Result<T> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        format!("this system has no {what}"),
    ))
}

/// What a scan can recognise the object at `path` by.
pub fn object(path: &Path) -> io::Result<Object> {
    let found = path.metadata()?;
    let occupied = || {
        path.read_dir()
            .map_or(true, |mut entries| entries.next().is_some())
    };
    let size = if found.is_dir() {
        u64::from(occupied())
    } else {
        found.len()
    };
    Ok(Object {
        identity: identity_at(path)?,
        size,
        modified: modified(&found),
    })
}

/// The loopback address at which a listener bound to `address` answers, if it does.
pub fn on_loopback(address: SocketAddr) -> Option<SocketAddr> {
    let ip = match address.ip().to_canonical() {
        ip if ip.is_loopback() => ip,
        ip if ip == Ipv4Addr::UNSPECIFIED => Ipv4Addr::LOCALHOST.into(),
        ip if ip == Ipv6Addr::UNSPECIFIED => Ipv6Addr::LOCALHOST.into(),
        _ => return None,
    };
    Some(SocketAddr::new(ip, address.port()))
}
