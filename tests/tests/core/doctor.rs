//! `doctor` on a machine that can measure, and on machines that cannot.

use serde_json::Value;
use support::{Ran, harness, have, in_lab, matrix};

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["name"] == name)
        .unwrap()
}

#[test]
fn it_tries_the_lab_and_gives_a_fix_for_all_that_is_missing() {
    let empty = tempfile::tempdir().unwrap();
    let mut doctor = harness(&["doctor", "--format", "json"]);
    let found = Ran::of(doctor.env("SANDBOX_MATRIX_TOOLS", empty.path()))
        .exits(0)
        .json();
    for name in ["probe", "lab", "controls"] {
        assert_eq!(named(&found["checks"], name)["ok"], true, "{found:#}");
    }
    assert!(
        named(&found["rows"], "claude")["fix"]
            .as_str()
            .unwrap()
            .contains("sandbox-matrix install")
    );
    for finding in ["checks", "rows"]
        .iter()
        .flat_map(|list| found[list].as_array().unwrap())
    {
        assert_eq!(
            finding["ok"] == false,
            finding["fix"].is_string(),
            "{finding}"
        );
    }
    assert!(
        matrix(&["doctor"])
            .exits(0)
            .stdout
            .contains("  ok  controls")
    );
}

#[test]
fn without_the_probe_it_says_how_to_get_one() {
    let found = Ran::of(harness(&["doctor", "--format", "json"]).env("SANDBOX_PROBE", "/nowhere"))
        .exits(2)
        .json();
    assert!(
        named(&found["checks"], "probe")["fix"]
            .as_str()
            .unwrap()
            .contains("cargo")
    );
    assert!(
        found["rows"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["ok"] == false)
    );
}

#[test]
fn without_user_namespaces_it_names_the_setting() {
    if have(&["bwrap"]) {
        let ran = in_lab(
            "bwrap --dev-bind / / --unshare-user --disable-userns sandbox-matrix doctor --format json",
        );
        let found = ran.exits(2).json();
        assert!(
            named(&found["checks"], "lab")["fix"]
                .as_str()
                .unwrap()
                .contains("sysctl"),
            "{found:#}"
        );
        assert_eq!(named(&found["checks"], "setuid")["ok"], false);
    }
}
