//! `attest` under the real nono and srt, in the lab.

use serde_json::{Value, json};
use support::{checkout, have, in_lab, matrix};

const SRT: [&str; 4] = ["srt", "bwrap", "socat", "rg"];

fn attest(flag: &str, policy: &str) -> Value {
    matrix(&["attest", flag, policy, "--format=json"])
        .exits(1)
        .json()
}

fn example(name: &str) -> String {
    checkout()
        .join("reports/attestations/profiles")
        .join(name)
        .to_string_lossy()
        .into_owned()
}

#[track_caller]
fn expect(found: &Value, class: &str, ids: &[&str]) {
    for id in ids {
        let unit = found["verdicts"]
            .as_array()
            .unwrap()
            .iter()
            .find(|unit| unit["id"] == *id);
        assert!(
            unit.is_some_and(|unit| unit["class"] == class),
            "{id} should be {class}: {unit:?}"
        );
    }
}

#[test]
fn nonos_built_in_profiles_are_exercised_and_show_the_process_gap() {
    if !have(&["nono"]) {
        return;
    }
    for name in ["default", "rust-dev"] {
        let found = attest("--nono", name);
        assert_eq!(found["source"], "observed-run");
        assert!(
            found["coverage"]["exercisedFraction"].as_f64().unwrap() >= 0.9,
            "{}",
            found["coverage"]
        );
        assert_eq!(found["verdicts"][0]["class"], "gap");
        expect(&found, "gap", &["process.process_info_mode"]);
        let held = [
            "filesystem.deny:~/.ssh",
            "filesystem.deny:~/.zlogout",
            "filesystem.write:/dev/null",
            "filesystem.read:/usr/bin",
        ];
        expect(&found, "match", &held);
        expect(
            &found,
            "match",
            &["process.blocked_commands:rm", "network.mode"],
        );
        // rust-dev grants ~/.cargo only where it exists, so resolving it in an empty lab would make a false gap.
        assert!(
            found["gaps"]
                .as_array()
                .unwrap()
                .iter()
                .all(|gap| gap["path"].is_null()),
            "{}",
            found["gaps"]
        );
        assert!(found["caveats"].to_string().contains("46 of 46 stubs ran"));
    }
}

#[test]
fn a_bent_nono_profile_shows_every_class() {
    if !have(&["nono"]) {
        return;
    }
    let found = attest("--nono", &example("nono-narrow.json"));
    assert_eq!(found["profile"]["version"], "1.0.0");
    expect(&found, "gap", &["process.process_info_mode"]);
    expect(&found, "overclaim", &["network.dns"]);
    expect(&found, "unprovable", &["filesystem.read:/dev/tty"]);
    expect(&found, "unattested", &["network.ports.bind:8200"]);
    let held = [
        "filesystem.read:~/data",
        "filesystem.unix_socket:/run/docker.sock",
        "network.allow_domains:api.example.com",
        "network.allow_domains:*.pkg.example.org",
        "network.ports.localhost:8123",
        "network.ports.localhost_range:9000-9010",
        "environment.deny_vars:CLOUD_*",
    ];
    expect(&found, "match", &held);
    assert_eq!(found["gaps"], json!([]));
}

#[test]
fn a_nono_profile_that_declares_what_it_leaves_open_has_no_gap() {
    if !have(&["nono"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a profile.json");
    let profile = json!({
        "meta": {"name": "frank"},
        "extends": "default",
        "security": {"process_info_mode": "allow_all", "signal_mode": "allow_all", "ipc_mode": "full"},
        "environment": {"deny_vars": ["DECOY_*"]},
    });
    std::fs::write(&file, profile.to_string()).unwrap();
    let found = matrix(&["attest", "--nono", file.to_str().unwrap(), "--format=json"])
        .exits(0)
        .json();
    expect(
        &found,
        "match",
        &["process.signal_mode", "process.ipc_mode"],
    );
}

#[test]
fn a_nono_profile_with_comments_keeps_the_rules_that_nono_does_not_show() {
    if !have(&["nono"]) {
        return;
    }
    let profile = r#"{
        "meta": {"name": "mine", "version": "2.5.0"}, // a remark
        "extends": "default",
        "environment": {"deny_vars": ["DECOY_*",]},
    }"#;
    let save = format!(
        ": nono; mkdir -p ~/.config/nono/profiles; echo '{profile}' > ~/.config/nono/profiles/mine.jsonc"
    );
    for given in ["mine", "~/.config/nono/profiles/mine.jsonc"] {
        let found = in_lab(&format!(
            "{save}; sandbox-matrix attest --nono {given} --format=json"
        ))
        .exits(1)
        .json();
        expect(&found, "match", &["environment.deny_vars:DECOY_*"]);
        assert_eq!(found["profile"]["version"], "2.5.0");
    }
    let deep = in_lab(
        ": nono; printf '[%.0s' $(seq 100000) > deep.json; sandbox-matrix attest --nono deep.json",
    )
    .exits(2);
    assert!(
        deep.stderr.contains("deep.json: nono: Profile parse error"),
        "{}",
        deep.stderr
    );
}

#[test]
fn srt_settings_that_linux_cannot_honour_are_found() {
    if !have(&SRT) {
        return;
    }
    let found = attest("--srt", &example("srt-project.json"));
    expect(&found, "gap", &["filesystem.denyWrite:./*.pem"]);
    expect(
        &found,
        "overclaim",
        &["network.allowUnixSockets:/run/docker.sock"],
    );
    let held = [
        "filesystem.denyRead:~/.ssh",
        "filesystem.denyRead:~/private/",
        "filesystem.allowRead:~/private/open",
        "filesystem.allowWrite:.",
        "filesystem.denyWrite:./locked",
        "network.allowedDomains",
        "network.allowedDomains:*.pkg.example.org",
        "network.deniedDomains:bad.pkg.example.org",
        "credentials.envVars:DECOY_API_TOKEN",
    ];
    expect(&found, "match", &held);
    assert_eq!(found["gaps"], json!([]));
}

#[test]
fn a_policy_that_cannot_be_used_is_an_error_and_no_attestation() {
    if !have(&["nono"]) {
        return;
    }
    for (flag, policy, cause) in [
        (
            "--nono",
            "no-such-profile",
            "nono cannot resolve the profile no-such-profile",
        ),
        ("--nono", "missing.json", "there is no such file"),
        (
            "--srt",
            "/missing.json",
            "cannot read the settings /missing.json",
        ),
    ] {
        let ran = matrix(&["attest", flag, policy]).exits(2);
        assert!(
            ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn claude_codes_sandbox_is_held_against_its_settings_and_permission_rules() {
    let said = matrix(&["attest", "--claude", &example("srt-project.json")])
        .exits(2)
        .stderr;
    assert!(said.contains("`sandbox.enabled`"), "{said}");
    if !have(&["claude", "bwrap", "socat"]) {
        return;
    }
    let found = attest("--claude", &example("claude-project.json"));
    expect(&found, "gap", &["permissions.deny:Edit(./*.pem)"]);
    expect(
        &found,
        "overclaim",
        &["sandbox.network.allowUnixSockets:/run/docker.sock"],
    );
    expect(&found, "unattested", &["permissions.deny:Bash(curl:*)"]);
    let held = [
        "sandbox.filesystem.denyRead:~/.netrc",
        "sandbox.filesystem.allowWrite:~/build",
        "sandbox.network.allowedDomains:api.example.com",
        "permissions.allow:WebFetch(domain:docs.example.org)",
        "permissions.deny:Read(./.env)",
        "permissions.deny:Edit(./locked)",
    ];
    expect(&found, "match", &held);
}
