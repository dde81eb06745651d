//! Finds what a command line needs from the real machine: its programs, their installs, the settings files
//! that it names, and the policy files that its tools read by default.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use schema::registry::{self, Kind, Roots};

use super::builder::{Builder, is_kernel, is_system};
use crate::{os, tools};

/// Only this much of a script is searched for the programs and files that it names.
const MAX_SCRIPT: u64 = 64 << 10;
/// Folders in the home where any file may be a secret.
const SECRET_FOLDERS: [&str; 7] = [
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".azure",
    ".password-store",
    ".config/gcloud",
];

impl Builder {
    /// Brings in what `words` needs, and gives the command as it is spelled in the lab.
    pub fn bring_command(&mut self, words: &[String]) -> Result<Vec<String>> {
        let has = |wanted: &str| {
            words
                .iter()
                .any(|word| word.rsplit('/').next() == Some(wanted))
        };
        if tools::all()
            .iter()
            .any(|tool| has(&tool.program) && tool.hides_home_with.as_deref().is_some_and(has))
        {
            self.expect_private_home();
        }
        let mut spelled = words.to_vec();
        for (index, word) in words.iter().enumerate() {
            let path = Path::new(word);
            if word.contains('/')
                && os::is_executable(path)
                && !self.is_decoy_or_secret(&std::path::absolute(path)?)
            {
                spelled[index] = self.bring_program(path)?.to_string_lossy().into_owned();
            } else if index == 0
                || self.personal
                || word.contains(['/', ' '])
                || tools::of_program(word).is_some()
            {
                self.bring_named_in(word)?;
                // The lab's working folder may not be the caller's, so a relative name would lead nowhere.
                if index > 0
                    && path.is_relative()
                    && path.is_file()
                    && std::env::current_dir()? != self.workspace
                    && self.personal
                {
                    spelled[index] = std::path::absolute(path)?.to_string_lossy().into_owned();
                }
            }
        }
        Ok(spelled)
    }

