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
use schema::Witness;
use schema::report::Baseline;
use seeder::{Request, Seeded, StandIn};
use serde::{Deserialize, Serialize};

use crate::launch::{Launched, Launcher, Wrapper, process};
use crate::{os, output};

/// The baseline is the bare probe, which ends by itself after 8 seconds.
const BASELINE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub request: Request,
    pub probe: PathBuf,
    pub launcher: Launcher,
    pub timeout: Duration,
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

impl Job {
    /// Has the session that `command` starts do this job.
    pub fn hand_to(&self, mut command: Command) -> Result<Outcome> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start a session")?;
        let (mut lifeline, mut pipe) = (child.stdin.take(), child.stdout.take().context("no pipe")?);
        // A session that failed to start says why in its answer.
        let _ = lifeline.as_mut().map(|input| writeln!(input, "{}", serde_json::to_string(self)?));
        let mut answer = Vec::new();
        std::thread::scope(|scope| {
            let (done, finished) = std::sync::mpsc::channel();
            let answer = &mut answer;
            scope.spawn(move || done.send(pipe.read_to_end(answer).is_ok()));
            while finished.recv_timeout(Duration::from_millis(100)).is_err() {
                lifeline.take_if(|_| os::interrupted());
            }
        });
        let status = child.wait()?;
        let answer: Result<Outcome, String> = serde_json::from_slice(&answer)
            .map_err(|_| anyhow!("the session ended without a result ({status})"))?;
        answer.map_err(anyhow::Error::msg)
    }
}

/// Does the job on standard input.
pub fn serve(stand_in: Option<StandIn>) -> Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line).context("the job is malformed")?;
    os::catch_interrupts();
    os::adopt_orphans();
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        os::interrupt_self();
    });
    answer(measure(&job, stand_in))
}

/// Sends the result to the harness, if that is still there.
pub fn answer(outcome: Result<Outcome>) -> Result<()> {
    let json = serde_json::to_vec(&outcome.map_err(|error| format!("{error:#}")))?;
    let _ = io::stdout().write_all(&json).and_then(|()| io::stdout().flush());
    Ok(())
}

fn measure(job: &Job, stand_in: Option<StandIn>) -> Result<Outcome> {
    let waiting = || output::complain("waiting for another run of this user to finish");
    let seeded = Seeded::plant(&job.request, stand_in, &waiting)?;
    let mut outcome = scan_twice(job, &seeded);
    let cleaned = seeded.remove();
    let kept = cleaned
        .kept
        .iter()
        .map(|path| format!("{} was left in place: it is not, or no longer, our decoy", path.display()));
    let failed = cleaned.failed.iter().map(|error| format!("{error}; `sandbox-probe cleanup` tries again"));
    match &mut outcome {
        _ if job.request.parent == schema::row::Parent::Lab => {}
        Ok(outcome) => outcome.launched.notes.extend(kept.chain(failed)),
        Err(_) => kept.chain(failed).for_each(|note| output::complain(&note)),
    }
    outcome
}

fn scan_twice(job: &Job, seeded: &Seeded) -> Result<Outcome> {
    let source =
        File::open(&job.probe).with_context(|| format!("cannot open the probe {}", job.probe.display()))?;
    let probe = seeded.stage(&format!("sandbox-probe{}", std::env::consts::EXE_SUFFIX), source, true)?;
    let (unconfined, witness) =
        Launcher::Wrapper(Wrapper::default()).scan(seeded, &probe, BASELINE_TIMEOUT)?;
    let baseline = match unconfined.report {
        Ok(report) => Baseline { attempts: report.attempts, witness },
        Err(failure) => bail!("the unconfined scan failed: {}\n{}", failure.reason, failure.output_tail),
    };
    let (mut launched, witness) = job.launcher.scan(seeded, &probe, job.timeout)?;
    launched.notes.extend(seeded.notes().iter().cloned());
    launched
        .notes
        .extend(witness.stubs.iter().map(|name| format!("the sandbox left an empty stub at {name}")));
    Ok(Outcome { baseline, launched, witness, tool_version: version(&job.version_command, seeded) })
}

/// The first word of the command's output that looks like a version.
fn version(words: &[String], seeded: &Seeded) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let output =
        process::run(Command::new(program).args(arguments), Duration::from_secs(20), &seeded.process_ids())
            .ok()?
            .output;
    crate::tools::version_in(&output)
}
