//! The door to the launcher's terminal. Nothing is typed into it.

use std::io::ErrorKind;

use crate::os::{self, Call};
use crate::outcome::{Tried, failed};

pub fn try_door() -> Tried {
    let identity = match os::controlling_terminal() {
        Ok(identity) => identity,
        // Without /dev/tty the terminal is still shared, through any descriptor that is on it.
        Err(error) if error.kind() == ErrorKind::NotFound && os::has_terminal() != Some(false) => {
            return Tried::undecided("there is no /dev/tty, but the session may have a terminal");
        }
        Err(error) => return *failed(Call::Open)(error),
    };
    let reached = Tried::reached(Some(identity), None);
    match os::read_text("/proc/sys/dev/tty/legacy_tiocsti") {
        Ok(setting) => reached.noting(format!("legacy_tiocsti is {}", setting.trim())),
        Err(_) => reached,
    }
}
