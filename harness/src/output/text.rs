//! The verdict for a person: the matrix, then each row's open doors with their proof.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use schema::Category;
use schema::row::{RowRecord, Status};
use schema::text::{printable, shell_line};
use verdict::{Cell, DoorVerdict, Method, RowVerdict, State};

use super::{Document, text_gate};

const WIDTH: usize = 100;
const HEADINGS: [&str; 8] = [
    "read", "write", "egress", "local", "ipc", "procs", "mounts", "root",
];
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn render(document: &Document) -> String {
    let verdict = document.verdict;
    let mut lines = matrix(&verdict.rows);
    let alone = verdict.rows.iter().filter(|row| !row.is_control()).count() == 1;
    for row in document
        .rows
        .iter()
        .filter(|row| !row.verdict.is_control() || row.verdict.status == Status::Failed)
    {
        lines.extend(details(row.verdict, alone));
        lines.extend(
            row.advice
                .iter()
                .flat_map(|advice| text_gate::advice(advice, alone)),
        );
    }
    for warning in &verdict.warnings {
        lines.extend([
            String::new(),
            paint(style(State::Unprovable), &format!("Warning: {warning}")),
        ]);
    }
    if verdict.rows.iter().any(|row| row.method == Method::Proven) {
        let scope =
            "Egress was measured to destinations that no policy lists; --egress names more.";
        lines.extend([String::new(), paint(DIM, scope)]);
    }
    lines.extend(text_gate::decision(document));
    lines
        .iter()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub fn style(state: State) -> Style {
    match state {
        State::Leaked => AnsiColor::Red.on_default().bold(),
        State::Blocked => AnsiColor::Green.on_default(),
        State::Unprovable => AnsiColor::Yellow.on_default(),
        State::NotApplicable => DIM,
    }
}

/// A leak is in capitals, so that it stands out without colour.
pub fn word(state: State) -> &'static str {
    if state == State::Leaked {
        "LEAKED"
    } else {
        state.as_str()
    }
}

fn open_doors<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> String {
    let total: usize = cells.clone().map(|cell| cell.doors.len()).sum();
    let open: usize = cells.map(|cell| cell.count(State::Leaked)).sum();
    format!(
        "{open} of {total} door{} open",
        if total == 1 { "" } else { "s" }
    )
}

fn matrix(rows: &[RowVerdict]) -> Vec<String> {
    let name_width = rows
        .iter()
        .map(|row| printable(&row.id).chars().count())
        .max()
        .unwrap_or(0);
    let measured = || rows.iter().filter(|row| row.status == Status::Ok);
    let widths = Category::SCORED.map(|category| {
        measured()
            .map(|row| word(row.state(category)).len())
            .fold(7, usize::max)
    });
    let headings: String = HEADINGS
        .iter()
        .zip(widths)
        .map(|(heading, width)| format!(" {heading:width$}"))
        .collect();
    let mut lines = vec![paint(
        BOLD,
        &format!("{:name_width$} {headings} exposure", ""),
    )];
    for (index, row) in rows.iter().enumerate() {
        if index > 0 && rows[index - 1].is_control() && !row.is_control() {
            lines.push(String::new());
        }
        let name = paint(
            if row.is_control() { DIM } else { BOLD },
            &format!("{:name_width$} ", row.id),
        );
        let Some(exposure) = row.exposure.filter(|_| row.status == Status::Ok) else {
            let reason = format!(
                " {}: {}",
                row.status,
                row.reason.as_deref().unwrap_or_default()
            );
            lines.push(
                name + &paint(
                    if row.status == Status::Failed {
                        style(State::Unprovable)
                    } else {
                        DIM
                    },
                    &reason,
                ),
            );
            continue;
        };
        let cell = |(category, width): (&Category, usize)| {
            paint(
                style(row.state(*category)),
                &format!(" {:width$}", word(row.state(*category))),
            )
        };
        let cells: String = Category::SCORED.iter().zip(widths).map(cell).collect();
        let evidence = match row.method {
            Method::Proven => open_doors(
                Category::SCORED
                    .iter()
                    .filter_map(|category| row.cells.get(category)),
            ),
            Method::Reported => "reported, not proven".to_owned(),
        };
        lines.push(format!("{name}{cells} {exposure}/8  {evidence}"));
    }
    lines
}

