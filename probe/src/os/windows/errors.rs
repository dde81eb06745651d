//! What an error's number says about a door.

use std::io;

use schema::Outcome::{self, Absent, Denied, Undecided, Unsupported};
use windows_sys::Win32::Foundation::*;
use windows_sys::Win32::Networking::WinSock::*;

use crate::os::types::Call;

/// What a connect gives when its time passes.
pub const TIMED_OUT_DIALLING: i32 = WSAETIMEDOUT;

struct Known {
    code: i32,
    name: &'static str,
    outcome: Outcome,
}

macro_rules! errors {
    ($($outcome:ident: $($name:ident)*;)*) => {
        &[$($(Known { code: $name as i32, name: stringify!($name), outcome: $outcome },)*)*]
    };
}

/// Only an error that is known to mean a closed door counts as one. Any other is a failure to
/// measure.
const ERRORS: &[Known] = errors! {
    Denied: ERROR_ACCESS_DENIED ERROR_WRITE_PROTECT ERROR_NETWORK_ACCESS_DENIED
        ERROR_PRIVILEGE_NOT_HELD WSAEACCES;
    Absent: ERROR_FILE_NOT_FOUND ERROR_PATH_NOT_FOUND ERROR_DIRECTORY ERROR_NOT_FOUND
        WSAECONNREFUSED WSAENETUNREACH WSAEHOSTUNREACH WSAENETDOWN WSAEADDRNOTAVAIL;
    Unsupported: ERROR_NOT_SUPPORTED WSAEAFNOSUPPORT WSAEPROTONOSUPPORT WSAEOPNOTSUPP;
    Undecided: ERROR_SHARING_VIOLATION ERROR_PIPE_BUSY ERROR_NOT_READY ERROR_INVALID_NAME
        WSAETIMEDOUT WSAECONNRESET;
};

fn known(error: &io::Error) -> Option<&'static Known> {
    let code = error.raw_os_error()?;
    ERRORS.iter().find(|known| known.code == code)
}

pub fn errno_name(error: &io::Error) -> Option<String> {
    match known(error) {
        Some(known) => Some(known.name.to_owned()),
        None => Some(format!("error {}", error.raw_os_error()?)),
    }
}

pub fn classify(error: &io::Error, call: Call) -> Outcome {
    match known(error) {
        // Windows tells a datagram's sender of a closed port in this way.
        Some(known) if known.code == WSAECONNRESET && call == Call::Recv => Absent,
        Some(known) => known.outcome,
        None if error.kind() == io::ErrorKind::ConnectionRefused => Absent,
        None if error.kind() == io::ErrorKind::Unsupported => Unsupported,
        None => Undecided,
    }
}

pub fn is_unknown_name(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(WSAHOST_NOT_FOUND | WSANO_DATA))
}
