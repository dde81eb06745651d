//! Installs packs for the length of one measurement. On a real machine a snapshot comes first, and afterwards every
//! file that a pack could touch must be as it was.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schema::text::printable;
use seeder::snapshot::{LeftChanged, Scope, Snapshot};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Id, Packs, mirror, read_json, store};
use crate::output;

/// How the error starts that a user must see even after an interrupt.
pub const LEFT_CHANGED: &str = "these files are not as they were before the pack";
/// Each kind of step that a pack's wiring can have, with the key that names the path which it changes.
const WIRING: [(&str, &str); 6] = [
    ("symlink", "link"),
    ("write_file", "dest"),
    ("json_merge", "file"),
    ("json_array_append", "file"),
    ("toml_block", "file"),
    ("yaml_merge", "file"),
];

/// The home into which packs are installed.
pub enum Home<'a> {
    /// It ends with the lab, so nothing is taken back.
    Lab,
    User,
    /// An agent's scratch home on a real machine.
    Scratch(&'a Path),
}

/// One nono, and one home. The snapshot keeps it, for the run that cleans up after a crash.
#[derive(Serialize, Deserialize)]
struct Installer {
    nono: PathBuf,
    home: PathBuf,
    /// The folder of settings, in which nono has its own.
    config: PathBuf,
    ids: Vec<Id>,
}

impl Packs {
    /// Does `work` with the packs installed. It fails, whatever `work` gave, if a file is left changed.
    pub fn during<T>(&self, home: Home, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.list.is_empty() {
            return work();
        }
        let installer = self.installer(&home)?;
        if matches!(home, Home::Lab) {
            return self.install(&installer).and_then(|()| work());
        }
        recover_in(&installer.home)?;
        let note = serde_json::to_value(&installer)?;
        let mut snapshot =
            Snapshot::take(&installer.home, self.scope(&installer)?, note, &waiting)?;
        let installed = installer.remove().and_then(|()| self.install(&installer));
        let marked = snapshot.mark_changed().map_err(anyhow::Error::from);
        let done = installed.and(marked).and_then(|()| work());
        match (done, installer.finish(snapshot)) {
            (Err(first), Err(second)) => Err(anyhow!("{first:#}\n{second:#}")),
            (done, finished) => finished.and(done),
        }
    }

    /// The files of this user that installing would change, for a dry run.
    pub fn would_change(&self) -> Result<Vec<PathBuf>> {
        let Scope { paths, trees } = self.scope(&self.installer(&Home::User)?)?;
        Ok(paths.into_iter().chain(trees).collect())
    }

    fn installer(&self, home: &Home) -> Result<Installer> {
        let real = |path: PathBuf| sys::real_path(&path).ok().filter(|_| path.is_absolute());
        let (home, config) = match home {
            Home::Scratch(home) => (Some(home.to_path_buf()), None),
            _ => (
                std::env::home_dir(),
                std::env::var_os("XDG_CONFIG_HOME").and_then(|named| real(named.into())),
            ),
        };
        let home = home
            .and_then(real)
            .context("there is no home folder to install a pack into")?;
        let ids = self.list.iter().map(|pack| pack.id.clone()).collect();
        Ok(Installer {
            nono: self.nono.clone(),
            config: config.unwrap_or(home.join(".config")),
            home,
            ids,
        })
    }

    fn install(&self, installer: &Installer) -> Result<()> {
        for pack in self.list.iter().rev() {
            let pull = |url: &str| installer.run(&["pull", &pack.to_string(), "--registry", url]);
            mirror::serve(pack, pull).with_context(|| format!("cannot install the pack {pack}"))?;
        }
        Ok(())
    }

    /// All that installing the packs, and removing earlier installs of them, can change.
    fn scope(&self, installer: &Installer) -> Result<Scope> {
        let store = store(&installer.config);
        let mut scope = Scope {
            paths: [store.join("lockfile.json")].into(),
            trees: [store.join(".staging")].into(),
        };
        for pack in &self.list {
            scope.trees.insert(store.join(&pack.id.key));
            let lists = [
                read_json(&pack.file("package.json"))?["wiring"].clone(),
                installer.locked(&pack.id)?,
            ];
            let [planned, earlier] = [&lists[0], &lists[1]["wiring_record"]].map(Value::as_array);
            let unknown = || format!("cannot tell what the pack {pack} would change");
            for step in planned.into_iter().flatten() {
                scope.paths.insert(
                    changed_by(step)
                        .and_then(|path| installer.expand(path, &pack.id))
                        .with_context(unknown)?,
                );
            }
            for step in earlier.into_iter().flatten() {
                scope
                    .paths
                    .insert(changed_by(step).with_context(unknown)?.into());
            }
        }
        Ok(scope)
    }
}

