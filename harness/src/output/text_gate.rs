//! The advice and the gate's decision, for a person.

use verdict::State;
use verdict::advice::{Advice, Leak, Remedy};
use verdict::gate::Standing;

use super::Document;
use super::document::{grouped, remark};
use super::text::{BOLD, DIM, paint, style, wrap};

/// Beside other rows, the reasons would be the same for each, so only what is to be done is shown.
pub fn advice(advice: &Advice, alone: bool) -> Vec<String> {
    let mut lines = Vec::new();
    if alone {
        lines.extend([String::new(), paint(BOLD, "  Why it matters")]);
        for group in grouped(&advice.leaks, |leak| &leak.why) {
            let more = if group.len() > 1 {
                format!(" and {} more", group.len() - 1)
            } else {
                String::new()
            };
            let plain = anstyle::Style::new();
            lines.push(
                paint(DIM, &format!("    {}{more}: ", door(group[0])))
                    + &paint(plain, &group[0].why),
            );
        }
    }
    let Some(tool) = &advice.tool else {
        return lines;
    };
    lines.extend([
        String::new(),
        paint(BOLD, &format!("  How to close it in {tool}")),
    ]);
    let shown = advice
        .leaks
        .iter()
        .filter(|leak| leak.note.is_some() && (alone || leak.remedy != Remedy::Add));
    for group in grouped(shown, |leak| &leak.note) {
        let mut doors: Vec<_> = group.iter().take(3).map(|leak| door(leak)).collect();
        doors.extend((group.len() > 3).then(|| format!("and {} more", group.len() - 3)));
        lines.extend(wrap("    For", &doors));
        lines.extend(remark(advice, group[0]).map(|remark| format!("        {remark}")));
    }
    if let Some(change) = &advice.change {
        let closed = advice
            .leaks
            .iter()
            .filter(|leak| leak.fix.is_some())
            .count();
        lines.push(format!(
            "    To close {closed} of the {} open doors: {}",
            advice.leaks.len(),
            change.how
        ));
        // Never wrapped, so that it can be copied.
        lines.extend(
            change
                .text
                .lines()
                .map(|line| paint(BOLD, &format!("        {line}"))),
        );
    }
    lines
}

fn door(leak: &Leak) -> String {
    format!("{} {}", leak.op, leak.target)
}

pub fn decision(document: &Document) -> Vec<String> {
    if document.policy.is_none() && document.rules().next().is_none() {
        return Vec::new();
    }
    let colour = |standing| match standing {
        Standing::Holds => style(State::Blocked),
        Standing::Broken => style(State::Leaked),
        Standing::Unmeasured => style(State::Unprovable),
    };
    let plain = |text: String| paint(anstyle::Style::new(), &text);
    let mut lines = vec![
        String::new(),
        paint(colour(document.gate.standing), &document.headline()),
    ];
    for check in document.failures() {
        let row = check
            .row
            .as_ref()
            .map(|row| format!("{row}: "))
            .unwrap_or_default();
        let standing = paint(colour(check.standing), &format!("  {:10} ", check.standing));
        lines.push(standing + &plain(row + &document.sentence(check)));
        lines.extend(
            check
                .doors
                .iter()
                .map(|fault| plain(format!("      {fault}"))),
        );
    }
    for waiver in &document.gate.waived {
        let (door, until) = (format!("{} {}", waiver.op, waiver.target), &waiver.expires);
        lines.push(plain(format!(
            "  excused    {}: {door}, until {until}: {}",
            waiver.row, waiver.reason
        )));
    }
    lines.extend(
        document
            .gate
            .notes
            .iter()
            .map(|note| plain(format!("  Note: {note}"))),
    );
    lines
}
