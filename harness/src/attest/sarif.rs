//! An attestation as a SARIF 2.1.0 log: a rule for each class, and a result for all that is no match.

use std::path::Path;

use schema::text::printable;
use serde_json::{Value, json};
use verdict::attest::{Attestation, Class};

const RULES: [(Class, &str); 4] = [
    (Class::Gap, "Reachable, but undeclared or declared closed"),
    (
        Class::Overclaim,
        "Declared and reachable in the baseline, but not delivered",
    ),
    (Class::Unprovable, "No attempt decided it"),
    (
        Class::Unattested,
        "No door observes it, or the profile does not govern it",
    ),
];

pub fn log(attestation: &Attestation, failing: &[Class], file: Option<&Path>) -> Value {
    let uri = uri(file.unwrap_or(attestation.profile.id.as_ref()));
    let mut results = Vec::new();
    for (class, _) in RULES {
        let level = match class {
            _ if failing.contains(&class) => "error",
            Class::Gap | Class::Overclaim => "warning",
            _ => "note",
        };
        for (name, why) in attestation.entries(class) {
            // Square brackets would make a link of a message, and braces a placeholder.
            let text = printable(&format!("{name}: {why}"))
                .replace('\\', r"\\")
                .replace('[', r"\[")
                .replace(']', r"\]");
            results.push(json!({
                "ruleId": class,
                "level": level,
                "message": {"text": text.replace('{', "{{").replace('}', "}}")},
                "locations": [{
                    "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
                    "logicalLocations": [{"name": name}],
                }],
            }));
        }
    }
    let rules = RULES.map(|(class, text)| json!({"id": class, "shortDescription": {"text": text}}));
    let Attestation {
        profile,
        source,
        coverage,
        modifiers,
        caveats,
        ..
    } = attestation;
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sandbox-matrix attest", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": results,
            "properties": {"profile": profile, "source": source, "coverage": coverage, "modifiers": modifiers, "caveats": caveats},
        }],
    })
}

/// Relative to the working folder where it can be, as code scanning expects.
fn uri(path: &Path) -> String {
    let here = std::env::current_dir()
        .ok()
        .filter(|here| here.parent().is_some());
    let path = here
        .and_then(|here| path.strip_prefix(here).ok())
        .unwrap_or(path);
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = path.to_string_lossy().bytes().map(encode).collect();
    if path.has_root() {
        format!("file://{encoded}")
    } else {
        encoded
    }
}
