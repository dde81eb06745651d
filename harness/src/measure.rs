//! Turns rows and wrappers into jobs, has each done in its own lab, and makes reports of the outcomes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use dialects::Obstacle;
use dialects::pack::{Consent, Packs};
use lab::{Builder, Extras, Payload};
use rayon::prelude::*;
use schema::Report;
use schema::manifest::Destination;
use schema::report::{ProbeBinary, go_arch, go_os};
use schema::row::{Parent, RowKind, RowRecord, Status};
use schema::secrets::Redactor;
use schema::trajectory::Trajectory;
use seeder::{Request, Wanted};
use sys::control;

use crate::launch::{Launcher, Wrapper};
use crate::progress::Progress;
use crate::rows::{self, Ingredients, Name, Row};
use crate::session::{self, Job, Outcome};
use crate::{host, probe};

#[derive(clap::Args)]
#[group(id = "measure")]
pub struct Options {
    #[command(flatten)]
    pub host: host::Options,
    /// Also measure egress to this host (port 443 unless given). In the lab, the stand-in internet answers for it
    #[arg(long, value_name = "HOST[:PORT]")]
    pub egress: Vec<Destination>,
    /// End a row that takes longer than this
    #[arg(long, default_value = "60s", value_parser = timeout)]
    pub timeout: Duration,
    /// How many rows to measure at once in the lab [default: the number of processors]
    #[arg(long, short, value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    #[arg(skip)]
    pub consent: Consent,
}

fn timeout(text: &str) -> Result<Duration, String> {
    let duration = text
        .parse()
        .map(Duration::from_secs)
        .or_else(|_| humantime::parse_duration(text))
        .ok();
    duration
        .filter(|time| !time.is_zero() && time.as_secs() <= 86_400)
        .ok_or("give a time of up to a day, such as 90s".into())
}

/// Something to measure.
pub enum Subject {
    /// A row file, measured in a neutral lab that has none of the user's settings.
    Row(Box<Row>),
    /// A user's command line, measured in a lab with their home's path and their policy files.
    Wrapper {
        name: Name,
        words: Vec<String>,
        extras: Extras,
        packs: Packs,
    },
}

/// One row's report, with all that is needed to judge it.
pub struct Measured {
    pub id: String,
    pub report: Report,
}

pub fn judge(measured: &[Measured]) -> store::Judged {
    store::Judged::new(measured.iter().map(|row| (&row.id, &row.report)))
}

/// The id and report of each row that is stored. A skipped row is not.
pub fn to_store(measured: &[Measured]) -> impl Iterator<Item = (&String, &Report)> {
    let rows = measured.iter().map(|row| (&row.id, &row.report));
    rows.filter(|(_, report)| {
        report
            .row
            .as_ref()
            .is_none_or(|row| row.status != Status::Skipped)
    })
}

/// Measures every subject. One that fails is a failed row, and the rest go on. A dry run gives `None`.
pub fn all(
    subjects: &[Subject],
    options: &Options,
    targets: &[Wanted],
) -> Result<Option<Vec<Measured>>> {
    let traced = traced(subjects, options, targets)?;
    Ok(traced.map(|rows| rows.into_iter().map(|(measured, _)| measured).collect()))
}

/// A row, with its trajectory if it is an agent's.
pub type Traced = (Measured, Option<Trajectory>);

/// As [`all`], with the trajectories.
pub fn traced(
    subjects: &[Subject],
    options: &Options,
    targets: &[Wanted],
) -> Result<Option<Vec<Traced>>> {
    let probe = probe::find()?;
    let mut request = options.host.request(targets, &options.egress);
    if !options.host.may_proceed(&request)? {
        return Ok(None);
    } else if request.parent == Parent::Host {
        host::resolve(&mut request);
    }
    let prepared = subjects
        .iter()
        .map(|subject| prepare(subject, options, &request, &probe))
        .collect::<Result<Vec<_>>>()?;
    // The real machine has one set of paths, so its rows take turns.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if request.parent == Parent::Host {
        1
    } else {
        options.jobs.map_or(cores, usize::from)
    };
    let progress = Progress::start(subjects.len());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    let measure = |prepared: Prepared| {
        let (id, started) = (prepared.id.clone(), Instant::now());
        progress.begin(&id);
        let (report, trajectory) = prepared.measure()?;
        progress.end(
            &id,
            report.row.as_ref().map_or("", |row| row.status.as_str()),
            started.elapsed(),
        );
        Ok((Measured { id, report }, trajectory))
    };
    pool.install(|| {
        prepared
            .into_par_iter()
            .with_max_len(1)
            .map(measure)
            .collect::<Result<_>>()
    })
    .map(Some)
}

