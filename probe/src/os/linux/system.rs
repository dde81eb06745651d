//! Which Linux this is.

use crate::os::types::Kernel;
use crate::os::unix::read_text;

/// A sandbox has its own mount table and process numbers, which tell what it has moved.
pub const HAS_NAMESPACES: bool = true;

pub fn kernel() -> Kernel {
    let Ok(names) = nix::sys::utsname::uname() else {
        return Kernel::default();
    };
    let release = names.release().to_string_lossy().into_owned();
    let version = match read_text("/proc/version") {
        Ok(line) => line.trim().to_owned(),
        Err(_) => format!("Linux version {release} {}", names.version().display()),
    };
    Kernel { release, version }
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
