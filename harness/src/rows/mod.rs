//! Rows: the ways to launch the probe, each a data file.

mod file;
mod ingredients;
mod name;
mod row;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dialects::{Obstacle, Tool};
pub use ingredients::{Ingredients, image_with_digest};
pub use name::Name;
pub use row::Row;
use schema::row::{Parent, RowKind};

use crate::launch::Launcher;

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));
const MAX_BYTES: u64 = 256 << 10;
const GROUPS: [&str; 3] = ["all", "agents", "runtimes"];

/// Which rows to use.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Rows by name or id, and groups.
    pub names: Vec<String>,
    /// A folder with the user's own row files.
    pub folder: Option<PathBuf>,
    pub settings: Vec<OwnSettings>,
}

/// An agent's row, with a user's settings file in place of its policy.
#[derive(Clone, Debug)]
pub struct OwnSettings {
    pub row: String,
    pub file: PathBuf,
}

/// A row, and the text that it was loaded from.
type Loaded = (Row, String);

impl Selection {
    /// The controls, then the chosen rows. With no choice, those are the runtimes.
    pub fn load(&self) -> Result<Vec<Row>> {
        let known = self.known()?;
        let custom = self
            .settings
            .iter()
            .map(|given| custom(&given.row, &given.file, &known))
            .collect::<Result<Vec<_>>>()?;
        for (index, row) in custom.iter().enumerate() {
            let mut others = known.iter().map(|(row, _)| row).chain(&custom[..index]);
            ensure!(
                others.all(|other| other.name != row.name),
                "there is already a row named {}",
                row.name
            );
        }
        let mut wanted: Vec<_> = self
            .names
            .iter()
            .map(|name| name.trim().to_ascii_lowercase())
            .collect();
        for name in wanted
            .iter()
            .filter(|name| !GROUPS.contains(&name.as_str()))
        {
            find(name, &known)?;
        }
        wanted.extend(self.is_open().then(|| "runtimes".to_owned()));
        let chosen = |row: &Row| match row.kind {
            RowKind::Control => row.runs_on_this_system(),
            _ => wanted
                .iter()
                .any(|wanted| row.is_named(wanted) || row.is_in(wanted)),
        };
        Ok(known
            .into_iter()
            .map(|(row, _)| row)
            .filter(chosen)
            .chain(custom)
            .collect())
    }

    /// Whether the user chose no row.
    pub fn is_open(&self) -> bool {
        self.names.is_empty() && self.settings.is_empty()
    }

    /// Every row of every system: the built-in ones, then the user's.
    pub fn defined(&self) -> Result<Vec<Row>> {
        Ok(self.known()?.into_iter().map(|(row, _)| row).collect())
    }

    fn known(&self) -> Result<Vec<Loaded>> {
        let mut rows = loaded()?;
        for path in self.files()? {
            let row =
                read(&path, &rows).with_context(|| format!("cannot load {}", path.display()))?;
            rows.push(row);
        }
        Ok(rows)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let Some(folder) = &self.folder else {
            return Ok(Vec::new());
        };
        let entries = folder
            .read_dir()
            .with_context(|| format!("cannot list {}", folder.display()))?;
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|path| {
            path.extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        });
        // Editors and macOS leave hidden files beside the real ones.
        files.retain(|path| {
            !path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .starts_with('.')
        });
        files.sort();
        Ok(files)
    }
}

fn read(path: &Path, known: &[Loaded]) -> Result<Loaded> {
    let name: Name = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .parse()
        .map_err(anyhow::Error::msg)?;
    ensure!(
        !GROUPS.contains(&name.as_str()),
        "`{name}` is the name of a group"
    );
    ensure!(
        known.iter().all(|(row, _)| row.name != name),
        "there is already a row named {name}"
    );
    let text = schema::text::read(path, MAX_BYTES)?;
    let row = Row {
        tested: None,
        ..Row::parse(name, &text, None)?
    };
    ensure!(
        row.kind != RowKind::Control,
        "only the built-in controls can have `kind = \"control\"`"
    );
    Ok((row, text))
}

fn find<'a>(name: &str, known: &'a [Loaded]) -> Result<&'a Loaded> {
    known
        .iter()
        .find(|(row, _)| row.is_named(name))
        .with_context(|| {
            let names: Vec<_> = known.iter().map(|(row, _)| row.name.as_str()).collect();
            format!(
                "there is no row named `{name}`; the rows are {}; the groups are {}",
                names.join(", "),
                GROUPS.join(", ")
            )
        })
}

