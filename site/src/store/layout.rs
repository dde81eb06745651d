//! How runs and rows are named on disk. A row's identity comes from its file name, never from its tags.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Entry, LeftOut, Place, Store, bundle};
use crate::Error;

const BUNDLE: &str = "all-reports.json";

/// The name of the run at this time, as in `2026-01-05T08-00-00Z`. The time may also have colons and a
/// fraction of a second.
pub fn run_name(time: &str) -> Option<String> {
    let time = time.to_ascii_uppercase();
    let (date, clock) = time.split_once('T')?;
    let clock = clock
        .strip_suffix("+00:00")
        .or_else(|| clock.strip_suffix('Z'))?
        .replace('-', ":");
    let moment = humantime::parse_rfc3339(&format!("{date}T{clock}Z")).ok()?;
    Some(
        humantime::format_rfc3339_seconds(moment)
            .to_string()
            .replace(':', "-"),
    )
}

/// The row that a file of this name holds: `linux-srt` for `linux-srt.json`.
pub fn row_id(file_name: &str) -> Option<String> {
    let name = file_name.to_lowercase();
    let (os, row) = name.strip_suffix(".json")?.split_once('-')?;
    (!os.is_empty() && !row.is_empty()).then(|| format!("{os}-{row}"))
}

/// Finds the runs at the store's path, and moves the path to where they are.
pub fn list(store: &mut Store) -> Result<(), Error> {
    let path = store.path.clone();
    if fs::metadata(&path)
        .map_err(Error::reading(&path))?
        .is_file()
    {
        return bundle::list(store);
    }
    let children = children(&path)?;
    if !children.iter().any(|(name, _)| run_name(name).is_some()) {
        let whole = fs::canonicalize(&path).map_err(Error::reading(&path))?;
        let name = whole.file_name().unwrap_or_default().to_string_lossy();
        if let (Some(run), Some(parent)) = (run_name(&name), whole.parent()) {
            store.path = parent.to_owned();
            return list_run(store, &run, &name, &path);
        }
        let inner = |wanted: &str| {
            children
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
        };
        if let Some((_, inner)) = inner("data").or_else(|| inner(BUNDLE)) {
            store.path = inner.clone();
            return list(store);
        }
    }
    for (name, folder) in children.into_iter().filter(|(_, path)| path.is_dir()) {
        let listed = match run_name(&name) {
            Some(run) => list_run(store, &run, &name, &folder),
            None => name_stray(store, &name, &folder),
        };
        if let Err(Error::Read { cause, .. }) = listed {
            store.leave_out(name, cause);
        }
    }
    Ok(())
}

/// A folder of reports that is not named for a time, as one run without a name. `left_out` is what a search
/// for named runs had to pass over.
pub fn loose_run(folder: &Path, left_out: Vec<LeftOut>) -> Result<Store, Error> {
    let whole = fs::canonicalize(folder).map_err(Error::reading(folder))?;
    let mut store = Store::at(whole.parent().unwrap_or(&whole));
    list_run(
        &mut store,
        "",
        &whole.file_name().unwrap_or_default().to_string_lossy(),
        folder,
    )?;
    if store.runs.is_empty() {
        let left_out = if left_out.is_empty() {
            store.left_out
        } else {
            left_out
        };
        return Err(Error::NoReports {
            path: folder.to_owned(),
            left_out,
        });
    }
    Ok(store)
}

fn name_stray(store: &mut Store, name: &str, folder: &Path) -> Result<(), Error> {
    if children(folder)?
        .iter()
        .any(|(file, _)| row_id(file).is_some())
    {
        store.leave_out(
            name.to_owned(),
            "a run's folder is named for its time, as in 2026-01-05T08-00-00Z",
        );
    }
    Ok(())
}

fn list_run(store: &mut Store, run: &str, folder_name: &str, folder: &Path) -> Result<(), Error> {
    for (name, path) in children(folder)?
        .into_iter()
        .filter(|(name, _)| name.to_lowercase().ends_with(".json"))
    {
        let label = format!("{folder_name}/{name}");
        match (row_id(&name), fs::metadata(&path)) {
            (None, _) => store.leave_out(label, "its name is not <os>-<row>.json"),
            (_, Err(cause)) => store.leave_out(label, cause),
            // Reading a pipe would wait for ever.
            (_, Ok(file)) if !file.is_file() => store.leave_out(label, "it is not a regular file"),
            (Some(id), Ok(file)) => {
                store.add(
                    run.to_owned(),
                    id,
                    Entry {
                        label,
                        place: Place::File {
                            path,
                            bytes: file.len(),
                        },
                    },
                );
            }
        }
    }
    Ok(())
}

/// What a folder holds, in order, without hidden files such as the `._*` that macOS leaves.
fn children(folder: &Path) -> Result<Vec<(String, PathBuf)>, Error> {
    let mut children = Vec::new();
    for child in fs::read_dir(folder).map_err(Error::reading(folder))? {
        let child = child.map_err(Error::reading(folder))?;
        children.push((
            child.file_name().to_string_lossy().into_owned(),
            child.path(),
        ));
    }
    children.retain(|(name, _)| !name.starts_with('.'));
    children.sort();
    Ok(children)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_one_name_however_it_is_spelled() {
        for time in [
            "2026-01-05T08-00-09Z",
            "2026-01-05t08:00:09z",
            "2026-01-05T08:00:09.25+00:00",
        ] {
            assert_eq!(
                run_name(time).as_deref(),
                Some("2026-01-05T08-00-09Z"),
                "{time}"
            );
        }
        for other in [
            "",
            "latest",
            "2026-02-30T08-00-09Z",
            "2026-01-05T08-00-09",
            "../2026-01-05T08-00-09Z",
            "éTéZ",
        ] {
            assert_eq!(run_name(other), None, "{other}");
        }
    }

    #[test]
    fn a_file_name_gives_the_row() {
        assert_eq!(
            row_id("Linux-Claude-Sandbox.JSON").as_deref(),
            Some("linux-claude-sandbox")
        );
        assert_eq!(
            ["report.json", "-x.json", "linux-.json", "linux-x"].map(row_id),
            [None, None, None, None]
        );
    }
}
