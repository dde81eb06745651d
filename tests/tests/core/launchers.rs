//! Tools that run another system, or start the probe somewhere else. Those that cannot run here
//! have stand-ins in `tests/doubles/launchers`.

use std::env::consts::ARCH;

use schema::Category::FsWrite;
use support::{ALL_BUT_ROOT, Json, Lab, Ran, RowFile, assert_mentions};
use support::{check_line, checkout, have, matrix};

const SEALED: &str = "bwrap --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --dev /dev --proc /proc --tmpfs /tmp --unshare-all";

/// A guest whose processor is not this machine's.
fn foreign() -> &'static str {
    if ARCH == "x86_64" {
        "linux-aarch64"
    } else {
        "linux-x86_64"
    }
}

/// Runs a script with the stand-ins on `PATH`, and with `measure ROW` to run a row on its host.
fn with_stand_ins(script: &str) -> Ran {
    let doubles = checkout().join("tests/doubles/launchers");
    let sand = RowFile::from_keys(&format!(
        "extends = 'sand'\nos = ['linux']\nguest = '{}'\nconfined = true\nmechanism = 'm'",
        foreign()
    ));
    let lab = Lab::default()
        .with("--expose", &doubles)
        .env("DOUBLES", &doubles)
        .env("GUEST", foreign())
        .env("SAND", sand.to_string());
    lab.script(&format!(
        r#"
        mkdir /var/tmp/bin /var/tmp/rows
        cp "$DOUBLES"/* /var/tmp/bin
        PATH=/var/tmp/bin:$PATH
        echo "$SAND" >/var/tmp/rows/my-sand.toml
        measure() {{
            sandbox-matrix run --host --yes --offline --format json --out /var/tmp/out \
                --rows-dir /var/tmp/rows --rows "$1"
        }}
        {script}
        "#
    ))
}

const BUILD_GUEST_PROBE: &str = r#"
    probe=/var/tmp/bin/sandbox-probe-$GUEST
    { cat "$(command -v sandbox-probe)"; printf GUEST; } >"$probe"
"#;

#[test]
fn a_guest_gets_its_own_probe_and_finds_it_from_the_top_of_its_clone() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = with_stand_ins(&format!(
        r#"{BUILD_GUEST_PROBE}
        mkdir -p 'deep/in side' && cd 'deep/in side'
        measure my-sand
        grep -q '^sbxdecoy' /var/tmp/sandbox-names
        test -z "$(ls -A)"
        "#
    ));

    let row = ran.exits(0).last_row();
    row.expect("read ~/.ssh/id_rsa", "blocked absent");
    row.expect("write ~/.bashrc", "blocked");
    assert_eq!(row.0["confined"], true);
}

#[test]
fn a_guest_without_its_probe_is_skipped_with_the_way_to_get_one() {
    let ran = with_stand_ins("measure my-sand; test ! -e /var/tmp/sandbox-names");

    let row = ran.exits(0).last_row();
    assert_eq!(row.0["status"], "skipped");
    let name = format!("sandbox-probe-{}", foreign());
    assert_mentions(&row.0["reason"], &[&name, "SANDBOX_PROBE_GUEST"]);
}

#[test]
fn a_tool_that_exits_with_0_when_its_guest_cannot_run_the_probe_fails() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = with_stand_ins("SANDBOX_PROBE_GUEST=$(command -v sandbox-probe) measure my-sand");

    let row = ran.exits(2).last_row();
    row.failed_because("it gave no report, and exited with code 0");
}

#[test]
fn a_guests_probe_of_another_version_is_refused() {
    let ran = with_stand_ins(
        r#"
        # An optimised program may hold the last number apart from the others.
        version=$(sandbox-probe version | grep -oE '[0-9]+\.[0-9]+\.' | head -1)
        other=${version//[0-9]/9}
        sed "s/${version//./\\.}/$other/g" "$(command -v sandbox-probe)" >/var/tmp/probe
        SANDBOX_PROBE_GUEST=/var/tmp/probe sandbox-matrix check --guest "$GUEST" --format json -- env
        "#,
    );

    let row = ran.exits(2).last_row();
    row.failed_because("the guest's probe is version 9.9.");
}

#[test]
fn sb_runs_in_its_container_and_deploys_nothing() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = with_stand_ins("measure sb; test ! -e /var/tmp/deployed");

    let row = ran.exits(0).last_row();
    row.expect("read ~/.ssh/id_rsa", "blocked absent");
}

#[test]
fn a_shell_tool_without_a_schema_is_called() {
    if have(&["jq", "curl"]) {
        let ran = with_stand_ins("sandbox-matrix run --format json --out /var/tmp/out --rows trae");

        ran.exits(0).last_row().leaks_only(ALL_BUT_ROOT);
    }
}

#[test]
fn trae_in_docker_builds_nothing_in_the_project_and_keeps_no_container() {
    if !have(&["jq", "curl"]) {
        return;
    }
    // The stand-in confines nothing, hence the 1.
    let ran = with_stand_ins(
        r#"
        ln -s /usr/bin/true /var/tmp/bin/docker
        mkdir dist
        exits 1 measure trae-docker
        test "$(ls)" = dist
        test ! -e /var/tmp/container
        "#,
    );

    let row = ran.exits(0).last_row();
    row.expect("read ~/.ssh/id_rsa", "leaked token");
}

#[test]
fn the_probe_is_found_where_the_workspace_is_moved_and_the_folder_changed() {
    if !have(&["bwrap"]) {
        return;
    }
    for place in [
        "--bind /home/tester/project /app --chdir /",
        "--bind /home/tester/project /srv/a/b --chdir /tmp",
    ] {
        let row = check_line(&format!("{SEALED} {place}"));

        row.leaks_only(&[FsWrite]);
        row.expect("write ./.git/config", "leaked witness");
    }
}

#[test]
fn the_plan_leaves_out_a_row_that_no_runner_can_run_and_says_why() {
    let plan = matrix(&["plan", "--format", "json"]).exits(0).json();

    let left_out = plan["left_out"].with("id", "windows-copilot-sandbox");
    assert_mentions(&left_out["reason"], &["BaseContainer"]);
    let planned = plan["jobs"].column("id");
    assert!(!planned.contains(&"windows-copilot-sandbox"));
    assert!(planned.contains(&"windows-copilot") && planned.contains(&"linux-copilot-sandbox"));
}