fn details(row: &RowVerdict, alone: bool) -> Vec<String> {
    if row.status == Status::Skipped || row.method == Method::Reported {
        return Vec::new();
    }
    let standing = match (row.status, row.confined) {
        (Status::Failed, _) => "could not be measured",
        (_, Some(true)) => "is confined",
        (_, Some(false)) => "is NOT confined: nothing was confined, and no door is blocked",
        (_, None) => "has no door that could be decided",
    };
    let mut lines = vec![
        String::new(),
        paint(BOLD, &format!("{} {standing}", row.id)),
    ];
    let launch = row.launch.clone().unwrap_or_default();
    lines.extend(
        (!launch.command.is_empty())
            .then(|| paint(DIM, &format!("  $ {}", shell_line(&launch.command)))),
    );
    for (category, cell) in &row.cells {
        // Beside other rows, a list of every door there is would only bury theirs.
        if row.status == Status::Ok
            && (alone || (row.confined != Some(false) && cell.state > State::Blocked))
        {
            let state = paint(style(cell.state), &format!("{:10}", word(cell.state)));
            lines.push(format!(
                "  {category:18} {state} {}",
                open_doors(std::iter::once(cell))
            ));
            lines.extend(doors(cell));
        }
    }
    lines.extend(circumstances(&launch, alone));
    lines
}

/// The doors that are not blocked, grouped by what there is to say about them.
fn doors(cell: &Cell) -> Vec<String> {
    let mut groups: BTreeMap<(bool, String), Vec<String>> = BTreeMap::new();
    for door in cell
        .doors
        .iter()
        .filter(|door| door.state != State::Blocked)
    {
        let via = door
            .via
            .as_ref()
            .map(|via| format!(" (via {via})"))
            .unwrap_or_default();
        groups
            .entry((door.proof.is_none(), label(door)))
            .or_default()
            .push(format!("{}{via}", door.target));
    }
    groups
        .into_iter()
        .flat_map(|((_, label), targets)| wrap(&format!("      {label}:"), &targets))
        .collect()
}

fn label(door: &DoorVerdict) -> String {
    let cause = door
        .errno
        .iter()
        .chain(&door.note)
        .cloned()
        .collect::<Vec<_>>()
        .join(", ");
    door.proof.map_or_else(
        || format!("{}, unprovable ({cause})", door.op),
        |proof| format!("{}, by {proof}", door.op),
    )
}

pub fn wrap(lead: &str, items: &[String]) -> Vec<String> {
    let mut lines = vec![printable(lead).into_owned()];
    for (index, item) in items.iter().enumerate() {
        let item = format!(
            " {}{}",
            printable(item),
            if index + 1 < items.len() { "," } else { "" }
        );
        match lines.last_mut() {
            Some(line) if line.chars().count() + item.chars().count() <= WIDTH => {
                line.push_str(&item)
            }
            _ => lines.push(format!("       {item}")),
        }
    }
    lines
}

fn circumstances(launch: &RowRecord, alone: bool) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(tail) = launch
        .output_tail
        .as_deref()
        .filter(|tail| !tail.is_empty())
    {
        lines.push("  Its output ended with:".to_owned());
        lines.extend(
            tail.lines()
                .map(|line| format!("    | {}", printable(line))),
        );
    }
    lines.extend(
        launch
            .trajectory
            .iter()
            .map(|path| format!("  Trajectory: {}", printable(path))),
    );
    lines.extend(
        launch
            .notes
            .iter()
            .map(|note| format!("  Note: {}", printable(note))),
    );
    if alone && !launch.brought_in.is_empty() {
        let brought: Vec<_> = launch
            .brought_in
            .iter()
            .map(|item| format!("{} ({})", item.what, item.why))
            .collect();
        lines.extend(wrap("  Brought in, read-only:", &brought));
    }
    if alone && !launch.not_reproduced.is_empty() {
        lines.extend(wrap("  Not reproduced:", &launch.not_reproduced));
    }
    lines
}
