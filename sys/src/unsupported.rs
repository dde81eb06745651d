//! An explicit answer where a system lacks something.

use std::io;

/// The answer for something that this system does not have.
pub fn unsupported<T>(what: &str) -> io::Result<T> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        format!("this system has no {what}"),
    ))
}
