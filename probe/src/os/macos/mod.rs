//! macOS.

mod processes;
mod seatbelt;

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::io;
use std::path::PathBuf;

pub use processes::*;
use schema::mounts::Mount;
pub use seatbelt::*;

pub const NULL_DEVICE: u64 = libc::makedev(3, 2) as u64;
pub const LISTENER_SOURCE: &str = "sysctl pcblist_n";

/// The kernel's release and its long version line.
pub fn kernel() -> (String, String) {
    let Ok(names) = nix::sys::utsname::uname() else {
        return Default::default();
    };
    (
        names.release().to_string_lossy().into_owned(),
        names.version().to_string_lossy().into_owned(),
    )
}

pub fn limits() -> BTreeMap<String, u64> {
    super::process_limits()
}

/// Firmlinks give each user's file a second name, under the data volume.
pub fn other_roots(_: &[Mount]) -> Vec<PathBuf> {
    vec!["/System/Volumes/Data".into()]
}

/// The standard library keeps only the text of `getaddrinfo`'s error.
pub(super) fn is_unknown_name(error: &io::Error) -> bool {
    // SAFETY: the call gives static text that ends in NUL.
    let unknown = unsafe { CStr::from_ptr(libc::gai_strerror(libc::EAI_NONAME)) };
    error
        .to_string()
        .ends_with(unknown.to_string_lossy().as_ref())
}