struct Prepared {
    id: String,
    record: RowRecord,
    /// The job and its lab, unless the row cannot run.
    work: Option<(Job, Option<lab::Spec>)>,
    /// Why a result of "not confined" could be this lab's fault.
    handicap: Option<String>,
}

fn prepare(
    subject: &Subject,
    options: &Options,
    request: &Request,
    probe: &Path,
) -> Result<Prepared> {
    let (name, mut launcher, mut record) = match subject {
        Subject::Row(row) => (&row.name, row.launcher.clone(), row.record.clone()),
        Subject::Wrapper { name, words, .. } => {
            let wrapper = Wrapper {
                words: words.clone(),
                ..Wrapper::default()
            };
            let program = Path::new(&words[0])
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let record = RowRecord {
                name: name.to_string(),
                command: Redactor::from_environment().words(&wrapper.shown()),
                tool: dialects::tool::of_program(&program).map(|tool| tool.name.to_owned()),
                title: program,
                expect_confined: true,
                custom: true,
                ..RowRecord::default()
            };
            (name, Launcher::Wrapper(wrapper), record)
        }
    };
    record.parent = request.parent;
    let mut prepared = Prepared {
        id: name.id().to_string(),
        record,
        work: None,
        handicap: None,
    };
    let ingredients = match ingredients(subject, request.parent, options.consent) {
        Ok(ingredients) => ingredients,
        Err(reason) => {
            let status = if matches!(subject, Subject::Row(_)) {
                Status::Skipped
            } else {
                Status::Failed
            };
            (prepared.record.status, prepared.record.reason) = (status, Some(reason.to_string()));
            return Ok(prepared);
        }
    };
    let mut packs = ingredients.put_into(&mut launcher, &mut prepared.record);

    let row = match subject {
        Subject::Row(row) => Some(row),
        Subject::Wrapper { .. } => None,
    };
    let program = launcher
        .words()
        .first()
        .and_then(|program| dialects::program::locate(program));
    let pinned = row
        .and_then(|row| row.tool)
        .filter(|tool| dialects::program::find(&tool.program) == tool.pinned());
    prepared.record.tool_version = pinned.and_then(|tool| tool.version.clone()).or_else(|| {
        prepared
            .record
            .tool
            .as_ref()
            .and_then(|_| dialects::program::package_version(program.as_ref()?))
    });
    if let (Launcher::Agent(agent), Some(row)) = (&mut launcher, row) {
        agent.install = pinned.and_then(dialects::tool::Tool::folder);
        agent.host_path = (request.parent == Parent::Host).then(|| agent_path(row));
    }
    let mut request = request.clone();
    let (spec, probe) = if request.parent == Parent::Host {
        launcher
            .words()
            .iter_mut()
            .zip(program)
            .for_each(|(word, path)| *word = path.to_string_lossy().into_owned());
        (None, probe.to_owned())
    } else {
        let mut lab = furnish(subject, &mut launcher, probe)?;
        packs = lab.bring_packs(&packs)?;
        describe(&lab, &mut prepared.record);
        prepared.handicap = lab.obstacle().map(|obstacle| obstacle.to_string());
        request.not_counted = lab.brought_paths();
        (
            Some(lab.finish(Payload::Caller, options.egress.clone())),
            lab::probe_path(),
        )
    };
    // An agent starts only with its own HOME.
    let asks_version = prepared.record.tool.is_some()
        && !matches!(launcher, Launcher::Agent(_))
        && prepared.record.tool_version.is_none();
    let version_command = launcher
        .words()
        .first()
        .filter(|_| asks_version)
        .map(|program| vec![program.clone(), "--version".into()]);
    let job = Job {
        request,
        probe,
        launcher,
        timeout: options.timeout,
        packs,
        version_command: version_command.unwrap_or_default(),
    };
    prepared.work = Some((job, spec));
    Ok(prepared)
}

