//! What this repository publishes: the run in `reports/data`, and the manual.

use std::collections::HashSet;
use std::fs::read_to_string;

use serde_json::Value;
use support::{Json, checkout, files_in, read_json};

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

#[test]
fn the_top_folder_holds_the_published_trajectories_and_no_others() {
    let mut named = HashSet::new();
    for report in published_reports() {
        let trajectory = report["row"]["trajectory"].as_str();
        named.extend(trajectory.map(|path| checkout().join(path)));
    }

    let mut stored: HashSet<_> = files_in(checkout().join("trajectories"))
        .into_iter()
        .collect();
    stored.remove(&checkout().join("trajectories/README.md"));
    assert_eq!(stored, named);
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    for line in page.lines().filter(|line| line.starts_with('#')) {
        let mut title = line.trim_start_matches(['#', ' ']).to_lowercase();
        title.retain(|letter| letter.is_alphanumeric() || " -".contains(letter));
        anchors.push(title.replace(' ', "-"));
    }
    anchors
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let mut pages = vec![checkout().join("README.md")];
    for folder in ["docs", "adr", "reports", "trajectories"] {
        pages.extend(files_in(checkout().join(folder)));
    }
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    for page in pages {
        let text = read_to_string(&page).unwrap();
        let links = text.split("](").skip(1);
        let links = links.filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let folder = page.canonicalize().unwrap().with_file_name("");
            let target = match file {
                "" => page.clone(),
                file => folder.join(file),
            };
            assert!(target.exists(), "{}: {link}", page.display());
            if !anchor.is_empty() {
                let known = anchors(&read_to_string(target).unwrap());
                assert!(known.contains(&anchor.into()), "{}: {link}", page.display());
            }
        }
    }
}

#[test]
fn a_folder_that_stops_being_a_mount_point_is_no_change_of_a_release() {
    let scratch = support::Scratch::default();
    let reports = checkout().join("reports");

    let line = format!("site {} --out site --strict", reports.display());
    scratch.matrix(&line).exits(0);

    let timeline = scratch.read("site/releases/linux-srt.html");
    assert!(timeline.contains("0.0.15..0.0.16"));
    assert!(!timeline.contains("0.0.76..0.0.77"));
}
