//! Collects what one lab will hold, and the account of it that the result gives.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use schema::manifest::Destination;
use schema::registry::tilde;
use schema::row::{BroughtIn, RowRecord};

use super::{Extras, Item, ItemKind, MADE_UP, PREFIX, Payload, SYSTEM, Spec, VOLUME, probe_path};
use crate::{os, tools};

const NEUTRAL_HOME: &str = "/home/dev";
const OUTSIDE_HOME: &str = "/srv/project";
const SYSTEM_PATH: [&str; 6] = [
    "/usr/local/sbin",
    "/usr/local/bin",
    "/usr/sbin",
    "/usr/bin",
    "/sbin",
    "/bin",
];
/// Folders of which the lab has its own. Nothing real is mounted on or above them.
const OWN: [&str; 8] = [
    "/proc", "/sys", "/dev", "/run", "/tmp", "/etc", "/var/tmp", PREFIX,
];

pub struct Builder {
    pub(super) home: PathBuf,
    pub(super) workspace: PathBuf,
    /// It stands for the caller's machine, so it gets their policy files.
    pub(super) personal: bool,
    /// Every program that the command may start, as found on the real machine.
    pub(super) programs: Vec<PathBuf>,
    pub(super) not_reproduced: Vec<String>,
    pub(super) seen_scripts: std::collections::BTreeSet<PathBuf>,
    user: (u32, String),
    items: Vec<Item>,
    variables: BTreeMap<String, String>,
    search: Vec<PathBuf>,
    brought: Vec<BroughtIn>,
}

impl Builder {
    /// A lab that is the same for everyone.
    pub fn neutral(probe: Option<&Path>) -> Result<Self> {
        Self::new(NEUTRAL_HOME.into(), None, (1000, "dev".into()), probe)
    }

    /// A lab whose home and workspace are empty, but have the paths of the caller's.
    pub fn like_caller(probe: &Path) -> Result<Self> {
        let usable = |path: &PathBuf| {
            path.to_str().is_some() && !is_system(path) && !covers_own(path) && !is_kernel(path)
        };
        let named = std::env::var_os("HOME")
            .map(PathBuf::from)
            .filter(|home| home.is_absolute());
        let home = named
            .as_ref()
            .map(|home| home.canonicalize().unwrap_or_else(|_| home.clone()))
            .filter(usable);
        let named = named.filter(|_| home.is_some());
        let home = home.unwrap_or_else(|| NEUTRAL_HOME.into());
        let here = std::env::current_dir()
            .ok()
            .filter(|here| (usable(here) || here == Path::new("/tmp")) && !home.starts_with(here));
        let mut lab = Self::new(home, here, os::ordinary_user(), Some(probe))?;
        if let Some(named) = named {
            lab.follow_links(&named);
            lab.set("HOME", &named.to_string_lossy());
        }
        lab.personal = true;
        Ok(lab)
    }

