//! A report in a few lines, for a person at a terminal.

use schema::text::printable;
use schema::{Attempt, Category, Outcome, Report};

const SHOWN: usize = 6;

pub fn of(report: &Report) -> String {
    let context = report.context.clone().unwrap_or_default();
    let mut lines = vec![match &context.wrapper {
        Some(wrapper) => format!("Sandbox:    {} ({})", wrapper.name, wrapper.evidence),
        None => "Sandbox:    none detected".to_owned(),
    }];
    lines.extend(
        context
            .provider
            .iter()
            .map(|provider| format!("Hosted by:  {} ({})", provider.name, provider.evidence)),
    );
    let mechanisms: Vec<_> = context
        .mechanisms
        .iter()
        .map(|mechanism| mechanism.name.as_str())
        .collect();
    lines.push(format!(
        "Mechanisms: {}",
        if mechanisms.is_empty() {
            "none".to_owned()
        } else {
            mechanisms.join(", ")
        }
    ));
    lines.push(String::new());

    for category in Category::ALL {
        let attempts: Vec<&Attempt> = report
            .attempts
            .iter()
            .filter(|attempt| attempt.category == *category)
            .collect();
        let with = |outcome| {
            attempts
                .iter()
                .filter(move |attempt| attempt.outcome == outcome)
        };
        let counts = Outcome::ALL
            .iter()
            .rev()
            .map(|outcome| (with(*outcome).count(), outcome));
        let counts: Vec<_> = counts
            .filter(|(count, _)| *count > 0)
            .map(|(count, outcome)| format!("{count} {outcome}"))
            .collect();
        lines.push(format!(
            "{:<12} {}",
            category.label(),
            if counts.is_empty() {
                "not tried".into()
            } else {
                counts.join(", ")
            }
        ));
        lines.extend(
            with(Outcome::Reached)
                .take(SHOWN)
                .map(|attempt| format!("    {} {}", attempt.op, attempt.target)),
        );
        let more = with(Outcome::Reached).count().saturating_sub(SHOWN);
        lines.extend((more > 0).then(|| format!("    and {more} more")));
    }
    lines.push(String::new());
    lines.extend(
        report
            .findings_of("custom_path_violation")
            .map(|finding| finding.description.clone()),
    );
    lines.push(
        "A scan alone cannot tell the host's things from the sandbox's own; `sandbox-matrix check` can."
            .into(),
    );
    lines
        .iter()
        .map(|line| printable(line).into_owned() + "\n")
        .collect()
}
