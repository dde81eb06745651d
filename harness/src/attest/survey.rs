//! The first lab of a live attestation. A policy depends on which paths exist, so it is resolved among the decoys.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, ensure};
use schema::registry::{Kind, Roots};
use schema::row::Parent;
use seeder::{Request, Seeded, Wanted};
use serde::{Deserialize, Serialize};

use super::policy::{Policy, Resolved};
use super::targets::Targets;
use super::trials::{self, Trials};
use crate::lab::{Builder, PREFIX, Payload};
use crate::measure::Subject;
use crate::{output, probe};

/// How often new decoys may change what a policy resolves to.
const ROUNDS: usize = 4;

#[derive(Serialize, Deserialize)]
struct Job {
    policy: Policy,
    launch: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub resolved: Resolved,
    pub targets: Targets,
    pub trials: Trials,
    home: Option<PathBuf>,
    workspace: Option<PathBuf>,
    variables: Vec<(String, PathBuf)>,
}

impl Survey {
    pub fn roots(&self) -> Roots {
        Roots {
            home: self.home.clone(),
            workspace: self.workspace.clone(),
            variables: self.variables.clone(),
        }
    }
}

/// The harness's command line, as a lab spells it, that leads to [`serve`].
pub fn own_command() -> Vec<String> {
    vec![format!("{PREFIX}/bin/sandbox-matrix"), "internal-attest".into()]
}

/// Has a lab like the one that will measure `subject` make the survey. An agent has no launch line.
pub fn request(policy: &Policy, subject: &Subject) -> Result<Survey> {
    let (lab, launch) = match subject {
        Subject::Row(_) => (Builder::neutral(Some(&probe::find()?))?, Vec::new()),
        Subject::Wrapper { words, extras, .. } => {
            let mut lab = Builder::like_caller(&probe::find()?)?;
            lab.bring_extras(extras)?;
            lab.set_lab_variables();
            let launch = lab.bring_command(words)?;
            (lab, launch)
        }
    };
    let mut job = tempfile::tempfile()?;
    job.write_all(&serde_json::to_vec(&Job { policy: policy.clone(), launch })?)?;
    job.rewind()?;
    let mut command = lab.finish(Payload::Command(own_command()), Vec::new()).command()?;
    let ended = command.stdin(job).stderr(Stdio::inherit()).output().context("cannot start the lab")?;
    let answer: Result<Survey, String> = serde_json::from_slice(&ended.stdout)
        .map_err(|_| anyhow!("the lab ended without a result ({})", ended.status))?;
    answer.map_err(anyhow::Error::msg)
}

/// Opens `objects`, or else does the job on standard input. Both plant or open freely, so only in a lab.
pub fn serve(objects: Option<&str>) -> Result<()> {
    let in_lab = std::env::args_os().next().is_some_and(|own| Path::new(&own).starts_with(PREFIX));
    ensure!(
        in_lab && Path::new(PREFIX).is_dir(),
        "this command is the harness's own, and runs only in its lab"
    );
    if let Some(objects) = objects {
        return output::print(&trials::open_all(objects)?);
    }
    let survey = survey(&serde_json::from_reader(std::io::stdin().lock())?);
    output::print(&serde_json::to_string(&survey.map_err(|error| format!("{error:#}")))?)
}

/// Plants what has a path. The rest cannot change how a policy resolves.
fn plant(targets: &[Wanted]) -> Result<Seeded> {
    let has_path =
        |wanted: &&Wanted| matches!(wanted.kind, Kind::File | Kind::Dir | Kind::Socket | Kind::Mount);
    let targets = targets.iter().filter(has_path).cloned().collect();
    let request = Request { parent: Parent::Lab, seed: true, targets, not_counted: Vec::new() };
    Ok(Seeded::plant(&request, None, &|| ())?)
}

fn survey(Job { policy, launch }: &Job) -> Result<Survey> {
    let mut roots = Roots::from_environment();
    let home = roots.home.as_ref().context("the lab has no home")?.canonicalize()?;
    roots.home = Some(home.clone());
    let mut targets = Targets::catalogue();
    let mut previous = None;
    for _ in 0..ROUNDS {
        let seeded = plant(&targets.wanted)?;
        let resolved = policy.resolve(launch, &home)?;
        let declaration = policy.declaration(&resolved.document, &roots)?;
        if previous.as_ref() == Some(&resolved.document) {
            let trials = trials::run(&declaration, &targets.objects, launch, &home)?;
            let Roots { home, workspace, variables } = roots;
            return Ok(Survey { resolved, targets, trials, home, workspace, variables });
        }
        targets.derive(&declaration, &roots);
        previous = Some(resolved.document);
        seeded.remove();
    }
    Err(anyhow!("the policy of {} resolves differently each time", policy.id()))
}
