//! Finds the probe that belongs to this harness.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The first probe of this version: where `SANDBOX_PROBE` says, else beside the harness, else on `PATH`.
pub fn find() -> Result<PathBuf> {
    let name = format!("sandbox-probe{}", std::env::consts::EXE_SUFFIX);
    let named = std::env::var_os("SANDBOX_PROBE")
        .filter(|named| !named.is_empty())
        .map(PathBuf::from);
    let mut candidates: Vec<PathBuf> = match &named {
        // A bare name would otherwise be looked for in the working folder, and then started from PATH.
        Some(named) => vec![std::path::absolute(named)?],
        None => {
            // macOS gives the path of the link through which the harness was started.
            let harness = std::env::current_exe().and_then(|harness| sys::real_path(&harness));
            let beside = harness.ok().map(|harness| harness.with_file_name(&name));
            beside
                .into_iter()
                .chain(dialects::program::on_path(&name))
                .collect()
        }
    };
    candidates.dedup();
    let mut others = String::new();
    if let Some(named) = named.filter(|named| !named.is_file()) {
        others += &format!(
            " (SANDBOX_PROBE names {}, which is no file)",
            named.display()
        );
    }
    for path in candidates.iter().filter(|path| path.is_file()) {
        match version(path) {
            Some(found) if found == VERSION => return Ok(sys::real_path(path)?),
            found => {
                others += &format!(
                    " ({} is version {})",
                    path.display(),
                    found.as_deref().unwrap_or("unknown")
                )
            }
        }
    }
    bail!(
        "cannot find sandbox-probe {VERSION}{others}. Take it from this program's release archive, or install it from \
         this program's source with `cargo install --locked --path probe` or \
         `cargo install --locked --git URL sandbox-probe`; then put it beside this program or on PATH, \
         or set SANDBOX_PROBE to its path"
    )
}

fn version(probe: &Path) -> Option<String> {
    let output = Command::new(probe)
        .arg("version")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    Some(
        String::from_utf8(output.stdout)
            .ok()?
            .lines()
            .next()?
            .strip_prefix("version ")?
            .to_owned(),
    )
}