/// The built-in row `name`, with the settings in `file` in place of its policy.
pub fn with_settings(name: &str, file: &Path) -> Result<Row> {
    custom(name, file, &loaded()?)
}

fn custom(name: &str, path: &Path, known: &[Loaded]) -> Result<Row> {
    let (row, text) = find(name, known)?;
    let load = || {
        let name = format!("{}-custom", row.name)
            .parse()
            .map_err(anyhow::Error::msg)?;
        Row::parse(name, text, Some(&schema::text::read(path, MAX_BYTES)?))
    };
    Ok(Row {
        tested: None,
        ..load().with_context(|| format!("cannot use the settings {}", path.display()))?
    })
}

impl Row {
    fn is_named(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.name.as_str())
            || name.eq_ignore_ascii_case(&self.id().to_string())
    }

    fn is_in(&self, group: &str) -> bool {
        let never_run = self.tested.as_ref().is_some_and(Vec::is_empty);
        self.runs_on_this_system()
            && match group {
                "all" => true,
                "agents" => self.kind == RowKind::Agent,
                "runtimes" => self.kind != RowKind::Agent && !never_run,
                _ => false,
            }
    }

    /// Why the row cannot run on this machine, with the way forward. `None` if it can.
    pub fn obstacle(&self, parent: Parent) -> Option<Obstacle> {
        if !self.runs_on_this_system() {
            return Some(Obstacle::without_fix(format!(
                "it runs on {}",
                self.os.join(" and ")
            )));
        } else if let Launcher::SandboxAgent(server) = &self.launcher
            && server.url.is_some()
        {
            return (parent == Parent::Lab)
                .then(|| Obstacle::new("the lab has no route to its server", "use --host"));
        }
        let program = self
            .record
            .command
            .first()
            .filter(|program| !program.starts_with('{'))?;
        let programs = self.tools().map(|tool| &tool.program).chain([program]);
        let paths: Option<Vec<_>> = programs
            .map(|program| dialects::program::locate(program))
            .collect();
        self.tools()
            .find_map(Tool::missing)
            .or_else(|| match paths {
                None => Some(Obstacle::without_fix(format!(
                    "{program} was not found, or is not executable"
                ))),
                Some(paths) => paths
                    .iter()
                    .find_map(|path| lab::cannot_run(path))
                    .filter(|_| parent == Parent::Lab),
            })
    }
}

fn loaded() -> Result<Vec<Loaded>> {
    let load = |(name, text): &(&str, &str)| {
        Ok((
            Row::parse(name.parse().map_err(anyhow::Error::msg)?, text, None)?,
            (*text).to_owned(),
        ))
    };
    let mut rows = BUILT_IN.iter().map(load).collect::<Result<Vec<_>>>()?;
    rows.sort_by_key(|(row, _)| {
        (
            row.kind != RowKind::Control,
            row.name.as_str() != "direct",
            row.kind == RowKind::Agent,
            row.name.to_string(),
        )
    });
    Ok(rows)
}

/// The built-in rows of every system: `direct`, the other controls, the runtimes, then the agents.
pub fn built_in() -> Result<Vec<Row>> {
    Ok(loaded()?.into_iter().map(|(row, _)| row).collect())
}

/// The controls that this system has.
pub fn controls() -> Result<Vec<Row>> {
    Ok(built_in()?
        .into_iter()
        .filter(|row| row.kind == RowKind::Control && row.runs_on_this_system())
        .collect())
}

/// Each row on each of its systems, for the site to show those that no run holds as untested.
pub fn for_site(rows: &[Row]) -> Vec<site::DefinedRow> {
    let on = |row: &Row, os: &str| site::DefinedRow {
        id: format!("{os}-{}", row.name),
        title: row.record.title.clone(),
        kind: row.kind,
    };
    rows.iter()
        .flat_map(|row| row.os.iter().map(move |os| on(row, os)))
        .collect()
}

/// The JSON Schema of a row file.
pub fn file_schema() -> schemars::Schema {
    schemars::schema_for!(file::File)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_built_in_row_loads_with_direct_first() {
        let rows = super::built_in().unwrap();
        assert_eq!(
            [rows[0].name.as_str(), rows[1].name.as_str()],
            ["direct", "control-sealed"]
        );
    }
}
