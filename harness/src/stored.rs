//! Reports on disk: `DIR/data/<timestamp>/<os>-<row>.json`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use schema::Report;
use schema::row::Status;
use verdict::Verdict;

use crate::measure::Measured;

/// Stores one run in a new folder, and gives that folder. A skipped row has nothing to store.
pub fn write_run(out: &Path, measured: &[Measured]) -> Result<PathBuf> {
    let folder = new_run_folder(&out.join("data"))?;
    for Measured { id, report } in measured {
        if report.row.as_ref().is_none_or(|row| row.status != Status::Skipped) {
            let path = folder.join(format!("{id}.json"));
            let json = serde_json::to_string_pretty(report)? + "\n";
            fs::write(&path, json).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(folder)
}

/// Two runs in one second get successive names, so neither overwrites the other.
fn new_run_folder(data: &Path) -> Result<PathBuf> {
    fs::create_dir_all(data).with_context(|| format!("cannot create {}", data.display()))?;
    let mut time = SystemTime::now();
    loop {
        let folder = data.join(humantime::format_rfc3339_seconds(time).to_string().replace(':', "-"));
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => time += Duration::from_secs(1),
            made => {
                return made.with_context(|| format!("cannot create {}", folder.display())).map(|()| folder);
            }
        }
    }
}

/// Judges a run's folder, one report that holds its own baseline, or a baseline and a sandbox's report.
pub fn judge(first: &Path, sandbox: Option<&Path>) -> Result<Verdict> {
    if let Some(sandbox) = sandbox {
        let (baseline, (id, report)) = (read(first)?.1, read(sandbox)?);
        return Ok(Verdict::of_run(vec![verdict::judge(&id, &report, Some(&baseline))]));
    }
    let mut files = vec![first.to_owned()];
    if first.is_dir() {
        let entries = fs::read_dir(first).with_context(|| format!("cannot list {}", first.display()))?;
        files = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")));
        files.sort();
        ensure!(
            !files.is_empty(),
            "{} holds no reports; a run's folder is DIR/data/<timestamp>",
            first.display()
        );
    }
    let reports = files.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let baseline = |id: &str| {
        let wanted = format!("{}-direct", id.split('-').next()?);
        reports.iter().find(|(id, _)| *id == wanted).map(|(_, report)| report)
    };
    let mut rows: Vec<_> =
        reports.iter().map(|(id, report)| verdict::judge(id, report, baseline(id))).collect();
    rows.sort_by_key(|row| (!row.is_control(), row.name() != "direct"));
    Ok(Verdict::of_run(rows))
}

fn read(path: &Path) -> Result<(String, Report)> {
    let report = Report::read(path).with_context(|| format!("cannot read the report {}", path.display()))?;
    Ok((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), report))
}
