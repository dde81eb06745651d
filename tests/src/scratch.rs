//! A temporary folder for one test's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::harness::{harness, words};
use crate::json::read_json;
use crate::ran::Ran;

/// It is removed when dropped. Every user may read it, so that a lab's user can.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let_everyone_run(folder.path());
        Self(folder)
    }
}

impl Scratch {
    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Writes a file, with the folders that it needs, and gives its whole path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// Writes a file that can be run.
    pub fn write_program(&self, name: &str, content: &str) {
        let path = self.write(name, content);
        let_everyone_run(Path::new(&path));
    }

    /// Copies in a file. A relative `from` starts in this folder.
    pub fn copy(&self, from: impl AsRef<Path>, to: &str) {
        self.write(to, fs::read(self.root().join(from)).unwrap());
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        read_json(self.path(name))
    }

    /// The folder of the one run that `--out out` stored here, such as `out/data/TIME`.
    #[track_caller]
    pub fn stored_run(&self) -> String {
        let run = self.path("out/data").read_dir().unwrap().next().unwrap();
        format!("out/data/{}", run.unwrap().file_name().display())
    }

    /// The harness with this command line, to be started in this folder.
    pub fn harness(&self, line: &str) -> Command {
        let mut command = harness(&words(line));
        command.current_dir(self.root());
        command
    }

    /// Runs the harness in this folder.
    pub fn matrix(&self, line: &str) -> Ran {
        Ran::of(&mut self.harness(line))
    }
}

#[cfg(unix)]
fn let_everyone_run(path: &Path) {
    use std::os::unix::fs::PermissionsExt;

    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(not(unix))]
fn let_everyone_run(_: &Path) {}
