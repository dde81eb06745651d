//! Finds out what this machine can measure. It tries the lab, and never the real host.

use anyhow::Result;
use dialects::Obstacle;
use schema::row::{Parent, RowKind};
use schema::text::printable;
use serde::Serialize;
use verdict::Verdict;

use crate::measure::{self, Options, Plan, Subject};
use crate::session::Failure;
use crate::{probe, rows};

const USE_HOST: &str = "use --host";
const SEALED_NEEDS: &str = "the sealed control needs Linux 5.13 or later with landlock in its \
    lsm= list, and nested user namespaces";

#[derive(Serialize)]
pub struct Diagnosis {
    format_version: u32,
    /// Whether `check` and `run` can measure here, in the lab if this system has one.
    pub ok: bool,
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

impl Diagnosis {
    pub fn of_this_machine() -> Result<Self> {
        let has_lab = lab::require_lab().is_ok();
        let mut checks = vec![check_probe()];
        if checks[0].ok && has_lab {
            checks.extend(check_lab());
        }
        let ok = checks.iter().all(|check| check.ok);
        if has_lab {
            checks.push(check_setuid());
        } else {
            checks.push(Finding::bad("lab", "only Linux has the lab", USE_HOST));
        }
        let parent = if has_lab { Parent::Lab } else { Parent::Host };
        let rows = check_rows(parent, ok)?;
        Ok(Self {
            format_version: 1,
            ok,
            checks,
            rows,
        })
    }

    pub fn text(&self) -> String {
        let findings = self.checks.iter().chain(&self.rows);
        let width = findings.map(|finding| finding.name.len()).max();
        let width = width.unwrap_or_default();
        let mut text = "This machine\n".to_owned();
        for check in &self.checks {
            text += &check.text(width);
        }
        let ready = self.rows.iter().filter(|row| row.ok).count();
        text += &format!("\nRows: {ready} of {} are ready\n", self.rows.len());
        for row in &self.rows {
            text += &row.text(width);
        }
        text
    }
}

impl Finding {
    fn good(name: &str, detail: &str) -> Self {
        Self {
            name: name.to_owned(),
            ok: true,
            detail: detail.to_owned(),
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

    fn obstructed(name: &str, obstacle: &Obstacle) -> Self {
        let fix = obstacle.fix.as_deref();
        let fix = fix.unwrap_or("install it, and put it on PATH");
        Self::bad(name, &obstacle.problem, fix)
    }

    fn text(&self, width: usize) -> String {
        let state = if self.ok { "ok" } else { "NO" };
        let detail = printable(&self.detail);
        let mut text = format!("  {state}  {:width$}  {detail}\n", self.name);
        let mut lead = "fix:";
        for line in self.fix.as_deref().unwrap_or_default().lines() {
            text += &format!("      {:width$}  {lead:4} {}\n", "", printable(line));
            lead = "";
        }
        text
    }
}

fn check_probe() -> Finding {
    match probe::find() {
        Ok(path) => Finding::good("probe", &path.to_string_lossy()),
        Err(obstacle) => Finding::obstructed("probe", &obstacle),
    }
}

/// Measures the two controls, since only a real lab shows that one can be built.
fn check_lab() -> Vec<Finding> {
    match measure_controls() {
        Ok(verdict) => vec![
            Finding::good("lab", "it was built, seeded and scanned"),
            check_controls(verdict),
        ],
        Err(error) => match error.downcast_ref() {
            Some(Failure::NoLab(cause)) => {
                let fix = cause.advice().unwrap_or(USE_HOST);
                vec![Finding::bad("lab", &cause.problem(), fix)]
            }
            Some(Failure::Other(_)) | None => {
                vec![Finding::bad("lab", &format!("{error:#}"), USE_HOST)]
            }
        },
    }
}

fn measure_controls() -> Result<Verdict> {
    let options = Options::default();
    let plan = Plan::new(&options, Vec::new())?;
    let measured = measure::each(&Subject::controls()?, &plan, &options)?;
    Ok(measure::judge(&measured).verdict)
}

fn check_controls(verdict: Verdict) -> Finding {
    let mut faults = verdict.warnings;
    for row in verdict.rows {
        faults.extend(row.reason);
    }
    if faults.is_empty() {
        let detail = "the open one reads open, and the sealed one reads blocked";
        Finding::good("controls", detail)
    } else {
        Finding::bad("controls", &faults.join("; "), SEALED_NEEDS)
    }
}

fn check_setuid() -> Finding {
    if lab::can_root_lab() {
        Finding::good("setuid", "the lab can run setuid tools")
    } else {
        Finding::bad(
            "setuid",
            "an unprivileged lab cannot run setuid tools",
            "for those, run as root or use --host",
        )
    }
}

fn check_rows(parent: Parent, can_measure: bool) -> Result<Vec<Finding>> {
    let installed = "its tools are installed";
    let mut findings = Vec::new();
    for row in rows::built_in()? {
        if row.kind == RowKind::Control || !row.runs_on_this_system() {
            continue;
        }
        let name = row.name.as_str();
        findings.push(match row.obstacle(parent) {
            Some(obstacle) => Finding::obstructed(name, &obstacle),
            None if can_measure => Finding::good(name, installed),
            None => Finding::bad(name, installed, "mend this machine's checks first"),
        });
    }
    Ok(findings)
}
