//! The evidence of an imported row: its raw findings beside the baseline's, by category.

use minijinja::{Value, context};
use schema::secrets::Redactor;
use schema::{Category, Finding, Report};
use serde_json::Value as Json;
use verdict::category_of_finding;

use crate::render::clip;

/// A list of ports can have tens of thousands of items. The raw report has them all.
const ITEMS: usize = 200;
const LONGEST: usize = 400;

pub fn by_category(report: &Report, baseline: Option<&Report>) -> Value {
    Category::ALL
        .iter()
        .map(|category| of(Some(*category), report, baseline))
        .collect()
}

/// The findings that are never scored.
pub fn context(report: &Report, baseline: Option<&Report>) -> Value {
    of(None, report, baseline)
}

fn of(category: Option<Category>, report: &Report, baseline: Option<&Report>) -> Value {
    let findings = report
        .findings
        .iter()
        .chain(baseline.iter().flat_map(|baseline| &baseline.findings));
    let mut types: Vec<&str> = findings
        .map(|finding| finding.finding_type.as_str())
        .collect();
    types.retain(|name| category_of_finding(name) == category);
    types.sort_unstable();
    types.dedup();
    let pair = |name: &str| {
        context! { name, own => items(report, name), baseline => baseline.and_then(|baseline| items(baseline, name)) }
    };
    types.into_iter().take(ITEMS).map(pair).collect()
}

/// The items of every finding of one type, or nothing if the report has none.
fn items(report: &Report, finding_type: &str) -> Option<Value> {
    report.findings_of(finding_type).next()?;
    let (mut shown, mut count) = (Vec::new(), 0);
    for finding in report.findings_of(finding_type) {
        let items = split(finding);
        count += items.len();
        shown.extend(
            items
                .iter()
                .take(ITEMS - shown.len())
                .map(|item| clip(&describe(item), LONGEST)),
        );
    }
    Some(context! { count, more => count - shown.len(), shown })
}

fn split(finding: &Finding) -> Vec<Json> {
    match finding.value_as() {
        Some(Json::Array(items)) => items,
        Some(Json::Null) => Vec::new(),
        Some(item) => vec![item],
        // Too deeply nested to parse, and still worth a look.
        None => vec![finding.value.get().into()],
    }
}

fn describe(item: &Json) -> String {
    let text = |value: &Json| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let Json::Object(fields) = item else {
        return text(item);
    };
    if let (Some(pid), Some(command)) = (fields.get("pid"), fields.get("command")) {
        // Upstream copies command lines whole, passwords and all.
        let words = command.as_array().map_or_else(
            || vec![text(command)],
            |words| words.iter().map(text).collect(),
        );
        return format!("{pid} {}", Redactor::default().text(&words.join(" ")));
    }
    let set = fields
        .iter()
        .filter(|(_, value)| value.as_str() != Some(""));
    let set: Vec<_> = set
        .map(|(key, value)| format!("{key}: {}", text(value)))
        .collect();
    if set.is_empty() {
        "nothing set".to_owned()
    } else {
        set.join(", ")
    }
}
