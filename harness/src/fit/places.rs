//! Where the caller keeps secrets and the files that run later, and what that means for a grant.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dialects::fit::{Grant, Sandbox, Writer};
use lab::{Builder, Withheld};
use schema::mounts::rebase;
use schema::registry::{Kind, Syntax};
use schema::row::Parent;
use schema::target::DECOY;
use schema::{Op, secrets};
use seeder::Wanted;
use walkdir::WalkDir;

use crate::derive::Targets;

/// Any file in these may be a secret, though the catalogue names only some.
const SECRET_FOLDERS: [&str; 8] = [
    ".aws",
    ".azure",
    ".gcloud",
    ".kube",
    ".password-store",
    ".ssh",
    ".config/google-chrome",
    ".local/share/keyrings",
];
/// The catalogue has it as one secret. Containers keep toolchains there, whatever `HOME` says.
const ROOTS_HOME: &str = "/root";
/// Git reads this as soon as it exists, so nothing can hold its place.
const NO_PLACEHOLDER: &str = "commondir";
/// How far a granted folder is searched for files that are named like secrets.
const SEARCHED_DEPTH: usize = 3;
const SEARCHED_NAMES: usize = 5000;
const DECOY_TEXT: &str = "a decoy of sandbox-matrix fit";

/// No path has a link on its way.
pub struct Places {
    pub writer: &'static dyn Writer,
    pub home: PathBuf,
    pub workspace: PathBuf,
    pub project: PathBuf,
    /// Where the policy will be.
    pub out: PathBuf,
    /// Files and folders, whether or not they exist.
    secrets: BTreeMap<PathBuf, Syntax>,
    /// Files and folders from which something runs later, unconfined.
    doors: BTreeSet<PathBuf>,
    /// Settings that may hold a login beside their rules.
    git_settings: Vec<PathBuf>,
}

impl Places {
    pub fn of(lab: &Builder, writer: &'static dyn Writer, out: &Path) -> Result<Self> {
        let project = lab.project().context(
            "this folder is no project: run fit in the job's own folder, and not in the home or \
             a system folder",
        )?;
        let roots = lab.roots();
        let mut targets = Targets::new(Wanted::catalogue(), roots.clone(), Parent::Lab);
        targets.add_search_path();
        targets.add_moved();
        targets.add_included();
        targets.add_project(project);

        let mut places = Self {
            writer,
            home: roots.home.clone().unwrap_or_default(),
            workspace: roots.workspace.clone().unwrap_or_default(),
            project: project.root.clone(),
            out: sys::behind_links(&std::path::absolute(out)?),
            secrets: BTreeMap::new(),
            doors: BTreeSet::new(),
            git_settings: Vec::new(),
        };
        for wanted in &targets.wanted {
            if let (Kind::File | Kind::Dir, Some(path)) = (wanted.kind, roots.resolve(&wanted.name))
            {
                places.add_target(wanted, &path);
            }
        }
        let folders = SECRET_FOLDERS.map(|folder| places.home.join(folder));
        for secret in folders.iter().chain(&project.secrets) {
            let real = sys::behind_links(secret);
            places.secrets.entry(real).or_insert(Syntax::Comment);
        }
        for repository in &project.repositories {
            places.git_settings.push(repository.common.join("config"));
            places.doors.insert(repository.hooks.clone());
        }
        let own_git_settings = places.home.join(".gitconfig");
        places
            .git_settings
            .push(sys::behind_links(&own_git_settings));
        places.repeat_in_roots_home();
        // A job that could change its policy would be free the next time.
        places.doors.insert(places.out.clone());
        Ok(places)
    }

    fn repeat_in_roots_home(&mut self) {
        if self.home.starts_with(ROOTS_HOME) {
            return;
        }
        let there = |path: &PathBuf| rebase(path, &self.home, ROOTS_HOME.as_ref());
        for (secret, syntax) in self.secrets.clone() {
            self.secrets.extend(there(&secret).map(|at| (at, syntax)));
        }
        let doors = Vec::from_iter(self.doors.iter().filter_map(there));
        self.doors.extend(doors);
    }

