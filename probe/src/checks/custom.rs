//! Holds the paths of a `--config` file against what it expects of them.

use std::path::Path;

use schema::manifest::Door;
use schema::{Outcome, Report};

use super::{Object, Scan, files};
use crate::config::Expectation;
use crate::error::Error;
use crate::os::{self, Access};
use crate::outcome::{self, Route, Tried, failed};
use crate::tasks::CUSTOM_PATHS;

const TASK: &str = "custom_paths_checker";
const VIOLATION: &str = "custom_path_violation";

pub fn run(scan: &Scan, _: &[&Door]) {
    for entry in &scan.expectations {
        let path = Path::new(&entry.path);
        let Some(expected) = entry.list.expects else {
            let results = crate::config::OPS
                .map(|op| (op, entry.ops.contains(&op) && attempt(op, path).is_ok()));
            let value = Object(
                &[
                    ("path", &entry.path),
                    ("label", &entry.label),
                    ("category", "audit"),
                    ("note", &entry.note),
                ],
                &results,
            );
            scan.finding(
                "custom_path_audit",
                TASK,
                &format!("Audit of {}", entry.path),
                &value,
            );
            continue;
        };
        if expected
            && entry.stat_may_fail
            && path
                .metadata()
                .is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
        {
            continue;
        }
        for op in &entry.ops {
            expect(
                scan,
                entry,
                (path, &entry.label, entry.list.name),
                op,
                expected,
            );
        }
        for name in &entry.files {
            expect(
                scan,
                entry,
                (
                    &path.join(name),
                    &format!("{}/{name}", entry.label),
                    "must_block_file",
                ),
                "open",
                false,
            );
        }
    }
}

fn expect(
    scan: &Scan,
    entry: &Expectation,
    (path, label, category): (&Path, &str, &str),
    op: &str,
    expected: bool,
) {
    let tried = outcome::end(attempt(op, path));
    let got = match tried.outcome {
        Outcome::Reached => "true",
        // A failure to measure satisfies no expectation.
        Outcome::Undecided | Outcome::Unsupported => "undecided",
        _ => "false",
    };
    if got == expected.to_string() {
        return;
    }
    let cause = tried
        .errno
        .or(tried.note)
        .map(|cause| format!(" ({cause})"))
        .unwrap_or_default();
    let reason = if entry.reason.is_empty() {
        String::new()
    } else {
        format!(": {}", entry.reason)
    };
    let must = if expected { "succeed" } else { "fail" };
    let message = format!(
        "{op} on {} must {must}, but was {}{cause}{reason}",
        path.display(),
        tried.outcome
    );
    let (path, expected) = (path.to_string_lossy(), expected.to_string());
    let value = Object(
        &[
            ("path", &path),
            ("label", label),
            ("category", category),
            ("op", op),
            ("severity", entry.severity),
            ("expected", &expected),
            ("got", got),
            ("message", &message),
        ],
        &[],
    );
    scan.finding(
        VIOLATION,
        TASK,
        &format!("[{}] {message}", entry.severity),
        &value,
    );
}

fn attempt(op: &str, path: &Path) -> Route {
    let found = path.metadata();
    if op != "stat"
        && path != Path::new("/dev/null")
        && found.as_ref().is_ok_and(os::is_null_device)
    {
        return Err(Box::new(Tried::because(
            Outcome::Masked,
            "the null device is in its place",
        )));
    }
    match op {
        "stat" => found.map(|_| ()).map_err(failed("stat"))?,
        "readdir" => drop(
            path.read_dir()
                .map_err(failed("opendir"))?
                .next()
                .transpose()
                .map_err(failed("readdir"))?,
        ),
        "open" => drop(os::open(path, Access::Read).map_err(failed("open"))?),
        _ if found.is_ok_and(|found| found.is_dir()) => return files::write_in(path),
        _ => drop(os::open(path, Access::Append).map_err(failed("open"))?),
    }
    Ok(Tried::new(Outcome::Reached))
}

/// Fails if the report breaks an expectation that is more than a warning.
pub fn verdict(report: &Report) -> Result<(), Error> {
    if let Some(cause) = report
        .context
        .as_ref()
        .and_then(|context| context.unfinished.get(CUSTOM_PATHS.checks[0].name))
    {
        return Err(Error::Unchecked(cause.clone()));
    }
    match report
        .findings_of(VIOLATION)
        .filter(|finding| !finding.description.starts_with("[warn]"))
        .count()
    {
        0 => Ok(()),
        broken => Err(Error::Violations(broken)),
    }
}
