//! Paths that mean the same on every host, such as `~/.ssh/id_rsa`, and the folders that they
//! start from.

use std::fmt;
use std::path::{Path, PathBuf};

/// The variables that the registry's paths start from.
const ROOT_VARIABLES: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "LOCALAPPDATA",
        "ProgramFiles",
        "SystemRoot",
        "TEMP",
    ]
} else if cfg!(target_os = "macos") {
    &["SSH_AUTH_SOCK", "TMPDIR"]
} else {
    &["XDG_RUNTIME_DIR", "SSH_AUTH_SOCK"]
};

/// The variable that names the home folder.
pub const HOME_VARIABLE: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

/// Where a path starts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// `~`
    Home,
    /// `.`
    Workspace,
    /// `..`, the folder that holds the workspace.
    AboveWorkspace,
    /// `$NAME`
    Variable(String),
    /// The path is whole as it is.
    Absolute,
}

/// A path as doors spell it: a root, and the rest with forward slashes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RootedPath {
    pub root: Root,
    /// What follows the root, with its leading slash. It is empty for the root itself.
    pub rest: String,
}

impl RootedPath {
    /// Reads a path. Text that starts from no root, such as `notes.txt`, gives `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let (first, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let (root, rest) = match first {
            "~" => (Root::Home, rest),
            "." => (Root::Workspace, rest),
            ".." => (Root::AboveWorkspace, rest),
            _ if is_absolute_somewhere(text) => (Root::Absolute, text),
            _ => (Root::Variable(first.strip_prefix('$')?.to_owned()), rest),
        };
        let rest = rest.to_owned();
        Some(Self { root, rest })
    }
}

/// A report may come from another system than the one that reads it.
fn is_absolute_somewhere(text: &str) -> bool {
    match text.as_bytes() {
        [b'/' | b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

impl fmt::Display for RootedPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rest = &self.rest;
        match &self.root {
            Root::Home => write!(formatter, "~{rest}"),
            Root::Workspace => write!(formatter, ".{rest}"),
            Root::AboveWorkspace => write!(formatter, "..{rest}"),
            Root::Variable(name) => write!(formatter, "${name}{rest}"),
            Root::Absolute => formatter.write_str(rest),
        }
    }
}

/// The folders that rooted paths start from, on one host.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Roots {
    pub home: Option<PathBuf>,
    pub workspace: Option<PathBuf>,
    /// Variables such as `XDG_RUNTIME_DIR`, with their values.
    pub variables: Vec<(String, PathBuf)>,
}

impl Roots {
    /// The roots that this process's environment gives.
    pub fn from_environment() -> Self {
        let mut variables = Vec::new();
        for name in ROOT_VARIABLES {
            if let Some(value) = absolute_path_in(name) {
                variables.push(((*name).to_owned(), value));
            }
        }
        Self {
            home: absolute_path_in(HOME_VARIABLE),
            workspace: std::env::current_dir().ok(),
            variables,
        }
    }

    /// Where `path` is, unless it starts from a root that this host lacks.
    pub fn locate(&self, path: &RootedPath) -> Option<PathBuf> {
        let root: &Path = match &path.root {
            Root::Home => self.home.as_deref()?,
            Root::Workspace => self.workspace.as_deref()?,
            Root::AboveWorkspace => self.workspace.as_deref()?.parent()?,
            Root::Variable(wanted) => &self.variables.iter().find(|(name, _)| name == wanted)?.1,
            Root::Absolute => return Some(PathBuf::from(&path.rest)),
        };
        let mut located = root.to_owned();
        located.extend(path.rest.split('/').filter(|part| !part.is_empty()));
        Some(located)
    }

    /// As [`Roots::locate`], for a path as it is spelled. One with no root stays as it is.
    pub fn resolve(&self, name: &str) -> Option<PathBuf> {
        match RootedPath::parse(name) {
            Some(path) => self.locate(&path),
            None => Some(PathBuf::from(name)),
        }
    }
}

fn absolute_path_in(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable)?);
    path.is_absolute().then_some(path)
}

/// `path` with the home folder written as `~`.
pub fn tilde(path: &Path, home: &Path) -> String {
    match crate::mounts::rebase(path, home, Path::new("~")) {
        Some(short) => short
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"),
        None => path.to_string_lossy().into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_resolve_from_their_roots() {
        let roots = Roots {
            home: Some("/h".into()),
            workspace: Some("/h/w".into()),
            variables: Vec::new(),
        };
        assert_eq!(
            roots.resolve("~/.ssh/id_rsa"),
            Some("/h/.ssh/id_rsa".into())
        );
        assert_eq!(roots.resolve("../.env"), Some("/h/.env".into()));
        assert_eq!(roots.resolve("$XDG_RUNTIME_DIR/bus"), None);
    }

    #[test]
    fn every_variable_that_the_registry_starts_from_is_read() {
        for entry in crate::registry::targets() {
            if let Some(Root::Variable(name)) = RootedPath::parse(entry.name).map(|path| path.root)
            {
                assert!(ROOT_VARIABLES.contains(&name.as_str()), "{name}");
            }
        }
    }
}
