//! Seatbelt, which is behind `sandbox-exec` and the App Sandbox.

use schema::context::Detected;

const SEATBELT: &str = "seatbelt";

unsafe extern "C" {
    /// In libSystem, though in no public header. With no operation, it says whether the process has
    /// a profile.
    fn sandbox_check(
        pid: libc::pid_t,
        operation: *const libc::c_char,
        filter: libc::c_int,
        ...
    ) -> libc::c_int;
}

pub fn mechanisms(_shared: &dyn Fn(&str) -> Option<bool>) -> Vec<Detected> {
    const NO_FILTER: libc::c_int = 0;
    // SAFETY: with no filter, the call takes no further argument.
    let confined = unsafe { sandbox_check(libc::getpid(), std::ptr::null(), NO_FILTER) } == 1;
    if !confined {
        return Vec::new();
    }
    vec![Detected::new(
        SEATBELT,
        "the kernel reports a sandbox profile",
    )]
}

/// Every tool here uses Seatbelt, and upstream's readers know it as a wrapper.
pub fn wrapper(_pid: u32, mechanisms: &[Detected]) -> Option<Detected> {
    mechanisms
        .iter()
        .find(|mechanism| mechanism.name == SEATBELT)
        .cloned()
}

pub fn capabilities() -> Vec<String> {
    Vec::new()
}
