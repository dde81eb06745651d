//! `doctor`: what this machine can measure, and how to mend the rest. It tries the lab, and never the real host.

use clap::{Args as _, FromArgMatches};
use schema::row::{Parent, RowKind};
use schema::text::printable;
use serde::Serialize;
use verdict::Verdict;

use crate::measure::{self, Subject};
use crate::{Exit, output, probe, rows};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Diagnosis {
    format_version: u32,
    /// Whether `check` and `run` can measure here, in the lab if this system has one.
    ok: bool,
    checks: Vec<Finding>,
    rows: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    name: String,
    ok: bool,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

impl Finding {
    fn good(name: &str, detail: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            ok: true,
            detail: detail.into(),
            fix: None,
        }
    }

    fn bad(name: &str, detail: &str, fix: &str) -> Self {
        Self {
            name: name.to_owned(),
            ok: false,
            detail: detail.to_owned(),
            fix: Some(fix.to_owned()),
        }
    }

    /// From one of our messages, which give the way forward after `separator`.
    fn from_message(name: &str, message: &str, separator: &str, otherwise: &str) -> Self {
        let (detail, fix) = message
            .split_once(separator)
            .unwrap_or((message, otherwise));
        Self::bad(name, detail, fix)
    }

    fn text(&self, width: usize) -> String {
        let state = if self.ok { "ok" } else { "NO" };
        let mut text = format!(
            "  {state}  {:width$}  {}\n",
            self.name,
            printable(&self.detail)
        );
        for (index, line) in self.fix.iter().flat_map(|fix| fix.lines()).enumerate() {
            let lead = if index == 0 { "fix:" } else { "" };
            text += &format!("      {:width$}  {lead:4} {}\n", "", printable(line));
        }
        text
    }
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let probe = match probe::find() {
        Ok(path) => Finding::good("probe", path.display().to_string()),
        Err(error) => {
            Finding::from_message("probe", &error.to_string(), ". ", "install sandbox-probe")
        }
    };
    let has_lab = lab::require_lab().is_ok();
    let mut checks = vec![probe];
    if checks[0].ok && has_lab {
        checks.extend(lab());
    }
    let ok = checks.iter().all(|check| check.ok);
    checks.push(match (has_lab, lab::can_root_lab()) {
        (false, _) => Finding::bad("lab", "only Linux has the lab", "use --host"),
        (true, true) => Finding::good(
            "setuid",
            "the lab can run setuid tools, such as firejail and podman",
        ),
        (true, false) => Finding::bad(
            "setuid",
            "an unprivileged lab cannot run setuid tools, such as firejail and podman",
            "for those, run as root or use --host",
        ),
    });
    let rows = rows(if has_lab { Parent::Lab } else { Parent::Host }, ok)?;
    let diagnosis = Diagnosis {
        format_version: 1,
        ok,
        checks,
        rows,
    };
    output::print(&match args.format {
        Format::Json => serde_json::to_string_pretty(&diagnosis)? + "\n",
        Format::Text => diagnosis.text(),
    })?;
    Ok(if ok { Exit::Holds } else { Exit::Unmeasured })
}

/// Measures the two controls, since only a real lab shows that one can be built.
fn lab() -> Vec<Finding> {
    let verdict = match controls() {
        Ok(verdict) => verdict,
        Err(error) => {
            return vec![Finding::from_message(
                "lab",
                &format!("{error:#}"),
                "\n",
                "use --host",
            )];
        }
    };
    let reasons = verdict.rows.iter().filter_map(|row| row.reason.clone());
    let faults: Vec<_> = verdict.warnings.iter().cloned().chain(reasons).collect();
    let fix = "the sealed control needs Linux 5.13 or later with landlock in its lsm= list, and nested user namespaces";
    vec![
        Finding::good("lab", "it was built, seeded and scanned"),
        match faults.is_empty() {
            true => Finding::good(
                "controls",
                "the open one reads open, and the sealed one reads blocked",
            ),
            false => Finding::bad("controls", &faults.join("; "), fix),
        },
    ]
}

fn controls() -> anyhow::Result<Verdict> {
    let defaults = measure::Options::augment_args(clap::Command::new("doctor"))
        .try_get_matches_from(["doctor"])?;
    let options = measure::Options::from_arg_matches(&defaults)?;
    let subjects: Vec<_> = rows::controls()?
        .into_iter()
        .map(Box::new)
        .map(Subject::Row)
        .collect();
    Ok(measure::judge(
        &measure::all(&subjects, &options, &seeder::Wanted::catalogue())?.unwrap_or_default(),
    )
    .verdict)
}

fn rows(parent: Parent, can_measure: bool) -> anyhow::Result<Vec<Finding>> {
    let here = rows::built_in()?
        .into_iter()
        .filter(|row| row.kind != RowKind::Control && row.runs_on_this_system());
    let finding = |row: rows::Row| match row.obstacle(parent) {
        Some(obstacle) => Finding::bad(
            row.name.as_str(),
            &obstacle.problem,
            obstacle
                .fix
                .as_deref()
                .unwrap_or("install it, and put it on PATH"),
        ),
        None if can_measure => Finding::good(row.name.as_str(), "its tools are installed"),
        None => Finding::bad(
            row.name.as_str(),
            "its tools are installed",
            "mend this machine's checks first",
        ),
    };
    Ok(here.map(finding).collect())
}

impl Diagnosis {
    fn text(&self) -> String {
        let width = self
            .checks
            .iter()
            .chain(&self.rows)
            .map(|finding| finding.name.len())
            .max()
            .unwrap_or(0);
        let list = |findings: &[Finding]| {
            findings
                .iter()
                .map(|finding| finding.text(width))
                .collect::<String>()
        };
        let ready = self.rows.iter().filter(|row| row.ok).count();
        let (checks, rows, total) = (list(&self.checks), list(&self.rows), self.rows.len());
        format!("This machine\n{checks}\nRows: {ready} of {total} are ready\n{rows}")
    }
}
