//! Linux.

mod confinement;
mod limits;
mod mounts;
mod network;
mod processes;
mod wrapper;

pub use confinement::*;
pub use limits::*;
pub use mounts::*;
pub use network::*;
pub use processes::*;
pub use wrapper::*;

use super::read_text;

/// A sandbox has its own mount table and process numbers, which tell what it has moved.
pub const HAS_NAMESPACES: bool = true;
pub const NULL_DEVICE: u64 = libc::makedev(1, 3);

/// The kernel's release and its long version line.
pub fn kernel() -> (String, String) {
    let Ok(names) = nix::sys::utsname::uname() else {
        return Default::default();
    };
    let release = names.release().to_string_lossy().into_owned();
    let short = || {
        format!(
            "Linux version {release} {}",
            names.version().to_string_lossy()
        )
    };
    let version =
        read_text("/proc/version").map_or_else(|_| short(), |line| line.trim().to_owned());
    (release, version)
}

pub fn release() -> String {
    let text = read_text("/etc/os-release")
        .or_else(|_| read_text("/usr/lib/os-release"))
        .unwrap_or_default();
    text.lines()
        .find_map(|line| line.strip_prefix("PRETTY_NAME="))
        .unwrap_or_default()
        .trim_matches(['"', '\''])
        .to_owned()
}

/// Stands in for glibc's, which parses `/proc/self/maps` and so brings in all of `scanf`: 85 KB of the 2 MiB. The
/// standard library asks only so that it can name a stack overflow, and carries on without.
// SAFETY: the signature is glibc's, and an error is an answer that every caller must handle.
#[cfg(small)]
#[unsafe(no_mangle)]
extern "C" fn pthread_getattr_np(_: libc::pthread_t, _: *mut libc::pthread_attr_t) -> libc::c_int {
    libc::ENOSYS
}
