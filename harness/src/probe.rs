//! Finds the probe that belongs to this harness.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

use crate::tools;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The first probe of this version: where `SANDBOX_PROBE` says, else beside the harness, else on `PATH`.
pub fn find() -> Result<PathBuf> {
    let name = format!("sandbox-probe{}", std::env::consts::EXE_SUFFIX);
    let candidates: Vec<PathBuf> = match std::env::var_os("SANDBOX_PROBE") {
        Some(named) => vec![named.into()],
        None => {
            let beside = std::env::current_exe().ok().map(|harness| harness.with_file_name(&name));
            beside.into_iter().chain(tools::on_path(&name)).collect()
        }
    };
    let mut others = String::new();
    for path in candidates.iter().filter(|path| path.is_file()) {
        match version(path) {
            Some(found) if found == VERSION => return Ok(path.canonicalize()?),
            found => {
                others +=
                    &format!(" ({} is version {})", path.display(), found.as_deref().unwrap_or("unknown"))
            }
        }
    }
    bail!(
        "cannot find sandbox-probe {VERSION}{others}. Build it beside this program with `cargo build --release`, \
         install it with `cargo install --locked --path probe`, take it from the same release archive, \
         or set SANDBOX_PROBE to its path"
    )
}

fn version(probe: &Path) -> Option<String> {
    let output = Command::new(probe).arg("version").stdin(Stdio::null()).output().ok()?;
    Some(String::from_utf8(output.stdout).ok()?.lines().next()?.strip_prefix("version ")?.to_owned())
}
