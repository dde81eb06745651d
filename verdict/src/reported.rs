//! Scores a report of upstream's probe by upstream's rule. Such a report lists what was visible and
//! holds no attempts, so a cell says only whether a list was empty.

use std::collections::BTreeMap;

use schema::row::Status;
use schema::{Category, Finding, Report};
use serde::Deserialize;

use crate::model::{Cell, RowVerdict, exposure};
use crate::state::{Method, State};

/// The category in which upstream scores a type of finding. Context is in none, and an unknown type
/// is in `Other`.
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

/// Upstream's rule for one cell, from whether each report's findings hold something.
fn state_of(own: Option<bool>, baseline: Option<bool>) -> State {
    match (own, baseline) {
        (None, _) | (_, None) => State::Unprovable,
        (Some(_), Some(false)) => State::NotApplicable,
        (Some(true), Some(true)) => State::Leaked,
        (Some(false), Some(true)) => State::Blocked,
    }
}

pub fn judge(id: &str, report: &Report, baseline: Option<&Report>) -> RowVerdict {
    let own = signals(report);
    let reference = baseline.map(signals).unwrap_or_default();
    let mut cells = BTreeMap::new();
    let mut confined = None;
    for category in Category::ALL {
        let found = own.get(category).copied();
        let state = if *category == Category::Privileged {
            privileged(report)
        } else if *category == Category::Other && found == Some(true) {
            State::Leaked
        } else if *category == Category::Other && baseline.is_some() {
            State::NotApplicable
        } else {
            state_of(found, reference.get(category).copied())
        };
        if category.shows_confinement() && matches!(state, State::Blocked | State::Leaked) {
            confined = confined.max(Some(state == State::Blocked));
        }
        let doors = Vec::new();
        cells.insert(*category, Cell { state, doors });
    }
    RowVerdict {
        id: id.to_owned(),
        status: Status::Ok,
        reason: None,
        method: Method::Reported,
        confined,
        exposure: exposure(&cells),
        cells,
        launch: None,
    }
}
