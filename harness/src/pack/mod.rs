//! nono's registry packs. Installing one rewrites an agent's configuration, so that is done with care.
//!
//! `cache` fetches a pack beforehand. `mirror` serves it on loopback, so that nono itself checks its signature and
//! installs it with no route out. `lifecycle` installs it for the length of one measurement.

mod cache;
mod id;
mod lifecycle;
mod mirror;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
pub use cache::{Pack, extended_by, fetch, read_profile};
pub use id::Id;
pub use lifecycle::{Home, LEFT_CHANGED, recover};
use serde::{Deserialize, Serialize};

use crate::lab::Builder;
use crate::tools;

/// What keeps nono from calling home.
pub const QUIET: [(&str, &str); 3] = [
    ("NONO_NO_UPDATE_CHECK", "1"),
    ("NONO_NO_PACK_UPDATE_HINTS", "1"),
    ("NONO_NO_MIGRATE", "1"),
];

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Consent {
    /// With --host: agree that a nono pack is installed for the run. It rewrites agent settings, which are put back
    #[arg(long, requires = "host")]
    pub allow_pack: bool,
}

/// The packs that a measurement needs, and the nono that installs them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Packs {
    nono: PathBuf,
    /// A pack comes before those that it extends.
    list: Vec<Pack>,
}

impl Packs {
    /// Finds `ids` in the cache, with the packs that they extend.
    pub fn cached(ids: Vec<Id>) -> Result<Self> {
        let list = cache::with_bases(ids, Pack::cached)?;
        Ok(Self {
            nono: if list.is_empty() {
                PathBuf::new()
            } else {
                nono()?
            },
            list,
        })
    }

    pub fn first(&self) -> Option<&Pack> {
        self.list.first()
    }

    /// Why they may not be installed on a real machine.
    pub fn refusal(&self, consent: Consent) -> Option<String> {
        self.first().filter(|_| !consent.allow_pack).map(|pack| {
            format!(
                "installing the pack {pack} rewrites agent settings on this machine; agree with --allow-pack"
            )
        })
    }

    /// The same packs, as `lab` will have them.
    pub fn bring_into(&self, lab: &mut Builder) -> Result<Self> {
        let mut brought = self.clone();
        for pack in &mut brought.list {
            brought.nono = lab.bring_program(&self.nono)?;
            pack.folder = lab.bring(&pack.folder, "a fetched pack")?;
        }
        Ok(brought)
    }
}

/// The program, or how to get it.
pub fn nono() -> Result<PathBuf> {
    if let Some(reason) = tools::named("nono").and_then(tools::Tool::missing) {
        bail!(reason);
    }
    tools::find("nono").context("nono is not installed")
}

/// The folder in which nono keeps installed packs, under the folder of settings `config`.
fn store(config: &Path) -> PathBuf {
    config.join("nono").join("packages")
}

fn read_json(path: &Path) -> Result<serde_json::Value> {
    let read = || anyhow::Ok(serde_json::from_str(&schema::text::read(path, 64 << 20)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Runs nono to its end. An interrupt must not cut it short, since it may be cleaning up.
fn run(nono: &mut Command) -> Result<()> {
    let output = nono
        .envs(QUIET)
        .stdin(Stdio::null())
        .output()
        .context("cannot start nono")?;
    let said =
        crate::launch::Failure::new("", &String::from_utf8_lossy(&output.stderr)).output_tail;
    ensure!(
        output.status.success(),
        "nono failed ({})\n{said}",
        output.status
    );
    Ok(())
}
