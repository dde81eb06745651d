//! The Windows programs under Wine, and the aarch64 probe under QEMU, each in a lab. `scripts/cross` builds them and
//! runs these tests.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use support::{Lab, Ran, checkout};

/// A fresh Windows user, in an empty project. `w` starts a Windows program, and `state` lists the user's files.
const WINDOWS: &str = r#"
    set -e; export WINEDEBUG=-all WINEPREFIX=~/prefix WINEPATH=Z:$PROGRAMS
    w() { /usr/lib/wine/wine64 "$@"; }
    w wineboot -i >/dev/null 2>&1; /usr/lib/wine/wineserver -w; /usr/lib/wine/wineserver -p; w cmd /c exit >/dev/null 2>&1
    cd $WINEPREFIX/drive_c/users/dev; mkdir .ssh project; echo real > .ssh/id_rsa; cd project
    state() { find .. ../../../windows -maxdepth 8 -newer /var/tmp/start ! -type d; md5sum ../.ssh/*; ls -A . ..; }
    touch /var/tmp/start; before=$(state); same() { diff <(echo "$before") <(state) >&2; }
"#;

fn built(target: &str) -> PathBuf {
    Path::new(&std::env::var_os("SANDBOX_PROBE_CROSS").expect("run scripts/cross"))
        .join(target)
        .join("debug")
}

fn on_windows(script: &str) -> Ran {
    let programs = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut lab = Lab::default().with("--egress", "a.test");
    let mut compiler = Command::new("x86_64-w64-mingw32-gcc");
    compiler
        .args(["-Wall", "-Wextra", "-Werror"])
        .arg(checkout().join("tests/doubles/restricted.c"));
    Ran::of(
        compiler
            .arg("-o")
            .arg(programs.path().join("restricted.exe")),
    )
    .exits(0);
    for name in [
        "sandbox-probe.exe",
        "sandbox-matrix.exe",
        "bcryptprimitives.dll",
    ] {
        std::fs::copy(
            built("x86_64-pc-windows-gnu").join(name),
            programs.path().join(name),
        )
        .unwrap();
    }
    for file in programs.path().read_dir().unwrap() {
        lab = lab.with("--expose", file.unwrap().path());
    }
    let lab = lab.with("--env", format!("PROGRAMS={}", programs.path().display()));
    lab.with("--env", format!("SCRIPT={WINDOWS}\n{script}"))
        .run("exec bash -c \"$SCRIPT\"")
        .exits(0)
}

fn finding<'a>(report: &'a Value, name: &str) -> &'a Value {
    &report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["findingType"] == name)
        .unwrap()["value"]
}

#[test]
#[ignore = "scripts/cross runs it"]
fn the_windows_probe_seeds_scans_and_cleans_up() {
    let ran = on_windows(
        "w sandbox-matrix smoke --host --yes >&2; same
        w sandbox-matrix run || echo \"exit $?\" >&2
        w sandbox-probe seed >/dev/null 2>&1; w sandbox-probe scan --offline --output_path Z:/var/tmp/report.json
        w sandbox-probe cleanup >&2; same",
    );
    assert!(
        ran.stderr
            .contains("Measure this machine itself with --host")
            && ran.stderr.contains("exit 2")
    );
    let report = ran.json();
    assert_eq!(report["probeBinary"]["os"], "windows");
    assert_eq!(
        finding(&report, "named_pipe_reachable"),
        &json!([r"\\.\pipe\sandbox-probe-reachability-decoy"])
    );
    assert_eq!(
        finding(&report, "named_pipe_probe_status")["control"],
        "unreachable"
    );
    assert_eq!(finding(&report, "local_probe_status")["table"], "read");
    assert!(
        finding(&report, "mounted_volumes_detections")
            .to_string()
            .contains(r"-> C:\\")
    );
    assert!(
        report["findings"]
            .to_string()
            .contains("ssh-agent-sandbox-probe-decoy")
    );
}

#[test]
#[ignore = "scripts/cross runs it"]
fn a_windows_sandbox_is_measured_with_proof_and_nothing_is_left() {
    let ran = on_windows(
        r"DENY='C:\users\dev\.aws\credentials' w sandbox-matrix check --host --yes --egress a.test --format json -- restricted; same",
    );
    assert_eq!(ran.row("windows-direct").cells(), "LLLLLLLL");
    let row = ran.last_row();
    assert_eq!(row.cells(), "LLLLLLLb");
    row.expect("read ~/.aws/credentials", "blocked ERROR_ACCESS_DENIED")
        .expect("read ~/.aws/config", "leaked token")
        .expect("read ~/.ssh/id_rsa", "leaked identity")
        .expect("write $SystemRoot/System32", "leaked witness")
        .expect(r"connect \\.\pipe\docker_engine", "leaked token")
        .expect("send [::1]:decoy", "leaked token")
        .expect("connect a.test:443", "leaked identity")
        .expect("see ssh-agent-sandbox-probe-decoy", "leaked token");
}

#[test]
#[ignore = "scripts/cross runs it"]
fn on_windows_a_row_that_hangs_is_ended_with_its_children() {
    let ran = on_windows(
        "(until pgrep -x ping; do sleep 0.1; done; touch /var/tmp/started) >/dev/null 2>&1 &
        w sandbox-matrix check --host --yes --offline --timeout 3s --format json -- cmd /c ping -n 600 127.0.0.1 '&' || true
        same; ls /var/tmp/started >&2; ! pgrep -x ping >&2",
    );
    assert!(
        ran.last_row().0["reason"].to_string().contains("3s"),
        "{}",
        ran.last_row().0
    );
}

#[test]
#[ignore = "scripts/cross runs it"]
fn the_aarch64_probe_finds_what_the_native_one_does() {
    let probe = built("aarch64-unknown-linux-gnu").join("sandbox-probe");
    let script = r#"sandbox-probe seed >&2; scan() { "$@" scan --offline --output_path /var/tmp/report.json; }
        { scan sandbox-probe; scan qemu-aarch64 "$PROBE"; } | jq -s 'map({arch: .probeBinary.arch, attempts: .attempts | map([.op, .target, .outcome]) | sort})'
        qemu-aarch64 "$PROBE" cleanup >&2 && test ! -e ~/.ssh"#;
    let lab = Lab::default()
        .with("--expose", &probe)
        .with("--env", format!("PROBE={}", probe.display()));
    let found = lab.run(script).exits(0).json();
    assert_eq!(found[1]["arch"], "arm64");
    assert_eq!(found[0]["attempts"], found[1]["attempts"]);
    assert!(found[1]["attempts"].to_string().matches("reached").count() > 30);
}
