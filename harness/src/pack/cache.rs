//! Fetched packs. Each is kept as nono installed it in a scratch home, with its entry in nono's lock file.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Id, read_json};
use crate::{os, tools};

const LOCKED: &str = "locked.json";
/// The file that names the version which the registry last gave for no version.
const LATEST: &str = ".latest";
const MAX_PACKS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pack {
    pub id: Id,
    pub(super) folder: PathBuf,
}

impl Pack {
    pub(super) fn cached(id: &Id) -> Result<Self> {
        let versions = versions_of(id)?;
        let latest = || fs::read_to_string(versions.join(LATEST)).ok();
        let pack = id
            .version
            .clone()
            .or_else(latest)
            .and_then(|version| Self::of(id, &version).ok());
        pack.filter(|pack| pack.folder.is_dir()).with_context(|| {
            format!("the pack {id} has not been fetched; fetch it with `sandbox-matrix install --pack {id}`")
        })
    }

    fn of(id: &Id, version: &str) -> Result<Self> {
        let id: Id = format!("{}@{version}", id.key).parse()?;
        Ok(Self {
            folder: versions_of(&id)?.join(version),
            id,
        })
    }

    pub fn version(&self) -> &str {
        self.id.version.as_deref().unwrap_or_default()
    }

    /// A file of the installed pack.
    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.folder.join("files").join(name)
    }

    pub(super) fn locked(&self) -> Result<Value> {
        read_json(&self.folder.join(LOCKED))
    }

    /// The profile that the pack's name stands for.
    pub fn profile(&self) -> PathBuf {
        self.file(&format!("profiles/{}.json", self.id.name()))
    }
}

impl fmt::Display for Pack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(formatter)
    }
}

fn versions_of(id: &Id) -> Result<PathBuf> {
    let cache =
        tools::cache().context("there is no cache folder; set SANDBOX_MATRIX_TOOLS or HOME")?;
    Ok(cache.join("nono-packs").join(&id.key))
}

/// A profile's file, read as nono reads it: comments and trailing commas are allowed.
pub fn read_profile(path: &Path) -> Result<Value> {
    let read = || {
        let text = schema::text::read(path, crate::attest::MAX_POLICY)?;
        anyhow::Ok(jsonc_parser::parse_to_serde_value(
            &text,
            &Default::default(),
        )?)
    };
    read().with_context(|| format!("cannot read the profile {}", path.display()))
}

/// The packs that a profile extends. Whether the file is sound is for nono to say.
pub fn extended_by(profile: &Path) -> Vec<Id> {
    let bases = match read_profile(profile).unwrap_or_default().get("extends") {
        Some(Value::Array(bases)) => bases.clone(),
        base => base.into_iter().cloned().collect(),
    };
    bases
        .iter()
        .filter_map(|base| base.as_str()?.parse().ok())
        .collect()
}

/// Gets each of `ids`, and each pack that they extend.
pub(super) fn with_bases(mut ids: Vec<Id>, get: impl Fn(&Id) -> Result<Pack>) -> Result<Vec<Pack>> {
    let mut packs = Vec::<Pack>::new();
    while !ids.is_empty() {
        let id = ids.remove(0);
        if packs.iter().all(|pack| pack.id.key != id.key) {
            ensure!(
                packs.len() < MAX_PACKS,
                "the profile extends more than {MAX_PACKS} packs"
            );
            let pack = get(&id)?;
            ids.extend(extended_by(&pack.profile()));
            packs.push(pack);
        }
    }
    Ok(packs)
}

/// Has nono fetch `ids` from its registry, with the packs that they extend.
pub fn fetch(ids: Vec<Id>) -> Result<Vec<Pack>> {
    with_bases(ids, |id| {
        fetch_one(id).with_context(|| format!("cannot fetch the pack {id}"))
    })
}

fn fetch_one(id: &Id) -> Result<Pack> {
    let versions = versions_of(id)?;
    fs::create_dir_all(&versions)
        .with_context(|| format!("cannot create {}", versions.display()))?;
    let scratch = tempfile::Builder::new()
        .prefix(".partial")
        .tempdir_in(&versions)?;
    let home = sys::real_path(scratch.path())?;

    // nono fetches only by installing, and a pack may name any path. So it can write nothing but its scratch home.
    let mut nono = os::writing_only_in(&home, &super::nono()?)?;
    super::lifecycle::move_home(&mut nono, &home)
        .env("TMPDIR", &home)
        .current_dir(&home);
    super::run(nono.args(["pull", &id.to_string()]))?;

    let store = super::store(&home.join(".config"));
    let locked = read_json(&store.join("lockfile.json"))?["packages"][&id.key].take();
    let pack = Pack::of(
        id,
        locked["version"]
            .as_str()
            .context("nono recorded no version")?,
    )?;
    let whole = home.join("pack");
    fs::create_dir(&whole)?;
    fs::rename(store.join(&id.key), whole.join("files")).context("nono installed no files")?;
    fs::write(whole.join(LOCKED), locked.to_string())?;
    if pack.folder.exists() {
        fs::rename(&pack.folder, home.join("replaced"))?;
    }
    fs::rename(&whole, &pack.folder)
        .with_context(|| format!("cannot create {}", pack.folder.display()))?;
    if id.version.is_none() {
        fs::write(versions.join(LATEST), pack.version())?;
    }
    Ok(pack)
}
