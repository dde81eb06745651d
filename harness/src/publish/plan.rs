//! The jobs of a scan matrix on GitHub's hosted runners, made from the row files: one for each row and system.

use anyhow::{Result, bail};
use dialects::tool::{Package, Requirement};
use schema::row::RowRecord;
use schema::text::printable;
use serde::Serialize;

use crate::rows::{self, Row};

/// Each system's runner. No label says `latest`: a new image is a change of configuration, and gets a commit.
const RUNNERS: [(&str, &str); 3] = [
    ("linux", "ubuntu-24.04"),
    ("macos", "macos-15"),
    ("windows", "windows-2025"),
];
/// The Linux runner has this daemon running, and Ubuntu's package of it would clash with the runner's own.
const RUNNERS_DAEMON: &str = "docker";

#[derive(Serialize)]
pub struct Plan {
    format_version: u32,
    pub jobs: Vec<Job>,
    /// The rows that no hosted runner can run.
    pub left_out: Vec<LeftOut>,
}

#[derive(Serialize)]
pub struct Job {
    pub id: String,
    pub row: String,
    pub os: &'static str,
    pub runner: &'static str,
    /// The system packages that the runner lacks.
    pub packages: Vec<String>,
    /// Whether one of its tools comes from npm.
    pub node: bool,
    /// The nono pack that it fetches first.
    pub pack: Option<String>,
    /// Whether it is measured on the runner itself, since no lab can hold it.
    pub host: bool,
    /// Whether it needs root's lab, where setuid programs work.
    pub root: bool,
    /// What a report says of the row before it has run.
    #[serde(skip)]
    pub record: RowRecord,
}

#[derive(Serialize)]
pub struct LeftOut {
    pub id: String,
    pub reason: String,
}

impl Plan {
    /// The jobs of the `named` rows and of their systems' controls. No name means every row.
    pub fn new(named: &[String]) -> Result<Plan> {
        let rows = rows::built_in()?;
        let on = |(os, runner)| {
            rows.iter()
                .filter(move |row| row.os.contains(&os))
                .map(move |row| (row, os, runner))
        };
        let all: Vec<_> = RUNNERS.into_iter().flat_map(on).collect();
        let names = |name: &String, row: &Row, os: &str| {
            [row.name.to_string(), id(row, os)]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name.trim()))
        };
        if let Some(name) = named
            .iter()
            .find(|name| !all.iter().any(|(row, os, _)| names(name, row, os)))
        {
            bail!(
                "there is no row named `{}`; `sandbox-matrix plan` lists them",
                printable(name)
            );
        }
        let is_named =
            |row: &Row, os: &str| named.is_empty() || named.iter().any(|name| names(name, row, os));
        let mut plan = Plan {
            format_version: 1,
            jobs: Vec::new(),
            left_out: Vec::new(),
        };
        for &(row, os, runner) in &all {
            let is_used = || {
                all.iter()
                    .any(|(other, system, _)| *system == os && is_named(other, os))
            };
            if is_named(row, os) || (row.kind == schema::row::RowKind::Control && is_used()) {
                match job(row, os, runner) {
                    Ok(job) => plan.jobs.push(job),
                    Err(reason) => plan.left_out.push(LeftOut {
                        id: id(row, os),
                        reason,
                    }),
                }
            }
        }
        Ok(plan)
    }
}

fn id(row: &Row, os: &str) -> String {
    format!("{os}-{}", row.name)
}

/// The row's job, or why no hosted runner of this system can run it.
fn job(row: &Row, os: &'static str, runner: &'static str) -> Result<Job, String> {
    let linux = os == "linux";
    let mut job = Job {
        id: id(row, os),
        row: row.name.to_string(),
        os,
        runner,
        packages: Vec::new(),
        node: false,
        pack: row.profile.as_ref().map(|profile| profile.pack.clone()),
        host: !linux,
        root: false,
        record: row.record.clone(),
    };
    let own = || row.tool.into_iter().chain(row.needs.iter().copied());
    let helpers = own()
        .flat_map(|tool| &tool.needs)
        .filter_map(|program| dialects::tool::of_program(program));
    for tool in own().chain(helpers) {
        let daemon = tool.requires == Some(Requirement::Daemon);
        match (&tool.package, tool.apt.clone()) {
            (Some(package), _) => job.node |= matches!(package, Package::Npm(_)),
            (None, None) => {
                return Err(format!(
                    "{} has no package to pin; {}",
                    tool.title(),
                    tool.how_to_install()
                ));
            }
            (None, Some(_)) if daemon && linux && tool.name == RUNNERS_DAEMON => {}
            (None, Some(_)) if daemon => {
                return Err(format!("the runner has no {} daemon", tool.title()));
            }
            (None, Some(package)) => job.packages.extend(linux.then_some(package)),
        }
        job.host |= daemon;
        job.root |= linux && tool.requires == Some(Requirement::Setuid);
    }
    // Setuid programs work on a real host as they are.
    job.root &= !job.host;
    job.packages.sort_unstable();
    job.packages.dedup();
    Ok(job)
}
