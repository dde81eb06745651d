//! What an error's number says about a door.

use std::io;

use schema::Outcome::{self, Absent, Denied, Undecided, Unsupported};
use windows_sys::Win32::Foundation::*;
use windows_sys::Win32::Networking::WinSock::*;

/// What a connect gives when its time passes.
pub const TIMED_OUT_DIALLING: i32 = WSAETIMEDOUT;

macro_rules! errors {
    ($($outcome:ident: $($name:ident)*;)*) => { &[$($(($name as i32, stringify!($name), $outcome),)*)*] };
}

/// Only an error that is known to mean a closed door counts as one. Any other is a failure to measure.
const ERRORS: &[(i32, &str, Outcome)] = errors! {
    Denied: ERROR_ACCESS_DENIED ERROR_WRITE_PROTECT ERROR_NETWORK_ACCESS_DENIED ERROR_PRIVILEGE_NOT_HELD WSAEACCES;
    Absent: ERROR_FILE_NOT_FOUND ERROR_PATH_NOT_FOUND ERROR_DIRECTORY ERROR_NOT_FOUND
        WSAECONNREFUSED WSAENETUNREACH WSAEHOSTUNREACH WSAENETDOWN WSAEADDRNOTAVAIL;
    Unsupported: ERROR_NOT_SUPPORTED WSAEAFNOSUPPORT WSAEPROTONOSUPPORT WSAEOPNOTSUPP;
    Undecided: ERROR_SHARING_VIOLATION ERROR_PIPE_BUSY ERROR_NOT_READY ERROR_INVALID_NAME WSAETIMEDOUT WSAECONNRESET;
};

fn known(error: &io::Error) -> Option<(&'static str, Outcome)> {
    let code = error.raw_os_error()?;
    ERRORS
        .iter()
        .find(|known| known.0 == code)
        .map(|(_, name, outcome)| (*name, *outcome))
}

pub fn errno_name(error: &io::Error) -> Option<String> {
    let code = error.raw_os_error()?;
    Some(known(error).map_or_else(|| format!("error {code}"), |(name, _)| name.to_owned()))
}

pub fn classify(error: &io::Error, syscall: &str) -> Outcome {
    match known(error) {
        // Windows tells a datagram's sender of a closed port in this way.
        Some(("WSAECONNRESET", _)) if syscall == "recv" => Absent,
        Some((_, outcome)) => outcome,
        None if error.kind() == io::ErrorKind::ConnectionRefused => Absent,
        None if error.kind() == io::ErrorKind::Unsupported => Unsupported,
        None => Undecided,
    }
}

pub fn is_unknown_name(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(WSAHOST_NOT_FOUND | WSANO_DATA))
}
