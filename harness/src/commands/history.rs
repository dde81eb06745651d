//! `history`: the points and flips of every row.

use std::fmt::{self, Write};
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use schema::Category;
use schema::text::printable;
use serde::Serialize;
use store::{LeftOut, Store};
use verdict::State;
use verdict::history::{Direction, Flip, History, Point};

use crate::Exit;
use crate::output::{self, Listing, count};

/// How many doors of a cell's flip the text names.
const DOORS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of <timestamp>/<os>-<row>.json, or an all-reports.json
    #[arg(value_name = "DATA_DIR")]
    data: PathBuf,
    /// Show only these rows, as in linux-srt or srt
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    rows: Vec<String>,
    /// Fail if a report cannot be read, and do not just leave it out
    #[arg(long)]
    strict: bool,
    /// How to print the history
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Listing,
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    history: &'a History,
    left_out: &'a [LeftOut],
}

pub fn run(args: Args) -> Result<Exit> {
    let (mut history, left_out) = Store::open(&args.data)?.history()?;
    if args.strict && !left_out.is_empty() {
        return Err(store::Error::Strict(left_out).into());
    }
    output::name_left_out(&left_out);
    keep_rows(&mut history, &args.rows)?;
    let text = || fmt::from_fn(|out| write_text(out, &history)).to_string();
    args.format
        .print(
            &Printed {
                history: &history,
                left_out: &left_out,
            },
            text,
        )
        .map(|()| Exit::Holds)
}

fn keep_rows(history: &mut History, rows: &[String]) -> Result<()> {
    let names = |row: &str, id: &str| {
        let row = row.to_lowercase();
        id == row || id.split_once('-').is_some_and(|(_, name)| name == row)
    };
    if let Some(row) = rows
        .iter()
        .find(|row| !history.series.iter().any(|series| names(row, &series.id)))
    {
        let known: Vec<_> = history
            .series
            .iter()
            .map(|series| series.id.as_str())
            .collect();
        bail!(
            "no run holds a row named {}; there are {}",
            printable(row),
            printable(&known.join(", "))
        );
    }
    let wanted = |id: &str| rows.is_empty() || rows.iter().any(|row| names(row, id));
    history.series.retain(|series| wanted(&series.id));
    history.flips.retain(|flip| wanted(&flip.id));
    Ok(())
}

fn write_text(out: &mut impl Write, history: &History) -> fmt::Result {
    let bold = Style::new().bold();
    for series in &history.series {
        let retired = if series.retired { " (retired)" } else { "" };
        writeln!(out, "{bold}{}{bold:#}{retired}", printable(&series.id))?;
        for point in &series.points {
            writeln!(out, "  {}", printable(&describe(point)))?;
        }
    }
    let (flips, runs) = (
        count(history.flips.len(), "flip"),
        count(history.runs.len(), "run"),
    );
    writeln!(out, "\n{bold}{flips} in {runs}{bold:#}")?;
    history
        .flips
        .iter()
        .try_for_each(|flip| write_flip(out, flip))
}

fn describe(point: &Point) -> String {
    let unsure = |category: &&Category| point.cells.get(*category) == Some(&State::Unprovable);
    let result = match (
        point.exposure,
        Category::SCORED.iter().filter(unsure).count(),
    ) {
        (None, _) => point.status.to_string(),
        (Some(exposure), 0) => format!("{exposure}/8 leaked"),
        (Some(exposure), unprovable) => format!("{exposure}/8 leaked, {unprovable} unprovable"),
    };
    let with = &point.configuration;
    let versions = [
        ("tool ", &with.tool_version),
        ("profile ", &with.profile),
        ("image ", &with.image),
        ("probe ", &with.probe_version),
        ("kernel ", &with.kernel),
        ("", &with.os_release),
    ];
    let versions: Vec<_> = versions
        .iter()
        .filter_map(|(name, version)| Some(format!("{name}{}", version.as_ref()?)))
        .collect();
    let runs = count(point.runs, "run");
    let line = format!(
        "{}  {runs:<8}  {:<8}  {result:<24}  {}",
        point.first_run,
        with.method,
        versions.join(", ")
    );
    line.trim_end().to_owned()
}

fn write_flip(out: &mut impl Write, flip: &Flip) -> fmt::Result {
    let (word, style) = match flip.direction {
        _ if flip.by_measurement => ("measurement", Style::new()),
        Direction::Degradation => (flip.direction.as_str(), AnsiColor::Red.on_default()),
        Direction::Improvement => (flip.direction.as_str(), AnsiColor::Green.on_default()),
    };
    let door = flip
        .door
        .as_ref()
        .map(|door| format!(", door {door}"))
        .unwrap_or_default();
    let what = format!(
        "{} {}{door}: {} → {} ({})",
        flip.id, flip.category, flip.from, flip.to, flip.cause
    );
    writeln!(
        out,
        "  {}  {style}{word}{style:#}  {}",
        flip.run,
        printable(&what)
    )?;
    for change in flip.doors.iter().take(DOORS) {
        writeln!(out, "      {}", printable(&change.door.to_string()))?;
    }
    if flip.doors.len() > DOORS {
        writeln!(out, "      and {} more", flip.doors.len() - DOORS)?;
    }
    Ok(())
}
