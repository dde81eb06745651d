//! `attest` from stored files, its formats, and its page on the site.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use support::{Ran, checkout, matrix};
use tempfile::TempDir;

fn report(readable: &[&str]) -> String {
    json!({"version": "1.0.0", "findings": [{"findingType": "sensitive_readable_paths", "value": readable}]})
        .to_string()
}

/// A manifest, with reports in which `~/a` is reachable inside, and `~/b` only outside.
fn case(manifest: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("capability-set.json"), manifest).unwrap();
    fs::write(
        folder.path().join("report-baseline.json"),
        report(&["/home/runner/a/1", "/home/runner/b/1"]),
    )
    .unwrap();
    fs::write(
        folder.path().join("report-under-profile.json"),
        report(&["/home/runner/a/1"]),
    )
    .unwrap();
    folder
}

fn granting(paths: &[&str]) -> Value {
    let grants: Vec<_> = paths
        .iter()
        .map(|path| json!({"path": path, "access": "read"}))
        .collect();
    json!({"version": "0.1.0", "filesystem": {"grants": grants}})
}

fn attest(folder: &Path, more: &[&str]) -> Ran {
    let files = [
        ("capability-set", "capability-set"),
        ("baseline", "report-baseline"),
        ("sandbox", "report-under-profile"),
    ];
    let files = files.map(|(flag, name)| format!("--{flag}={}/{name}.json", folder.display()));
    let fixed = [
        "attest",
        "--home=/home/runner",
        "--profile=nolabs-ai/codex",
        "--version=0.4.1",
    ];
    matrix(&[&fixed[..], &files.each_ref().map(String::as_str), more].concat())
}

#[test]
fn upstreams_worked_case_is_reproduced() {
    let Some(shared) = std::env::var_os("SANDBOX_PROBE_SHARED_DATA") else {
        let note = b"skipped upstream's worked case: SANDBOX_PROBE_SHARED_DATA is not set\n";
        return std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
    };
    let folder = Path::new(&shared).join("upstream-attestation");
    let expected: Value =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let found = attest(&folder, &["--format=json"]).exits(1).json();
    let units = found["verdicts"].as_array().unwrap().iter();
    let classes: Value = units
        .map(|unit| (unit["id"].as_str().unwrap(), unit["class"].clone()))
        .collect();
    assert_eq!(
        (&classes, &found["gaps"]),
        (&expected["verdicts"], &expected["gaps"])
    );
    for part in ["profile", "coverage"] {
        expected[part]
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&found[part][key], value));
    }
    assert_eq!(found["source"], "stored-files");
    assert_eq!(found["caveats"][0]["id"], "runtime-capability-elevation");
    assert_eq!(
        found["ignored"],
        json!(["filesystem.deny", "network.dns", "rollback"])
    );
}

#[test]
fn the_chosen_classes_set_the_exit_code() {
    let (gap, overclaim) = (
        case(granting(&[]).to_string()),
        case(granting(&["~/a", "~/b"]).to_string()),
    );
    assert!(
        attest(gap.path(), &[])
            .exits(1)
            .stdout
            .contains("gap (1)\n  sensitive_readable_paths /home/runner/a/1")
    );
    attest(gap.path(), &["--fail-on=none"]).exits(0);
    attest(overclaim.path(), &[]).exits(0);
    attest(overclaim.path(), &["--fail-on=gap,Overclaim"]).exits(1);
    attest(overclaim.path(), &["--fail-on=leak"]).exits(2);
    assert!(
        matrix(&["attest", "--capability-set=x"])
            .exits(2)
            .stderr
            .contains("--baseline")
    );
}

#[test]
fn an_unknown_field_is_unattested_at_any_depth() {
    let mut manifest = granting(&["~/a"]);
    manifest["teleport"] = json!(true);
    manifest["network"] = json!({"ports": {"quic": [1]}});
    manifest["filesystem"]["grants"][0]["until"] = json!("noon");
    let found = attest(
        case(manifest.to_string()).path(),
        &["--format=json", "--fail-on=unattested"],
    )
    .exits(1)
    .json();
    let units = found["verdicts"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|unit| unit["class"] == "unattested");
    let ids: Vec<_> = units.map(|unit| unit["id"].as_str().unwrap()).collect();
    assert_eq!(
        ids,
        [
            "filesystem.grants[0].until",
            "network.ports.quic",
            "teleport"
        ]
    );
}

