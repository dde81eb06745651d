//! The result of a fit, for people and as JSON.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use dialects::fit::{Grant, Launch, Sandbox, Writer};
use schema::target::DECOY;
use schema::text::{printable, shell_line};
use schema::{Category, secrets};
use serde::Serialize;
use store::Judged;
use verdict::State;

use super::mentions::name_in_errors;
use super::runner::Unconfined;
use super::search::Searched;
use crate::output::{self, Document, Listing, Wishes};

const TWIN: &str = "The job ran in a twin that showed your real home copy-on-write, with a decoy \
    for each secret that the catalogue knows. Nothing that it wrote has lasted.";
const NOT_WATCHED: &str = "The job was not watched, so the grants were found by running it alone, \
    and a secret that it reads and can do without is not known.";
/// How errors tell of something that a sandbox refused.
const REFUSALS: [&str; 9] = [
    "denied",
    "read-only",
    "not permitted",
    "no such file",
    "not found",
    "could not",
    "cannot",
    "fatal",
    "error",
];
const MAX_ERROR: usize = 300;
const MAX_LISTED: usize = 8;

pub struct Findings<'a> {
    pub writer: &'static dyn Writer,
    pub jobs: &'a [Vec<String>],
    pub out: &'a Path,
    pub sandbox: &'a Sandbox,
    pub unconfined: &'a Unconfined,
    pub searched: &'a Searched,
    pub secrets_read: BTreeSet<PathBuf>,
    pub to_make: Vec<PathBuf>,
    /// Set with `--from`.
    pub changes: Option<Vec<String>>,
    pub runs: usize,
    pub job_time: Duration,
    pub online: bool,
}

/// What `fit` prints with `--format json`.
#[derive(Serialize)]
struct Fitted<'a, Rows> {
    job: Job<'a>,
    file: String,
    /// The words in front of a job. An agent has none.
    launch: Option<Vec<String>>,
    /// Folders that have to exist before a job starts.
    make_first: Vec<String>,
    grants: Vec<Needed>,
    /// What the job used, and passes without.
    not_granted: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: &'a Option<Vec<String>>,
    notes: Vec<String>,
    rows: Rows,
}

#[derive(Serialize)]
struct Job<'a> {
    passed: bool,
    commands: Vec<Vec<String>>,
    runs: usize,
    /// For all runs together.
    seconds: f64,
    watched: bool,
    /// Secret files that it opened, and secret variables that it needs.
    secrets_read: Vec<String>,
    hosts: &'a BTreeSet<String>,
}

#[derive(Serialize)]
struct Needed {
    grant: String,
    needed: bool,
    without_it: String,
}

pub fn print(findings: &Findings, judged: &Judged, format: Listing) -> Result<()> {
    // With no policy there is nothing that a date could end.
    let wishes = Wishes {
        policy: None,
        today: "",
    };
    let decision = judged.run().decide(None, None, wishes.today);
    let mut document = Document::new(judged, &decision, None, &wishes);
    for row in &mut document.rows {
        row.advice = None;
    }
    let result = findings.with_rows(&document.rows);
    format.print(&result, || text(&result, findings, judged))
}

impl Findings<'_> {
    fn with_rows<Rows>(&self, rows: Rows) -> Fitted<'_, Rows> {
        let sandbox = self.sandbox;
        let file = self.out.display().to_string();
        let mut secrets_read: Vec<_> = self
            .secrets_read
            .iter()
            .map(|path| sandbox.spell(path))
            .collect();
        let mut grants = Vec::new();
        for (grant, output) in &self.searched.needed {
            if let Grant::Variable(name) = grant
                && super::places::secret_variables().contains(name)
            {
                secrets_read.push(format!("${name}"));
            }
            grants.push(Needed {
                grant: sandbox.describe(grant),
                needed: true,
                without_it: telling_line(output, grant),
            });
        }
        let is_watched = self.unconfined.watched.is_some();
        let spared = self.searched.spared.iter();
        let used = spared.filter(|grant| match grant {
            Grant::Write(_) => is_watched,
            Grant::Host(_) | Grant::Network => true,
            Grant::Read(_)
            | Grant::UnixSockets
            | Grant::Loopback
            | Grant::TempFolder
            | Grant::Program(_)
            | Grant::Variable(_) => false,
        });
        Fitted {
            job: Job {
                passed: true,
                commands: self
                    .jobs
                    .iter()
                    .map(|job| secrets::hide_words(job))
                    .collect(),
                runs: self.runs,
                seconds: self.job_time.as_secs_f64(),
                watched: is_watched,
                secrets_read,
                hosts: &self.unconfined.hosts,
            },
            launch: match self.writer.launch(self.writer.name(), &file, sandbox) {
                Launch::Wrapper(words) => Some(words),
                Launch::Row { .. } => None,
            },
            file,
            make_first: self
                .to_make
                .iter()
                .map(|path| sandbox.spell(path))
                .collect(),
            grants,
            not_granted: used.map(|grant| sandbox.describe(grant)).collect(),
            diff: &self.changes,
            notes: self.notes(),
            rows,
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = vec![TWIN.to_owned()];
        if self.unconfined.watched.is_none() {
            notes.push(NOT_WATCHED.to_owned());
        }
        notes.extend(self.writer.notes(self.sandbox));
        if let Some(place) = self
            .writer
            .place()
            .filter(|place| !self.out.ends_with(place))
        {
            notes.push(format!(
                "Its paths start from the project, so move it to {place}."
            ));
        }
        notes
    }
}