    fn new(
        home: PathBuf,
        workspace: Option<PathBuf>,
        user: (u32, String),
        probe: Option<&Path>,
    ) -> Result<Self> {
        os::require_lab()?;
        let workspace = workspace.unwrap_or_else(|| home.join("project"));
        let variables = [
            ("HOME", home.to_string_lossy().into_owned()),
            ("PWD", workspace.to_string_lossy().into_owned()),
            ("USER", user.1.clone()),
            ("LOGNAME", user.1.clone()),
            ("SHELL", "/bin/bash".into()),
            ("LANG", "C.UTF-8".into()),
            ("XDG_RUNTIME_DIR", format!("/run/user/{}", user.0)),
            ("SSH_AUTH_SOCK", "/tmp/ssh-forwarded/agent.sock".into()),
        ];
        let mut items = vec![Item {
            at: Path::new(PREFIX).join("bin/sandbox-matrix"),
            kind: ItemKind::ReadOnly(std::env::current_exe()?),
        }];
        items.extend(probe.map(|probe| Item {
            at: probe_path(),
            kind: ItemKind::ReadOnly(probe.to_owned()),
        }));
        let scratch = [
            home.clone(),
            workspace.clone(),
            VOLUME.into(),
            format!("/run/user/{}", user.0).into(),
        ];
        items.extend(scratch.map(|at| Item {
            at,
            kind: ItemKind::Scratch,
        }));
        let mut lab = Self {
            variables: variables
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            personal: false,
            programs: Vec::new(),
            not_reproduced: Vec::new(),
            seen_scripts: Default::default(),
            search: Vec::new(),
            brought: Vec::new(),
            home,
            workspace,
            user,
            items,
        };
        for path in SYSTEM.iter().map(Path::new).filter(|path| path.exists()) {
            let kind = match path.read_link() {
                Ok(to) if path.canonicalize().is_ok_and(|real| is_system(&real)) => {
                    ItemKind::Link(to)
                }
                _ => ItemKind::ReadOnly(path.canonicalize()?),
            };
            lab.add(path, kind);
        }
        Ok(lab)
    }

