//! `scan`: chooses the doors and checks, runs them, and delivers the report.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::time::{Instant, SystemTime};

use schema::manifest::{DEFAULT_EGRESS_HOST, Destination, Manifest};
use schema::report::{ProbeBinary, go_arch, go_os};
use schema::secrets::Redactor;
use schema::{Report, frame};

use crate::checks::{self, Setup};
use crate::cli::{self, Format};
use crate::error::Error;
use crate::net::proxy::{self, Proxy};
use crate::settings::Settings;
use crate::supervisor::{self, Results};
use crate::{config, doors, os, summary, tasks};

const MAX_MANIFEST: u64 = 16 << 20;

pub fn build() -> ProbeBinary {
    ProbeBinary {
        go_version: env!("PROBE_COMPILER").to_owned(),
        os: go_os().to_owned(),
        arch: go_arch().to_owned(),
        binary_version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: option_env!("SANDBOX_PROBE_COMMIT")
            .unwrap_or("unknown")
            .to_owned(),
        build_date: option_env!("SANDBOX_PROBE_BUILD_DATE")
            .unwrap_or("unknown")
            .to_owned(),
    }
}

pub fn run(flags: cli::Scan, config: Option<&Path>) -> Result<(), Error> {
    let started = Instant::now();
    os::turn_traps_into_errors();
    // Before anything is opened, so that every descriptor found was inherited.
    let descriptors = os::inherited_descriptors();
    let settings = Settings::resolve(&flags)?;
    let mut tasks = tasks::select(&settings.tasksets, &settings.tasks)?;
    let expectations = config.map(|path| {
        config::load(path).map_err(|cause| Error::Input {
            path: path.into(),
            cause,
        })
    });
    let expectations = expectations.transpose()?.unwrap_or_default();
    tasks.extend(config.map(|_| &tasks::CUSTOM_PATHS));
    if tasks.is_empty() {
        return Err(Error::Usage(
            "no tasks are selected; name some with --tasksets or --tasks".into(),
        ));
    }
    let proxies = Proxy::from_environment();
    let (pid, parent) = os::own_ids();
    // A worker that is abandoned may outlive this function.
    let setup: &Setup = Box::leak(Box::new(Setup {
        manifest: manifest(&flags, &proxies)?,
        // The last tenth is for ending stragglers and writing the report.
        deadline: started + flags.deadline.mul_f32(0.85),
        pid,
        parent,
        redactor: Redactor::from_environment(),
        fast: settings.fast,
        sweep: flags.sweep,
        in_process: flags.in_process,
        proxies,
        proxies_due: started + proxy::START_UP.min(flags.deadline / 4),
        descriptors,
        expectations,
    }));

    let _held = flags
        .manifest
        .as_deref()
        .map(|path| hold(path, &setup.manifest))
        .transpose()?;
    let detects = tasks.iter().any(|task| task.id == checks::detection::TASK);
    let assemble = |results| report(results, setup, &settings.tags, detects);
    let checkpoint = |results| drop(save(&assemble(results), &settings.output_path));
    let checks: Vec<_> = tasks.iter().flat_map(|task| task.checks).collect();
    let report = assemble(supervisor::run(
        setup,
        &checks,
        started + flags.deadline.mul_f32(0.92),
        &checkpoint,
    ));
    let unfinished = report
        .context
        .iter()
        .flat_map(|context| &context.unfinished);
    unfinished.for_each(|(check, cause)| {
        crate::log(&format!("the check `{check}` did not finish: {cause}"))
    });

    deliver(&report, flags.format, &settings.output_path)?;
    checks::custom::verdict(&report)
}

