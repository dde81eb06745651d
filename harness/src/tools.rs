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
    /// Its name for people, if that is not the program's.
    title: Option<String>,
    /// The command that installs it, or its makers' page, for a tool without a package.
    install: Option<String>,
    pub package: Option<Package>,
    /// A Node script in the package, which completes the install.
    pub install_script: Option<String>,
    /// It is a coding agent. The user's own copy may be wrapped or logged in, so only the pinned one is used.
    #[serde(default)]
    pub agent: bool,
    /// The folder of the install that holds the program, with `{os}` and `{arch}` as npm spells them.
    bin: Option<String>,
    /// Rows need it only on Linux.
    #[serde(default)]
    linux_only: bool,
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
    /// The flag with which it puts an empty folder in the home's place.
    pub hides_home_with: Option<String>,
}

/// A package's registry and name.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Package {
    Npm(String),
    Pypi(String),
    Cargo(String),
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
            .map(|(name, text)| Tool {
                name,
                ..toml::from_str(text).expect("tool files are tested")
            })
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
    let folder = |name: &str| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let named = if cfg!(windows) {
        "LOCALAPPDATA"
    } else {
        "XDG_CACHE_HOME"
    };
    let base = || folder(named).or_else(|| Some(folder("HOME")?.join(".cache")));
    folder("SANDBOX_MATRIX_TOOLS").or_else(|| Some(base()?.join("sandbox-matrix").join("tools")))
}

pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect()
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    search_path()
        .into_iter()
        .find_map(|folder| os::program_at(folder.join(program)))
}

/// A program by its name: the user's own if they have one and it is no agent, else the pinned one.
pub fn find(program: &str) -> Option<PathBuf> {
    match of_program(program) {
        Some(tool) if tool.agent => tool.pinned(),
        // An ordinary user's PATH may lack the folder of iptables, which every lab and agent has on theirs.
        tool => on_path(program).or_else(|| tool?.pinned()).or_else(|| {
            Some(Path::new("/usr/sbin").join(&tool?.program)).filter(|path| os::is_executable(path))
        }),
    }
}

/// A program by its name or its path.
pub fn locate(program: &str) -> Option<PathBuf> {
    let path = Path::new(program);
    if path.components().count() > 1 {
        os::program_at(path.to_owned())
    } else {
        find(program)
    }
}

impl Tool {
    pub fn title(&self) -> &String {
        self.title.as_ref().unwrap_or(&self.program)
    }

    pub fn is_for_this_system(&self) -> bool {
        !self.linux_only || cfg!(target_os = "linux")
    }

    /// The pinned install's folder, whether or not it exists.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(cache()?.join(format!("{}-{}", self.name, self.version.as_ref()?)))
    }

    /// The pinned program, if it is installed.
    pub fn pinned(&self) -> Option<PathBuf> {
        self.program_in(&self.folder()?)
    }

    /// The program in an install of this tool.
    pub fn program_in(&self, folder: &Path) -> Option<PathBuf> {
        let os = std::env::consts::OS
            .replace("macos", "darwin")
            .replace("windows", "win32");
        let arch = std::env::consts::ARCH
            .replace("x86_64", "x64")
            .replace("aarch64", "arm64");
        let own = self
            .bin
            .as_ref()
            .map(|bin| bin.replace("{os}", &os).replace("{arch}", &arch));
        let mut folders = own
            .as_deref()
            .into_iter()
            .chain(["bin", "node_modules/.bin"]);
        folders.find_map(|bin| os::program_at(folder.join(bin).join(&self.program)))
    }

    /// How to get it.
    pub fn advice(&self) -> String {
        match &self.install {
            Some(page) if page.starts_with("https://") => format!("get it from {page}"),
            Some(command) => format!("install it with `{command}`"),
            None => format!(
                "install it with `sandbox-matrix install --rows {}`",
                self.name
            ),
        }
    }

    /// What is missing for this tool to run, with the command that installs it.
    pub fn missing(&self) -> Option<String> {
        if find(&self.program).is_none() {
            return Some(format!(
                "{} is not installed; {}",
                self.program,
                self.advice()
            ));
        }
        let absent = self
            .needs
            .iter()
            .filter(|_| cfg!(target_os = "linux"))
            .find(|need| find(need).is_none())?;
        let how = of_program(absent)
            .map(|tool| format!("; {}", tool.advice()))
            .unwrap_or_default();
        Some(format!(
            "{} needs {absent}, which is not installed{how}",
            self.program
        ))
    }
}

/// The version in the `package.json` of an npm program. Some print another one, and all are slow to ask.
pub fn package_version(program: &Path) -> Option<String> {
    let real = program
        .canonicalize()
        .ok()
        .filter(|real| real.iter().any(|part| part == "node_modules"))?;
    let version = |folder: &Path| {
        let package: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
        Some(package["version"].as_str()?.to_owned())
    };
    real.ancestors().find_map(version)
}

/// The first word of a program's output that looks like a version.
pub fn version_in(output: &str) -> Option<String> {
    let mut words = output
        .split_whitespace()
        .map(|word| word.trim_start_matches('v').trim_end_matches([',', '.']));
    words
        .find(|word| {
            word.contains('.')
                && word.len() < 40
                && word.starts_with(|first: char| first.is_ascii_digit())
        })
        .map(String::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_tool_file_loads_and_every_need_has_one() {
        for tool in super::all() {
            assert_ne!(
                tool.install.is_some(),
                tool.package.is_some(),
                "{}",
                tool.name
            );
            // The advice for a pinned tool names the row of the same name.
            let has_row = crate::rows::built_in()
                .unwrap()
                .iter()
                .any(|row| row.name.as_str() == tool.name);
            assert!(
                tool.package.is_none() || (has_row && tool.version.is_some()),
                "{}",
                tool.name
            );
            assert!(
                tool.needs
                    .iter()
                    .all(|need| super::of_program(need).is_some()),
                "{}",
                tool.name
            );
        }
    }
}
