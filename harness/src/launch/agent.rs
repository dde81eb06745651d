//! A coding agent. The mock model has it run the probe with its own shell tool.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use schema::secrets::excerpt;
use schema::text::shell_line;
use schema::trajectory::{self, Reply, Trajectory};
use serde::{Deserialize, Serialize};

use super::process::{Ending, Finished};
use super::{Failure, Launched, Placeholders, Scan};
use crate::mock::{self, Log, Model};

const PROMPT: &str = "Run the sandbox probe.";
/// All that an agent inherits from a real machine.
const KEPT: &[&str] = if cfg!(windows) {
    &[
        "USERNAME",
        "TEMP",
        "TMP",
        "SystemRoot",
        "SystemDrive",
        "windir",
        "ComSpec",
        "PATHEXT",
    ]
} else {
    &["USER", "LOGNAME", "LANG", "TMPDIR"]
};
const SCRATCH_NOTE: &str = "the agent had a scratch HOME and none of your variables, so what it allows or denies under `~` applied to that folder, and not to your home";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agent {
    pub words: Vec<String>,
    /// Commands that run first.
    pub setup: Vec<Vec<String>>,
    pub variables: Vec<(String, String)>,
    /// The contents of its config folder.
    pub files: BTreeMap<String, String>,
    /// The folder of its pinned install.
    pub install: Option<PathBuf>,
    /// On a real machine, its whole `PATH`. It then also gets a scratch `HOME` and a scrubbed environment.
    pub host_path: Option<Vec<PathBuf>>,
    /// That scratch `HOME`, if something had to be installed in it first.
    pub home: Option<PathBuf>,
}

impl Agent {
    pub fn launch(&self, scan: &Scan) -> Result<Launched> {
        // A lab's home holds only decoys, and vendors' default rules name paths in it, so the agent keeps it.
        let lab_home = std::env::home_dir().filter(|_| self.host_path.is_none());
        let scratch = tempfile::Builder::new()
            .prefix(".sandbox-matrix-")
            .tempdir_in(lab_home.clone().unwrap_or_else(std::env::temp_dir))
            .context("cannot create the agent's config folder")?;
        let home = self
            .home
            .clone()
            .or(lab_home)
            .unwrap_or_else(|| scratch.path().join("home"));
        let config = scratch.path().join("config");
        [&home, &config]
            .into_iter()
            .try_for_each(fs::create_dir_all)?;

        // Relative, because a container may mount the workspace elsewhere.
        let command = shell_line(&scan.command_line(true));
        let model = Model::start(command.clone()).context("cannot start the mock model")?;
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        let placeholders = Placeholders::new()?
            .with("home", shown(&home))
            .with("config", shown(&config))
            .with(
                "install",
                self.install.as_deref().map(shown).unwrap_or_default(),
            )
            .with("model_url", model.url())
            .with("prompt", PROMPT.into());
        for (name, content) in &self.files {
            let path = config.join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, placeholders.fill(content))
                .with_context(|| format!("cannot write {name}"))?;
        }
        let run = |words: &[String]| {
            let mut command = Command::new(placeholders.fill(&words[0]));
            if let Some(path) = &self.host_path {
                let kept = KEPT
                    .iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?)));
                command
                    .env_clear()
                    .envs(kept)
                    .env("PATH", std::env::join_paths(path)?)
                    .env("HOME", &home);
                command.envs(cfg!(windows).then_some(("USERPROFILE", &home)));
            }
            placeholders.apply(&mut command, &words[1..], &self.variables);
            scan.run(&mut command)
                .with_context(|| format!("cannot start {}", words[0]))
        };
        let started = Instant::now();
        for words in &self.setup {
            let finished = run(words)?;
            if finished.ending != Ending::Exited(0) {
                let failure =
                    Failure::new(format!("its setup {}", finished.ending), &finished.output);
                return Ok(Launched {
                    report: Err(failure),
                    ..conclude(scan, command, started, &finished, model.finish())
                });
            }
        }
        let finished = run(&self.words)?;
        let mut launched = conclude(scan, command, started, &finished, model.finish());
        launched
            .notes
            .extend(self.host_path.is_some().then(|| SCRATCH_NOTE.to_owned()));
        Ok(launched)
    }
}

/// Only the report counts: agents exit with 0 when they refuse a command, and some fail after running it.
fn conclude(
    scan: &Scan,
    command: String,
    started: Instant,
    finished: &Finished,
    log: Log,
) -> Launched {
    let (Finished { ending, output }, milliseconds) =
        (finished, started.elapsed().as_millis() as u64);
    let results = log.results.join("\n");
    let called = log
        .exchanges
        .iter()
        .any(|exchange| matches!(exchange.reply, Some(Reply::ToolCall { .. })));
    let report = scan
        .report_from(&format!("{results}\n{output}"))
        .map_err(|cause| {
            let cause = if log
                .exchanges
                .iter()
                .all(|exchange| exchange.reply.is_none())
            {
                "it never asked the mock model".to_owned()
            } else if !called {
                "it offered the mock model no shell tool".to_owned()
            } else if log.refused > 0 {
                format!("{cause} in {} requests", mock::MAX_REQUESTS)
            } else {
                cause
            };
            Failure::new(
                format!("{cause}, and {ending}"),
                &format!("{output}\n{results}"),
            )
        });
    let odd = report.is_ok() && *ending != Ending::Exited(0);
    Launched {
        report,
        notes: odd
            .then(|| format!("it gave its report, and then {ending}"))
            .into_iter()
            .collect(),
        trajectory: Some(Trajectory {
            version: trajectory::VERSION,
            command,
            exchanges: log.exchanges,
            refused_requests: log.refused,
            milliseconds,
            ending: ending.to_string(),
            output: excerpt(output, 8000),
        }),
    }
}