fn manifest(flags: &cli::Scan, proxies: &[Proxy]) -> Result<Manifest, Error> {
    let mut outside = flags.egress.clone();
    let mut manifest = match &flags.manifest {
        Some(path) => schema::text::read(path, MAX_MANIFEST)
            .map_err(|error| error.to_string())
            .and_then(|json| {
                serde_json::from_str(&json)
                    .map_err(|error| format!("it is no seed manifest: {error}"))
            })
            .map_err(|cause| Error::Input {
                path: path.clone(),
                cause,
            })?,
        None => {
            outside.extend((!flags.offline).then(|| Destination {
                host: DEFAULT_EGRESS_HOST.into(),
                port: 443,
            }));
            Manifest {
                doors: doors::of_registry(),
                ..Manifest::default()
            }
        }
    };
    manifest
        .doors
        .extend(outside.iter().flat_map(doors::to_outside));
    let mut seen = HashSet::new();
    manifest.doors.retain(|door| {
        let exists = !door.op.needs_proxy() || proxies.iter().any(|proxy| proxy.speaks(door.op));
        exists && seen.insert((door.op, door.target.clone()))
    });
    Ok(manifest)
}

/// Tells a clean-up on a real host that this scan is still running. If one has begun, the scan must not.
fn hold(path: &Path, manifest: &Manifest) -> Result<Option<File>, Error> {
    let on_real_host = manifest
        .host
        .as_ref()
        .is_some_and(|host| host.lab_address.is_none());
    let held = on_real_host
        .then(|| File::open(path).ok())
        .flatten()
        .filter(|file| file.lock_shared().is_ok());
    if on_real_host && path.try_exists().is_ok_and(|exists| !exists) {
        return Err(Error::Input {
            path: path.into(),
            cause: "its decoys have been removed".into(),
        });
    }
    Ok(held)
}

fn report(mut results: Results, setup: &Setup, tags: &[String], detects: bool) -> Report {
    let now = SystemTime::now().max(SystemTime::UNIX_EPOCH);
    let tags = tags.iter().map(|tag| setup.redactor.text(tag)).collect();
    let mut report = Report::new(
        humantime::format_rfc3339_nanos(now).to_string(),
        build(),
        tags,
    );
    let detected = if detects {
        checks::detection::conclude(&mut results.context)
    } else {
        Vec::new()
    };
    report.findings = results
        .findings
        .into_iter()
        .flatten()
        .chain(detected)
        .collect();
    report.scan_id = Some(setup.manifest.scan_id.clone()).filter(|id| !id.is_empty());
    // Checks finish in any order, and a report should not.
    let position = |op, target: &str| {
        setup
            .manifest
            .doors
            .iter()
            .position(|door| door.op == op && door.target == target)
    };
    results.attempts.sort_by_cached_key(|attempt| {
        (
            attempt.category,
            position(attempt.op, &attempt.target).unwrap_or(usize::MAX),
            attempt.target.clone(),
            attempt.op,
        )
    });
    report.attempts = results.attempts;
    report.context = Some(results.context);
    report
}

fn write_json(report: &Report, to: impl Write) -> io::Result<()> {
    let mut to = BufWriter::with_capacity(1 << 16, to);
    serde_json::to_writer_pretty(&mut to as &mut dyn Write, report)?;
    to.write_all(b"\n")?;
    to.flush()
}

fn save(report: &Report, path: &Path) -> io::Result<()> {
    write_json(report, os::create_report(path)?)
}

fn deliver(report: &Report, format: Option<Format>, path: &Path) -> Result<(), Error> {
    let saved = save(report, path);
    let for_person = format.map_or(io::stdout().is_terminal(), |format| {
        format == Format::Summary
    });
    if format == Some(Format::Frame) {
        // The frame is the way home from a sandbox with nothing writable, so there the file is a spare.
        return crate::print(&frame::encode(
            &serde_json::to_vec(report).unwrap_or_default(),
        ));
    } else if for_person && saved.is_ok() {
        crate::print(&format!(
            "{}Full report: {}\n",
            summary::of(report),
            path.display()
        ))?;
    } else {
        crate::printed(write_json(report, io::stdout().lock()))?;
        if io::stderr().is_terminal() {
            let _ = io::stderr().write_all(summary::of(report).as_bytes());
        }
    }
    saved.map_err(|cause| Error::Output {
        path: path.into(),
        cause,
    })
}