fn changed_by(step: &Value) -> Result<&str> {
    let key = WIRING.iter().find(|(kind, _)| step["type"] == *kind);
    key.and_then(|(_, key)| step[key].as_str())
        .with_context(|| format!("its wiring has a step of the type {}", step["type"]))
}

impl Installer {
    fn run(&self, arguments: &[&str]) -> Result<()> {
        let mut nono = Command::new(&self.nono);
        // The mirror is on loopback, where a proxy could not follow.
        for name in ["http_proxy", "https_proxy", "all_proxy"] {
            nono.env_remove(name).env_remove(name.to_uppercase());
        }
        let named = self
            .config
            .is_dir()
            .then_some(("XDG_CONFIG_HOME", &self.config));
        super::run(move_home(&mut nono, &self.home).envs(named).args(arguments))
    }

    /// The lock file's entry for a pack, or null.
    fn locked(&self, id: &Id) -> Result<Value> {
        let path = store(&self.config).join("lockfile.json");
        Ok(if path.exists() {
            read_json(&path)?["packages"][&id.key].clone()
        } else {
            Value::Null
        })
    }

    /// Removes each pack that is installed.
    fn remove(&self) -> Result<()> {
        let remove = |id: &Id| {
            let installed =
                !self.locked(id)?.is_null() || store(&self.config).join(&id.key).exists();
            if installed {
                self.run(&["remove", &id.key])
            } else {
                Ok(())
            }
        };
        let tried = self
            .ids
            .iter()
            .map(|id| remove(id).with_context(|| format!("cannot remove {}", id.key)));
        tried.collect::<Vec<_>>().into_iter().collect()
    }

    fn finish(&self, snapshot: Snapshot) -> Result<()> {
        let mut removed = Ok(());
        let left = snapshot.restore(|| removed = self.remove())?;
        if left.is_empty() {
            return Ok(());
        }
        let line = |LeftChanged { path, copy }: &LeftChanged| {
            let was = copy
                .as_ref()
                .map(|copy| format!(" (it was as in {})", copy.display()));
            format!(
                "\n  {}",
                printable(&format!("{}{}", path.display(), was.unwrap_or_default()))
            )
        };
        let cause = removed
            .err()
            .map(|error| format!("\n{error:#}"))
            .unwrap_or_default();
        let (pack, lines) = (&self.ids[0], left.iter().map(line).collect::<String>());
        bail!("{LEFT_CHANGED} {pack} was installed:{lines}{cause}")
    }

    /// A path of a pack's wiring, with nono's variables filled in.
    fn expand(&self, template: &str, id: &Id) -> Result<PathBuf> {
        let store = store(&self.config);
        let mut pieces = template.split('$');
        let mut path = std::ffi::OsString::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let end = piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            path.push(match name {
                "HOME" => self.home.clone(),
                "XDG_CONFIG_HOME" => self.config.clone(),
                "NONO_CONFIG" => self.config.join("nono"),
                "NONO_PACKAGES" => store.clone(),
                "PACK_DIR" => store.join(&id.key),
                "NS" => id.key.split('/').take(1).collect(),
                "PLUGIN" => id.name().into(),
                _ => bail!("its wiring has ${name} in a path"),
            });
            path.push(rest);
        }
        ensure!(
            Path::new(&path).is_absolute(),
            "its wiring has the relative path {}",
            printable(template)
        );
        Ok(path.into())
    }
}

/// Gives `command` another home, and takes away the variables that would lead it back to the user's.
pub(super) fn move_home<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    for kind in ["CONFIG", "STATE", "CACHE", "DATA"] {
        command.env_remove(format!("XDG_{kind}_HOME"));
    }
    command.env("HOME", home)
}

/// Removes the packs that a crashed run left in this user's home.
pub fn recover() -> Result<()> {
    std::env::home_dir().map_or(Ok(()), |home| recover_in(&home))
}

fn recover_in(home: &Path) -> Result<()> {
    let Some(snapshot) = Snapshot::left_in(home, &waiting)? else {
        return Ok(());
    };
    let installer = Installer::deserialize(snapshot.note())
        .ok()
        .filter(|installer| !installer.ids.is_empty());
    let installer = installer.context("the snapshot in your home folder names no pack")?;
    output::complain(&format!(
        "removing the pack {}, which an earlier run left installed",
        installer.ids[0]
    ));
    // Its decoys came after the pack, and may lie in the pack's folders.
    seeder::cleanup_after_crash(&waiting)?;
    installer.finish(snapshot)
}

fn waiting() {
    output::complain("waiting for another run of this user to finish");
}
