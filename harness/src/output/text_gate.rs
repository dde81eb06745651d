//! The advice and the gate's decision, for a person.

use anstyle::Style;
use schema::row::Status;
use verdict::advice::{Advice, Leak, Remedy};
use verdict::gate::{Check, Source, Standing};
use verdict::{RowVerdict, State};

use super::document::{Document, door_of, grouped, remark};
use super::paint::{BOLD, DIM, PLAIN, paint, style_of, wrap};

/// How many doors a remark names.
const NAMED: usize = 3;

/// Beside other rows, the reasons would be the same for each, so only what is to be done is shown.
/// `open` counts the row's open doors.
pub fn advice(advice: &Advice, open: usize, alone: bool) -> Vec<String> {
    let mut lines = Vec::new();
    if alone {
        lines.extend([String::new(), paint(BOLD, "  Why it matters")]);
        for group in grouped(&advice.leaks, |leak| &leak.why) {
            lines.push(why_it_matters(&group));
        }
    }
    lines.extend(how_to_close("it", advice, open, alone));
    lines
}

pub fn how_to_close(what: &str, advice: &Advice, open: usize, alone: bool) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(tool) = &advice.tool {
        let heading = format!("  How to close {what} in {tool}");
        lines.extend([String::new(), paint(BOLD, &heading)]);
        lines.extend(remarks(advice, alone));
        lines.extend(change(advice, open));
    }
    lines
}

fn why_it_matters(group: &[&Leak]) -> String {
    let mut doors = door_of(group[0]);
    if group.len() > 1 {
        doors += &format!(" and {} more", group.len() - 1);
    }
    paint(DIM, &format!("    {doors}: ")) + &paint(PLAIN, &group[0].why)
}

fn remarks(advice: &Advice, alone: bool) -> Vec<String> {
    let leaks = advice.leaks.iter();
    let shown = leaks.filter(|leak| alone || leak.remedy != Remedy::Add);
    let mut lines = Vec::new();
    for group in grouped(shown, |leak| &leak.note) {
        let Some(remark) = remark(advice, group[0]) else {
            continue;
        };
        let mut doors: Vec<_> = group.iter().copied().take(NAMED).map(door_of).collect();
        if group.len() > NAMED {
            doors.push(format!("and {} more", group.len() - NAMED));
        }
        lines.extend(wrap("    For", &doors));
        lines.push(format!("        {remark}"));
    }
    lines
}

fn change(advice: &Advice, open: usize) -> Vec<String> {
    let Some(change) = &advice.change else {
        return Vec::new();
    };
    let closed = advice
        .leaks
        .iter()
        .filter(|leak| leak.fix.is_some())
        .count();
    // A policy that distrusts prompts has advice for doors that are not open yet.
    let lead = match closed {
        _ if closed < open => format!("To close {closed} of the {open} open doors"),
        1 => "To close the open door".to_owned(),
        _ => format!("To close all {closed} open doors"),
    };
    let mut lines = vec![format!("    {lead}: {}", change.how)];
    // Never wrapped, so that it can be copied.
    for line in change.text.lines() {
        lines.push(paint(BOLD, &format!("        {line}")));
    }
    lines
}

/// The gate's decision in at most `room` lines, or in three if there is less.
pub fn decision(document: &Document, room: usize) -> Vec<String> {
    let mut failures: Vec<_> = document.failures().collect();
    if document.policy.is_none() && !document.has_rules() {
        // The matrix has the reason of a row that failed, and a warning that of a control.
        failures.retain(|check| !is_said_above(document, check));
        if failures.is_empty() {
            return Vec::new();
        }
    }
    let headline = paint(colour(document.gate.standing), &document.headline());
    let mut lines = vec![String::new(), headline];
    let asides = asides(document);
    let spare = room.saturating_sub(lines.len() + failures.len() + asides.len());
    let with_doors = failures
        .iter()
        .filter(|check| !check.doors.is_empty())
        .count();
    for check in failures {
        let standing = paint(colour(check.standing), &format!("  {:10} ", check.standing));
        let sentence = match &check.row {
            Some(row) if is_said_above(document, check) => {
                format!("{row}: {}: see above", check.rule)
            }
            Some(_) | None => document.sentence_with_row(check),
        };
        lines.push(standing + &paint(PLAIN, &sentence));
        let faults = check.doors.iter();
        let faults = faults.map(|fault| paint(PLAIN, &format!("      {fault}")));
        lines.extend(cut(faults.collect(), spare / with_doors.max(1), "      "));
    }
    lines.extend(asides);
    // A second run with `--verbose` would not name the files that this one failed to remove.
    if document.gate.standing == Standing::Unmeasured {
        return lines;
    }
    cut(lines, room.max(3), "  ")
}

fn is_said_above(document: &Document, check: &Check) -> bool {
    let mut rows = document.verdict.rows.iter();
    let row = rows.find(|row| check.row.as_ref() == Some(&row.id));
    let is_misread = |row: &RowVerdict| row.is_control() && check.standing == Standing::Unmeasured;
    check.source != Source::Against
        && row.is_some_and(|row| row.status != Status::Ok || is_misread(row))
}

/// The doors that are excused, and the notes.
fn asides(document: &Document) -> Vec<String> {
    let mut lines = Vec::new();
    for note in &document.gate.notes {
        lines.push(paint(PLAIN, &format!("  Note: {note}")));
    }
    for waiver in &document.gate.waived {
        let door = waiver.qualify(&format!("{}: {} {}", waiver.row, waiver.op, waiver.target));
        let excuse = format!("until {}: {}", waiver.expires, waiver.reason);
        lines.push(paint(PLAIN, &format!("  excused    {door}, {excuse}")));
    }
    lines
}

/// At most `room` lines, of which the last counts those that are left out.
fn cut(mut lines: Vec<String>, room: usize, indent: &str) -> Vec<String> {
    if lines.len() > room {
        let more = lines.split_off(room.saturating_sub(1)).len();
        if room > 0 {
            lines.push(paint(DIM, &format!("{indent}--verbose has {more} more")));
        }
    }
    lines
}

fn colour(standing: Standing) -> Style {
    style_of(match standing {
        Standing::Holds => State::Blocked,
        Standing::Broken => State::Leaked,
        Standing::Unmeasured => State::Unprovable,
    })
}
