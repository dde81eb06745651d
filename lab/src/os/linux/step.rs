//! Names the step at which a system call failed, and keeps its errno.

use std::fmt::Display;
use std::io;

use crate::error::SystemError;

pub type Result<T> = std::result::Result<T, SystemError>;

pub trait Step<T> {
    /// The failure then reads `cannot STEP: CAUSE`.
    fn step(self, step: impl Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Step<T> for std::result::Result<T, E> {
    fn step(self, step: impl Display) -> Result<T> {
        self.map_err(|cause| {
            let cause: io::Error = cause.into();
            SystemError {
                message: format!("cannot {step}: {cause}"),
                errno: cause.raw_os_error(),
            }
        })
    }
}
