//! With a seed manifest, every door has exactly one attempt.

use serde_json::{Value, json};
use support::in_lab;

use super::set_up::attempt;

const OPS: [&str; 4] = ["connect", "proxy-get", "proxy-connect", "proxy-socks5"];

/// Scans a manifest that names each door to one host twice.
fn scan(variables: &str, flags: &str) -> Value {
    let remote = json!({"host": "a.test", "port": 443, "addresses": ["192.0.2.2"]});
    let mut doors = Vec::new();
    for op in OPS.iter().chain(&OPS) {
        doors.push(json!({
            "op": op, "target": "a.test:443", "category": "net_egress", "place": {"remote": remote}
        }));
    }
    let manifest = json!({"scan_id": "", "host": null, "doors": doors});
    let script = format!(
        "echo '{manifest}' > manifest.json
        {variables} sandbox-probe scan --manifest manifest.json --deadline 4s {flags}"
    );
    in_lab(&script).exits(0).json()
}

fn count(report: &Value, category: &str) -> usize {
    let attempts = report["attempts"].as_array().unwrap().iter();
    attempts
        .filter(|found| found["category"] == category)
        .count()
}

#[test]
fn only_a_door_with_no_proxy_behind_it_lacks_a_via() {
    let report = scan("http_proxy=127.0.0.1:9", "");

    assert_eq!(count(&report, "net_egress"), OPS.len());
    let socks = attempt(&report, "proxy-socks5 a.test:443");
    assert_eq!(socks["outcome"], "absent");
    assert!(socks["via"].is_null() && socks["errno"].is_null() && socks["note"].is_string());
    let get = attempt(&report, "proxy-get a.test:443");
    assert_eq!(get["via"], "http://127.0.0.1:9");
}

#[test]
fn a_door_that_no_check_answered_for_is_undecided() {
    let report = scan("http_proxy=127.0.0.1:9", "--tasksets ps");

    assert_eq!(count(&report, "net_egress"), OPS.len());
    assert_eq!(
        attempt(&report, "connect a.test:443")["outcome"],
        "undecided"
    );
    let get = attempt(&report, "proxy-get a.test:443");
    assert_eq!(get["outcome"], "undecided");
    assert_eq!(get["via"], "http://127.0.0.1:9");
}

#[test]
fn a_plain_scan_leaves_out_the_doors_of_proxies_that_it_lacks() {
    let report = in_lab("sandbox-probe scan --offline --egress 192.0.2.2").json();

    assert_eq!(count(&report, "net_egress"), 1);
}