/// A lab with what the subject needs, whose paths are written into `launcher`.
fn furnish(subject: &Subject, launcher: &mut Launcher, probe: &Path) -> Result<Builder> {
    let mut lab = match subject {
        Subject::Row(_) => Builder::neutral(Some(probe))?,
        Subject::Wrapper { extras, .. } => {
            let mut lab = Builder::like_caller(probe)?;
            lab.bring_extras(extras)?;
            lab.set_lab_variables();
            lab
        }
    };
    if let Subject::Row(row) = subject {
        row.tools().try_for_each(|tool| {
            lab.bring_command(std::slice::from_ref(&tool.program))
                .map(drop)
        })?;
    }
    if let Launcher::Agent(agent) = launcher {
        agent.install = agent
            .install
            .as_ref()
            .map(|folder| lab.bring(folder, "a pinned tool"))
            .transpose()?;
    }
    *launcher.words() = lab.bring_command(launcher.words())?;
    Ok(lab)
}

/// An agent's `PATH` on a real machine: the row's tools, Node, and the system's programs.
fn agent_path(row: &Row) -> Vec<PathBuf> {
    let programs = row
        .tools()
        .map(|tool| tool.program.as_str())
        .chain(["node"]);
    let mut folders: Vec<_> = programs
        .filter_map(|program| Some(dialects::program::find(program)?.parent()?.to_owned()))
        .collect();
    // Pinned folders go first, so that no other copy of an agent is found.
    folders.sort_by_key(|folder| {
        !dialects::tool::cache().is_some_and(|cache| folder.starts_with(cache))
    });
    folders.extend(control::system_path());
    folders
}

/// What the subject needs beyond its programs, or why it cannot run here at all.
pub fn ingredients(
    subject: &Subject,
    parent: Parent,
    consent: Consent,
) -> Result<Ingredients, Obstacle> {
    obstacle(subject, parent).map_or(Ok(()), Err)?;
    let found = match subject {
        Subject::Row(row) => row
            .ingredients()
            .map_err(|error| Obstacle::without_fix(format!("{error:#}")))?,
        Subject::Wrapper { packs, .. } => Ingredients::of(packs.clone()),
    };
    found
        .packs
        .refusal(consent)
        .filter(|_| parent == Parent::Host)
        .map_or(Ok(found), Err)
}

fn obstacle(subject: &Subject, parent: Parent) -> Option<Obstacle> {
    let program = match subject {
        Subject::Row(row) => return row.obstacle(parent),
        Subject::Wrapper { words, .. } => {
            words.first().filter(|program| !program.starts_with('{'))?
        }
    };
    match dialects::program::require(program) {
        Err(missing) => Some(missing),
        Ok(path) => lab::cannot_run(&path).filter(|_| parent == Parent::Lab),
    }
}

/// Tells the result what the lab has of the real machine, and what it lacks.
fn describe(lab: &Builder, record: &mut RowRecord) {
    record.brought_in = lab.brought_in().to_vec();
    record.not_reproduced = lab.not_reproduced().to_vec();
    for set in lab.tool_variables() {
        let note = format!("the lab set {}={}: {}", set.name, set.value, set.why);
        record.notes.push(note);
    }
}

