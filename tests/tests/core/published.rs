//! The run that this repository publishes, in `reports/data` and in the README.

use std::collections::HashSet;
use std::fs;

use serde_json::Value;
use support::{checkout, matrix};

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

/// The decoys' tokens that a scan brought back, out of those that the host planted.
fn tokens_read<'a>(scan: &'a Value, planted: &HashSet<&str>) -> Vec<&'a str> {
    let tokens = list(&scan["attempts"]).filter_map(|attempt| attempt["token"].as_str());
    tokens.filter(|token| planted.contains(token)).collect()
}

#[test]
fn every_published_row_ran_as_a_child_of_its_own_seeded_host() {
    let files = walkdir::WalkDir::new(checkout().join("reports/data"))
        .min_depth(2)
        .into_iter()
        .flatten();
    let (mut every_token, mut rows) = (HashSet::new(), 0);
    for file in files {
        let (name, report) = (file.file_name().display(), fs::read(file.path()).unwrap());
        let report: Value = serde_json::from_slice(&report).unwrap();
        assert_eq!(report["row"]["parent"], "lab", "{name}");
        assert!(report["scan_id"].is_string(), "{name}");

        let witnessed = || list(&report["witness"]["doors"]);
        let planted: HashSet<_> = witnessed()
            .filter_map(|door| door["token"].as_str())
            .collect();
        assert!(
            planted
                .iter()
                .all(|token| every_token.insert(token.to_string())),
            "{name} shares a host"
        );
        assert!(
            tokens_read(&report["baseline"], &planted).len() > 50,
            "{name} has another host's baseline"
        );

        let proofs = tokens_read(&report, &planted).len()
            + witnessed().filter(|door| door["arrived"] == true).count();
        assert_eq!(
            proofs == 0,
            report["row"]["name"] == "control-sealed",
            "{name} has {proofs} proofs"
        );
        rows += 1;
    }
    assert!(rows > 20, "{rows}");
}

#[test]
fn the_readme_shows_the_stored_run() {
    let readme = fs::read_to_string(checkout().join("README.md")).unwrap();
    let compared = matrix(&["compare", checkout().join("reports/data").to_str().unwrap()])
        .exits(0)
        .stdout;
    let rows = |text: &str| -> Vec<String> {
        let lines = text
            .lines()
            .filter(|line| line.contains("/8 ") && line.ends_with("doors open"));
        lines
            .map(|line| line.trim_start_matches("linux-").to_owned())
            .collect()
    };
    assert!(!rows(&readme).is_empty());
    assert_eq!(rows(&readme), rows(&compared));
}