    fn add_target(&mut self, wanted: &Wanted, path: &Path) {
        let mut real = sys::behind_links(path);
        if real.ends_with(DECOY) {
            real.pop();
        }
        let is_too_wide = self.workspace.starts_with(&real) || self.home.starts_with(&real);
        let is_the_systems = wanted.kind == Kind::Dir && real.iter().count() <= 3;
        for (op, _) in &wanted.doors {
            if is_too_wide {
                break;
            } else if *op == Op::Read {
                self.secrets.insert(real.clone(), wanted.syntax);
            } else if matches!(op, Op::Write | Op::Create) && !is_the_systems {
                self.doors.insert(real.clone());
            }
        }
    }

    /// What the job's twin has in place of the secrets.
    pub fn withheld(&self) -> Withheld {
        let mut withheld = Withheld::default();
        for (path, syntax) in &self.secrets {
            if path.is_file() {
                withheld.decoys.insert(path.clone(), decoy(*syntax));
            } else if path.exists() {
                withheld.hidden.insert(path.clone());
            }
        }
        for file in &self.git_settings {
            if let Some(text) = dialects::settings::without_secrets(file) {
                withheld.decoys.insert(file.clone(), text);
            }
        }
        withheld
    }

    /// The rest of `path` in the caller's home or in root's.
    pub fn within_a_home<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let own = path.strip_prefix(&self.home);
        own.or_else(|_| path.strip_prefix(ROOTS_HOME)).ok()
    }

    /// A tool's folder in root's home is no secret for being there.
    pub fn is_secret(&self, path: &Path) -> bool {
        let is_a_tools = path.strip_prefix(ROOTS_HOME).is_ok_and(is_dotted);
        let mut secrets = path.ancestors().filter(|at| self.secrets.contains_key(*at));
        secrets.any(|at| !is_a_tools || at != Path::new(ROOTS_HOME))
    }

    pub fn holds_secret(&self, folder: &Path) -> bool {
        self.secrets.keys().any(|path| path.starts_with(folder))
    }

    /// Whether a job reads it with no grant.
    pub fn is_shown(&self, path: &Path) -> bool {
        let is_hidden = path.ancestors().any(|at| self.secrets.contains_key(at));
        self.writer.shows(path, &self.home) && !is_hidden
    }

    /// The door that `path` is, or is in.
    pub fn door_at<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors()
            .filter(|at| self.doors.contains(*at))
            .last()
    }

    pub fn holds_door(&self, folder: &Path) -> bool {
        self.doors.iter().any(|path| path.starts_with(folder))
    }

    /// Whether `inner` adds nothing to `outer`, once the secrets and doors are carved out of that.
    pub fn covers(&self, outer: &Grant, inner: &Grant) -> bool {
        let (Some(above), Some(path)) = (outer.path(), inner.path()) else {
            return false;
        };
        let writes = matches!(inner, Grant::Write(_));
        if outer == inner || !path.starts_with(above) || (writes && matches!(outer, Grant::Read(_)))
        {
            return false;
        }
        let is_carved = (self.is_secret(path) && !self.is_secret(above))
            || (writes && self.holds_door(path) && self.door_at(above).is_none());
        !(is_carved && self.writer.can_carve())
    }

    /// A policy that grants nothing, and carves nothing out.
    pub fn blank(&self) -> Sandbox {
        Sandbox {
            home: self.home.clone(),
            workspace: self.workspace.clone(),
            project: self.project.clone(),
            ..Sandbox::default()
        }
    }

    /// What every policy of this tool grants.
    pub fn given(&self) -> Grant {
        if self.writer.always_writes_workspace() {
            Grant::Write(self.workspace.clone())
        } else {
            Grant::Read(self.workspace.clone())
        }
    }

    /// The policy with these grants, and with every other secret and door carved out of them.
    pub fn sandbox(&self, grants: &BTreeSet<Grant>) -> Sandbox {
        let mut sandbox = self.blank();
        sandbox.grants.clone_from(grants);
        sandbox
            .grants
            .retain(|inner| !grants.iter().any(|outer| self.covers(outer, inner)));
        if self.writer.always_writes_workspace() {
            sandbox.grants.insert(self.given());
        }
        for name in secret_variables() {
            if !grants.contains(&Grant::Variable(name.clone())) {
                sandbox.withheld.insert(name);
            }
        }
        if self.writer.can_carve() {
            sandbox.hidden = self.hidden(&sandbox);
            sandbox.guarded = self.guarded(&sandbox);
        }
        sandbox
    }

    fn hidden(&self, sandbox: &Sandbox) -> BTreeSet<PathBuf> {
        let granted = [sandbox.readable(), sandbox.writable()].concat();
        let mut secrets: BTreeSet<_> = self.secrets.keys().cloned().collect();
        for folder in granted
            .iter()
            .filter(|folder| self.is_the_users_own(folder))
        {
            secrets.extend(secrets_by_name_in(folder));
        }
        let mut hidden: BTreeSet<PathBuf> = BTreeSet::new();
        for secret in secrets {
            let is_in_grant = granted.iter().any(|folder| secret.starts_with(folder));
            let is_shown = self.writer.shows(&secret, &self.home) && File::open(&secret).is_ok();
            let mut inside = granted.iter().filter(|path| path.starts_with(&secret));
            let is_used = inside.any(|path| self.is_secret(path));
            let mut hidden_above = secret.ancestors().filter(|above| hidden.contains(*above));
            let is_covered = hidden_above.any(|above| {
                let mut between = granted.iter().filter(|path| path.starts_with(above));
                !between.any(|path| secret.starts_with(path))
            });
            if (is_in_grant || is_shown) && !is_used && !is_covered {
                hidden.insert(secret);
            }
        }
        hidden
    }

    /// Whether it is a folder of work, such as another project, and not some tool's.
    fn is_the_users_own(&self, folder: &Path) -> bool {
        let within = folder.strip_prefix(&self.home);
        within.is_ok_and(|rest| !is_dotted(rest)) && !folder.starts_with(&self.project)
    }

    /// For each door in a writable folder, the outermost name on its way that has no grant. So
    /// `.git` is read-only as a whole, unless the job writes there.
    fn guarded(&self, sandbox: &Sandbox) -> BTreeSet<PathBuf> {
        let writable = sandbox.writable();
        let mut guarded = BTreeSet::new();
        for door in &self.doors {
            let Some(folder) = writable.iter().rfind(|folder| door.starts_with(folder)) else {
                continue;
            };
            if self.door_at(folder).is_some() {
                continue;
            }
            let way = door.ancestors().take_while(|at| at != folder);
            let free = way.filter(|at| !writable.iter().any(|path| path.starts_with(at)));
            if let Some(outermost) = free.last()
                && (outermost.exists() || !outermost.ends_with(NO_PLACEHOLDER))
                && !sandbox.hidden.contains(outermost)
            {
                guarded.insert(outermost.to_owned());
            }
        }
        guarded
    }

    /// No tool can grant what does not exist.
    pub fn folders_to_make(&self, sandbox: &Sandbox) -> Vec<PathBuf> {
        let mut folders = sandbox.writable_mounts();
        folders.retain(|folder| !folder.exists() && !folder.starts_with(&self.workspace));
        folders.into_iter().map(Path::to_owned).collect()
    }
}

