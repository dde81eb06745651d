//! Builds the static comparison site from stored reports.

use std::fs;
use std::path::{Path, PathBuf};

use minijinja::value::Serde;
use minijinja::{Environment, context};
use schema::{Category, Report};

/// What the reports alone do not say.
#[derive(Clone, Debug, Default)]
pub struct Options {}

/// What a build made.
#[derive(Clone, Debug)]
pub struct Built {
    /// The front page.
    pub index: PathBuf,
}

/// Why the site could not be built.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("cannot render a page: {0:#}")]
    Render(#[from] minijinja::Error),
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listing = fs::read_dir(folder).map_err(|cause| Error::Read { path: folder.to_owned(), cause })?;
    let mut paths: Vec<_> = listing.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

/// Builds the site in `out_dir` from `data_dir/<timestamp>/<os>-<row>.json`.
pub fn build(data_dir: &Path, out_dir: &Path, _options: &Options) -> Result<Built, Error> {
    let mut rows = Vec::new();
    if let Some(run) = entries(data_dir)?.into_iter().rfind(|path| path.is_dir()) {
        for path in entries(&run)? {
            let Ok(report) = Report::read(&path) else { continue };
            let baseline = Report::read(&run.join(format!("{}-direct.json", report.os()))).ok();
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            rows.push(verdict::judge(&id, &report, baseline.as_ref()));
        }
    }
    let columns = Category::SCORED.map(|category| (category, category.label()));
    let page = Environment::new().render_named_str(
        "index.html",
        include_str!("../templates/index.html"),
        context! { rows => Serde(rows), columns => Serde(columns) },
    )?;
    let index = out_dir.join("index.html");
    fs::create_dir_all(out_dir)
        .and_then(|()| fs::write(&index, page))
        .map_err(|cause| Error::Write { path: index.clone(), cause })?;
    Ok(Built { index })
}
