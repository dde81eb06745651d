//! Collects what one lab will hold, and the account of it that a result gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dialects::Obstacle;
use dialects::tool::{self, LabVariable, PrivateHome};
use schema::manifest::Destination;
use schema::paths::{Roots, tilde};
use schema::row::BroughtIn;

use crate::error::Error;
use crate::layout::{self, NEUTRAL_HOME, PREFIX, VOLUME};
use crate::spec::{Item, ItemKind, Payload, Spec, User};
use crate::twin::{Caller, Project, Twin};
use crate::{os, requirements};

const RUNTIME_FOLDER: &str = "XDG_RUNTIME_DIR";
const KEY_AGENT: &str = "SSH_AUTH_SOCK";
const OUTSIDE_HOME: &str = "/srv/project";
const SYSTEM_PATH: [&str; 6] = [
    "/usr/local/sbin",
    "/usr/local/bin",
    "/usr/sbin",
    "/usr/bin",
    "/sbin",
    "/bin",
];
const NOT_IN_A_NEUTRAL_LAB: [&str; 3] = [
    "your environment variables",
    "your firewall and network",
    "your files and running services",
];
const NOT_IN_A_TWIN: [&str; 3] = [
    "your secrets, and the variables that nothing names",
    "your firewall and network",
    "your running services, and the files outside the project that nothing names",
];

/// A lab that is being planned. Nothing exists until its [`Spec`] is entered.
pub struct Builder {
    pub(crate) workspace: PathBuf,
    has_callers_workspace: bool,
    /// Set if it stands for the caller's machine.
    pub(crate) twin: Option<Twin>,
    /// Every program that the command may start, as found on the real machine.
    pub(crate) programs: Vec<PathBuf>,
    /// The releases that were asked for. No other copy of their programs is brought in by name.
    pub(crate) asked: Vec<&'static tool::Tool>,
    pub(crate) seen_scripts: BTreeSet<PathBuf>,
    pub(crate) home: PathBuf,
    user: User,
    pub(crate) items: Vec<Item>,
    variables: BTreeMap<String, String>,
    search: Vec<PathBuf>,
    searched_last: Vec<PathBuf>,
    brought: Vec<BroughtIn>,
    not_reproduced: Vec<String>,
}

impl Builder {
    /// A lab that is the same for everyone.
    pub fn neutral(probe: Option<&Path>) -> Result<Self, Error> {
        Self::new(NEUTRAL_HOME.into(), None, User::made_up(), probe)
    }

    /// A twin: a lab that has the caller's home and workspace at their paths, and their project.
    pub fn like_caller(probe: &Path) -> Result<Self, Error> {
        // Each row has a lab of its own, and one search of a large project is enough.
        static PROJECT: OnceLock<Option<Project>> = OnceLock::new();

        let caller = Caller::find();
        let home = caller.home.unwrap_or_else(|| NEUTRAL_HOME.into());
        let workspace = caller.workspace;
        let mut lab = Self::new(home, workspace.clone(), os::ordinary_user(), Some(probe))?;
        if let Some(named) = caller.named_home {
            lab.follow_links(&named);
            lab.set("HOME", &named.to_string_lossy());
        }
        lab.not_reproduced = NOT_IN_A_TWIN.map(String::from).to_vec();
        let twin = Twin {
            project: PROJECT
                .get_or_init(|| Project::find(&workspace?, &lab.home))
                .clone(),
            ..Twin::default()
        };
        if let Some(project) = &twin.project {
            lab.account(
                lab.shown(&project.root),
                "your project, without its secrets",
            );
        }
        lab.twin = Some(twin);
        if !lab.has_callers_workspace {
            let workspace = lab.shown(&lab.workspace);
            lab.lacks(format!(
                "your working folder (the workspace is {workspace})"
            ));
        }
        Ok(lab)
    }

