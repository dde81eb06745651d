//! A row's page, its badge and its raw report: the evidence behind each of its cells.

use std::io;

use minijinja::value::Serde;
use minijinja::{Value, context};
use schema::row::{Parent, RowKind, RowRecord};
use schema::text::shell_line;
use verdict::Method;
use verdict::history::{Flip, History, Point, Reading, Series};

use super::{Latest, doors, findings, trajectory};
use crate::chart::Chart;
use crate::render::Pages;
use crate::summary::{self, Summary};
use crate::{Error, Options, changes};
use store::Store;

/// Older points and changes are in the downloads.
const POINTS: usize = 60;
const CHANGES: usize = 40;

pub fn write<'a>(
    pages: &Pages,
    store: &Store,
    history: &History,
    series: &'a Series,
    flips: &[&Flip],
    options: &Options,
) -> Result<Latest<'a>, Error> {
    let run = series.points.last().map_or("", |point| &point.last_run);
    let vanished = || io::Error::other(format!("{run}/{} changed during the build", series.id));
    let stored = store
        .report(run, &series.id)
        .ok_or_else(vanished)
        .map_err(|cause| Error::Read {
            path: store.path().into(),
            cause,
        })?;
    let baseline = store
        .report(
            run,
            &schema::RowId::parse(&series.id).baseline().to_string(),
        )
        .map(|stored| stored.report);
    let (report, baseline) = (&stored.report, baseline.as_ref());
    let reading = Reading::new(&series.id, report, baseline);

    let mut summary = Summary::new(run, &reading, options);
    summary.kind = summary.kind.or_else(|| summary::tagged_kind(report));
    summary.mark(flips.iter().copied());
    if !series.retired && store.has_later(run, &series.id) {
        summary.flags.push("newer report unreadable");
    }

    let launch = report.row.as_ref();
    let evidence = match summary.method {
        Method::Proven => doors::by_category(report, &reading.verdict),
        Method::Reported => findings::by_category(report, baseline),
    };
    let context = context! {
        row => Serde(&summary),
        retired => series.retired,
        confined => reading.verdict.confined,
        configuration => Serde(&reading.configuration),
        has_baseline => report.baseline.is_some() || baseline.is_some(),
        evidence,
        advice => advice(&reading.verdict),
        launch => Serde(launch),
        launch_line => launch.map(|launch| shell_line(&launch.command)),
        reproduce => reproduce(&summary, launch),
        surroundings => Serde(&report.context),
        stubs => Serde(report.witness.as_ref().map(|witness| &witness.stubs)),
        context_findings => findings::context(report, baseline),
        tags => Serde(&report.metadata.tags),
        trajectory => launch.and_then(|launch| trajectory::load(launch, store, options)),
        chart => Serde(Chart::new(series, &history.runs)),
        first_run => history.runs.first().cloned(),
        last_run => history.runs.last().cloned(),
        points => series.points.iter().rev().take(POINTS).map(point).collect::<Value>(),
        more_points => series.points.len().saturating_sub(POINTS),
        changes => Serde(changes::group(flips.iter().copied(), changes::LISTED).take(CHANGES).collect::<Vec<_>>()),
    };
    let slug = &summary.slug;
    pages.write(&format!("rows/{slug}.html"), "row.html", context)?;
    pages.write(
        &format!("badges/{slug}.svg"),
        "badge.svg",
        badge(&summary, series.retired),
    )?;
    pages
        .output
        .write(&format!("downloads/reports/{slug}.json"), &stored.json)?;
    Ok(Latest {
        series,
        reading,
        summary,
    })
}

/// The change that closes the row's doors, and each note once, with the doors that it is about.
fn advice(row: &verdict::RowVerdict) -> Option<Value> {
    let advice =
        verdict::advice::advise(row, |_, _| false).filter(|advice| advice.tool.is_some())?;
    let about = |note: &String| {
        advice
            .leaks
            .iter()
            .filter(|leak| leak.note.as_ref() == Some(note))
            .collect::<Vec<_>>()
    };
    let first_of_each = advice.leaks.iter().filter_map(|leak| {
        let doors = about(leak.note.as_ref()?);
        std::ptr::eq(doors[0], leak)
            .then(|| context! { first => Serde(leak), more => doors.len() - 1 })
    });
    Some(context! {
        tool => Serde(&advice.tool),
        change => Serde(&advice.change),
        closes => advice.leaks.iter().filter(|leak| leak.fix.is_some()).count(),
        notes => first_of_each.collect::<Value>(),
    })
}

fn point(point: &Point) -> Value {
    let cell = |state: &verdict::State| context! { state => state.as_str(), class => summary::class(*state) };
    context! { point => Serde(point), cells => point.cells.values().map(cell).collect::<Value>() }
}

/// The command that measures the row again, or judges it again if the harness did not launch it.
fn reproduce(row: &Summary, launch: Option<&RowRecord>) -> String {
    let Some(launch) = launch else {
        let file = |id: &str| format!("data/{}/{id}.json", row.run);
        return shell_line(&[
            "sandbox-matrix",
            "compare",
            &file(&schema::RowId::parse(&row.id).baseline().to_string()),
            &file(&row.id),
        ]);
    };
    let mut words = vec![
        "sandbox-matrix",
        if launch.kind == RowKind::Wrapper {
            "check"
        } else {
            "run"
        },
    ];
    words.extend((launch.parent == Parent::Host).then_some("--host"));
    if launch.kind == RowKind::Wrapper {
        words.push("--");
        words.extend(launch.command.iter().map(String::as_str));
    } else {
        words.extend(["--rows", &launch.name]);
    }
    shell_line(&words)
}

fn badge(row: &Summary, retired: bool) -> Value {
    let (mut message, tone) = match row.exposure {
        None => ("not measured".to_owned(), "neutral"),
        Some(exposure) if row.unprovable > 0 => {
            let tone = if exposure > 0 { "leaked" } else { "unprovable" };
            (
                format!("{exposure}/8 leaked, {} unprovable", row.unprovable),
                tone,
            )
        }
        Some(exposure) => (
            format!("{exposure}/8 leaked"),
            if exposure > 0 { "leaked" } else { "blocked" },
        ),
    };
    let notes = [
        (row.measured, row.method.as_str()),
        (row.custom, "own settings"),
        (retired, "retired"),
    ];
    for (_, note) in notes.iter().filter(|(applies, _)| *applies) {
        message = format!("{message} · {note}");
    }
    let label = crate::render::clip(
        &schema::text::printable(&format!("{} on {}", row.name, row.os_label)),
        48,
    );
    // The text is stretched to these widths, so a fair guess at the font is enough.
    let [left, right] = [&label, &message].map(|text| text.chars().count() * 61 / 10 + 14);
    context! { label, message, tone, left, right, reported => row.method == Method::Reported }
}
