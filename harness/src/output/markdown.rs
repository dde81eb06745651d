//! GitHub-flavoured Markdown, for a job summary or a pull request.

use schema::Category;
use schema::row::Status;
use schema::text::printable;
use verdict::advice::Advice;
use verdict::{Method, RowVerdict, State};

use super::Document;
use super::document::{Row, grouped, remark};

pub fn render(document: &Document) -> String {
    let mut blocks = vec!["## Sandbox exposure".to_owned()];
    if document.rules().next().is_some() || document.failures().next().is_some() {
        blocks.push(format!("**{}**", document.headline()));
    }
    blocks.extend(
        document
            .verdict
            .warnings
            .iter()
            .map(|warning| format!("> **Warning:** {}", text(warning))),
    );
    blocks.push(matrix(&document.verdict.rows));
    blocks.push(decision(document));
    blocks.extend(
        document
            .rows
            .iter()
            .filter(|row| !row.verdict.is_control())
            .filter_map(details),
    );
    if document
        .verdict
        .rows
        .iter()
        .any(|row| row.method == Method::Proven)
    {
        blocks.push(
            "Egress was measured to destinations that no policy lists; `--egress` names more."
                .into(),
        );
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// Text that stays text: no markup, link, mention or table cell can start in it.
fn text(raw: &str) -> String {
    let mut safe = String::new();
    for letter in printable(raw).chars() {
        match letter {
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '&' => safe += "&amp;",
            // GitHub finds mentions after it has read the escapes.
            '@' => safe += "@&#8203;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '!' => {
                safe.extend(['\\', letter])
            }
            _ => safe.push(letter),
        }
    }
    safe.replace("://", ":&#8203;//")
        .replace("www.", "www&#8203;.")
}

fn matrix(rows: &[RowVerdict]) -> String {
    let headings = Category::SCORED.map(Category::label).join(" | ");
    let mut lines = vec![
        format!("| Row | {headings} | Exposure |"),
        format!("|{}", " --- |".repeat(10)),
    ];
    for row in rows {
        let cells = Category::SCORED.map(|category| match row.state(category) {
            _ if row.status != Status::Ok => "",
            State::Leaked => "**leaked**",
            state => state.as_str(),
        });
        let exposure = match (row.exposure, row.method) {
            (Some(exposure), Method::Proven) => format!("{exposure}/8"),
            (Some(exposure), Method::Reported) => format!("{exposure}/8 (reported, not proven)"),
            (None, _) => format!(
                "{}: {}",
                row.status,
                text(row.reason.as_deref().unwrap_or_default())
            ),
        };
        let control = if row.is_control() { " (control)" } else { "" };
        lines.push(format!(
            "| {}{control} | {} | {exposure} |",
            text(&row.id),
            cells.join(" | ")
        ));
    }
    lines.join("\n")
}

fn decision(document: &Document) -> String {
    let mut lines = Vec::new();
    for check in document.failures() {
        let row = check
            .row
            .as_ref()
            .map(|row| format!("{row}: "))
            .unwrap_or_default();
        lines.push(format!(
            "- **{}** {}",
            check.standing,
            text(&(row + &document.sentence(check)))
        ));
        lines.extend(
            check
                .doors
                .iter()
                .map(|fault| format!("  - {}", text(&fault.to_string()))),
        );
    }
    for waiver in &document.gate.waived {
        let door = format!("{}: {} {}", waiver.row, waiver.op, waiver.target);
        lines.push(format!(
            "- excused until {}: {}",
            waiver.expires,
            text(&format!("{door}: {}", waiver.reason))
        ));
    }
    lines.extend(
        document
            .gate
            .notes
            .iter()
            .map(|note| format!("- Note: {}", text(note))),
    );
    lines.join("\n")
}

fn details(row: &Row) -> Option<String> {
    let unprovable = row
        .verdict
        .doors()
        .filter(|(_, door)| door.state == State::Unprovable);
    let unprovable: Vec<_> = unprovable
        .map(|(_, door)| {
            let cause = door.note.as_deref().unwrap_or_default();
            format!(
                "- Unprovable: {}",
                text(&format!("{} {} ({cause})", door.op, door.target))
            )
        })
        .collect();
    let mut blocks: Vec<_> = row.advice.iter().flat_map(advice).collect();
    blocks.extend((!unprovable.is_empty()).then(|| unprovable.join("\n")));
    let open = row.advice.as_ref().map_or(0, |advice| advice.leaks.len());
    let summary = format!("{open} open, {} unprovable", unprovable.len());
    let (id, body) = (text(&row.verdict.id), blocks.join("\n\n"));
    (!blocks.is_empty()).then(|| {
        format!("### {id}\n\n<details><summary>Doors: {summary}</summary>\n\n{body}\n\n</details>")
    })
}

fn advice(advice: &Advice) -> Vec<String> {
    let mut table = vec![
        "| Open doors | Why it matters | What to do |".to_owned(),
        "| --- | --- | --- |".to_owned(),
    ];
    for group in grouped(&advice.leaks, |leak| {
        (&leak.why, &leak.note, leak.fix.is_some())
    }) {
        let doors: Vec<_> = group
            .iter()
            .map(|leak| text(&format!("{} {}", leak.op, leak.target)))
            .collect();
        let fixed = group[0]
            .fix
            .as_ref()
            .map(|_| "Make the change below.".to_owned());
        let action: Vec<_> = fixed.into_iter().chain(remark(advice, group[0])).collect();
        table.push(format!(
            "| {} | {} | {} |",
            doors.join("<br>"),
            text(&group[0].why),
            text(&action.join(" "))
        ));
    }
    let mut blocks = vec![table.join("\n")];
    if let Some(change) = &advice.change {
        let longest = change
            .text
            .split(|letter| letter != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        blocks.extend([
            text(&change.how),
            format!("{fence}{}\n{}\n{fence}", change.language, change.text),
        ]);
    }
    blocks
}