    fn new(
        home: PathBuf,
        workspace: Option<PathBuf>,
        user: User,
        probe: Option<&Path>,
    ) -> Result<Self, Error> {
        os::require_lab()?;
        let mut lab = Self {
            has_callers_workspace: workspace.is_some(),
            workspace: workspace.unwrap_or_else(|| layout::workspace_in(&home)),
            twin: None,
            programs: Vec::new(),
            asked: Vec::new(),
            seen_scripts: BTreeSet::new(),
            home,
            user,
            items: Vec::new(),
            variables: BTreeMap::new(),
            search: Vec::new(),
            searched_last: Vec::new(),
            brought: Vec::new(),
            not_reproduced: NOT_IN_A_NEUTRAL_LAB.map(String::from).to_vec(),
        };
        let harness = std::env::current_exe().map_err(Error::OwnProgram)?;
        lab.add(&layout::harness_path(), ItemKind::ReadOnly(harness));
        if let Some(probe) = probe {
            lab.add(&layout::probe_path(), ItemKind::ReadOnly(probe.to_owned()));
        }
        lab.add_home_and_workspace();
        lab.add(VOLUME.as_ref(), ItemKind::Scratch);
        lab.add_login();
        lab.add_system()?;
        Ok(lab)
    }

    fn add_home_and_workspace(&mut self) {
        let workspace = self.workspace.clone();
        self.add(&self.home.clone(), ItemKind::Scratch);
        self.add(&workspace, ItemKind::Scratch);
        self.set("PWD", &workspace.to_string_lossy());
    }

    /// What a login gives a user.
    fn add_login(&mut self) {
        let runtime = format!("/run/user/{}", self.user.id);
        let name = self.user.name.clone();
        self.add(runtime.as_ref(), ItemKind::Scratch);
        self.set(RUNTIME_FOLDER, &runtime);
        self.set("HOME", &self.home.clone().to_string_lossy());
        self.set("USER", &name);
        self.set("LOGNAME", &name);
        self.set("SHELL", "/bin/bash");
        self.set("LANG", "C.UTF-8");
        self.set(KEY_AGENT, "/tmp/ssh-forwarded/agent.sock");
    }

    fn add_system(&mut self) -> Result<(), Error> {
        for path in layout::system_paths() {
            if !path.exists() {
                continue;
            }
            let real = real_path(path)?;
            match path.read_link() {
                Ok(to) if layout::is_system(&real) => self.add(path, ItemKind::Link(to)),
                Ok(_) | Err(_) => self.add(path, ItemKind::ReadOnly(real)),
            }
        }
        Ok(())
    }

    /// Prepares for a wrapper that puts an empty folder in the home's place. The probe must then be
    /// staged outside the home.
    pub(crate) fn expect_private_home(&mut self, private: &PrivateHome) {
        self.items.retain(|item| {
            item.kind != ItemKind::Scratch || (item.at != self.home && item.at != self.workspace)
        });
        if self.workspace.starts_with(&self.home) {
            self.workspace = OUTSIDE_HOME.into();
            self.has_callers_workspace = false;
            self.twin = Some(Twin::default());
            self.lacks(format!(
                "the workspace's path, which the sandbox would hide (it is {OUTSIDE_HOME})"
            ));
        }
        if private.refused_for.as_ref() == Some(&self.home) {
            let owner = self.home.file_name().unwrap_or_default().display();
            self.lacks(format!(
                "{owner}'s home and the profiles in it (the home is {NEUTRAL_HOME})"
            ));
            self.home = NEUTRAL_HOME.into();
            self.set("HOME", NEUTRAL_HOME);
        }
        self.add_home_and_workspace();
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// Sets what any tool would need in this lab, since a script may start one unseen.
    pub fn set_lab_variables(&mut self) {
        for variable in tool::all().iter().filter_map(lab_variable) {
            self.set(&variable.name, &variable.value);
        }
    }

    pub(crate) fn add(&mut self, at: &Path, kind: ItemKind) {
        let item = Item {
            at: at.to_owned(),
            kind,
        };
        if !self.items.contains(&item) {
            self.items.push(item);
        }
    }

    /// Notes something that the lab has of the real machine.
    pub fn account(&mut self, what: String, why: &str) {
        if self.brought.iter().all(|known| known.what != what) {
            let why = why.to_owned();
            self.brought.push(BroughtIn { what, why });
        }
    }

    /// Notes something of the real machine that the lab does not reproduce.
    pub fn lacks(&mut self, what: String) {
        if !self.not_reproduced.contains(&what) {
            self.not_reproduced.push(what);
        }
    }

    /// Puts a folder of the lab on its `PATH`.
    pub(crate) fn search_in(&mut self, folder: &Path) {
        let is_known = self.search.iter().any(|known| known == folder)
            || SYSTEM_PATH.iter().any(|known| folder == Path::new(known));
        if !is_known {
            self.search.push(folder.to_owned());
        }
    }

    /// Puts a folder of the lab before the others on its `PATH`.
    pub(crate) fn search_first_in(&mut self, folder: &Path) {
        self.search.retain(|known| known != folder);
        self.search.insert(0, folder.to_owned());
    }

    /// Puts a folder of the caller's `PATH` at the end of the lab's.
    pub fn search_last_in(&mut self, folder: &Path) {
        self.searched_last.push(folder.to_owned());
    }

    /// Whether the workspace is at the caller's working folder.
    pub fn has_callers_workspace(&self) -> bool {
        self.has_callers_workspace
    }

    /// The folders from which the lab's targets start.
    pub fn roots(&self) -> Roots {
        let mut variables = Vec::new();
        for name in [RUNTIME_FOLDER, KEY_AGENT] {
            variables.push((name.to_owned(), PathBuf::from(&self.variables[name])));
        }
        Roots {
            home: Some(self.home.clone()),
            workspace: Some(self.workspace.clone()),
            variables,
        }
    }

    /// A path as the caller would write it.
    pub fn shown(&self, path: &Path) -> String {
        match std::env::var_os("HOME") {
            Some(home) => tilde(path, home.as_ref()),
            None => tilde(path, &self.home),
        }
    }

    /// What the lab has of the real machine, for people to read.
    pub fn brought_in(&self) -> &[BroughtIn] {
        &self.brought
    }

    /// What the lab lacks of the real machine, for people to read.
    pub fn not_reproduced(&self) -> &[String] {
        &self.not_reproduced
    }

    /// The variables that the lab sets for the sake of the tools which it holds.
    pub fn tool_variables(&self) -> Vec<&'static LabVariable> {
        let tools = self.programs.iter().filter_map(|path| tool::of_path(path));
        tools.filter_map(lab_variable).collect()
    }

