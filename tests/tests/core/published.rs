//! The run that this repository publishes, in `reports/data` and in the README.

use std::collections::HashSet;

use serde_json::Value;
use support::{Json, checkout, files_in, matrix, read_json};

fn published_reports() -> Vec<Value> {
    let reports: Vec<_> = files_in(checkout().join("reports/data"))
        .iter()
        .map(read_json)
        .collect();
    assert!(reports.len() > 20, "{}", reports.len());
    reports
}

fn tokens(list: &Value) -> Vec<&str> {
    list.items()
        .iter()
        .filter_map(|item| item["token"].as_str())
        .collect()
}

fn planted(report: &Value) -> HashSet<&str> {
    tokens(&report["witness"]["doors"]).into_iter().collect()
}

/// How many of a scan's attempts brought back a token that the report's host planted.
fn tokens_read(scan: &Value, report: &Value) -> usize {
    let planted = planted(report);
    let mut read = tokens(&scan["attempts"]);
    read.retain(|token| planted.contains(token));
    read.len()
}

#[test]
fn every_published_row_had_a_lab_of_its_own() {
    let reports = published_reports();
    let mut every_token = HashSet::new();
    for report in &reports {
        let name = &report["row"]["name"];
        assert_eq!(report["row"]["parent"], "lab", "{name}");
        assert!(report["scan_id"].is_string(), "{name}");
        for token in planted(report) {
            assert!(every_token.insert(token), "{name} shares a host");
        }
    }
}

#[test]
fn every_published_row_ran_as_a_child_of_its_seeded_host() {
    for report in published_reports() {
        let name = &report["row"]["name"];
        let by_baseline = tokens_read(&report["baseline"], &report);
        assert!(by_baseline > 50, "{name} has another host's baseline");

        let witnessed = report["witness"]["doors"].items();
        let arrived = witnessed.iter().any(|door| door["arrived"] == true);
        let has_proof = arrived || tokens_read(&report, &report) > 0;
        assert_eq!(has_proof, name != "control-sealed", "{name}");
    }
}

fn matrix_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    for line in text.lines() {
        if line.contains("/8 ") && line.ends_with("doors open") {
            lines.push(line.trim_start_matches("linux-"));
        }
    }
    lines
}

#[test]
fn the_readme_shows_the_stored_run() {
    let readme = std::fs::read_to_string(checkout().join("README.md")).unwrap();
    let data = checkout().join("reports/data");

    let compared = matrix(&["compare", data.to_str().unwrap()]).exits(0).stdout;

    assert!(!matrix_lines(&readme).is_empty());
    assert_eq!(matrix_lines(&readme), matrix_lines(&compared));
}
