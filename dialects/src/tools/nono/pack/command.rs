//! Runs nono's pack commands.

use std::path::Path;
use std::process::{Command, Stdio};

use super::error::Error;
use crate::tool::Tool;

/// What keeps nono from calling home.
pub const QUIET: [(&str, &str); 3] = [
    ("NONO_NO_UPDATE_CHECK", "1"),
    ("NONO_NO_PACK_UPDATE_HINTS", "1"),
    ("NONO_NO_MIGRATE", "1"),
];

/// The tool that fetches and installs packs.
pub fn tool() -> &'static Tool {
    crate::tool::named("nono").expect("this code is in its folder")
}

/// Gives `command` another home, and takes away the variables that would lead it back to the
/// user's.
pub fn move_home(command: &mut Command, home: &Path) {
    for kind in ["CONFIG", "STATE", "CACHE", "DATA"] {
        command.env_remove(format!("XDG_{kind}_HOME"));
    }
    command.env("HOME", home);
}

/// Runs nono to its end. An interrupt must not cut it short, since it may be cleaning up.
pub fn run(nono: &mut Command) -> Result<(), Error> {
    nono.envs(QUIET).stdin(Stdio::null());
    let output = nono.output().map_err(Error::Start)?;
    if output.status.success() {
        return Ok(());
    }
    Err(Error::Failed {
        status: output.status,
        said: schema::secrets::tail(&String::from_utf8_lossy(&output.stderr)),
    })
}
