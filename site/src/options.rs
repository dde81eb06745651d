//! What a build is told.

use std::path::PathBuf;

use schema::row::RowKind;

/// What the reports alone do not say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder that holds agents' trajectories. By default, `trajectories` beside the data
    /// folder.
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
