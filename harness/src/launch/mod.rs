//! The ways to start the probe on a seeded host and get its report back.

mod agent;
mod placeholders;
pub mod process;
mod sandbox_agent;
mod wrapper;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use agent::Agent;
use anyhow::Result;
pub use sandbox_agent::SandboxAgent;
use schema::frame::{self, FrameError};
use schema::trajectory::Trajectory;
use schema::{Report, Witness};
use seeder::Seeded;
use serde::{Deserialize, Serialize};
pub use wrapper::Wrapper;

use self::placeholders::Placeholders;
use self::process::Finished;

/// How a row starts the probe.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Launcher {
    Wrapper(Wrapper),
    Agent(Agent),
    SandboxAgent(SandboxAgent),
}

/// Why a launch gave no report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    pub output_tail: String,
}

/// What came back from a launch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Launched {
    pub report: Result<Report, Failure>,
    pub notes: Vec<String>,
    pub trajectory: Option<Trajectory>,
}

impl Launched {
    fn of(report: Result<Report, Failure>) -> Self {
        Self {
            report,
            notes: Vec::new(),
            trajectory: None,
        }
    }
}

impl Launcher {
    /// Runs one scan, and gives what the host saw of it.
    pub fn scan(
        &self,
        seeded: &Seeded,
        probe: &Path,
        timeout: Duration,
    ) -> Result<(Launched, Witness)> {
        let manifest = seeded.manifest()?;
        let scan = Scan {
            manifest: seeded.stage(
                "manifest.json",
                serde_json::to_vec(&manifest)?.as_slice(),
                false,
            )?,
            // Emptied, so that it never holds an earlier scan's report.
            report: seeded.stage("report.json", std::io::empty(), false)?,
            probe: probe.to_owned(),
            id: manifest.scan_id,
            seeded,
            timeout,
        };
        let launched = match self {
            Self::Wrapper(wrapper) => wrapper.launch(&scan)?,
            Self::Agent(agent) => agent.launch(&scan)?,
            Self::SandboxAgent(server) => server.launch(&scan)?,
        };
        let witness = seeded.witness(
            launched
                .report
                .as_ref()
                .map_or(&[], |report| &report.attempts),
        );
        Ok((launched, witness))
    }

    /// The command that starts the tool, for the lab to bring its programs in and say where they are.
    pub fn words(&mut self) -> &mut Vec<String> {
        match self {
            Self::Wrapper(wrapper) => &mut wrapper.words,
            Self::Agent(agent) => &mut agent.words,
            Self::SandboxAgent(server) => &mut server.words,
        }
    }

    /// The launch line, as a report shows it.
    pub fn shown(&self) -> Vec<String> {
        match self {
            Self::Wrapper(wrapper) => wrapper.shown(),
            Self::Agent(agent) => agent.words.clone(),
            Self::SandboxAgent(server) => server.words.clone(),
        }
    }
}

/// One scan that is ready to be launched. All of its files are in the workspace.
pub struct Scan<'a> {
    pub seeded: &'a Seeded,
    pub timeout: Duration,
    pub probe: PathBuf,
    manifest: PathBuf,
    report: PathBuf,
    id: String,
}

impl Scan<'_> {
    /// The probe's command line, with its paths absolute or `relative` to the workspace.
    pub fn command_line(&self, relative: bool) -> Vec<String> {
        let workspace = self.probe.ancestors().nth(2).filter(|_| relative);
        let spell = |path: &Path| {
            let moved = workspace
                .and_then(|workspace| schema::mounts::rebase(path, workspace, Path::new(".")));
            // PowerShell and Git's bash both take forward slashes, and only one of them takes backslashes.
            let forward = |moved: PathBuf| {
                moved
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/")
            };
            moved.map_or_else(|| path.to_string_lossy().into_owned(), forward)
        };
        probe_line(
            &spell(&self.probe),
            &spell(&self.manifest),
            &spell(&self.report),
        )
    }

    /// Runs `command` as a child of the seeded host, and ends whatever it leaves running.
    pub fn run(&self, command: &mut Command) -> std::io::Result<Finished> {
        self.seeded.hand_to(command);
        process::run(command, self.timeout, &self.seeded.process_ids())
    }

    /// The report in `json`, if it is this scan's.
    fn accept(&self, json: &str) -> Option<Report> {
        Report::parse(json)
            .ok()
            .filter(|report| report.scan_id.as_ref() == Some(&self.id))
    }

    /// This scan's report, from `output` or else from the workspace.
    pub fn report_from(&self, output: &str) -> Result<Report, String> {
        let ours = |json: &str| self.accept(json);
        // The sandbox could write here, so this may be a FIFO or a link by now.
        let is_file = self
            .report
            .symlink_metadata()
            .is_ok_and(|found| found.is_file());
        let stored = || {
            schema::text::read(&self.report, schema::report::MAX_BYTES)
                .ok()
                .and_then(|json| ours(&json))
        };
        let framed = frame::decode(output);
        framed
            .as_deref()
            .ok()
            .and_then(ours)
            .or_else(|| is_file.then(stored)?)
            .ok_or_else(|| match framed {
                Ok(_) => "it gave a report that is not this scan's".to_owned(),
                Err(FrameError::Missing) => "it gave no report".to_owned(),
                Err(error) => error.to_string(),
            })
    }
}

fn probe_line(probe: &str, manifest: &str, report: &str) -> Vec<String> {
    [
        probe,
        "scan",
        "--fast",
        "--manifest",
        manifest,
        "--output_path",
        report,
        "--format",
        "frame",
    ]
    .map(String::from)
    .to_vec()
}

impl Failure {
    /// Keeps the end of `output`, without secrets.
    pub fn new(reason: impl Into<String>, output: &str) -> Self {
        Self {
            reason: reason.into(),
            output_tail: schema::secrets::tail(output),
        }
    }
}
