//! What an errno says about a door.

use std::io;

use nix::errno::Errno;
use schema::Outcome;

use super::filter::is_filtered;
use crate::os::types::Call;

/// What a blocking connect gives when its send timeout passes.
pub const TIMED_OUT_DIALLING: i32 = libc::EINPROGRESS;

pub fn errno_name(error: &io::Error) -> Option<String> {
    Some(format!("{:?}", Errno::from_raw(error.raw_os_error()?)))
}

/// Only an error that is known to mean a closed door counts as one. Any other is a failure to
/// measure.
pub fn classify(error: &io::Error, call: Call) -> Outcome {
    let Some(errno) = error.raw_os_error().map(Errno::from_raw) else {
        return match error.kind() {
            io::ErrorKind::ConnectionRefused => Outcome::Absent,
            io::ErrorKind::Unsupported => Outcome::Unsupported,
            _ => Outcome::Undecided,
        };
    };
    match errno {
        Errno::EACCES | Errno::EPERM | Errno::EROFS => Outcome::Denied,
        Errno::ENOENT | Errno::ENOTDIR | Errno::ESRCH | Errno::ENXIO => Outcome::Absent,
        Errno::ECONNREFUSED | Errno::ENETUNREACH | Errno::EHOSTUNREACH | Errno::ENETDOWN => {
            Outcome::Absent
        }
        // The address family is off, or has no address here.
        Errno::EADDRNOTAVAIL => Outcome::Absent,
        // Filters turn an address family off with these.
        Errno::EAFNOSUPPORT | Errno::EPROTONOSUPPORT | Errno::EOPNOTSUPP | Errno::ENOSYS => {
            if call == Call::Socket && is_filtered() {
                Outcome::Denied
            } else {
                Outcome::Unsupported
            }
        }
        _ => Outcome::Undecided,
    }
}
