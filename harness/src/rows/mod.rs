//! Rows: the ways to launch the probe, each a data file.

mod file;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
pub use file::{Name, Row};
use schema::row::RowKind;

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));
const MAX_BYTES: u64 = 256 << 10;

/// Which rows to measure.
#[derive(clap::Args)]
pub struct Selection {
    /// Rows to measure beside the two controls [default: every runtime]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    rows: Vec<String>,
    /// Also read the row files in this folder
    #[arg(long, value_name = "DIR")]
    rows_dir: Option<PathBuf>,
}

impl Selection {
    /// The controls, then the chosen rows.
    pub fn load(&self) -> Result<Vec<Row>> {
        let mut rows = built_in()?;
        for path in self.files()? {
            let name =
                path.file_stem().unwrap_or_default().to_string_lossy().parse().map_err(anyhow::Error::msg);
            let row = name.and_then(|name| Row::parse(name, &schema::text::read(&path, MAX_BYTES)?));
            let row = row.with_context(|| format!("cannot load {}", path.display()))?;
            if rows.iter().any(|known| known.name == row.name) {
                bail!("cannot load {}: there is already a row named {}", path.display(), row.name);
            }
            rows.push(row);
        }
        let named = |row: &Row, wanted: &String| {
            wanted.eq_ignore_ascii_case(row.name.as_str()) || wanted.eq_ignore_ascii_case(&row.id())
        };
        if let Some(unknown) = self.rows.iter().find(|wanted| !rows.iter().any(|row| named(row, wanted))) {
            let known: Vec<_> = rows.iter().map(|row| row.name.as_str()).collect();
            bail!("there is no row named `{unknown}`; the rows are {}", known.join(", "));
        }
        rows.retain(|row| match row.kind {
            RowKind::Control => row.runs_on_this_system(),
            kind if self.rows.is_empty() => kind != RowKind::Agent && row.runs_on_this_system(),
            _ => self.rows.iter().any(|wanted| named(row, wanted)),
        });
        Ok(rows)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let Some(folder) = &self.rows_dir else { return Ok(Vec::new()) };
        let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")));
        files.sort();
        Ok(files)
    }
}

/// The built-in rows: `direct`, the other controls, then the rest by name.
pub fn built_in() -> Result<Vec<Row>> {
    let load = |(name, text): &(&str, &str)| Row::parse(name.parse().map_err(anyhow::Error::msg)?, text);
    let mut rows = BUILT_IN.iter().map(load).collect::<Result<Vec<_>>>()?;
    rows.sort_by_key(|row| (row.kind != RowKind::Control, row.name.as_str() != "direct"));
    Ok(rows)
}

/// The controls that this system has.
pub fn controls() -> Result<Vec<Row>> {
    Ok(built_in()?
        .into_iter()
        .filter(|row| row.kind == RowKind::Control && row.runs_on_this_system())
        .collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_built_in_row_loads_with_direct_first() {
        let rows = super::built_in().unwrap();
        assert_eq!([rows[0].name.as_str(), rows[1].name.as_str()], ["direct", "control-sealed"]);
    }
}
