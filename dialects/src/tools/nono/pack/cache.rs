//! Fetched packs. Each is kept as nono installed it in a scratch home, with its entry in nono's
//! lock file.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::{Error, MAX_PACKS};
use super::id::Id;
use super::{command, files};
use crate::{os, program, tool};

const LOCKED: &str = "locked.json";
const FILES: &str = "files";
/// The file that names the version which the registry last gave for no version.
const LATEST: &str = ".latest";

/// One version of a pack, in the cache.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pack {
    pub id: Id,
    pub folder: PathBuf,
}

impl Pack {
    pub(super) fn cached(id: &Id) -> Result<Self, Error> {
        let version = match &id.version {
            Some(version) => version.clone(),
            None => fs::read_to_string(versions_of(id)?.join(LATEST)).unwrap_or_default(),
        };
        match Self::of(id, &version) {
            Ok(pack) if pack.folder.is_dir() => Ok(pack),
            Ok(_) | Err(Error::BadId(_)) => Err(Error::NotFetched(id.clone())),
            Err(error) => Err(error),
        }
    }

    fn of(id: &Id, version: &str) -> Result<Self, Error> {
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
        self.folder.join(FILES).join(name)
    }

    pub(super) fn locked(&self) -> Result<Value, Error> {
        files::read_json(&self.folder.join(LOCKED))
    }
}

impl fmt::Display for Pack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(formatter)
    }
}

fn versions_of(id: &Id) -> Result<PathBuf, Error> {
    let cache = tool::cache().ok_or(Error::NoCache)?;
    Ok(cache.join("nono-packs").join(&id.key))
}

/// Gets each of `ids`, and each pack that they extend.
pub(super) fn with_bases(
    ids: Vec<Id>,
    get: impl Fn(&Id) -> Result<Pack, Error>,
) -> Result<Vec<Pack>, Error> {
    let mut wanted = VecDeque::from(ids);
    let mut packs = Vec::<Pack>::new();
    while let Some(id) = wanted.pop_front() {
        if packs.iter().any(|pack| pack.id.key == id.key) {
            continue;
        }
        if packs.len() == MAX_PACKS {
            return Err(Error::TooMany);
        }
        let pack = get(&id)?;
        wanted.extend(files::extended_by(&pack.file(&id.profile_file())));
        packs.push(pack);
    }
    Ok(packs)
}

/// Has nono fetch `ids` from its registry, with the packs that they extend.
pub fn fetch(ids: Vec<Id>) -> Result<Vec<Pack>, Error> {
    with_bases(ids, |id| {
        fetch_one(id).map_err(|cause| Error::Fetch {
            id: id.clone(),
            cause: cause.into(),
        })
    })
}

fn fetch_one(id: &Id) -> Result<Pack, Error> {
    let versions = versions_of(id)?;
    fs::create_dir_all(&versions).map_err(Error::file("create", &versions))?;
    let scratch = tempfile::Builder::new()
        .prefix(".partial")
        .tempdir_in(&versions)
        .map_err(Error::file("create a folder in", &versions))?;
    let home = sys::real_path(scratch.path()).map_err(Error::file("find", scratch.path()))?;

    // nono fetches only by installing, and a pack may name any path. So it can write nothing but
    // its scratch home.
    let mut nono = os::writing_only_in(&home, &program::require("nono")?).map_err(Error::Start)?;
    command::move_home(&mut nono, &home);
    nono.env("TMPDIR", &home).current_dir(&home);
    command::run(nono.args(["pull", &id.to_string()]))?;

    let pack = keep(id, &home)?;
    if id.version.is_none() {
        let latest = versions.join(LATEST);
        fs::write(&latest, pack.version()).map_err(Error::file("write", &latest))?;
    }
    Ok(pack)
}

/// Moves the pack that nono installed in `home` to its place in the cache, whole or not at all.
fn keep(id: &Id, home: &Path) -> Result<Pack, Error> {
    let config = home.join(".config");
    let locked = files::locked(&config, id)?;
    let pack = Pack::of(id, locked["version"].as_str().ok_or(Error::NoVersion)?)?;
    let whole = home.join("pack");
    fs::create_dir(&whole).map_err(Error::file("create", &whole))?;
    let installed = files::store(&config).join(&id.key);
    fs::rename(&installed, whole.join(FILES)).map_err(Error::file("move", &installed))?;
    fs::write(whole.join(LOCKED), locked.to_string()).map_err(Error::file("write in", &whole))?;
    let folder = &pack.folder;
    if folder.exists() {
        fs::rename(folder, home.join("replaced")).map_err(Error::file("replace", folder))?;
    }
    fs::rename(&whole, folder).map_err(Error::file("create", folder))?;
    Ok(pack)
}