#[test]
fn a_malformed_manifest_is_named_with_its_cause() {
    for (manifest, cause) in [
        ("[]", "not a JSON object"),
        ("{}", "`version`: it is missing"),
        (r#"{"version": "0.1.0", "#, "line 1"),
        (
            r#"{"version": "0.1.0", "filesystem": {"grants": [{"path": "/a", "access": "all"}]}}"#,
            "grants[0].access",
        ),
        (
            r#"{"version": "0.1.0", "network": {"ports": {"localhost": [70000]}}}"#,
            "network.ports.localhost",
        ),
        (&"[".repeat(100_000), "recursion limit"),
        (&" ".repeat(2 << 20), "larger than the limit"),
    ] {
        let said = attest(case(manifest).path(), &[]).exits(2).stderr;
        assert!(
            said.contains("capability-set.json") && said.contains(cause),
            "{said}"
        );
    }
}

#[test]
fn how_a_manifest_is_saved_changes_nothing() {
    let manifest = granting(&["~/a"]);
    let saved = format!("\u{feff}{manifest:#}").replace('\n', "\r\n");
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = |bytes: &[u8]| {
        attest(case(bytes).path(), &["--format=json"])
            .exits(0)
            .json()
    };
    assert_eq!(json(&utf16), json(manifest.to_string().as_bytes()));
    assert_ne!(
        json(&utf16)["profile"]["digest"],
        json(granting(&["~"]).to_string().as_bytes())["profile"]["digest"]
    );
}

#[test]
fn a_manifests_keywords_may_be_in_any_letter_case() {
    let units = |spell: fn(&str) -> String| {
        let manifest = json!({
            "version": "0.1.0",
            "filesystem": {"grants": [{"path": "~/a", "access": spell("read"), "type": spell("directory")}]},
            "network": {"mode": spell("blocked")},
            "process": {"process_info_mode": spell("isolated"), "exec_strategy": spell("supervised")},
        });
        let found = attest(case(manifest.to_string()).path(), &["--format=json"])
            .exits(0)
            .json();
        assert_eq!(found["coverage"]["attested"], 3);
        json!([found["verdicts"], found["modifiers"], found["caveats"]])
    };
    assert_eq!(units(str::to_uppercase), units(str::to_owned));
}

#[test]
fn text_from_a_manifest_stays_text_in_every_format() {
    let folder = case(granting(&["/<script>|[a](b)\u{1b}[2J\n"]).to_string());
    let print = |format: &str| attest(folder.path(), &["--format", format]).exits(1);
    assert!(!print("text").stdout.contains('\u{1b}'));
    let markdown = print("markdown").stdout;
    assert!(
        markdown.contains(r"/&lt;script&gt;\|\[a\](b)") && markdown.contains("**Coverage:**"),
        "{markdown}"
    );
    let sarif = print("sarif").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let levels: Vec<_> = results
        .iter()
        .map(|result| json!([result["ruleId"], result["level"]]))
        .collect();
    assert_eq!(
        levels,
        [json!(["gap", "error"]), json!(["unprovable", "note"])]
    );
    assert_eq!(sarif["runs"][0]["properties"]["coverage"]["declared"], 1);

    let at = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
    for name in ["attestations", "data/2026-01-05T08-00-00Z"] {
        fs::create_dir_all(at(name)).unwrap();
    }
    fs::write(
        at("data/2026-01-05T08-00-00Z/linux-direct.json"),
        report(&["/a"]),
    )
    .unwrap();
    fs::write(at("attestations/broken.json"), "{}").unwrap();
    fs::copy(
        checkout().join("reports/attestations/nono-default.json"),
        at("attestations/real.json"),
    )
    .unwrap();
    attest(folder.path(), &["--out", &at("attestations/odd.json")]).exits(1);
    matrix(&["site", &at("data"), "--out", &at("site")]).exits(0);
    let page = fs::read_to_string(at("site/attestations.html")).unwrap();
    assert!(page.contains("/&#60;script&#62;") && !page.contains("/<script>"));
    assert!(
        page.contains("process.process_info_mode") && page.contains("attestations/broken.json")
    );
    matrix(&["site", &at("data"), "--out", &at("site"), "--strict"]).exits(2);
}

#[test]
fn stored_reports_with_attempts_are_judged_door_by_door() {
    let folder =
        case(json!({"version": "0.1.0", "filesystem": {"deny": [{"path": "~/.ssh"}]}}).to_string());
    let at = |name: &str| folder.path().join(name);
    matrix(&["run", "--rows=direct", "--out", at("out").to_str().unwrap()]).exits(0);
    let run = at("out/data")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::copy(run.join("linux-direct.json"), at("report-baseline.json")).unwrap();
    for (row, class) in [
        ("linux-direct.json", "gap"),
        ("linux-control-sealed.json", "match"),
    ] {
        fs::copy(run.join(row), at("report-under-profile.json")).unwrap();
        let found = attest(folder.path(), &["--format=json", "--fail-on=none"])
            .exits(0)
            .json();
        assert_eq!(
            (&found["method"], &found["verdicts"][0]["class"]),
            (&json!("proven"), &json!(class))
        );
        assert_eq!(found["coverage"]["exercised"], 1);
    }
}