    /// Prepares for a wrapper that puts an empty folder in the home's place. The probe must then be staged outside
    /// the home, and firejail will not do it to `/root` for an ordinary user.
    pub(super) fn expect_private_home(&mut self) {
        let (home, workspace) = (self.home.clone(), self.workspace.clone());
        if workspace.starts_with(&home) {
            self.workspace = OUTSIDE_HOME.into();
            self.not_reproduced.push(format!(
                "the workspace's path, which the sandbox would hide (it is {OUTSIDE_HOME})"
            ));
        }
        if home == Path::new("/root") {
            self.home = NEUTRAL_HOME.into();
            self.set("HOME", NEUTRAL_HOME);
            self.not_reproduced.push(format!(
                "root's home and the profiles in it (the home is {NEUTRAL_HOME})"
            ));
        }
        self.items.retain(|item| {
            item.kind != ItemKind::Scratch || (item.at != home && item.at != workspace)
        });
        for folder in [self.home.clone(), self.workspace.clone()] {
            self.add(&folder, ItemKind::Scratch);
        }
        self.set("PWD", &self.workspace.clone().to_string_lossy());
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    /// Sets what any tool would need in this lab, since a script may start one unseen.
    pub fn set_lab_variables(&mut self) {
        for variable in tools::all()
            .iter()
            .filter_map(|tool| tool.lab_variable.as_ref())
            .filter(|_| os::can_root_lab())
        {
            self.set(&variable.name, &variable.value);
        }
    }

    pub fn bring_extras(&mut self, extras: &Extras) -> Result<()> {
        for path in &extras.expose {
            ensure!(
                path.exists(),
                "--expose {}: there is no such file or folder",
                path.display()
            );
            self.bring(path, "--expose")
                .with_context(|| format!("--expose {}", path.display()))?;
        }
        for given in &extras.variables {
            let inherited = || std::env::var(given).map(|value| (given.as_str(), value));
            let set = given
                .split_once('=')
                .map(|(name, value)| (name, value.to_owned()));
            let (name, value) = set
                .map_or_else(inherited, Ok)
                .with_context(|| format!("--env {given}"))?;
            ensure!(!name.is_empty(), "--env {given}: the variable has no name");
            self.set(name, &value);
            self.account(format!("${name}"), "--env");
        }
        Ok(())
    }

    /// Mounts a real folder writable, at its own path or `at` another.
    pub fn bring_writable(&mut self, folder: &Path, at: Option<&Path>) -> Result<()> {
        ensure!(
            folder.is_dir(),
            "--writable {}: there is no such folder",
            folder.display()
        );
        let real = if at.is_some() {
            folder.canonicalize()?
        } else {
            self.follow_links(&std::path::absolute(folder)?)
        };
        let at = at.unwrap_or(&real).to_owned();
        self.vet(&at)
            .with_context(|| format!("--writable {}", folder.display()))?;
        self.add(&at, ItemKind::Writable(real));
        Ok(())
    }

    /// Brings a real file or folder in read-only, with the links that lead to it, and gives its path in the lab.
    pub fn bring(&mut self, path: &Path, why: &str) -> Result<PathBuf> {
        let path = std::path::absolute(path)?;
        // A pinned tool goes to the same place in every lab, so that no report shows where this machine keeps it.
        if let Some((cache, rest)) =
            tools::cache().and_then(|cache| Some((cache.clone(), path.strip_prefix(cache).ok()?)))
            && let Some(tool) = rest.iter().next()
        {
            let folder = Path::new(PREFIX).join("tools");
            self.add(
                &folder.join(tool),
                ItemKind::ReadOnly(cache.join(tool).canonicalize()?),
            );
            self.account(tool.to_string_lossy().into_owned(), "a pinned tool");
            return Ok(folder.join(rest));
        }
        let real = self.follow_links(&path);
        let covered = |item: &Item| {
            matches!(item.kind, ItemKind::ReadOnly(_) | ItemKind::Writable(_))
                && real.starts_with(&item.at)
        };
        if real == self.workspace {
            // The workspace itself must stay the lab's, to hold the probe and its decoys.
            for entry in real
                .read_dir()?
                .flatten()
                .filter(|entry| entry.path().exists() && entry.file_name() != ".git")
            {
                self.bring(&entry.path(), why)?;
            }
        } else if !self.items.iter().any(covered) {
            self.vet(&real)?;
            self.add(&real, ItemKind::ReadOnly(real.clone()));
            self.account(self.shown(&real), why);
        }
        Ok(path)
    }

    fn vet(&self, at: &Path) -> Result<()> {
        let real_home =
            std::env::var_os("HOME").and_then(|home| Path::new(&home).canonicalize().ok());
        if self.home.starts_with(at) || real_home.is_some_and(|home| home.starts_with(at)) {
            bail!(
                "it holds the whole home folder, of which the lab has its own; name the parts that are needed"
            );
        }
        ensure!(
            !covers_own(at) && !is_kernel(at) && !MADE_UP.iter().any(|file| at == Path::new(file)),
            "the lab has its own {}",
            at.display()
        );
        Ok(())
    }

    /// Gives the lab an empty folder at a real one's path, so that a command which names it can start.
    pub(super) fn stand_in_for(&mut self, folder: &Path) {
        let real = self.follow_links(folder);
        let had = |item: &Item| {
            item.at.starts_with(&real)
                || (item.kind != ItemKind::Scratch && real.starts_with(&item.at))
        };
        if !self.items.iter().any(had) && self.vet(&real).is_ok() {
            self.add(&real, ItemKind::Scratch);
            self.not_reproduced
                .push(format!("the contents of {}", self.shown(&real)));
        }
    }

    /// Reproduces each symbolic link on the way to `path`, and gives the path without them.
    pub(super) fn follow_links(&mut self, path: &Path) -> PathBuf {
        let mut real = PathBuf::new();
        let mut rest: Vec<PathBuf> = path
            .components()
            .rev()
            .map(|part| part.as_os_str().into())
            .collect();
        let mut links = 0;
        while let Some(part) = rest.pop() {
            match part.components().next() {
                Some(Component::ParentDir) => drop(real.pop()),
                Some(Component::CurDir) | None => {}
                _ => real.push(part),
            }
            if let Some(to) = real.read_link().ok().filter(|_| links < 40) {
                links += 1;
                if !is_system(&real)
                    && !is_kernel(&real)
                    && !covers_own(&real)
                    && real != Path::new("/var/run")
                {
                    self.add(&real.clone(), ItemKind::Link(to.clone()));
                }
                real.pop();
                rest.extend(to.components().rev().map(|part| part.as_os_str().into()));
            }
        }
        real
    }

    fn add(&mut self, at: &Path, kind: ItemKind) {
        let item = Item {
            at: at.to_owned(),
            kind,
        };
        if !self.items.contains(&item) {
            self.items.push(item);
        }
    }

    fn account(&mut self, what: String, why: &str) {
        if self.brought.iter().all(|known| known.what != what) {
            self.brought.push(BroughtIn {
                what,
                why: why.to_owned(),
            });
        }
    }

    /// Puts a folder of the lab on its `PATH`.
    pub fn search_in(&mut self, folder: &Path) {
        if !self.search.iter().any(|known| known == folder)
            && !SYSTEM_PATH.iter().any(|known| folder == Path::new(known))
        {
            self.search.push(folder.to_owned());
        }
    }

    pub(super) fn shown(&self, path: &Path) -> String {
        tilde(
            path,
            &std::env::var_os("HOME").map_or_else(|| self.home.clone(), PathBuf::from),
        )
    }

    /// The real things in this lab. They are tools and settings, so a sandbox that mounts them leaks nothing.
    pub fn brought_paths(&self) -> Vec<PathBuf> {
        self.items
            .iter()
            .filter(|item| matches!(item.kind, ItemKind::ReadOnly(_)))
            .map(|item| item.at.clone())
            .collect()
    }

    /// Tells the result what this lab has of the real machine, and what it lacks.
    pub fn describe(&self, record: &mut RowRecord) {
        record.brought_in.clone_from(&self.brought);
        let always = [
            "your environment variables",
            "your firewall and network",
            "your files and running services",
        ];
        record.not_reproduced = always
            .map(String::from)
            .into_iter()
            .chain(self.not_reproduced.clone())
            .collect();
        let used = self.programs.iter().filter_map(|program| {
            tools::of_program(program.file_name()?.to_str()?)?
                .lab_variable
                .as_ref()
        });
        record.notes.extend(
            used.filter(|_| os::can_root_lab())
                .map(|set| format!("the lab set {}={}: {}", set.name, set.value, set.why)),
        );
    }

    /// Why a program that the command may start would not confine in this lab.
    pub fn handicap(&self) -> Option<String> {
        self.programs
            .iter()
            .find_map(|program| super::cannot_run(program))
    }

    pub fn finish(mut self, payload: Payload, destinations: Vec<Destination>) -> Spec {
        let folders = self
            .search
            .iter()
            .map(|folder| folder.to_string_lossy().into_owned());
        let path: Vec<_> = std::iter::once(format!("{PREFIX}/bin"))
            .chain(folders)
            .chain(SYSTEM_PATH.map(String::from))
            .collect();
        self.variables
            .entry("PATH".into())
            .or_insert(path.join(":"));
        // Outer things first, and nothing that the real folder just above it already shows.
        self.items.sort_by(|a, b| a.at.cmp(&b.at));
        let all = self.items.clone();
        self.items.retain(|item| {
            let above = all
                .iter()
                .rfind(|outer| item.at.starts_with(&outer.at) && item.at != outer.at);
            let shown = above.is_some_and(|outer| {
                matches!(outer.kind, ItemKind::ReadOnly(_) | ItemKind::Writable(_))
            });
            !shown || item.at == self.workspace || matches!(item.kind, ItemKind::Writable(_))
        });
        let (rooted, variables) = (os::can_root_lab(), self.variables.into_iter().collect());
        Spec {
            rooted,
            user: self.user,
            home: self.home,
            workspace: self.workspace,
            items: self.items,
            variables,
            destinations,
            payload,
        }
    }
}

pub(super) fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

pub(super) fn is_kernel(path: &Path) -> bool {
    ["/proc", "/sys", "/dev"]
        .iter()
        .any(|folder| path.starts_with(folder))
}

fn covers_own(path: &Path) -> bool {
    OWN.iter()
        .chain([&VOLUME])
        .any(|own| Path::new(own).starts_with(path))
}