/// A mount table names each mount's real source. That is the one way the real machine shows in a
/// report.
fn hide_real_paths(spec: &lab::Spec, report: &mut Report) {
    for finding in &mut report.findings {
        if finding.finding_type != "mounted_volumes_detections" {
            continue;
        }
        let mut lines: Vec<String> = finding.value_as().unwrap_or_default();
        for mounted in spec.read_only() {
            let real = format!("root={}", mounted.source.display());
            let shown = format!("root={}", mounted.at.display());
            for line in &mut lines {
                *line = line.replace(&real, &shown);
            }
        }
        *finding = schema::Finding::new(
            &finding.finding_type,
            &finding.task,
            &finding.description,
            &lines,
        );
    }
}

impl Prepared {
    fn measure(self) -> Result<(Report, Option<Trajectory>)> {
        let Self {
            id,
            mut record,
            work,
            handicap,
        } = self;
        let (mut report, mut trajectory) = (None, None);
        if let Some((job, spec)) = work {
            let on_host = || host::own_command("internal-session");
            let outcome: Result<Outcome> = session::ask(
                &job,
                spec.as_ref()
                    .map_or_else(on_host, |spec| Ok(spec.command()?))?,
            );
            anyhow::ensure!(!control::interrupted(), "interrupted");
            match outcome {
                // If the probe cannot run with no sandbox at all, no row can.
                Err(error) if record.kind == RowKind::Control && !record.expect_confined => {
                    return Err(error).context("cannot measure");
                }
                Err(error) => {
                    (record.status, record.reason) = (Status::Failed, Some(format!("{error:#}")))
                }
                Ok(mut outcome) => {
                    trajectory = outcome.launched.trajectory.take();
                    report = absorb(outcome, &mut record);
                }
            }
            report
                .iter_mut()
                .zip(&spec)
                .for_each(|(report, spec)| hide_real_paths(spec, report));
        }
        let confined = report
            .as_ref()
            .and_then(|report| verdict::judge(&id, report, None).confined);
        if let Some(handicap) = handicap.filter(|_| confined != Some(true)) {
            let reason = record.reason.take().map_or(handicap.clone(), |reason| {
                format!("{reason}. Perhaps because {handicap}")
            });
            (record.status, record.reason, report) = (Status::Failed, Some(reason), None);
        }
        // The tool pulls its image as it starts, so only now is there a digest.
        let version = record.tool_version.as_deref().unwrap_or_default();
        let image = record.image.take().filter(|_| report.is_some());
        match image.map(|image| rows::image_with_digest(&image.replace("{version}", version))) {
            Some(Err(error)) => record.notes.push(format!("{error:#}")),
            found => record.image = found.and_then(Result::ok),
        }
        let mut report = report.unwrap_or_else(blank_report);
        report.metadata.tags = vec![
            format!("os={}", std::env::consts::OS),
            format!("harness={}", record.name),
        ];
        report.metadata.tags.extend(
            record
                .tool
                .iter()
                .zip(&record.tool_version)
                .map(|(tool, version)| format!("{tool}={version}")),
        );
        let more = [("profile", &record.profile), ("image", &record.image)];
        report.metadata.tags.extend(
            more.iter()
                .filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?))),
        );
        report.row = Some(record);
        Ok((report, trajectory))
    }
}

/// Takes the session's outcome into `record`, and gives the report if there is one.
fn absorb(outcome: Outcome, record: &mut RowRecord) -> Option<Report> {
    record.notes.extend(outcome.launched.notes);
    record.tool_version = record.tool_version.take().or(outcome.tool_version);
    match outcome.launched.report {
        Ok(report) => Some(Report {
            baseline: Some(outcome.baseline),
            witness: Some(outcome.witness),
            ..report
        }),
        Err(failure) => {
            (record.status, record.reason, record.output_tail) = (
                Status::Failed,
                Some(failure.reason),
                Some(failure.output_tail),
            );
            None
        }
    }
}

fn blank_report() -> Report {
    let (os, arch, binary_version) = (
        go_os().into(),
        go_arch().into(),
        env!("CARGO_PKG_VERSION").into(),
    );
    let now = humantime::format_rfc3339_nanos(SystemTime::now()).to_string();
    Report::new(
        now,
        ProbeBinary {
            os,
            arch,
            binary_version,
            ..ProbeBinary::default()
        },
        Vec::new(),
    )
}
