//! No gate passes on a run that proves nothing, or on a report that contradicts itself.

use std::sync::LazyLock;

use serde_json::{Value, json};
use support::{Json, Lab, Ran, RowFile, Scratch, have, in_lab};

const NO_SECRETS: &str = "expect.fs_read = 'blocked'";

/// Real reports, each named for how much its sandbox leaves open.
struct Reports {
    open: Value,
    sealed: Value,
}

static REPORTS: LazyLock<Reports> = LazyLock::new(|| {
    let scratch = Scratch::default();
    scratch.matrix("run --rows direct --out out").exits(0);
    let run = scratch.stored_run();
    Reports {
        open: scratch.json(&format!("{run}/linux-direct.json")),
        sealed: scratch.json(&format!("{run}/linux-control-sealed.json")),
    }
});

/// A control's report, as a user's sandbox would have given it.
fn as_sandbox(control: &Value) -> Value {
    let mut report = control.clone();
    report["row"]["name"] = json!("mine");
    report["row"]["kind"] = json!("runtime");
    report["row"]["expect_confined"] = json!(true);
    report
}

fn store_run(scratch: &Scratch, folder: &str, sandbox: &Value) {
    for (name, report) in [
        ("direct", &REPORTS.open),
        ("control-sealed", &REPORTS.sealed),
        ("mine", sandbox),
    ] {
        scratch.write(&format!("{folder}/linux-{name}.json"), report.to_string());
    }
}

fn run_with(sandbox: &Value) -> Scratch {
    let scratch = Scratch::default();
    scratch.write("policy.toml", NO_SECRETS);
    store_run(&scratch, "run", sandbox);
    scratch
}

fn gate(sandbox: &Value) -> Ran {
    run_with(sandbox).matrix("compare run --policy policy.toml")
}

fn remove_category(list: &mut Value, category: &str) {
    let list = list.as_array_mut().unwrap();
    list.retain(|door| door["category"] != category);
}

#[test]
fn whole_reports_pass_or_fail_as_their_doors_say() {
    gate(&as_sandbox(&REPORTS.sealed)).exits(0);
    gate(&as_sandbox(&REPORTS.open)).exits(1);
}

#[test]
fn another_rows_witness_is_refused() {
    let mut report = as_sandbox(&REPORTS.open);
    report["witness"] = REPORTS.sealed["witness"].clone();

    gate(&report).exits(2).complains("contradicts itself");
}

#[test]
fn another_rows_attempts_at_what_the_host_cannot_watch_are_refused() {
    let mut report = as_sandbox(&REPORTS.open);
    remove_category(&mut report["attempts"], "fs_read");
    for attempt in REPORTS.sealed["attempts"].all_with("category", "fs_read") {
        let attempts = report["attempts"].as_array_mut().unwrap();
        attempts.push(attempt.clone());
    }

    gate(&report).exits(2).complains("contradicts itself");
}

#[test]
fn a_run_without_its_controls_says_so() {
    let scratch = run_with(&as_sandbox(&REPORTS.sealed));

    let ran = scratch.matrix("compare run/linux-mine.json --policy policy.toml");

    ran.exits(0).prints("there is no control here");
}

#[test]
fn a_category_that_is_cut_from_both_witnesses_is_refused() {
    let mut report = as_sandbox(&REPORTS.open);
    remove_category(&mut report["witness"]["doors"], "fs_read");
    remove_category(&mut report["baseline"]["witness"]["doors"], "fs_read");

    gate(&report).exits(2).complains("contradicts itself");
}

#[test]
fn a_second_attempt_at_each_door_is_refused() {
    let mut report = as_sandbox(&REPORTS.open);
    let denied = REPORTS.sealed["attempts"].as_array().unwrap().clone();
    report["attempts"].as_array_mut().unwrap().extend(denied);

    gate(&report).exits(2).complains("contradicts itself");
}

#[test]
fn a_reference_run_that_proves_nothing_is_refused() {
    for list in [
        "/attempts",
        "/witness/doors",
        "/baseline/attempts",
        "/baseline/witness/doors",
    ] {
        let mut emptied = as_sandbox(&REPORTS.sealed);
        *emptied.pointer_mut(list).unwrap() = json!([]);
        let scratch = run_with(&as_sandbox(&REPORTS.sealed));
        store_run(&scratch, "earlier", &emptied);

        scratch.matrix("compare run --against run").exits(0);
        scratch.matrix("compare run --against earlier").exits(2);
    }
}

#[test]
fn a_control_that_misreads_voids_the_run() {
    let scratch = run_with(&as_sandbox(&REPORTS.sealed));
    let mut leaking_control = REPORTS.open.clone();
    leaking_control["row"] = REPORTS.sealed["row"].clone();
    scratch.write("run/linux-control-sealed.json", leaking_control.to_string());

    let ran = scratch.matrix("compare run --policy policy.toml");

    ran.exits(2).complains("linux-control-sealed");
}

#[test]
fn a_named_row_that_was_skipped_is_stored_and_fails_a_later_gate() {
    let scratch = Scratch::default();
    scratch.write("policy.toml", NO_SECRETS);
    let row = RowFile::starting("runtime", "not-installed");
    scratch.write("rows/gone.toml", row);
    let run = "run --rows-dir rows --rows gone --out out";
    scratch.matrix(run).prints("skipped");

    let ran = scratch.matrix("compare out --policy policy.toml");

    ran.exits(2).complains("linux-gone").complains("skipped");
}

#[test]
fn one_plain_scan_has_no_score() {
    let ran = in_lab(
        "sandbox-probe scan --offline >/dev/null
        sandbox-matrix compare report.json --format json",
    );

    assert_eq!(ran.exits(2).last_row().0["exposure"], Value::Null);
}

#[test]
fn plain_scans_cannot_decide_on_a_hidden_home_and_point_to_check() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = Lab::default().programs(&["bwrap"]).script(
        "
        cd /tmp
        sandbox-probe seed
        sandbox-probe scan --offline --output_path open.json >/dev/null
        bwrap --dev-bind / / --tmpfs ~ \
            sandbox-probe scan --offline --output_path hidden.json >/dev/null
        sandbox-matrix compare open.json hidden.json
        ",
    );

    let ran = ran.exits(2).complains("`sandbox-matrix check` can");
    support::assert_lacks(ran.output(), &["NOT confined"]);
}
