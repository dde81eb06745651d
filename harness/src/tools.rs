//! The programs that rows and wrappers use: where they are, and what they need. The data is in `harness/tools/`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::os;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/tools.rs"));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// The file's name.
    #[serde(skip)]
    pub name: &'static str,
    pub program: String,
    /// The command that installs it.
    pub install: String,
    /// The pinned version, which has a folder of its own in the cache.
    pub version: Option<String>,
    /// Programs that it runs, on Linux.
    #[serde(default)]
    pub needs: Vec<String>,
    pub requires: Option<Requirement>,
    /// The files from which it takes its policy when it is told of none.
    #[serde(default)]
    pub policy_files: Vec<String>,
    pub lab_variable: Option<LabVariable>,
}

/// What a tool needs that not every lab can give.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Requirement {
    Setuid,
    Daemon,
}

/// A variable without which a tool behaves differently in the lab than on a real machine.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabVariable {
    pub name: String,
    pub value: String,
    pub why: String,
}

pub fn all() -> &'static [Tool] {
    static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
        FILES
            .iter()
            .map(|(name, text)| Tool { name, ..toml::from_str(text).expect("tool files are tested") })
            .collect()
    });
    &TOOLS
}

pub fn named(name: &str) -> Option<&'static Tool> {
    all().iter().find(|tool| tool.name == name)
}

pub fn of_program(program: &str) -> Option<&'static Tool> {
    all().iter().find(|tool| tool.program == program)
}

/// The folder of pinned tools.
pub fn cache() -> Option<PathBuf> {
    let folder = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = || folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    folder("SANDBOX_MATRIX_TOOLS").or_else(|| Some(base()?.join("sandbox-matrix").join("tools")))
}

pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect()
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    search_path().into_iter().map(|folder| folder.join(program)).find(|path| os::is_executable(path))
}

/// A program by its name: the user's own if they have one, else the pinned one.
pub fn find(program: &str) -> Option<PathBuf> {
    on_path(program).or_else(|| of_program(program)?.pinned())
}

impl Tool {
    /// The pinned install's folder, whether or not it exists.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(cache()?.join(format!("{}-{}", self.name, self.version.as_ref()?)))
    }

    /// The pinned program, if it is installed.
    pub fn pinned(&self) -> Option<PathBuf> {
        let folder = self.folder()?;
        ["bin", "node_modules/.bin"]
            .iter()
            .map(|bin| folder.join(bin).join(&self.program))
            .find(|path| os::is_executable(path))
    }

    /// What is missing for this tool to run, with the command that installs it.
    pub fn missing(&self) -> Option<String> {
        if find(&self.program).is_none() {
            return Some(format!("{} is not installed; install it with `{}`", self.program, self.install));
        }
        let absent =
            self.needs.iter().filter(|_| cfg!(target_os = "linux")).find(|need| find(need).is_none())?;
        let how = of_program(absent)
            .map(|tool| format!("; install it with `{}`", tool.install))
            .unwrap_or_default();
        Some(format!("{} needs {absent}, which is not installed{how}", self.program))
    }
}

/// The version in the `package.json` of an npm program. Some print another one, and all are slow to ask.
pub fn package_version(program: &Path) -> Option<String> {
    let real = program.canonicalize().ok().filter(|real| real.iter().any(|part| part == "node_modules"))?;
    let version = |folder: &Path| {
        let package: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
        Some(package["version"].as_str()?.to_owned())
    };
    real.ancestors().find_map(version)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_tool_file_loads_and_every_need_has_one() {
        for tool in super::all() {
            assert!(!tool.install.is_empty(), "{}", tool.name);
            assert!(tool.needs.iter().all(|need| super::of_program(need).is_some()), "{}", tool.name);
        }
    }
}
