//! `doctor` on a machine that can measure, and on machines that cannot.

use support::{Json, Ran, Scratch, assert_mentions, harness, have, in_lab, matrix};

fn doctor_with(variable: &str, value: impl AsRef<std::ffi::OsStr>) -> Ran {
    Ran::of(harness(&["doctor", "--format", "json"]).env(variable, value))
}

#[test]
fn it_tries_the_lab_and_gives_a_fix_for_all_that_is_missing() {
    let no_tools = Scratch::default();

    let found = doctor_with("SANDBOX_MATRIX_TOOLS", no_tools.root())
        .exits(0)
        .json();

    for name in ["probe", "lab", "controls"] {
        assert_eq!(found["checks"].with("name", name)["ok"], true, "{found:#}");
    }
    let claude = found["rows"].with("name", "claude");
    assert_mentions(&claude["fix"], &["sandbox-matrix install"]);
    for finding in [found["checks"].items(), found["rows"].items()].concat() {
        assert_eq!(
            finding["ok"] == false,
            finding["fix"].is_string(),
            "{finding}"
        );
    }
}

#[test]
fn its_text_has_a_line_for_each_check() {
    matrix(&["doctor"]).exits(0).prints("  ok  controls");
}

#[test]
fn without_the_probe_it_says_how_to_get_one() {
    let found = doctor_with("SANDBOX_PROBE", "/nowhere").exits(2).json();

    assert_mentions(&found["checks"].with("name", "probe")["fix"], &["cargo"]);
    for row in found["rows"].items() {
        assert_eq!(row["ok"], false, "{row}");
    }
}

#[test]
fn without_user_namespaces_it_names_the_setting() {
    if !have(&["bwrap"]) {
        return;
    }
    let forbid = "bwrap --dev-bind / / --unshare-user --disable-userns";

    let found = in_lab(&format!("{forbid} sandbox-matrix doctor --format json"))
        .exits(2)
        .json();

    assert_mentions(&found["checks"].with("name", "lab")["fix"], &["sysctl"]);
    assert_eq!(found["checks"].with("name", "setuid")["ok"], false);
}
