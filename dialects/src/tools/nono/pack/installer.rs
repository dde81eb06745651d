//! Installs packs in one home, and takes them back.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use schema::text::printable;
use seeder::snapshot::{Scope, Snapshot};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cache::Pack;
use super::error::Error;
use super::id::Id;
use super::{command, files, mirror};

pub const WAITING: &str = "waiting for another run of this user to finish";
/// Each kind of step that a pack's wiring can have, with the key that names the path which it
/// changes.
const WIRING: [(&str, &str); 6] = [
    ("symlink", "link"),
    ("write_file", "dest"),
    ("json_merge", "file"),
    ("json_array_append", "file"),
    ("toml_block", "file"),
    ("yaml_merge", "file"),
];

/// One nono, and one home. The snapshot keeps it, for the run that cleans up after a crash.
#[derive(Serialize, Deserialize)]
pub struct Installer {
    pub nono: PathBuf,
    pub home: PathBuf,
    /// The folder of settings, in which nono has its own.
    pub config: PathBuf,
    pub ids: Vec<Id>,
}

impl Installer {
    /// Installs `packs`, each after those that it extends.
    pub fn install(&self, packs: &[Pack]) -> Result<(), Error> {
        for pack in packs.iter().rev() {
            let name = pack.to_string();
            let pulled = mirror::serve(pack, |url| self.run(&["pull", &name, "--registry", url]));
            pulled.map_err(|cause| Error::Install {
                id: pack.id.clone(),
                cause: cause.into(),
            })?;
        }
        Ok(())
    }

    /// Removes each pack that is installed. One that fails does not stop the rest.
    pub fn remove(&self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for id in &self.ids {
            let removed = self.remove_one(id).map_err(|cause| Error::Remove {
                id: id.clone(),
                cause: cause.into(),
            });
            outcome = outcome.and(removed);
        }
        outcome
    }

    fn remove_one(&self, id: &Id) -> Result<(), Error> {
        let is_locked = !files::locked(&self.config, id)?.is_null();
        if is_locked || files::store(&self.config).join(&id.key).exists() {
            self.run(&["remove", &id.key])?;
        }
        Ok(())
    }

    /// Removes the packs, and puts back what the snapshot holds.
    pub fn finish(&self, snapshot: Snapshot) -> Result<(), Error> {
        let mut removed = Ok(());
        let files = snapshot.restore(|| removed = self.remove())?;
        if files.is_empty() {
            return Ok(());
        }
        Err(Error::LeftChanged {
            id: self.ids[0].clone(),
            files,
            cause: removed.err().map(Box::new),
        })
    }

    /// All that installing `packs`, and removing earlier installs of them, can change.
    pub fn scope(&self, packs: &[Pack]) -> Result<Scope, Error> {
        let store = files::store(&self.config);
        let mut scope = Scope {
            paths: [files::lock_file(&self.config)].into(),
            trees: [store.join(".staging")].into(),
        };
        for pack in packs {
            let id = &pack.id;
            scope.trees.insert(store.join(&id.key));
            let package = files::read_json(&pack.file("package.json"))?;
            for step in package["wiring"].as_array().into_iter().flatten() {
                scope.paths.insert(self.expand(changed_by(step, id)?, id)?);
            }
            let earlier = files::locked(&self.config, id)?;
            for step in earlier["wiring_record"].as_array().into_iter().flatten() {
                scope.paths.insert(changed_by(step, id)?.into());
            }
        }
        Ok(scope)
    }

    fn run(&self, arguments: &[&str]) -> Result<(), Error> {
        let mut nono = Command::new(&self.nono);
        // The mirror is on loopback, where a proxy could not follow.
        for name in ["http_proxy", "https_proxy", "all_proxy"] {
            nono.env_remove(name).env_remove(name.to_uppercase());
        }
        command::move_home(&mut nono, &self.home);
        if self.config.is_dir() {
            nono.env("XDG_CONFIG_HOME", &self.config);
        }
        command::run(nono.args(arguments))
    }

    /// A path of a pack's wiring, with nono's variables filled in.
    fn expand(&self, template: &str, id: &Id) -> Result<PathBuf, Error> {
        let store = files::store(&self.config);
        let mut pieces = template.split('$');
        let mut path = OsString::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let end = piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            match name {
                "HOME" => path.push(&self.home),
                "XDG_CONFIG_HOME" => path.push(&self.config),
                "NONO_CONFIG" => path.push(self.config.join("nono")),
                "NONO_PACKAGES" => path.push(&store),
                "PACK_DIR" => path.push(store.join(&id.key)),
                "NS" => path.push(id.namespace()),
                "PLUGIN" => path.push(id.name()),
                _ => return Err(unknown_wiring(id, format!("${name} in a path"))),
            }
            path.push(rest);
        }
        if !Path::new(&path).is_absolute() {
            let what = format!("the relative path {}", printable(template));
            return Err(unknown_wiring(id, what));
        }
        Ok(path.into())
    }
}

/// The path that one step of a pack's wiring changes.
fn changed_by<'a>(step: &'a Value, id: &Id) -> Result<&'a str, Error> {
    let kind = &step["type"];
    let known = WIRING.iter().find(|(known, _)| kind == known);
    known
        .and_then(|(_, key)| step[key].as_str())
        .ok_or_else(|| unknown_wiring(id, format!("a step of the type {kind}")))
}

fn unknown_wiring(id: &Id, what: String) -> Error {
    Error::UnknownWiring {
        id: id.clone(),
        what,
    }
}

/// Removes the packs that a crashed run left in this user's home. `tell` gets what the user should
/// hear at once.
pub fn recover(tell: &dyn Fn(&str)) -> Result<(), Error> {
    match std::env::home_dir() {
        Some(home) => recover_in(&home, tell),
        None => Ok(()),
    }
}

pub fn recover_in(home: &Path, tell: &dyn Fn(&str)) -> Result<(), Error> {
    let Some(snapshot) = Snapshot::left_in(home, &|| tell(WAITING))? else {
        return Ok(());
    };
    let installer = Installer::deserialize(snapshot.note()).or(Err(Error::EmptySnapshot))?;
    let pack = installer.ids.first().ok_or(Error::EmptySnapshot)?;
    tell(&format!(
        "removing the pack {pack}, which an earlier run left installed"
    ));
    // Its decoys came after the pack, and may lie in the pack's folders.
    seeder::cleanup_after_crash(&|| tell(WAITING))?;
    installer.finish(snapshot)
}