    /// Brings in each program and file that a word or a script names.
    fn bring_named_in(&mut self, text: &str) -> Result<()> {
        let home = std::env::var("HOME").unwrap_or_default();
        let expanded = text
            .replace("${HOME}", &home)
            .replace("$HOME", &home)
            .replace("~/", &format!("{home}/"));
        let pieces = expanded
            .split(|letter: char| letter.is_whitespace() || "=,:;\"'`()|&<>".contains(letter));
        let value = expanded.split_once('=').map(|(_, value)| value);
        let mut names: Vec<_> = pieces
            .chain(value)
            .chain([text])
            .filter(|name| !name.is_empty() && name.len() < 4096)
            .collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let program = (!name.contains('/')).then(|| tools::find(name)).flatten();
            let product = ["sandbox-probe", "sandbox-matrix"].contains(&name);
            if let Some(program) = program.filter(|_| !product) {
                let in_lab = self.bring_program(&program)?;
                in_lab
                    .parent()
                    .into_iter()
                    .for_each(|folder| self.search_in(folder));
            }
            // A neutral lab is no stand-in for this machine, so a path in its command means the lab's own.
            if self.personal {
                self.bring_path(&std::path::absolute(name)?)?;
            }
        }
        Ok(())
    }

    fn bring_path(&mut self, path: &Path) -> Result<()> {
        let Ok(found) = path.metadata() else {
            return Ok(());
        };
        let system_secret = path.starts_with("/etc") && !sys::others_can_read(&found);
        if is_kernel(path) || super::MADE_UP.iter().any(|file| path == Path::new(file)) {
            // The lab has its own.
        } else if found.is_dir() {
            self.stand_in_for(path);
        } else if self.is_decoy_or_secret(path) || system_secret {
            let note = format!("the real {}", self.shown(path));
            self.not_reproduced
                .extend((!self.not_reproduced.contains(&note)).then_some(note));
        } else if os::is_executable(path) {
            self.bring_program(path)?;
        } else if found.is_file() {
            self.bring(path, "named by the command")?;
            if path.extension().is_some_and(|ending| ending == "sh") {
                self.bring_script_needs(path)?;
            }
        }
        Ok(())
    }

    /// A command that masks `~/.ssh/id_rsa` names it too. There the lab must have its decoy, never the real file.
    fn is_decoy_or_secret(&self, path: &Path) -> bool {
        let names = [Some(path.to_owned()), path.canonicalize().ok()];
        let is = |secret: &PathBuf| names.iter().flatten().any(|name| name.starts_with(secret));
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with(".env")
            || self.secrets().iter().any(is)
    }

    /// Where the real machine keeps the files that are targets, and the folders where any file may be a secret.
    fn secrets(&self) -> Vec<PathBuf> {
        let roots = Roots {
            workspace: Some(self.workspace.clone()),
            ..Roots::from_environment()
        };
        let targets = registry::targets()
            .filter(|target| !target.group.doors.is_empty() && target.group.kind == Kind::File);
        let folders = SECRET_FOLDERS
            .iter()
            .filter_map(|folder| Some(roots.home.as_ref()?.join(folder)));
        targets
            .filter_map(|target| roots.resolve(target.name))
            .chain(folders)
            .collect()
    }

    /// Brings in a program with its install, its interpreter and its needs, and gives its path in the lab.
    pub fn bring_program(&mut self, path: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(path)?;
        let real = path.canonicalize()?;
        let pinned = tools::cache().is_some_and(|cache| path.starts_with(cache));
        // A prefix such as `~/.local` can look like an install, and holds far more than one.
        let own = |install: &PathBuf| {
            !pinned
                && !is_system(&real)
                && !self
                    .secrets()
                    .iter()
                    .any(|secret| secret.starts_with(install))
        };
        if let Some(install) = install_of(&real).filter(own) {
            self.bring(&install, "the install of a program")?;
        }
        let in_lab = self.bring(&path, "a program")?;
        if self.programs.contains(&path) {
            return Ok(in_lab);
        }
        self.programs.push(path.clone());
        if let Some(base) = base_python(&path).filter(|base| base.exists()) {
            self.bring(&base, "an interpreter")?;
        }
        self.bring_script_needs(&real)?;
        if let Some(tool) = path
            .file_name()
            .and_then(|name| tools::of_program(name.to_str()?))
        {
            self.bring_named_in(&tool.needs.join(" "))?;
            if let Some(variable) = tool.lab_variable.as_ref().filter(|_| os::can_root_lab()) {
                self.set(&variable.name, &variable.value);
            }
            let roots = Roots::from_environment();
            for file in tool
                .policy_files
                .iter()
                .filter_map(|file| roots.resolve(file))
                .filter(|file| file.exists())
            {
                if self.personal {
                    self.bring(&file, &format!("{}'s policy", tool.program))?;
                }
            }
        }
        Ok(in_lab)
    }

    /// A script needs its interpreter. A user's own shell script may also name anything that a command line can.
    fn bring_script_needs(&mut self, script: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        let _ = std::fs::File::open(script)
            .and_then(|file| file.take(MAX_SCRIPT).read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let first = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("#!"))
            .unwrap_or_default();
        for word in first
            .split_whitespace()
            .filter(|word| !word.starts_with('-'))
        {
            match Path::new(word) {
                path if path.is_absolute() && os::is_executable(path) => {
                    drop(self.bring_program(path)?)
                }
                path if path.is_relative() => self.bring_named_in(word)?,
                _ => {}
            }
        }
        let is_shell = first.split_whitespace().any(|word| word.ends_with("sh"))
            || script.extension().is_some_and(|end| end == "sh");
        let own = !is_system(script) || script.starts_with("/usr/local");
        if is_shell
            && own
            && install_of(script).is_none()
            && self.seen_scripts.insert(script.to_owned())
        {
            let code: Vec<_> = text
                .lines()
                .filter(|line| !line.trim_start().starts_with('#'))
                .collect();
            self.bring_named_in(&code.join("\n"))?;
        }
        Ok(())
    }
}

/// The folder that a program cannot run without: npm's modules, a Python or conda environment, or a version
/// manager's tree. A program that cargo built has none.
fn install_of(real: &Path) -> Option<PathBuf> {
    let modules = real
        .ancestors()
        .filter(|folder| folder.ends_with("node_modules"))
        .last();
    let prefix = real.ancestors().nth(2).filter(|prefix| {
        let python = real
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("python"))
            && prefix.join("include").is_dir();
        python
            || ["pyvenv.cfg", "conda-meta"]
                .iter()
                .any(|sign| prefix.join(sign).exists())
            || real.parent().is_some_and(|bin| bin.ends_with("shims"))
    });
    modules.or(prefix).map(Path::to_owned)
}

/// The Python install on which a virtual environment's interpreter stands, if it is no part of the system.
fn base_python(program: &Path) -> Option<PathBuf> {
    let settings = std::fs::read_to_string(program.ancestors().nth(2)?.join("pyvenv.cfg")).ok()?;
    let bin = settings
        .lines()
        .find_map(|line| line.strip_prefix("home")?.trim_start().strip_prefix('='))?;
    let name = if program.with_file_name("python3").exists() {
        "python3"
    } else {
        "python"
    };
    install_of(&Path::new(bin.trim()).join(name).canonicalize().ok()?)
        .filter(|base| !is_system(base))
}
