//! An attestation as text, JSON, Markdown or SARIF. Gaps come first, and coverage is always there.

use std::path::Path;

use anyhow::Result;
use schema::text::printable;
use verdict::attest::{Attestation, Class};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
}

impl Format {
    /// `failing` are the classes that fail the run, and `file` is where the policy is written.
    pub fn render(
        self,
        attestation: &Attestation,
        failing: &[Class],
        file: Option<&Path>,
    ) -> Result<String> {
        Ok(match self {
            Self::Text => text(attestation),
            Self::Json => serde_json::to_string_pretty(attestation)? + "\n",
            Self::Markdown => markdown(attestation),
            Self::Sarif => {
                serde_json::to_string_pretty(&super::sarif::log(attestation, failing, file))? + "\n"
            }
        })
    }
}

fn title(attestation: &Attestation) -> String {
    format!(
        "Attestation of {} ({})",
        attestation.profile.id, attestation.profile.version
    )
}

/// Matches are only counted, and entries with the same explanation share it.
fn text(attestation: &Attestation) -> String {
    let mut lines = vec![title(attestation)];
    for class in Class::ALL.iter().filter(|class| **class != Class::Match) {
        let entries = attestation.entries(*class);
        if !entries.is_empty() {
            lines.extend([String::new(), format!("{class} ({})", entries.len())]);
        }
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for (name, why) in entries {
            match groups.iter_mut().find(|(known, _)| *known == why) {
                Some((_, names)) => names.push(name),
                None => groups.push((why, vec![name])),
            }
        }
        for (why, names) in groups {
            lines.extend(names.iter().map(|name| format!("  {name}")));
            lines.push(format!("      {why}"));
        }
    }
    lines.push(String::new());
    lines.extend(
        attestation
            .facts()
            .iter()
            .map(|(label, fact)| format!("{label:10}{fact}")),
    );
    lines
        .iter()
        .map(|line| printable(line).into_owned() + "\n")
        .collect()
}

fn markdown(attestation: &Attestation) -> String {
    let mut page = format!("# {}\n\n", escape(&title(attestation)));
    page.extend(
        attestation
            .facts()
            .iter()
            .map(|(label, fact)| format!("- **{label}:** {}\n", escape(fact))),
    );
    for class in Class::ALL {
        let entries = attestation.entries(*class);
        if !entries.is_empty() {
            page += &format!(
                "\n## {class} ({})\n\n| Unit or door | Evidence |\n| --- | --- |\n",
                entries.len()
            );
            page.extend(
                entries
                    .iter()
                    .map(|(name, why)| format!("| {} | {} |\n", escape(name), escape(why))),
            );
        }
    }
    page
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        escaped.extend("\\`*_[]<>|&~#!$@".contains(letter).then_some('\\'));
        escaped.push(letter);
    }
    escaped
}