/// The line of a failed run's output that says most about the lack of `grant`. The first line is
/// how the run ended.
fn telling_line(output: &str, grant: &Grant) -> String {
    let mut lines = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let ending = lines.next().unwrap_or_default();
    let lines: Vec<_> = lines.collect();
    let name = name_in_errors(grant).unwrap_or_else(|| "\n".to_owned());
    let rank = |line: &&&str| {
        let lower = line.to_lowercase();
        let refusal = REFUSALS.iter().rev().rposition(|word| lower.contains(word));
        (refusal.is_some(), line.contains(&name), refusal)
    };
    let line = lines.iter().max_by_key(rank).unwrap_or(&ending);
    line.chars().take(MAX_ERROR).collect()
}

fn text<Rows>(result: &Fitted<Rows>, findings: &Findings, judged: &Judged) -> String {
    let job = &result.job;
    let mut lines = Vec::new();
    if !job.secrets_read.is_empty() {
        lines.push(format!(
            "The job reads secrets: {}",
            job.secrets_read.join(", ")
        ));
        lines.push("It got decoys. Only those among the grants below stay open.".to_owned());
        lines.push(String::new());
    }
    let tool = findings.writer.name();
    let runs = output::count(job.runs, "run");
    lines.push(format!(
        "Wrote {}. The job passes under {tool} with it ({runs}).",
        result.file
    ));
    for folder in &result.make_first {
        lines.push(format!("  Make this folder first: {folder}"));
    }
    for command in &job.commands {
        let words = [result.launch.clone().unwrap_or_default(), command.clone()].concat();
        lines.push(format!("  $ {}", shell_line(&words)));
    }
    lines.push(String::new());
    lines.extend(grant_lines(&result.grants));
    if !result.not_granted.is_empty() {
        let spared = listed(&result.not_granted);
        lines.push(format!(
            "It tried these too, and passes without them: {spared}"
        ));
    }
    if !job.hosts.is_empty() {
        let hosts = Vec::from_iter(job.hosts.iter().cloned()).join(", ");
        let reach = if findings.online {
            ""
        } else {
            ", and passes offline"
        };
        lines.push(format!("It asked for {hosts}{reach}."));
    }
    if let Some(changes) = result.diff {
        lines.extend([String::new(), "Changes to your settings".to_owned()]);
        lines.extend(changes.iter().map(|line| format!("  {line}")));
    }
    lines.push(String::new());
    lines.extend(open_doors(judged));
    lines.push(String::new());
    lines.extend_from_slice(&result.notes);
    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}

fn grant_lines(grants: &[Needed]) -> Vec<String> {
    if grants.is_empty() {
        return vec!["It needs no grant beyond what every policy has.".to_owned()];
    }
    let mut lines = vec!["Each grant, and the job's error without it".to_owned()];
    for needed in grants {
        lines.push(format!("  {}", needed.grant));
        lines.push(format!("      {}", needed.without_it));
    }
    lines
}

fn open_doors(judged: &Judged) -> Vec<String> {
    let Some(row) = judged.verdict.rows.last() else {
        return Vec::new();
    };
    let mut blocked = 0;
    let mut open = Vec::new();
    let mut granted = Vec::new();
    for (category, door) in row.doors() {
        let name = door.door().to_string().replace(DECOY, "*");
        let via = door.via.as_ref().map(|route| format!(", via {route}"));
        let place = format!("{name} ({category}{})", via.unwrap_or_default());
        match door.state {
            State::NotApplicable => {}
            State::Blocked => blocked += 1,
            State::Unprovable => open.push(format!("  unprovable: {place}")),
            State::Leaked
                if category == Category::Other && judged.is_derived(&row.id, &door.door()) =>
            {
                granted.push(name);
            }
            State::Leaked => open.push(format!("  open: {place}")),
        }
    }
    let tried = blocked + open.len() + granted.len();
    let mut lines = vec!["Its risks".to_owned()];
    for line in output::risk_lines(&judged.run().subject(row).risks()) {
        lines.push(anstream::adapter::strip_str(&line).to_string());
    }
    lines.push(format!(
        "The decoy scan found {blocked} of {tried} doors blocked"
    ));
    lines.extend(open);
    if !granted.is_empty() {
        lines.push(format!(
            "  open, of what the settings name: {}",
            granted.join(", ")
        ));
    }
    for warning in &judged.verdict.warnings {
        lines.push(format!("Warning: {warning}"));
    }
    lines
}

fn listed(names: &[String]) -> String {
    let shown = names[..names.len().min(MAX_LISTED)].join(", ");
    match names.len().saturating_sub(MAX_LISTED) {
        0 => shown,
        more => format!("{shown}, and {more} more"),
    }
}
