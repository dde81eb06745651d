//! Reports on disk: `DIR/data/<timestamp>/<os>-<row>.json`.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use schema::Report;
use schema::row::Status;
use site::store::{LeftOut, OneRun, Source, row_id};
use verdict::Verdict;

use crate::measure::Measured;
use crate::output;

/// Stores one run in a new folder, and gives that folder. A skipped row has nothing to store.
pub fn write_run(out: &Path, measured: &[Measured]) -> Result<PathBuf> {
    let folder = new_run_folder(&out.join("data"))?;
    for Measured { id, report } in measured {
        if report
            .row
            .as_ref()
            .is_none_or(|row| row.status != Status::Skipped)
        {
            write_report(&folder, id, report)?;
        }
    }
    Ok(folder)
}

pub fn write_report(run: &Path, id: &str, report: &Report) -> Result<()> {
    write(
        &run.join(format!("{id}.json")),
        &(serde_json::to_string_pretty(report)? + "\n"),
    )
}

/// Writes a file, and makes its folder.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Two runs in one second get successive names, so neither overwrites the other.
pub fn new_run_folder(data: &Path) -> Result<PathBuf> {
    fs::create_dir_all(data).with_context(|| format!("cannot create {}", data.display()))?;
    let mut time = SystemTime::now();
    loop {
        let folder = data.join(
            humantime::format_rfc3339_seconds(time)
                .to_string()
                .replace(':', "-"),
        );
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                time += Duration::from_secs(1)
            }
            made => {
                return made
                    .with_context(|| format!("cannot create {}", folder.display()))
                    .map(|()| folder);
            }
        }
    }
}

/// How `compare` reads stored runs.
#[derive(Default, clap::Args)]
#[group(id = "stored")]
pub struct Options {
    /// Which of several runs to judge [default: the newest]
    #[arg(long, value_name = "TIME", conflicts_with = "sandbox")]
    run: Option<String>,
    /// Fail if a report cannot be read, and do not just leave it out
    #[arg(long)]
    pub strict: bool,
}

/// Judges one stored run, one report that holds its own baseline, or a baseline and a sandbox's report.
pub fn judge(first: &Path, sandbox: Option<&Path>, options: &Options) -> Result<Verdict> {
    if let Some(sandbox) = sandbox {
        let (baseline, (id, report)) = (read(first)?.1, read(sandbox)?);
        return Ok(Verdict::of_run(vec![verdict::judge(
            &id,
            &report,
            Some(&baseline),
        )]));
    }
    if first.is_file() && !is_array(first) {
        let (id, report) = read(first)?;
        let baseline = id.ends_with("-direct").then_some(&report);
        return Ok(Verdict::of_run(vec![verdict::judge(
            &id, &report, baseline,
        )]));
    }
    let run = OneRun::read(first, options.run.as_deref())?;
    name_left_out(&run.left_out, options.strict)?;
    let judge =
        |Source { id, report, .. }: &Source| verdict::judge(id, report, run.baseline_of(id));
    let mut rows: Vec<_> = run.reports.iter().map(judge).collect();
    rows.sort_by_key(|row| (!row.is_control(), row.name() != "direct"));
    let mut verdict = Verdict::of_run(rows);
    verdict
        .warnings
        .extend(run.left_out.iter().map(|file| format!("left out {file}")));
    Ok(verdict)
}

/// Says which files were left out, or with `strict` fails on them.
pub fn name_left_out(left_out: &[LeftOut], strict: bool) -> Result<()> {
    if strict && !left_out.is_empty() {
        return Err(site::Error::Strict(left_out.to_vec()).into());
    }
    left_out
        .iter()
        .for_each(|file| output::complain(&format!("left out {file}")));
    Ok(())
}

/// Whether a file starts as `all-reports.json` does, whatever its name and encoding.
fn is_array(path: &Path) -> bool {
    let bytes = File::open(path)
        .into_iter()
        .flat_map(|file| BufReader::new(file).bytes().take(4096));
    bytes.map_while(Result::ok).find(u8::is_ascii_graphic) == Some(b'[')
}

fn read(path: &Path) -> Result<(String, Report)> {
    let report =
        Report::read(path).with_context(|| format!("cannot read the report {}", path.display()))?;
    let id = path
        .file_name()
        .and_then(|name| row_id(&name.to_string_lossy()));
    Ok((
        id.unwrap_or_else(|| {
            path.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        }),
        report,
    ))
}
