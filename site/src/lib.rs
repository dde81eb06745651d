//! Builds the static comparison site from stored reports.
//!
//! The history is read once, oldest run first: that pass writes each run's page and `all-reports.json`.
//! The other pages are made from the finished history and each row's latest report.

mod changes;
mod chart;
mod downloads;
mod link;
mod output;
mod pages;
mod render;
pub mod store;
mod summary;

use std::path::{Path, PathBuf};

use schema::row::RowKind;
use verdict::history::Recorder;

use crate::output::Output;
use crate::render::Pages;
use crate::store::{Event, LeftOut, Store};

/// What the reports alone do not say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder that holds agents' trajectories. By default, `trajectories` beside the data folder.
    pub trajectories: Option<PathBuf>,
    /// Where the site will be served. The feed and the badges' snippets then hold absolute links.
    pub base_url: Option<String>,
    /// The rows that are defined. One that no run holds is shown as untested.
    pub rows: Vec<DefinedRow>,
    /// Build nothing if a report has to be left out.
    pub strict: bool,
}

/// A row on one operating system, as its file defines it.
#[derive(Clone, Debug)]
pub struct DefinedRow {
    /// Such as `macos-codex`.
    pub id: String,
    pub title: String,
    pub kind: RowKind,
}

/// What a build made.
#[derive(Clone, Debug)]
pub struct Built {
    /// The front page.
    pub index: PathBuf,
    pub runs: usize,
    pub rows: usize,
    pub flips: usize,
    pub left_out: Vec<LeftOut>,
}

/// Why the data could not be read, or the site not built.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(
        "{} holds no report that can be read; expected <timestamp>/<os>-<row>.json or all-reports.json{}",
        path.display(), list(left_out)
    )]
    NoReports {
        path: PathBuf,
        left_out: Vec<LeftOut>,
    },
    #[error("there is no run at {time}; the newest are {}", runs.join(", "))]
    NoSuchRun { time: String, runs: Vec<String> },
    #[error("--strict allows no report to be left out{}", list(.0))]
    Strict(Vec<LeftOut>),
    #[error("the site would overwrite {}; choose another folder for it", .0.display())]
    WouldOverwrite(PathBuf),
    #[error("cannot render a page: {0:#}")]
    Render(#[from] minijinja::Error),
}

fn list(left_out: &[LeftOut]) -> String {
    left_out.iter().map(|file| format!("\n  {file}")).collect()
}

impl Error {
    fn reading(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }
}

/// Builds the site in `out_dir` from the runs at `data_dir`, which is anything that [`Store::open`] takes.
pub fn build(data_dir: &Path, out_dir: &Path, options: &Options) -> Result<Built, Error> {
    let store = Store::open(data_dir)?;
    if options.strict {
        let (_, left_out) = store.history()?;
        if !left_out.is_empty() {
            return Err(Error::Strict(left_out));
        }
    }
    let output = Output::open(out_dir, store.path())?;
    let pages = Pages::new(&output, options)?;

    let mut recorder = Recorder::default();
    let mut bundle = downloads::AllReports::create(&output)?;
    let left_out = store.replay(|event| match event {
        Event::Report { run, id, json } => bundle.append(run, id, &json),
        Event::Run(run) => pages::run::record(&pages, &mut recorder, run, options),
    })?;
    bundle.finish()?;

    let history = recorder.finish();
    pages::write(&pages, &store, &history, &left_out, options)?;
    output.finish()?;
    Ok(Built {
        index: out_dir.join("index.html"),
        runs: history.runs.len(),
        rows: history.series.len(),
        flips: history.flips.len(),
        left_out,
    })
}
