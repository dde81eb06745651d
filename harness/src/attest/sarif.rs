//! An attestation as SARIF: a rule for each class, and a result for all that is no match.

use std::path::Path;

use serde_json::json;
use serde_sarif::sarif::Sarif;
use verdict::attest::{Attestation, Class};

use crate::output::sarif_log::{Alert, Level, Log, Properties};

pub fn log(attestation: &Attestation, failing: &[Class], file: Option<&Path>) -> Sarif {
    let file = file.unwrap_or(attestation.profile.id.as_ref());
    let mut log = Log::new("sandbox-matrix attest");
    let classes = [
        Class::Gap,
        Class::Overclaim,
        Class::Unprovable,
        Class::Unattested,
    ];
    for class in classes {
        log.add_rule(class.as_str(), description(class));
        for (name, why) in attestation.entries(class) {
            log.add(Alert {
                rule: class.as_str(),
                level: level(class, failing),
                text: format!("{name}: {why}"),
                file,
                line: None,
                name,
                row: None,
                properties: Properties::new(),
                excuse: None,
            });
        }
    }
    log.set_properties(Properties::from([
        ("profile", json!(attestation.profile)),
        ("source", json!(attestation.source)),
        ("coverage", json!(attestation.coverage)),
        ("modifiers", json!(attestation.modifiers)),
        ("caveats", json!(attestation.caveats)),
    ]));
    log.finish()
}

fn description(class: Class) -> &'static str {
    match class {
        Class::Gap => "Reachable, but undeclared or declared closed",
        Class::Overclaim => "Declared and reachable in the baseline, but not delivered",
        Class::Unprovable => "No attempt decided it",
        Class::Unattested => "No door observes it, or the profile does not govern it",
        Class::Match => "As declared",
    }
}

fn level(class: Class, failing: &[Class]) -> Level {
    if failing.contains(&class) {
        return Level::Error;
    }
    match class {
        Class::Gap | Class::Overclaim => Level::Warning,
        Class::Unprovable | Class::Unattested | Class::Match => Level::Note,
    }
}
