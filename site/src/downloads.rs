//! The data as files: JSON, CSV, and `all-reports.json` in upstream's shape.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use schema::Category;
use schema::text::printable;
use serde::Serialize;
use serde_json::json;
use verdict::history::{FORMAT_VERSION, History, Point};
use verdict::{RowVerdict, State};

use crate::output::Output;
use crate::pages::Latest;
use crate::{Error, link};

pub const ALL_REPORTS: &str = "all-reports.json";

/// Writes `all-reports.json` one report at a time, one to a line.
pub struct AllReports {
    file: BufWriter<File>,
    path: PathBuf,
    separator: &'static str,
}

impl AllReports {
    pub fn create(output: &Output) -> Result<Self, Error> {
        let (file, path) = output.create(ALL_REPORTS)?;
        Ok(Self {
            file: BufWriter::with_capacity(1 << 18, file),
            path,
            separator: "[",
        })
    }

    pub fn append(&mut self, run: &str, id: &str, report: &str) -> Result<(), Error> {
        let (os, row) = id.split_once('-').unwrap_or((id, ""));
        let (os, row, time) = (json!(os), json!(row), link::time_of(run));
        let separator = std::mem::replace(&mut self.separator, ",\n");
        write!(
            self.file,
            r#"{separator}{{"os":{os},"harness":{row},"runTimestamp":"{time}","report":{report}}}"#
        )
        .map_err(Error::writing(&self.path))
    }

    pub fn finish(mut self) -> Result<(), Error> {
        writeln!(self.file, "]")
            .and_then(|()| self.file.flush())
            .map_err(Error::writing(&self.path))
    }
}

/// Writes everything under `downloads/` but the reports. `current` are the rows that are not retired.
pub fn write(
    output: &Output,
    history: &History,
    current: &[&Latest],
    warnings: &[String],
) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Row<'a> {
        run: &'a str,
        #[serde(flatten)]
        verdict: &'a RowVerdict,
    }

    let rows: Vec<_> = current
        .iter()
        .map(|row| Row {
            run: &row.summary.run,
            verdict: &row.reading.verdict,
        })
        .collect();
    let matrix = json!({ "format_version": FORMAT_VERSION, "rows": rows, "warnings": warnings });
    write_json(output, "downloads/matrix.json", &matrix)?;
    write_json(output, "downloads/history.json", history)?;

    let categories = Category::ALL
        .iter()
        .map(|category| category.as_str())
        .collect::<Vec<_>>()
        .join(",");
    let columns =
        format!("method,status,tool_version,probe_version,kernel,os_release,exposure,{categories}");
    let latest = current.iter().filter_map(|row| {
        let kind = text(row.summary.kind);
        let fields = [
            row.summary.id.clone(),
            row.summary.run.clone(),
            kind,
            row.summary.custom.to_string(),
        ];
        Some(
            fields
                .into_iter()
                .chain(point_fields(row.series.points.last()?))
                .collect(),
        )
    });
    write_csv(
        output,
        "downloads/matrix.csv",
        &format!("id,run,kind,custom,{columns}"),
        latest,
    )?;

    let points = history.series.iter().flat_map(|series| {
        series.points.iter().map(|point| {
            let fields = [
                series.id.clone(),
                point.first_run.clone(),
                point.last_run.clone(),
                point.runs.to_string(),
            ];
            fields.into_iter().chain(point_fields(point)).collect()
        })
    });
    write_csv(
        output,
        "downloads/history.csv",
        &format!("id,first_run,last_run,runs,{columns}"),
        points,
    )?;
    write_doors(output, current)?;
    write_flips(output, history)
}

fn write_doors(output: &Output, current: &[&Latest]) -> Result<(), Error> {
    let doors = current.iter().flat_map(|row| {
        row.reading.verdict.doors().map(|(category, door)| {
            vec![
                row.summary.id.clone(),
                row.summary.run.clone(),
                category.to_string(),
                door.op.to_string(),
                door.target.clone(),
                door.state.to_string(),
                door.outcome.to_string(),
                text(door.errno.as_ref()),
                text(door.signal.as_ref()),
                text(door.proof),
                text(door.baseline),
                text(door.via.as_ref()),
                text(door.note.as_ref()),
            ]
        })
    });
    let header = "id,run,category,op,target,state,outcome,errno,signal,proof,baseline,via,note";
    write_csv(output, "downloads/doors.csv", header, doors)
}

fn write_flips(output: &Output, history: &History) -> Result<(), Error> {
    let flips = history.flips.iter().map(|flip| {
        vec![
            flip.id.clone(),
            flip.run.clone(),
            flip.since.clone(),
            flip.category.to_string(),
            text(flip.door.as_ref()),
            flip.from.to_string(),
            flip.to.to_string(),
            flip.direction.to_string(),
            flip.cause.clone(),
            flip.by_measurement.to_string(),
        ]
    });
    let header = "id,run,since,category,door,from,to,direction,cause,by_measurement";
    write_csv(output, "downloads/flips.csv", header, flips)
}

fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn point_fields(point: &Point) -> impl Iterator<Item = String> {
    let with = &point.configuration;
    let versions = [
        &with.tool_version,
        &with.probe_version,
        &with.kernel,
        &with.os_release,
    ];
    let state = |category| {
        point
            .cells
            .get(category)
            .unwrap_or(&State::Unprovable)
            .to_string()
    };
    [with.method.to_string(), point.status.to_string()]
        .into_iter()
        .chain(versions.map(|version| text(version.as_ref())))
        .chain([text(point.exposure)])
        .chain(Category::ALL.iter().map(state))
}

fn write_json(output: &Output, name: &str, value: &impl Serialize) -> Result<(), Error> {
    let (file, path) = output.create(name)?;
    let mut file = BufWriter::new(file);
    let written = serde_json::to_writer(&mut file, value).map_err(std::io::Error::from);
    written
        .and_then(|()| writeln!(file))
        .and_then(|()| file.flush())
        .map_err(Error::writing(&path))
}

fn write_csv(
    output: &Output,
    name: &str,
    header: &str,
    mut records: impl Iterator<Item = Vec<String>>,
) -> Result<(), Error> {
    let (file, path) = output.create(name)?;
    let mut csv = csv::Writer::from_writer(file);
    csv.write_record(header.split(','))
        .and_then(|()| {
            records.try_for_each(|record| csv.write_record(record.iter().map(|field| inert(field))))
        })
        .map_err(std::io::Error::from)
        .and_then(|()| csv.flush())
        .map_err(Error::writing(&path))
}

/// A field that a spreadsheet shows as text: an apostrophe goes before whatever would start a formula.
/// That includes the text after a semicolon, where some locales start a new cell.
fn inert(field: &str) -> Vec<u8> {
    fn guard(part: &str) -> Cow<'_, str> {
        let formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@']);
        if formula {
            format!("'{part}").into()
        } else {
            part.into()
        }
    }
    printable(field)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
        .into_bytes()
}
