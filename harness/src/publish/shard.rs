//! Takes one job's result back. A job runs the tool under test, so its folder is not trusted: only the planned
//! row's report and trajectory come from it, and whatever is wrong with them costs that row alone.

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use schema::Report;
use schema::report::{MAX_BYTES, ProbeBinary};
use schema::row::{Parent, RowKind, RowRecord, Status};
use serde_json::Value;
use store::secrets::{Document, Scanner};
use store::{File, OneRun, Source};
use verdict::Verdict;

use super::plan::{Job, Plan};

/// What `run --also json=FILE` printed in the job. Only it says why a row was skipped.
const VERDICT: &str = "verdict.json";
const MAX_REASON: usize = 500;

/// One row of the gathered run.
pub struct Shard {
    pub report: Report,
    pub trajectory: Option<File>,
    /// What is amiss and does not fail the row.
    pub remarks: Vec<String>,
}

impl Shard {
    /// The job's row, from `folder`, for the run that is named `run`. A row that cannot be had is a failed one.
    pub fn collect(plan: &Plan, job: &Job, folder: &Path, run: &str) -> Self {
        let scanner = Scanner::from_environment();
        Self::read(plan, job, folder, run, &scanner).unwrap_or_else(|error| {
            let reason = format!("{error:#}").replace(&*folder.to_string_lossy(), &job.id);
            let mut report = failed(job, schema::secrets::excerpt(&reason, MAX_REASON));
            if ensure_clean(&report, &scanner).is_err() {
                report = failed(
                    job,
                    "its job failed, for a reason that holds a secret".into(),
                );
            }
            Self {
                report,
                trajectory: None,
                remarks: Vec::new(),
            }
        })
    }

    fn read(plan: &Plan, job: &Job, folder: &Path, run: &str, scanner: &Scanner) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "its job uploaded nothing; the workflow's log has the cause"
        );
        let stored =
            OneRun::read(&folder.join("data"), None).context("its job stored no report")?;
        let mut report = match find(&stored, &job.id) {
            Ok(source) => source.report.clone(),
            Err(error) => return Err(skipped(folder, &job.id).map_or(error, anyhow::Error::msg)),
        };
        let row = report
            .row
            .as_mut()
            .filter(|row| row.name == job.row && row.kind == job.record.kind);
        let row = row.context("its job's report is not of this row")?;
        ensure!(row.status != Status::Skipped, "its job skipped it");

        let mut remarks = Vec::new();
        if row.status == Status::Ok && row.kind != RowKind::Control {
            remarks = miscalibration(plan, job, &stored)?;
            // A real host may lack what a control needs, and the lab never does.
            ensure!(
                job.host || remarks.is_empty(),
                "in its job, {}",
                remarks.join("; ")
            );
            remarks
                .iter_mut()
                .for_each(|remark| remark.insert_str(0, "in its job, "));
        }
        let mut trajectory = None;
        if let Some(old) = row.trajectory.take() {
            match read_trajectory(&stored, &old, scanner) {
                Ok(text) => {
                    let path = format!("trajectories/{}/{run}.json", job.id);
                    row.reason
                        .iter_mut()
                        .for_each(|reason| *reason = reason.replace(&old, &path));
                    row.trajectory = Some(path.clone());
                    trajectory = Some(File { path, text });
                }
                Err(cause) => remarks.push(format!("its trajectory was left out: {cause}")),
            }
        }
        row.notes.extend(remarks.iter().cloned());
        ensure_clean(&report, scanner).context("its report was withheld")?;
        Ok(Self {
            report,
            trajectory,
            remarks,
        })
    }
}

fn find<'a>(stored: &'a OneRun, id: &str) -> Result<&'a Source> {
    let damaged = stored
        .left_out
        .iter()
        .find(|file| file.name.ends_with(&format!("/{id}.json")));
    match (
        stored.reports.iter().find(|source| source.id == id),
        damaged,
    ) {
        (Some(source), _) => Ok(source),
        (None, Some(file)) => bail!("its job's report of {id} cannot be read: {}", file.reason),
        (None, None) => bail!("its job stored no report of {id}"),
    }
}

fn skipped(folder: &Path, id: &str) -> Option<String> {
    let path = Some(folder.join(VERDICT)).filter(|path| path.is_file())?;
    let verdict: Value = serde_json::from_str(&schema::text::read(&path, MAX_BYTES).ok()?).ok()?;
    let row = verdict["rows"]
        .as_array()?
        .iter()
        .find(|row| row["id"] == id && row["status"] == "skipped")?;
    Some(format!(
        "its job could not run it: {}",
        row["reason"].as_str()?
    ))
}

/// The warnings of the controls that ran beside the row. The run shows the controls of their own jobs, which say
/// nothing about this one's runner.
fn miscalibration(plan: &Plan, job: &Job, stored: &OneRun) -> Result<Vec<String>> {
    let controls = plan
        .jobs
        .iter()
        .filter(|other| other.os == job.os && other.record.kind == RowKind::Control);
    let judge = |control: &Job| {
        Ok(verdict::judge(
            &control.id,
            &find(stored, &control.id)?.report,
            None,
        ))
    };
    Ok(Verdict::of_run(controls.map(judge).collect::<Result<_>>()?).warnings)
}

fn read_trajectory(stored: &OneRun, name: &str, scanner: &Scanner) -> Result<String> {
    let text = stored.data.trajectory(name, None)?;
    scanner.check(&text, Document::Prose)?;
    Ok(text)
}

/// One secret would make `publish` refuse the whole run.
fn ensure_clean(report: &Report, scanner: &Scanner) -> Result<()> {
    Ok(scanner.check(&serde_json::to_string(report)?, Document::Report)?)
}

/// A report without attempts, which reads as failed and unprovable in every cell.
fn failed(job: &Job, reason: String) -> Report {
    let mut row = RowRecord {
        parent: if job.host { Parent::Host } else { Parent::Lab },
        status: Status::Failed,
        reason: Some(reason),
        tool_version: job
            .record
            .tool
            .as_deref()
            .and_then(dialects::tool::named)
            .and_then(|tool| tool.version.clone()),
        ..job.record.clone()
    };
    if job.os != std::env::consts::OS {
        // These were chosen for the system that gathers.
        (row.command, row.settings) = Default::default();
    }
    let (os, binary_version) = (
        job.os.replace("macos", "darwin"),
        env!("CARGO_PKG_VERSION").into(),
    );
    let now = humantime::format_rfc3339_nanos(SystemTime::now()).to_string();
    let tags = vec![format!("os={}", job.os), format!("harness={}", job.row)];
    let blank = Report::new(
        now,
        ProbeBinary {
            os,
            binary_version,
            ..ProbeBinary::default()
        },
        tags,
    );
    Report {
        row: Some(row),
        ..blank
    }
}