    /// Why a program that the command may start would not confine in this lab.
    pub fn obstacle(&self) -> Option<Obstacle> {
        self.programs
            .iter()
            .find_map(|program| requirements::cannot_run(program))
    }

    /// The lab, whose stand-in internet also answers for `destinations`.
    pub fn finish(mut self, payload: Payload, destinations: Vec<Destination>) -> Spec {
        let path = self.search_path();
        self.variables.entry("PATH".into()).or_insert(path);
        self.finish_twin();
        Spec {
            items: needed_among(self.items, &self.workspace),
            has_callers_workspace: self.has_callers_workspace,
            rooted: os::can_root_lab(),
            user: self.user,
            home: self.home,
            workspace: self.workspace,
            variables: self.variables,
            destinations,
            payload,
        }
    }

    fn search_path(&self) -> String {
        let mut folders = vec![format!("{PREFIX}/bin")];
        for folder in &self.search {
            folders.push(folder.to_string_lossy().into_owned());
        }
        folders.extend(SYSTEM_PATH.map(String::from));
        for folder in &self.searched_last {
            folders.push(folder.to_string_lossy().into_owned());
        }
        folders.join(":")
    }
}

/// Puts outer things first, and leaves out what the real folder just above shows already.
fn needed_among(mut items: Vec<Item>, workspace: &Path) -> Vec<Item> {
    items.sort_by(|a, b| a.at.cmp(&b.at));
    let mut needed: Vec<Item> = Vec::new();
    let mut enclosing: Vec<usize> = Vec::new();
    for item in items {
        enclosing.retain(|outer| item.at.starts_with(&needed[*outer].at));
        let mut outers = enclosing.iter().map(|outer| &needed[*outer]);
        let above = outers.rfind(|outer| outer.at != item.at);
        let is_shown = above.is_some_and(|outer| outer.source().is_some() && !outer.is_overlay());
        let takes_writes = item.is_overlay() || matches!(item.kind, ItemKind::Writable(_));
        if !is_shown || item.at == workspace || takes_writes {
            enclosing.push(needed.len());
            needed.push(item);
        }
    }
    needed
}

/// Only root's lab runs the setuid tools that need a variable.
pub(crate) fn lab_variable(tool: &tool::Tool) -> Option<&LabVariable> {
    if os::can_root_lab() {
        tool.lab_variable.as_ref()
    } else {
        None
    }
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Error> {
    std::path::absolute(path).map_err(Error::disk("find", path))
}

pub(crate) fn real_path(path: &Path) -> Result<PathBuf, Error> {
    path.canonicalize().map_err(Error::disk("find", path))
}
