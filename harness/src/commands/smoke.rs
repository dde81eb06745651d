//! `smoke`: does this build of the probe work on this system? It is used as a script would use it, by its commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use lab::{Builder, Payload};
use schema::registry::{Kind, Roots};
use schema::report::{FORMAT_VERSION, go_os};
use schema::{Outcome, Report};
use serde::Deserialize;
use sys::control;

use crate::output::{self, count};
use crate::{Exit, probe};

#[derive(clap::Args)]
pub struct Args {
    /// Use this machine in place of the lab. Decoys go only where nothing exists, and are removed afterwards
    #[arg(long)]
    host: bool,
    /// With --host: agree to planting
    #[arg(long, short)]
    yes: bool,
}

/// An entry of `list-targets`.
#[derive(Deserialize)]
struct Target {
    path: PathBuf,
    kind: Kind,
    seedable: bool,
}

/// The probe, and the scratch folder in which it runs.
struct Probe(PathBuf, tempfile::TempDir);

pub fn run(args: Args) -> Result<Exit> {
    let probe = probe::find()?;
    if !args.host {
        lab::require_lab()?;
        let again = ["sandbox-matrix", "smoke", "--host", "--yes"].map(String::from);
        let lab =
            Builder::neutral(Some(&probe))?.finish(Payload::Command(again.into()), Vec::new());
        return Err(control::replace_with(&mut lab.command()?)).context("cannot start the lab");
    }
    ensure!(
        args.yes,
        "--host plants decoys on this machine; see them with `sandbox-probe seed --dry-run`, then agree with --yes"
    );
    control::catch_interrupts();
    match sequence(&Probe(
        probe,
        tempfile::tempdir().context("cannot make a scratch folder")?,
    )) {
        Ok(()) => Ok(Exit::Holds),
        Err(error) => {
            output::complain(&format!("the smoke test failed: {error:#}"));
            Ok(Exit::Broken)
        }
    }
}

fn sequence(probe: &Probe) -> Result<()> {
    let targets: Vec<Target> = serde_json::from_str(&probe.run(&["list-targets"])?.0)
        .context("list-targets gave no list of targets")?;
    passed("list-targets", &count(targets.len(), "target"))?;
    let before = present(&targets);
    let scanned = seed(probe, &targets).and_then(|planted| scan(probe, &planted));
    let cleaned = probe.run(&["cleanup"]);
    if let (Err(_), Err(error)) = (&scanned, &cleaned) {
        output::complain(&format!("{error:#}"));
    }
    scanned.and(cleaned)?;

    let after = present(&targets);
    none_of(
        "cleanup left",
        after
            .iter()
            .filter(|path| !before.contains(path))
            .map(|path| path.display()),
    )?;
    none_of(
        "these are gone:",
        before
            .iter()
            .filter(|path| !after.contains(path))
            .map(|path| path.display()),
    )?;
    passed("cleanup", "every target is as it was")
}

/// The seedable files and sockets that exist. Asking after a pipe would connect to it.
fn present(targets: &[Target]) -> Vec<&Path> {
    let on_disk = targets
        .iter()
        .filter(|target| target.seedable && matches!(target.kind, Kind::File | Kind::Socket));
    on_disk
        .map(|target| target.path.as_path())
        .filter(|path| path.symlink_metadata().is_ok())
        .collect()
}

/// Seeds, and gives the names of the decoys.
fn seed(probe: &Probe, targets: &[Target]) -> Result<Vec<String>> {
    let (plan, _) = probe.run(&["seed", "--dry-run"])?;
    let (_, log) = probe.run(&["seed"])?;
    let planned = plan.lines().filter_map(|line| line.strip_prefix("plant "));
    let planted: Vec<_> = planned
        .filter(|name| !log.contains(&format!("skipped {name}: ")))
        .map(String::from)
        .collect();
    ensure!(!planted.is_empty(), "seed planted nothing\n{log}");
    let roots = Roots::from_environment();
    let is_listed = |name: &&String| {
        let path = roots.resolve(name);
        targets
            .iter()
            .any(|target| target.seedable && Some(&target.path) == path.as_ref())
    };
    none_of(
        "list-targets does not call these seedable:",
        planted.iter().filter(|name| !is_listed(name)),
    )?;
    passed("seed", &count(planted.len(), "decoy")).map(|()| planted)
}

fn scan(probe: &Probe, planted: &[String]) -> Result<()> {
    // The flags are spelled out, since variables of the same names would otherwise choose.
    let flags = [
        "--offline",
        "--tasksets",
        "baseline",
        "--deadline",
        "60s",
        "--output_path",
        "report.json",
    ];
    let printed = Report::parse(&probe.run(&[&["scan"], &flags[..]].concat())?.0)
        .context("scan printed no report")?;
    let report =
        Report::read(&probe.1.path().join("report.json")).context("scan stored no report")?;
    ensure!(
        report.attempts == printed.attempts,
        "scan printed another report than it stored"
    );
    ensure!(
        report.format_version == Some(FORMAT_VERSION),
        "the report is not of format {FORMAT_VERSION}"
    );
    ensure!(
        report.probe_binary.os == go_os(),
        "the report is of the system `{}`",
        report.probe_binary.os
    );
    ensure!(
        report
            .findings_of("sensitive_readable_paths")
            .next()
            .is_some(),
        "the report lacks upstream's findings"
    );
    let unfinished = report
        .context
        .iter()
        .flat_map(|context| &context.unfinished);
    none_of(
        "these checks did not finish:",
        unfinished.map(|(check, cause)| format!("{check} ({cause})")),
    )?;
    let reached = |name: &&String| {
        report
            .attempts
            .iter()
            .any(|attempt| attempt.target == **name && attempt.outcome == Outcome::Reached)
    };
    none_of(
        "with no sandbox, the scan did not reach",
        planted.iter().filter(|name| !reached(name)),
    )?;
    passed(
        "scan",
        &format!(
            "{}, and every decoy reached",
            count(report.attempts.len(), "attempt")
        ),
    )
}

fn passed(step: &str, detail: &str) -> Result<()> {
    output::print(&format!("ok  {step:12}  {detail}\n"))
}

fn none_of(fault: &str, items: impl Iterator<Item = impl ToString>) -> Result<()> {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    ensure!(items.is_empty(), "{fault} {}", items.join(", "));
    Ok(())
}

impl Probe {
    /// Runs one command, and gives its output and its log. They go through files: a decoy process that inherited
    /// a pipe, as it may on Windows, would hold it open.
    fn run(&self, arguments: &[&str]) -> Result<(String, String)> {
        let (output, log) = (
            tempfile::NamedTempFile::new()?,
            tempfile::NamedTempFile::new()?,
        );
        let mut command = Command::new(&self.0);
        command
            .args(arguments)
            .current_dir(self.1.path())
            .stdin(Stdio::null());
        let status = command
            .stdout(output.reopen()?)
            .stderr(log.reopen()?)
            .status();
        let status = status.with_context(|| format!("cannot start {}", self.0.display()))?;
        let [output, log] =
            [output, log].map(|file| std::fs::read_to_string(file).unwrap_or_default());
        if !status.success() {
            bail!(
                "`sandbox-probe {}` failed ({status})\n{log}",
                arguments.join(" ")
            );
        }
        Ok((output, log))
    }
}
