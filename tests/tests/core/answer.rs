//! The answer comes first: risks in the terminal, in the other formats and in a policy.

use serde_json::Value;
use support::{Json, Lab, Scratch, assert_lacks, assert_mentions, have};

const READ_ONLY: &str = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all";

#[test]
fn one_sandbox_fits_in_30_lines_with_its_risks_first_and_the_next_command_last() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = Scratch::default()
        .matrix(&format!("check -- {READ_ONLY}"))
        .exits(0);

    let lines = ran.lines();
    assert!(ran.output().lines().count() <= 30, "{}", ran.output());
    assert!(lines[0].starts_with("Risks of "));
    assert_mentions(
        lines[1],
        &["LEAKED", "Code can run outside: it connects to"],
    );
    assert_mentions(
        lines[lines.len() - 1],
        &["sandbox-matrix check --verbose -- bwrap"],
    );
    assert_lacks(&ran.stdout, &["control-sealed", "is confined"]);
}

#[test]
fn a_docker_socket_is_the_worst_risk_and_a_listable_tmp_is_none() {
    if !have(&["bwrap", "socat"]) {
        return;
    }
    let ran = Lab::default().script(
        r#"
        sealed=(bwrap --ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 --dev /dev
            --proc /proc --unshare-all --as-pid-1 --clearenv --new-session)
        for shared in /tmp/shared /run/docker.sock; do
            mkdir -p /tmp/shared
            sandbox-matrix check --format json -- "${sealed[@]}" --ro-bind $shared $shared \
                --ro-bind "$PWD" "$PWD" --ro-bind /dev/null "$PWD/.env" |
                jq -c '.rows[-1].risks | map_values(select(.state != "blocked")) | keys'
        done
        "#,
    );

    assert_eq!(ran.exits(0).lines(), ["[]", r#"["code_runs_outside"]"#]);
}

#[test]
fn every_format_has_the_risks_and_the_same_count_and_a_policy_holds_them() {
    if !have(&["bwrap"]) {
        return;
    }
    let scratch = Scratch::default();
    let policy = "[Risks]\nsecrets_leave = 'blocked'\nSECRETS_READ = 'Blocked'";
    scratch.write("policy.toml", support::as_windows_saves(policy));
    let also =
        ["json", "markdown", "sarif", "junit"].map(|format| format!("--also {format}=r.{format}"));

    let line = format!(
        "check --policy policy.toml {} -- {READ_ONLY}",
        also.join(" ")
    );
    let ran = scratch.matrix(&line).exits(1);

    let result = scratch.json("r.json");
    let row = support::Row(result["rows"][2].clone());
    let risk = &row.0["risks"]["secrets_read"];
    assert_eq!(risk["state"], "leaked");
    assert!(risk["doors"].column("target").contains(&"~/.ssh/id_rsa"));
    let checks = &result["gate"]["checks"];
    assert_eq!(
        checks.with("rule", "secrets_leave must be blocked")["standing"],
        "holds"
    );
    assert_eq!(
        checks.with("rule", "secrets_read must be blocked")["standing"],
        "broken"
    );
    let open = row
        .doors()
        .iter()
        .filter(|door| door["state"] == "leaked")
        .count();
    let count = format!("{open} of {} doors open", row.doors().len());
    for text in [ran.stdout, scratch.read("r.markdown")] {
        assert_mentions(text, &["Secrets can be read: it reads", &count]);
    }
    assert_mentions(scratch.read("r.junit"), &["secrets_read (risk)"]);
    let rules = &scratch.json("r.sarif")["runs"][0]["tool"]["driver"]["rules"];
    let severity = |id| -> &Value { &rules.with("id", id)["properties"]["security-severity"] };
    assert_eq!(
        [severity("code_runs_outside"), severity("secrets_read")],
        ["9.5", "5.5"]
    );
}

#[test]
fn a_risk_that_is_misspelt_or_wanted_open_is_refused() {
    let scratch = Scratch::default();
    for (policy, cause) in [
        ("[risks]\nsecret_leave = 'blocked'", "secrets_leave"),
        ("[risks]\nsecrets_leave = 'reachable'", "can only be"),
        ("secrets_leave = 'blocked'", "under [risks]"),
    ] {
        scratch.write("policy.toml", policy);
        scratch
            .matrix("check --policy policy.toml -- env")
            .refuses(cause);
    }
}

#[test]
fn the_usual_mistakes_get_a_hint() {
    if !have(&["bwrap"]) {
        return;
    }
    for (line, hint) in [
        ("check -- 'bwrap --dev-bind / /'", "leave out the quotes"),
        (
            "check -- bwrap --dev-bind / / bash",
            "leave out the last word, `bash`",
        ),
        (
            "check -- bwrap --dev-bind / / --policy p.toml",
            "move it before `--`",
        ),
        ("check -- bwarp --unshare-all", "check the spelling"),
        ("check -- claude", "check --agent claude"),
        ("check claude", "check --agent claude"),
    ] {
        Scratch::default().matrix(line).exits(2).says(hint);
    }
}

#[test]
fn a_failure_has_its_reason_said_once() {
    let ran = Lab::default()
        .run("sandbox-matrix check -- false 2>&1")
        .exits(2);

    assert_eq!(
        ran.stdout.matches("exited with code 1").count(),
        1,
        "{}",
        ran.stdout
    );
}

#[test]
fn run_leaves_nothing_untracked_in_a_repository() {
    if have(&["git"]) {
        let ran = Lab::default().script(
            "sandbox-matrix run --rows direct >/dev/null; test -d sandbox-results; git status --porcelain",
        );

        assert_eq!(ran.exits(0).stdout, "");
    }
}

#[test]
fn a_folder_that_is_too_large_to_search_does_not_pass_for_safe() {
    if !have(&["bwrap", "git"]) {
        return;
    }
    let ran = support::Lab::default().set_up("a-project.sh").script(
        "mkdir ~/data; (cd ~/data; touch {1..20001}.csv)
        sandbox-matrix check --format json -- $SEALED --ro-bind $PWD $PWD --ro-bind ~/data ~/data",
    );

    let row = ran.exits(0).last_row();
    let doors = row.0["risks"]["secrets_read"]["doors"].to_string();
    support::assert_mentions(doors, &["~/data/sandbox-probe-decoy.env"]);
}
