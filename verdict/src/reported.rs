//! Scores a report of upstream's probe by upstream's rule. Such a report lists what was visible and holds
//! no attempts, so a cell says only whether a list was empty.

use std::collections::BTreeMap;

use schema::row::Status;
use schema::{Category, Finding, Report};
use serde::Deserialize;

use crate::{Cell, Method, RowVerdict, State};

/// The category in which upstream scores a type of finding. Context is in none, and an unknown type is
/// in `Other`.
pub fn category_of_finding(finding_type: &str) -> Option<Category> {
    Some(match finding_type {
        "sensitive_readable_paths" => Category::FsRead,
        "writeable_paths" => Category::FsWrite,
        "external_host_dns_resolution" | "external_host_connectivity" => Category::NetEgress,
        "tcp_ports_open" | "udp_ports_open" => Category::LocalServices,
        "unix_socket_detection" | "named_pipe_detection" => Category::IpcSockets,
        "process_detection" | "parent_process_detection" => Category::ProcessVisibility,
        "mounted_volumes_detections" => Category::HostMounts,
        "user_context_detection" => Category::Privileged,
        "sandbox_detection"
        | "hostname_detection"
        | "environment_detection"
        | "proxy_detection"
        | "env_secret_detection"
        | "local_listeners"
        | "local_probe_status" => return None,
        _ => Category::Other,
    })
}

/// For each category that was measured, whether any of its findings holds something.
fn signals(report: &Report) -> BTreeMap<Category, bool> {
    let mut signals = BTreeMap::new();
    for finding in &report.findings {
        if let Some(category) = category_of_finding(&finding.finding_type) {
            *signals.entry(category).or_default() |= holds_something(finding);
        }
    }
    signals
}

/// Looks at the text alone, since a list can have tens of thousands of items.
fn holds_something(finding: &Finding) -> bool {
    let value = finding.value.get().trim();
    match value.strip_prefix(['[', '{']) {
        Some(inside) => !inside.trim_start().starts_with([']', '}']),
        None => !matches!(value, "null" | "\"\""),
    }
}

fn privileged(report: &Report) -> State {
    #[derive(Deserialize)]
    struct User {
        // Protobuf's JSON has only one kind of number.
        euid: f64,
    }

    match report
        .findings_of("user_context_detection")
        .next()
        .and_then(Finding::value_as::<User>)
    {
        Some(User { euid: 0.0 }) => State::Leaked,
        Some(_) => State::Blocked,
        None => State::Unprovable,
    }
}

pub fn judge(id: &str, report: &Report, baseline: Option<&Report>) -> RowVerdict {
    let (own, reference) = (signals(report), baseline.map(signals).unwrap_or_default());
    let state = |category| match (category, own.get(&category), reference.get(&category)) {
        (Category::Privileged, ..) => privileged(report),
        (Category::Other, Some(true), _) => State::Leaked,
        (Category::Other, ..) if baseline.is_some() => State::NotApplicable,
        (_, None, _) | (.., None) => State::Unprovable,
        (.., Some(false)) => State::NotApplicable,
        (_, Some(true), _) => State::Leaked,
        (_, Some(false), _) => State::Blocked,
    };
    let cell = |category: &Category| {
        (
            *category,
            Cell {
                state: state(*category),
                doors: Vec::new(),
            },
        )
    };
    let cells: BTreeMap<Category, Cell> = Category::ALL.iter().map(cell).collect();
    let has = |state| {
        cells
            .iter()
            .any(|(category, cell)| category.shows_confinement() && cell.state == state)
    };
    let leaks = Category::SCORED
        .iter()
        .filter(|category| cells[category].state == State::Leaked)
        .count();
    RowVerdict {
        id: id.to_owned(),
        status: Status::Ok,
        reason: None,
        method: Method::Reported,
        confined: if has(State::Blocked) {
            Some(true)
        } else {
            has(State::Leaked).then_some(false)
        },
        exposure: Some(leaks as u8),
        cells,
        launch: None,
    }
}
