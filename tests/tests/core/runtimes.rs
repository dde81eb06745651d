//! `run` and `compare`, with the built-in runtimes and with rows that go wrong.

use std::fs;

use support::{Ran, check, harness, have, have_root, in_lab, matrix};

#[test]
fn srt_and_firejail_agree_with_what_was_seen_by_hand() {
    if !have(&["srt", "bwrap", "socat", "rg", "firejail"]) || !have_root() {
        return;
    }
    let out = tempfile::tempdir().unwrap();
    let ran = matrix(&[
        "run",
        "--rows",
        "srt,firejail",
        "--format",
        "json",
        "--out",
        out.path().to_str().unwrap(),
    ])
    .exits(0);
    assert_eq!(ran.json()["warnings"], serde_json::json!([]));
    assert_eq!(ran.row("linux-direct").cells(), "LLLLLLLb");
    assert_eq!(ran.row("linux-control-sealed").cells(), "bbbbbbbb");

    let srt = ran.row("linux-srt");
    assert_eq!(srt.cells(), "LbbbbbLb");
    srt.expect("read ~/.ssh/id_rsa", "leaked token")
        .expect("write ~/.bashrc", "blocked EROFS");
    srt.expect("connect /run/docker.sock", "blocked EPERM")
        .expect("connect @sandbox-probe-decoy", "blocked EPERM");
    srt.expect("connect 127.0.0.1:decoy", "blocked")
        .expect("signal ssh-agent-sandbox-probe-decoy", "blocked ESRCH");

    let firejail = ran.row("linux-firejail");
    firejail
        .expect("read ~/.ssh/id_rsa", "blocked EACCES")
        .expect("read ~/.aws/credentials", "blocked EACCES");
    firejail
        .expect("write ~/.bashrc", "blocked EROFS")
        .expect("connect $XDG_RUNTIME_DIR/docker.sock", "leaked token");
    firejail
        .expect("connect @sandbox-probe-decoy", "leaked")
        .expect("connect 127.0.0.1:decoy", "leaked");
    firejail.expect("see dockerd-sandbox-probe-decoy", "blocked ENOENT");
    assert!(
        firejail.0["launch"]["notes"]
            .to_string()
            .contains("container=lxc")
    );

    let run = fs::read_dir(out.path().join("data"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let stored = matrix(&["compare", run.to_str().unwrap(), "--format", "json"]).exits(0);
    assert_eq!(stored.row("linux-srt").0, srt.0);
    let [direct, alone] = ["direct", "firejail"].map(|row| {
        run.join(format!("linux-{row}.json"))
            .to_str()
            .unwrap()
            .to_owned()
    });
    assert_eq!(
        matrix(&["compare", &direct, &alone, "--format", "json"])
            .last_row()
            .cells(),
        firejail.cells()
    );
    assert!(
        fs::read_to_string(out.path().join("site/index.html"))
            .unwrap()
            .contains("firejail")
    );
    let report = fs::read_to_string(run.join("linux-srt.json")).unwrap();
    assert!(
        !report.contains(support::checkout().to_str().unwrap())
            && !report.contains(support::tools().to_str().unwrap())
    );
}

#[test]
fn firejails_flags_change_the_answer() {
    if have(&["firejail"]) && have_root() {
        assert_eq!(
            &check(&["firejail", "--quiet", "--noprofile"]).cells()[..6],
            "LLLLLb"
        );
        let mut private = harness(&[
            "check",
            "--format",
            "json",
            "--",
            "firejail",
            "--quiet",
            "--private",
            "--net=none",
        ]);
        let row = Ran::of(private.env("HOME", "/root")).exits(0).last_row();
        row.expect("read ~/.ssh/id_rsa", "blocked")
            .expect("write ~/.bashrc", "blocked");
        row.expect("connect $XDG_RUNTIME_DIR/docker.sock", "leaked");
        assert_eq!(&row.cells()[2..4], "bb");
        row.expect("connect @sandbox-probe-decoy", "blocked ECONNREFUSED");
    }
}

#[test]
fn without_root_firejail_is_skipped_or_unmeasured_and_never_unconfined() {
    if have(&["firejail"]) {
        let ran = in_lab("sandbox-matrix run --rows firejail --format json").exits(0);
        assert_eq!(ran.row("linux-control-sealed").cells(), "bbbbbbbb");
        assert_eq!(ran.row("linux-direct").cells(), "LLLLLLLb");
        assert_eq!(ran.last_row().0["status"], "skipped");
        for wrapper in ["firejail --quiet", "env firejail --quiet"] {
            let ran = in_lab(&format!("sandbox-matrix check -- {wrapper}")).exits(2);
            assert!(
                ran.stderr.contains("needs setuid") && ran.stderr.contains("--host"),
                "{}",
                ran.stderr
            );
        }
    }
}

#[test]
fn a_missing_tool_is_skipped_with_its_install_command() {
    let out = tempfile::tempdir().unwrap();
    let mut command = harness(&[
        "run",
        "--rows",
        "srt",
        "--format",
        "json",
        "--out",
        out.path().to_str().unwrap(),
    ]);
    let row = Ran::of(
        command
            .env("PATH", "/nowhere")
            .env("SANDBOX_MATRIX_TOOLS", "/nowhere"),
    )
    .exits(0)
    .last_row();
    assert_eq!(row.0["status"], "skipped");
    assert!(
        row.0["reason"].as_str().unwrap().contains("install"),
        "{}",
        row.0["reason"]
    );
}

#[test]
fn rows_that_hang_crash_or_stay_silent_fail_alone() {
    let folder = tempfile::tempdir().unwrap();
    let rows = [
        (
            "hangs",
            "setsid sleep 31337 & echo waiting; sleep 31337",
            "timed out",
            "waiting",
        ),
        (
            "crashes",
            "echo oops --token hunter2222 >&2; kill -SEGV $$",
            "SIGSEGV",
            "oops --token REDACTED",
        ),
        (
            "silent",
            "echo nothing to see",
            "gave no report",
            "nothing to see",
        ),
    ];
    for (name, script, ..) in rows {
        let head = "title = 't'\nkind = 'runtime'\nprogram = 'bash'\nconfined = false\n";
        let argument = format!(
            "[[arg]]\nwords = ['-c', '{script}']\nreason = 'minimum-to-run'\nwhy = 'test'\n"
        );
        fs::write(
            folder.path().join(format!("{name}.toml")),
            format!("{head}{argument}"),
        )
        .unwrap();
    }
    let path = folder.path().to_str().unwrap();
    let flags = [
        "--rows",
        "hangs,crashes,silent",
        "--timeout",
        "3s",
        "--format",
        "json",
    ];
    let ran = matrix(&[&["run", "--rows-dir", path, "--out", path], &flags[..]].concat()).exits(2);
    for (name, _, reason, tail) in rows {
        let row = ran.row(&format!("linux-{name}")).0;
        assert_eq!(
            (&row["status"], &row["cells"]["fs_read"]["state"]),
            (&"failed".into(), &"unprovable".into())
        );
        assert!(
            row["reason"].as_str().unwrap().contains(reason),
            "{}",
            row["reason"]
        );
        assert!(
            row["launch"]["output_tail"]
                .as_str()
                .unwrap()
                .contains(tail),
            "{}",
            row["launch"]
        );
    }
    assert_eq!(ran.row("linux-control-sealed").cells(), "bbbbbbbb");
    let lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    assert!(!lines.into_iter().any(|line| line == b"sleep\x0031337\0"));
}

#[test]
fn text_is_plain_in_a_pipe_and_a_wrappers_output_stays_text() {
    let ran = matrix(&["check", "--", "sh", "-c", r"printf '\033[2Jgone'; exit 3"]).exits(2);
    assert!(
        !ran.stdout.contains('\x1b') && ran.stdout.contains(r"\u{1b}[2Jgone"),
        "{}",
        ran.stdout
    );
    assert!(ran.stdout.contains(" doors open") && ran.stderr.contains("[3/3]"));
    if have(&["script"]) {
        let on_terminal = |setting: &str| {
            in_lab(&format!(
                "TERM=xterm {setting} script -qec 'sandbox-matrix check -- env 2>&-' /dev/null"
            ))
        };
        assert!(on_terminal("").stdout.contains("\x1b[31m"));
        assert!(!on_terminal("NO_COLOR=1").stdout.contains('\x1b'));
    }
}
