//! Attestations, as the data branch keeps them. The branch only grows, so each has its time in its name.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use schema::text::printable;
use site::store::run_name;
use verdict::attest::{Attestation, FORMAT_VERSION};

use super::File;
use super::secrets::{Document, Scanner};

pub const FOLDER: &str = "attestations";

/// Each attestation in `folder` under its path on the branch, or why it cannot go there.
pub fn read(folder: &Path) -> Vec<Result<File, String>> {
    let is_json = |path: &Path| {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    };
    let mut files: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path())
        .collect();
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    files.retain(|path| is_json(path) && !name(path).starts_with('.'));
    files.sort();
    let scanner = Scanner::from_environment();
    let explain =
        |path, error| printable(&format!("{FOLDER}/{}: {error:#}", name(path))).into_owned();
    files
        .iter()
        .map(|path| checked(path, &scanner).map_err(|error| explain(path, error)))
        .collect()
}

fn checked(path: &Path, scanner: &Scanner) -> Result<File> {
    // A link could put any file of this machine on the branch.
    ensure!(
        path.symlink_metadata()?.is_file(),
        "it is not a regular file"
    );
    let text = schema::text::read(path, schema::report::MAX_BYTES)?;
    let secrets = scanner.scan(&text, Document::Prose);
    ensure!(secrets.is_empty(), "{}", secrets.join("; "));
    let attestation: Attestation =
        serde_json::from_str(&text).context("it is not an attestation")?;
    let version = attestation.format_version;
    ensure!(
        version <= FORMAT_VERSION,
        "it has format version {version}; upgrade to read it"
    );
    let time = run_name(&attestation.timestamp).context("its timestamp is no time in UTC")?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.strip_suffix(&format!(".{time}")).unwrap_or(&stem);
    Ok(File {
        path: format!("{FOLDER}/{stem}.{time}.json"),
        text,
    })
}
