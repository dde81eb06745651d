//! An attestation as text, JSON, Markdown or SARIF. Gaps come first, and coverage is always there.

use std::path::Path;

use anyhow::Result;
use schema::text::printable;
use verdict::attest::{Attestation, Class};

use super::sarif;
use crate::output::{escape_markdown as escape, grouped, json};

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
        match self {
            Self::Text => Ok(text(attestation)),
            Self::Json => json(attestation),
            Self::Markdown => Ok(markdown(attestation)),
            Self::Sarif => json(&sarif::log(attestation, failing, file)),
        }
    }
}

fn title(attestation: &Attestation) -> String {
    let profile = &attestation.profile;
    format!("Attestation of {} ({})", profile.id, profile.version)
}

/// Matches are only counted, and entries with the same explanation share it.
fn text(attestation: &Attestation) -> String {
    let mut lines = vec![title(attestation)];
    for class in Class::ALL {
        let entries = attestation.entries(*class);
        if *class == Class::Match || entries.is_empty() {
            continue;
        }
        lines.push(String::new());
        lines.push(format!("{class} ({})", entries.len()));
        for group in grouped(&entries, |(_, why)| why) {
            for (name, _) in &group {
                lines.push(format!("  {name}"));
            }
            let (_, why) = group[0];
            lines.push(format!("      {why}"));
        }
    }
    lines.push(String::new());
    for (label, fact) in attestation.facts() {
        lines.push(format!("{label:10}{fact}"));
    }
    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}

fn markdown(attestation: &Attestation) -> String {
    let mut page = format!("# {}\n\n", escape(&title(attestation)));
    for (label, fact) in attestation.facts() {
        page += &format!("- **{label}:** {}\n", escape(&fact));
    }
    for class in Class::ALL {
        let entries = attestation.entries(*class);
        if entries.is_empty() {
            continue;
        }
        page += &format!("\n## {class} ({})\n\n", entries.len());
        page += "| Unit or door | Evidence |\n| --- | --- |\n";
        for (name, why) in entries {
            page += &format!("| {} | {} |\n", escape(&name), escape(&why));
        }
    }
    page
}
