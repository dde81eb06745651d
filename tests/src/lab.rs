//! Runs bash in the product's own lab.

use std::ffi::OsStr;
use std::process::Command;

use crate::harness::harness;
use crate::places::script;
use crate::ran::Ran;

/// A synthetic host, on which a script may do anything. The user is `dev`, the home is `/home/dev`,
/// the working folder is `~/project`, and both programs are on `PATH`.
#[derive(Default)]
pub struct Lab {
    flags: Vec<String>,
    programs: Vec<String>,
    set_up: String,
}

impl Lab {
    /// Adds a flag of `sandbox-matrix lab`: `--expose`, `--writable`, `--env` or `--egress`.
    pub fn with(mut self, flag: &str, value: impl AsRef<OsStr>) -> Self {
        self.flags.push(flag.to_owned());
        self.flags.push(value.as_ref().display().to_string());
        self
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.with("--env", format!("{name}={}", value.as_ref().display()))
    }

    /// Brings in programs that are not the system's own. A lab finds those that its command names,
    /// and the text of [`Lab::script`] is no part of its command.
    pub fn programs(mut self, names: &[&str]) -> Self {
        for name in names {
            self.programs.push((*name).to_owned());
        }
        self
    }

    /// Has a file of `tests/scripts` run before the text of [`Lab::script`].
    pub fn set_up(mut self, name: &str) -> Self {
        self.set_up += &script(name);
        self
    }

    pub fn command(&self, line: &str) -> Command {
        let line = match &self.programs[..] {
            [] => line.to_owned(),
            names => format!(": {}; {line}", names.join(" ")),
        };
        let mut arguments = vec!["lab"];
        arguments.extend(self.flags.iter().map(String::as_str));
        arguments.extend(["--", "bash", "-c", &line]);
        harness(&arguments)
    }

    /// Runs `bash -c line`.
    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs a script that stops at the first command that fails, and may use `prelude.sh`. It is
    /// read from `/var/tmp/script`, so no process has its text among its arguments or variables.
    pub fn script(self, text: &str) -> Ran {
        let whole = format!("{}set -e\n{}{text}", script("prelude.sh"), self.set_up);
        let start = r#"echo "$SCRIPT" >/var/tmp/script; unset SCRIPT; exec bash /var/tmp/script"#;
        self.env("SCRIPT", whole).run(start)
    }
}

/// Runs `bash -c line` in a fresh lab.
pub fn in_lab(line: &str) -> Ran {
    Lab::default().run(line)
}
