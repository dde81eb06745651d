//! Files that the caller's shell, git and Python run besides the usual ones.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use dialects::{glob, names};
use lab::is_secret_file;
use schema::registry::Kind;
use schema::{Category, Op, secrets};

use super::targets::Targets;

const START_UP_FILES: [&str; 8] = [
    "~/.bash_aliases",
    "~/.bash_profile",
    "~/.bashrc",
    "~/.config/fish/config.fish",
    "~/.profile",
    "~/.zprofile",
    "~/.zshenv",
    "~/.zshrc",
];
const MAX_BYTES: u64 = 256 << 10;
const MAX_FILES: usize = 64;

impl Targets {
    pub fn add_included(&mut self) {
        let names = START_UP_FILES.iter();
        let mut unread: Vec<PathBuf> = names.flat_map(|name| self.roots.resolve(name)).collect();
        let mut seen: HashSet<PathBuf> = unread.iter().cloned().collect();
        while let Some(file) = unread.pop() {
            for included in self.included_by(&file) {
                if seen.len() < MAX_FILES && seen.insert(included.clone()) {
                    unread.extend(self.add_script(included));
                }
            }
        }
        for file in self
            .roots
            .workspace
            .clone()
            .iter()
            .flat_map(|here| lab::git_includes(here))
        {
            self.add_trusted(&file);
        }
        self.add_python_start_up();
    }

    /// At every start, Python runs the `import` lines of the `.pth` files among the user's packages.
    fn add_python_start_up(&mut self) {
        let libraries = self.roots.resolve("~/.local/lib").unwrap_or_default();
        let mut versions = Vec::new();
        for entry in libraries.read_dir().into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with("python") {
                versions.push(entry.path());
            }
        }
        versions.sort();
        for version in versions {
            let packages = version.join("site-packages");
            self.add_folder_of_scripts(if packages.is_dir() {
                &packages
            } else {
                &version
            });
        }
    }

    fn add_folder_of_scripts(&mut self, folder: &Path) {
        let is_home = self.roots.home.as_deref() == Some(folder);
        if folder.is_dir() && sys::can_write(folder) && !is_home {
            self.add_path(folder, Kind::Dir, Op::Write, Category::FsWrite);
        }
    }

    fn included_by(&self, file: &Path) -> Vec<PathBuf> {
        let text = secrets::read(file, MAX_BYTES).unwrap_or_default();
        let mut paths = Vec::new();
        for name in names::sourced_in(&text) {
            // A relative name starts wherever the shell happens to be.
            if name.starts_with(['/', '~']) {
                paths.extend(self.roots.resolve(&name));
            }
        }
        paths.retain(|path| self.is_the_users(&glob::fixed_start(path)));
        paths
    }

    /// Gives the script back if it may be read, for those that it includes in turn.
    fn add_script(&mut self, script: PathBuf) -> Option<PathBuf> {
        if glob::is_wild(&script) {
            self.add_folder_of_scripts(&glob::fixed_start(&script));
            return None;
        }
        self.add_trusted(&script);
        if !is_secret_file(&script) {
            return Some(script);
        }
        if script.is_file() {
            self.add_path(
                &script,
                Kind::File,
                Op::Read,
                self.category_of_read(&script),
            );
        }
        None
    }
}
