//! One row as the matrix shows it, and the sections that rows are sorted into.

use schema::row::{Parent, RowKind, Status};
use schema::{Category, Report};
use serde::Serialize;
use verdict::history::{Direction, Flip, Reading};
use verdict::{Method, State};

use crate::render::clip;
use crate::{Options, link};

/// Text from a report is cut to this length in the matrix. The row's own page has all of it.
const LONGEST: usize = 80;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub id: String,
    pub slug: String,
    pub name: String,
    pub title: String,
    pub os: String,
    pub os_label: String,
    pub kind: Option<RowKind>,
    pub method: Method,
    pub measured: bool,
    pub reason: Option<String>,
    pub version: Option<String>,
    pub exposure: Option<u8>,
    /// How many of the eight cells are unprovable.
    pub unprovable: usize,
    pub open_doors: usize,
    pub doors: usize,
    pub cells: Vec<CellSummary>,
    /// Short warnings, such as "not confined".
    pub flags: Vec<&'static str>,
    pub custom: bool,
    pub changed: bool,
    pub run: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct CellSummary {
    pub key: Category,
    pub label: &'static str,
    pub state: State,
    pub class: &'static str,
    /// The count of doors, in words.
    pub detail: String,
    pub open: usize,
    /// How it flipped in this run.
    pub flip: Option<Direction>,
}

/// The rows of a matrix, by the section that they stand in.
#[derive(Default, Serialize)]
pub struct Sections<'a> {
    pub proven: Vec<&'a Summary>,
    pub reported: Vec<&'a Summary>,
    pub controls: Vec<&'a Summary>,
    pub custom: Vec<&'a Summary>,
}

/// The CSS class of a state.
pub fn class(state: State) -> &'static str {
    if state == State::NotApplicable {
        "na"
    } else {
        state.as_str()
    }
}

pub fn os_label(os: &str) -> String {
    match os {
        "linux" => "Linux".to_owned(),
        "macos" => "macOS".to_owned(),
        "windows" => "Windows".to_owned(),
        other => clip(other, 20),
    }
}

/// What upstream's tags say that an imported row is.
pub fn tagged_kind(report: &Report) -> Option<RowKind> {
    report
        .metadata
        .tags
        .iter()
        .find_map(|tag| match tag.strip_prefix("mode=via-")? {
            "sandbox" => Some(RowKind::Runtime),
            mode => mode.ends_with("-stub").then_some(RowKind::Agent),
        })
}

impl Summary {
    pub fn new(run: &str, reading: &Reading, options: &Options) -> Self {
        let (row, launch) = (&reading.verdict, reading.verdict.launch.as_ref());
        let defined = options.rows.iter().find(|defined| defined.id == row.id);
        let title = launch
            .map(|launch| launch.title.as_str())
            .filter(|title| !title.is_empty());
        let os = row.id.split_once('-').map_or("", |(os, _)| os);
        let kind = launch
            .map(|launch| launch.kind)
            .or(row.is_control().then_some(RowKind::Control));
        let scored = || {
            row.doors()
                .filter(|(category, _)| *category != Category::Other)
        };
        let flags = [
            (
                row.breaks_declaration() && row.confined == Some(false),
                "not confined as declared",
            ),
            (
                row.breaks_declaration() && row.confined == Some(true),
                "confined, though not declared so",
            ),
            (
                launch.is_some_and(|launch| launch.parent == Parent::Host),
                "real host",
            ),
            (launch.is_some_and(|launch| launch.remote), "remote"),
        ];
        Self {
            id: row.id.clone(),
            slug: link::slug(&row.id),
            name: clip(row.name(), LONGEST),
            title: clip(title.unwrap_or(row.name()), LONGEST),
            os: link::slug(os),
            os_label: os_label(os),
            kind: kind.or(defined.map(|defined| defined.kind)),
            method: row.method,
            measured: row.status == Status::Ok,
            reason: row
                .reason
                .as_deref()
                .map(|reason| clip(reason, 2 * LONGEST)),
            version: reading
                .configuration
                .tool_version
                .as_deref()
                .map(|version| clip(version, LONGEST / 2)),
            exposure: row.exposure,
            unprovable: Category::SCORED
                .iter()
                .filter(|key| row.state(**key) == State::Unprovable)
                .count(),
            open_doors: scored()
                .filter(|(_, door)| door.state == State::Leaked)
                .count(),
            doors: scored().count(),
            cells: Category::ALL
                .iter()
                .map(|category| CellSummary::new(reading, *category))
                .collect(),
            flags: flags
                .into_iter()
                .filter_map(|(raised, flag)| raised.then_some(flag))
                .collect(),
            custom: launch.is_some_and(|launch| launch.custom || launch.kind == RowKind::Wrapper),
            changed: false,
            run: run.to_owned(),
        }
    }

    /// Marks the cells that flipped in this row's run. A degradation is never hidden by an improvement.
    pub fn mark<'a>(&mut self, flips: impl IntoIterator<Item = &'a Flip>) {
        for flip in flips
            .into_iter()
            .filter(|flip| flip.id == self.id && flip.run == self.run && !flip.by_measurement)
        {
            for cell in self
                .cells
                .iter_mut()
                .filter(|cell| cell.key == flip.category)
            {
                cell.flip = Some(
                    cell.flip
                        .map_or(flip.direction, |other| other.min(flip.direction)),
                );
                self.changed = true;
            }
        }
    }
}

impl CellSummary {
    fn new(reading: &Reading, key: Category) -> Self {
        let state = reading.verdict.state(key);
        let count = |state| {
            reading
                .verdict
                .cells
                .get(&key)
                .map_or(0, |cell| cell.count(state))
        };
        let doors = reading
            .verdict
            .cells
            .get(&key)
            .map_or(0, |cell| cell.doors.len());
        let detail = match (reading.verdict.method, state) {
            (_, State::NotApplicable) => String::new(),
            (Method::Reported, _) => "reported".to_owned(),
            _ if doors == 0 => "not measured".to_owned(),
            (_, State::Unprovable) => format!("{} of {doors} unsure", count(State::Unprovable)),
            _ => format!("{} of {doors} open", count(State::Leaked)),
        };
        Self {
            key,
            label: key.label(),
            state,
            class: class(state),
            detail,
            open: count(State::Leaked),
            flip: None,
        }
    }
}

impl<'a> Sections<'a> {
    /// Sorts each section by system, then tightest first. What could not be proven counts against a row, so
    /// that a failure to measure never lifts it.
    pub fn of(rows: impl IntoIterator<Item = &'a Summary>) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|row| {
            let at_worst = usize::from(row.exposure.unwrap_or(0)) + row.unprovable;
            (
                &row.os,
                !row.measured,
                at_worst,
                row.exposure,
                row.open_doors,
                &row.name,
            )
        });
        let mut sections = Self::default();
        for row in rows {
            match (row.kind, row.method) {
                (Some(RowKind::Control), _) => sections.controls.push(row),
                _ if row.custom => sections.custom.push(row),
                (_, Method::Proven) => sections.proven.push(row),
                (_, Method::Reported) => sections.reported.push(row),
            }
        }
        sections
    }
}
