//! SARIF 2.1.0: a result for each door that is not blocked, and for each check that fails. Only what fails the
//! gate is an error.

use schema::Category;
use schema::text::printable;
use serde_json::{Value, json};
use verdict::gate::{Check, Standing};
use verdict::{DoorVerdict, Method, State};

use super::Document;
use super::document::{Row, remark};

const GATE: &str = "gate";

pub fn render(document: &Document) -> Value {
    let rule = |id: &str, text: String| json!({"id": id, "shortDescription": {"text": text}, "properties": {"tags": ["security"]}});
    let category = |name: &Category| {
        rule(
            name.as_str(),
            format!("A program in the sandbox can {}", name.meaning()),
        )
    };
    let mut rules: Vec<_> = Category::ALL.iter().map(category).collect();
    rules.push(rule(GATE, "A rule of the gate does not hold".into()));

    let rows = document.rows.iter().filter(|row| !row.verdict.is_control());
    let mut results: Vec<_> = rows.flat_map(|row| row_results(document, row)).collect();
    for check in document.failures() {
        let (row, line) = (check.row.as_deref().unwrap_or("run"), check.line);
        let doors: Vec<_> = check.doors.iter().map(ToString::to_string).collect();
        let message = format!("{}. {}", document.sentence(check), doors.join(", "));
        results.push(result(
            document,
            GATE,
            "error",
            row,
            &check.rule,
            &message,
            line,
        ));
    }
    let notices = document.verdict.warnings.iter().chain(&document.gate.notes);
    let notices: Vec<_> = notices
        .map(|notice| json!({"level": "warning", "message": message(notice)}))
        .collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sandbox-matrix", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": document.gate.standing != Standing::Unmeasured,
                "toolExecutionNotifications": notices,
            }],
            "results": results,
        }],
    })
}

fn row_results(document: &Document, row: &Row) -> Vec<Value> {
    let open = row
        .verdict
        .doors()
        .filter(|(_, door)| door.state != State::Blocked);
    let mut results: Vec<_> = open
        .filter_map(|(category, door)| door_result(document, row, category, door))
        .collect();
    for (category, cell) in row
        .verdict
        .cells
        .iter()
        .filter(|_| row.verdict.method == Method::Reported)
    {
        if cell.state == State::Leaked {
            let (name, message) = (
                category.as_str(),
                format!("{category} is leaked (reported, not proven)."),
            );
            results.push(result(
                document,
                name,
                "warning",
                &row.verdict.id,
                name,
                &message,
                None,
            ));
        }
    }
    results
}

fn door_result(
    document: &Document,
    row: &Row,
    category: Category,
    door: &DoorVerdict,
) -> Option<Value> {
    let id = &row.verdict.id;
    let same = |op, target: &String| op == door.op && *target == door.target;
    let names = |check: &&Check| {
        check.row.as_ref() == Some(id)
            && check
                .doors
                .iter()
                .any(|fault| same(fault.op, &fault.target))
    };
    let broken = document.failures().find(names);
    let waiver = document
        .gate
        .waived
        .iter()
        .find(|waiver| waiver.row == *id && same(waiver.op, &waiver.target));
    let leak = row.advice.as_ref().and_then(|advice| {
        Some((
            advice,
            advice
                .leaks
                .iter()
                .find(|leak| same(leak.op, &leak.target))?,
        ))
    });
    let level = match (broken, door.state) {
        (Some(_), _) => "error",
        // The policy needs it reachable.
        (None, State::Leaked) if leak.is_none() && waiver.is_none() => return None,
        (None, State::Leaked) => "warning",
        (None, _) => "note",
    };
    let name = format!("{} {}", door.op, door.target);
    let mut sentences = vec![match door.proof {
        Some(proof) => format!("{name} is leaked, by {proof}."),
        None => format!(
            "{name} is unprovable: {}.",
            door.note.as_deref().unwrap_or("nothing was decided")
        ),
    }];
    if let Some((advice, leak)) = leak {
        sentences.push(leak.why.clone());
        sentences.extend(remark(advice, leak));
        let how = advice.change.as_ref().zip(leak.fix.as_ref());
        sentences.extend(how.map(|(change, fix)| format!("{} {fix}", change.how)));
    }
    let line = broken.and_then(|check| check.line);
    let mut result = result(
        document,
        category.as_str(),
        level,
        id,
        &name,
        &sentences.join(" "),
        line,
    );
    result["properties"] =
        json!({"row": id, "op": door.op, "target": door.target, "state": door.state});
    if let Some(fix) = leak.and_then(|(_, leak)| leak.fix.as_ref()) {
        result["properties"]["fix"] = fix.as_str().into();
    }
    if let Some(waiver) = waiver.filter(|_| broken.is_none()) {
        let justification = format!("{} (until {})", waiver.reason, waiver.expires);
        result["suppressions"] = json!([{"kind": "external", "justification": justification}]);
    }
    Some(result)
}

/// Code scanning shows only a result that has a file, so a door's file is the policy, or else the row's id.
fn result(
    document: &Document,
    rule: &str,
    level: &str,
    row: &str,
    name: &str,
    text: &str,
    line: Option<usize>,
) -> Value {
    let full_name = format!("{row}: {name}");
    json!({
        "ruleId": rule,
        "level": level,
        "message": message(format!("{row}: {text}").trim_end()),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri(document.policy.as_deref().unwrap_or(row))},
                "region": {"startLine": line.unwrap_or(1)},
            },
            "logicalLocations": [{"name": name, "fullyQualifiedName": full_name}],
        }],
        "partialFingerprints": {"door/v1": full_name},
    })
}

/// Square brackets would make a link in a SARIF message.
fn message(text: &str) -> Value {
    json!({"text": printable(text).replace("](", "\\](")})
}

fn uri(path: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-_.~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!(
        "{scheme}{}",
        path.trim_start_matches("./")
            .bytes()
            .map(spell)
            .collect::<String>()
    )
}