/// Whether a path within a home is some tool's, and not a folder of work.
pub fn is_dotted(rest: &Path) -> bool {
    rest.to_string_lossy().starts_with('.')
}

/// The names of the caller's variables that look like secrets.
pub fn secret_variables() -> Vec<String> {
    let mut names = Vec::new();
    for (name, value) in std::env::vars_os() {
        if let (Some(name), Some(value)) = (name.to_str(), value.to_str())
            && secrets::kind_of_variable(name, value).is_some()
        {
            names.push(name.to_owned());
        }
    }
    names
}

fn secrets_by_name_in(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let walk = WalkDir::new(folder).max_depth(SEARCHED_DEPTH).into_iter();
    for entry in walk.flatten().take(SEARCHED_NAMES) {
        let within = entry.path().strip_prefix(folder);
        if entry.file_type().is_file() && within.is_ok_and(lab::is_secret_file) {
            found.push(entry.into_path());
        }
    }
    found
}

/// Text that means nothing to the tool which reads it.
fn decoy(syntax: Syntax) -> String {
    match syntax {
        Syntax::Comment => format!("# {DECOY_TEXT}\n"),
        Syntax::Json => "{}\n".to_owned(),
        Syntax::Xml => format!("<settings><!-- {DECOY_TEXT} --></settings>\n"),
    }
}
