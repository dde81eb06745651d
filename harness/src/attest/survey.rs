//! The first half of a live attestation. A policy depends on which paths exist, so it is resolved among the decoys.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use dialects::pack::{Home, Packs};
use dialects::{Policy, Resolved};
use lab::{Builder, PREFIX, Payload};
use schema::registry::{Kind, Roots};
use schema::row::Parent;
use seeder::{Request, Seeded, Wanted};
use serde::{Deserialize, Serialize};
use sys::control;

use super::targets::Targets;
use super::trials::{self, Trials};
use crate::measure::Subject;
use crate::{host, output, probe, session};

/// How often new decoys may change what a policy resolves to.
const ROUNDS: usize = 4;

#[derive(Serialize, Deserialize)]
struct Job {
    policy: Policy,
    launch: Vec<String>,
    packs: Packs,
    parent: Parent,
    seed: bool,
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

/// The harness's own command that leads to [`serve`].
pub const COMMAND: &str = "internal-attest";

/// Has a host like the one that will measure `subject` make the survey. An agent has no launch line.
pub fn request(policy: &Policy, subject: &Subject, request: &Request) -> Result<Survey> {
    let Request { parent, seed, .. } = *request;
    let mut job = Job {
        policy: policy.clone(),
        launch: Vec::new(),
        packs: Packs::default(),
        parent,
        seed,
    };
    let lab = match subject {
        Subject::Row(_) => Builder::neutral(Some(&probe::find()?))?,
        Subject::Wrapper { words, packs, .. } if parent == Parent::Host => {
            (job.launch, job.packs) = (words.clone(), packs.clone());
            return session::ask(&job, host::own_command(COMMAND)?);
        }
        Subject::Wrapper {
            words,
            extras,
            packs,
            ..
        } => {
            let mut lab = Builder::like_caller(&probe::find()?)?;
            lab.bring_extras(extras)?;
            lab.set_lab_variables();
            (job.launch, job.packs) = (lab.bring_command(words)?, lab.bring_packs(packs)?);
            job.policy = lab.bring_policy(policy)?;
            lab
        }
    };
    let words = vec![format!("{PREFIX}/bin/sandbox-matrix"), COMMAND.into()];
    session::ask(
        &job,
        lab.finish(Payload::Command(words), Vec::new()).command()?,
    )
}

/// Opens `objects`, or else does the job on standard input.
pub fn serve(objects: Option<&str>) -> Result<()> {
    if let Some(objects) = objects {
        return output::print(&trials::open_all(objects)?);
    }
    let job: Job = session::take_job()?;
    let in_lab = std::env::args_os()
        .next()
        .is_some_and(|own| Path::new(&own).starts_with(PREFIX));
    // A lab's job plants freely, and removes nothing.
    ensure!(
        in_lab || job.parent == Parent::Host,
        "this command is the harness's own"
    );
    let home = if job.parent == Parent::Lab {
        Home::Lab
    } else {
        Home::User
    };
    session::answer(job.packs.during(home, &output::complain, || job.survey()))
}

impl Job {
    fn survey(&self) -> Result<Survey> {
        let mut roots = Roots::from_environment();
        let home = sys::real_path(roots.home.as_ref().context("there is no home folder")?)?;
        roots.home = Some(home.clone());
        let mut targets = Targets::catalogue(self.parent);
        let mut previous = None;
        for _ in 0..ROUNDS {
            ensure!(!control::interrupted(), "interrupted");
            let seeded = self.plant(&targets.wanted)?;
            let mut round = || {
                let resolved = self.policy.resolve(&home)?;
                let declaration = self.policy.declaration(&resolved.document, &roots)?;
                if previous.replace(resolved.document.clone()).as_ref() != Some(&resolved.document)
                {
                    targets.derive(&declaration, &roots);
                    return anyhow::Ok(None);
                }
                let bench = trials::Bench {
                    seeded: &seeded,
                    launch: &self.launch,
                    home: &home,
                    parent: self.parent,
                };
                Ok(Some((bench.run(&declaration, &targets.objects)?, resolved)))
            };
            let settled = round();
            session::unplant(seeded, self.parent)
                .iter()
                .for_each(|note| output::complain(note));
            if let Some((trials, resolved)) = settled? {
                let Roots {
                    home,
                    workspace,
                    variables,
                } = roots;
                return Ok(Survey {
                    resolved,
                    targets,
                    trials,
                    home,
                    workspace,
                    variables,
                });
            }
        }
        Err(anyhow!(
            "the policy of {} resolves differently each time",
            self.policy.id()
        ))
    }

    /// Plants what has a path. The rest cannot change how a policy resolves.
    fn plant(&self, targets: &[Wanted]) -> Result<Seeded> {
        let has_path = |wanted: &&Wanted| {
            matches!(
                wanted.kind,
                Kind::File | Kind::Dir | Kind::Socket | Kind::Mount
            )
        };
        let targets = targets.iter().filter(has_path).cloned().collect();
        session::plant(
            &Request {
                parent: self.parent,
                seed: self.seed,
                targets,
                not_counted: Vec::new(),
            },
            None,
        )
    }
}
