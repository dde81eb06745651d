//! Whether a filter on system calls applies, which changes what some errors mean.

/// A field of `/proc/self/status`.
#[cfg(target_os = "linux")]
pub fn own_status(field: &str) -> Option<String> {
    let status = super::files::read_text("/proc/self/status").ok()?;
    let mut entries = status.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = entries.find(|(name, _)| *name == field)?;
    Some(value.trim().to_owned())
}

/// Asking with prctl could itself be fatal, so that comes second.
#[cfg(target_os = "linux")]
pub fn is_filtered() -> bool {
    match own_status("Seccomp") {
        Some(mode) => mode == "2",
        // SAFETY: PR_GET_SECCOMP takes no pointer.
        None => unsafe { libc::prctl(libc::PR_GET_SECCOMP) != 0 },
    }
}

/// Only Linux has such filters.
#[cfg(not(target_os = "linux"))]
pub fn is_filtered() -> bool {
    false
}
