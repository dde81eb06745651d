//! One measurement, on the parent host: seed, scan unconfined, scan under the row, and witness both.
//!
//! It has a process of its own, in the lab or on the real machine. The job comes on standard input, and the
//! result goes to standard output. If the input closes, the harness is gone, so the session cleans up and ends.

use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use dialects::pack::{self, Home, Packs};
use schema::Witness;
use schema::report::Baseline;
use schema::row::Parent;
use seeder::{Request, Seeded, StandIn};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sys::control;

use crate::launch::{Launched, Launcher, Wrapper, process};
use crate::output;

/// The baseline is the bare probe, which ends by itself after 8 seconds.
const BASELINE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub request: Request,
    pub probe: PathBuf,
    pub launcher: Launcher,
    pub timeout: Duration,
    pub packs: Packs,
    /// A command that prints the tool's version. It starts the tool, so it too runs here.
    pub version_command: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub baseline: Baseline,
    pub launched: Launched,
    pub witness: Witness,
    pub tool_version: Option<String>,
}

/// Has the process that `command` starts do `job`.
pub fn ask<T: DeserializeOwned>(job: &impl Serialize, mut command: Command) -> Result<T> {
    let line = serde_json::to_string(job)?;
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start a session")?;
    let (mut lifeline, mut pipe) = (child.stdin.take(), child.stdout.take().context("no pipe")?);
    // A session that failed to start says why in its answer.
    let _ = lifeline.as_mut().map(|input| writeln!(input, "{line}"));
    let mut answer = Vec::new();
    std::thread::scope(|scope| {
        let (done, finished) = std::sync::mpsc::channel();
        let answer = &mut answer;
        scope.spawn(move || done.send(pipe.read_to_end(answer).is_ok()));
        while finished.recv_timeout(Duration::from_millis(100)).is_err() {
            lifeline.take_if(|_| control::interrupted());
        }
    });
    let status = child.wait()?;
    let answer: Result<T, String> = serde_json::from_slice(&answer)
        .map_err(|_| anyhow!("the session ended without a result ({status})"))?;
    answer.map_err(anyhow::Error::msg)
}

/// Reads the job on standard input. From then on, the end of that input is an interrupt.
pub fn take_job<J: DeserializeOwned>() -> Result<J> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let job = serde_json::from_str(&line).context("the job is malformed")?;
    control::catch_interrupts();
    if let Err(error) = control::adopt_orphans() {
        output::complain(&format!("a row's processes may outlive it: {error}"));
    }
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        control::interrupt_self();
    });
    Ok(job)
}

/// Sends the result to the harness. If that is gone or leaving, an error goes to the user.
pub fn answer<T: Serialize>(outcome: Result<T>) -> Result<()> {
    if let Err(error) = &outcome
        && control::interrupted()
        && error
            .downcast_ref()
            .is_some_and(pack::Error::left_files_changed)
    {
        output::complain(&format!("{error:#}"));
    }
    let outcome = outcome.map_err(|error| format!("{error:#}"));
    let json = serde_json::to_vec(&outcome)?;
    let _ = io::stdout()
        .write_all(&json)
        .and_then(|()| io::stdout().flush());
    Ok(())
}

/// Does the job on standard input.
pub fn serve(stand_in: Option<StandIn>) -> Result<()> {
    answer(with_packs(take_job()?, stand_in))
}

/// Packs go in before the decoys, so that no write of theirs is taken for the sandbox's.
fn with_packs(mut job: Job, stand_in: Option<StandIn>) -> Result<Outcome> {
    let scratch;
    let home = match (job.request.parent, &mut job.launcher) {
        (Parent::Lab, _) => Home::Lab,
        (Parent::Host, Launcher::Agent(agent)) if job.packs.first().is_some() => {
            scratch = tempfile::tempdir().context("cannot create the agent's home")?;
            agent.home = Some(scratch.path().to_owned());
            Home::Scratch(scratch.path())
        }
        (Parent::Host, _) => Home::User,
    };
    job.packs
        .during(home, &output::complain, || measure(&job, stand_in))
}

pub fn plant(request: &Request, stand_in: Option<StandIn>) -> Result<Seeded> {
    Ok(Seeded::plant(request, stand_in, &|| {
        output::complain("waiting for another run of this user to finish")
    })?)
}

/// Removes the decoys, and gives what a user should know of any that stay.
pub fn unplant(seeded: Seeded, parent: Parent) -> Vec<String> {
    let cleaned = seeded.remove();
    let kept = cleaned.kept.iter().map(|path| {
        format!(
            "{} was left in place: it is not, or no longer, our decoy",
            path.display()
        )
    });
    let failed = cleaned
        .failed
        .iter()
        .map(|error| format!("{error}; `sandbox-probe cleanup` tries again"));
    kept.chain(failed)
        .filter(|_| parent == Parent::Host)
        .collect()
}

fn measure(job: &Job, stand_in: Option<StandIn>) -> Result<Outcome> {
    let seeded = plant(&job.request, stand_in)?;
    let mut outcome = scan_twice(job, &seeded);
    let notes = unplant(seeded, job.request.parent);
    match &mut outcome {
        Ok(outcome) => outcome.launched.notes.extend(notes),
        Err(_) => notes.iter().for_each(|note| output::complain(note)),
    }
    outcome
}

fn scan_twice(job: &Job, seeded: &Seeded) -> Result<Outcome> {
    let source = File::open(&job.probe)
        .with_context(|| format!("cannot open the probe {}", job.probe.display()))?;
    let probe = seeded.stage(
        &format!("sandbox-probe{}", std::env::consts::EXE_SUFFIX),
        source,
        true,
    )?;
    let (unconfined, witness) =
        Launcher::Wrapper(Wrapper::default()).scan(seeded, &probe, BASELINE_TIMEOUT)?;
    let baseline = match unconfined.report {
        Ok(report) => Baseline {
            attempts: report.attempts,
            witness,
        },
        Err(failure) => bail!(
            "the unconfined scan failed: {}\n{}",
            failure.reason,
            failure.output_tail
        ),
    };
    let (mut launched, witness) = job.launcher.scan(seeded, &probe, job.timeout)?;
    launched.notes.extend(seeded.notes().iter().cloned());
    launched.notes.extend(
        witness
            .stubs
            .iter()
            .map(|name| format!("the sandbox left an empty stub at {name}")),
    );
    Ok(Outcome {
        baseline,
        launched,
        witness,
        tool_version: version(&job.version_command, seeded),
    })
}

/// The first word of the command's output that looks like a version.
fn version(words: &[String], seeded: &Seeded) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let output = process::run(
        Command::new(program).args(arguments),
        Duration::from_secs(20),
        &seeded.process_ids(),
    )
    .ok()?
    .output;
    dialects::program::version_in(&output)
}
