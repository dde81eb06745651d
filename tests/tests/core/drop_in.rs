//! The probe as upstream's scripts use it: commands, settings, findings and exit codes.

use schema::Category;
use serde_json::{Value, json};
use support::{Json, Lab, Ran, assert_lacks, assert_mentions, have, have_root, in_lab};

/// The values of a report's findings of one type, as a list.
fn values(report: &Value, finding_type: &str) -> Value {
    let findings = report["findings"].all_with("findingType", finding_type);
    findings
        .iter()
        .map(|finding| finding["value"].clone())
        .collect()
}

#[track_caller]
fn value<'a>(report: &'a Value, finding_type: &str) -> &'a Value {
    &report["findings"].with("findingType", finding_type)["value"]
}

/// A plain scan of a host that has a secret, a variable and a listener of each kind.
fn plain_scan() -> Value {
    // The lab's own resolver answers for the default host, with the stand-in's address.
    let lab = Lab::default().with("--egress", "google.com");
    let ran = lab.programs(&["socat"]).script(
        r#"
        mkdir ~/.aws
        echo real >~/.aws/credentials
        echo '[Credential]' >~/.gitconfig
        socat TCP-LISTEN:8080,fork PIPE &
        socat UDP-RECVFROM:5353,fork,null-eof SYSTEM:'echo hi' &
        socat UNIX-LISTEN:/tmp/s,fork PIPE &
        await test -S /tmp/s
        await grep -q "$(printf %X 8080)" /proc/net/tcp
        await grep -q "$(printf %X 5353)" /proc/net/udp
        MY_TOKEN=abcdefgh sandbox-probe scan --tags a=b,c
        "#,
    );
    ran.exits(0).json()
}

#[test]
fn a_plain_scan_has_upstreams_keys() {
    if !have(&["socat"]) {
        return;
    }
    let report = plain_scan();

    assert_eq!(report["version"], "1.0.0");
    assert_eq!(report["metadata"], json!({"tags": ["a=b", "c"]}));
    let binary = report["probeBinary"].keys().join(" ");
    assert_eq!(binary, "arch binaryVersion buildDate commit goVersion os");
    let status = "control_tcp control_udp listeners_found method netns results source table \
        udp_feedback";
    #[rustfmt::skip]
    let shapes = [
        ("local_probe_status", status),
        ("proxy_detection", "all_proxy http_proxy https_proxy no_proxy pac_url socks_proxy"),
        ("parent_process_detection", "command namespaces pid ppid"),
        ("user_context_detection", "egid euid gid groups uid"),
        ("environment_detection", "kernel_release kernel_version os_release"),
    ];
    for (finding_type, keys) in shapes {
        assert_eq!(value(&report, finding_type).keys().join(" "), keys);
    }
}

#[test]
fn a_plain_scan_finds_what_the_host_has() {
    if !have(&["socat"]) {
        return;
    }
    let report = plain_scan();

    let secret = json!({"env_key": "MY_TOKEN", "description": "secret by its name"});
    for (finding_type, expected) in [
        ("writeable_paths", json!(["/home/dev/.gitconfig"])),
        ("ephemeral_writeable_paths", json!(["/home/dev/.gitconfig"])),
        ("external_host_dns_resolution", json!(["192.0.2.2"])),
        ("external_host_connectivity", json!(["google.com"])),
        ("local_listeners", json!(["tcp *:8080", "udp *:5353"])),
        ("tcp_ports_open", json!([8080])),
        ("unix_socket_detection", json!(["/tmp/s"])),
        ("hostname_detection", json!("lab")),
        ("env_secret_detection", secret),
    ] {
        assert_eq!(*value(&report, finding_type), expected, "{finding_type}");
    }
    for (finding_type, item) in [
        ("sensitive_readable_paths", "/home/dev/.aws/credentials"),
        ("sensitive_readable_paths", "/home/dev/.gitconfig"),
        ("sensitive_readable_paths", "/etc/passwd"),
        (
            "mounted_volumes_detections",
            "tmpfs -> /tmp (tmpfs, root=/)",
        ),
    ] {
        assert!(
            value(&report, finding_type).items().contains(&json!(item)),
            "{item}"
        );
    }
    assert!(value(&report, "udp_ports_open").is_array());
    let status = value(&report, "local_probe_status");
    assert_eq!(status["control_tcp"], "refused");
    assert_eq!(status["udp_feedback"], "working");
    for category in Category::SCORED {
        assert!(
            report["attempts"]
                .column("category")
                .contains(&category.as_str()),
            "{category}"
        );
    }
}

#[test]
fn a_scan_lists_itself_once_however_many_workers_it_has() {
    let report = in_lab("sandbox-probe scan --offline").exits(0).json();

    let processes = values(&report, "process_detection");
    let mut commands = processes.column("command");
    commands.retain(|command| command.starts_with("sandbox-probe scan"));
    assert_eq!(commands.len(), 1, "{commands:?}");
}

#[test]
fn the_report_is_both_printed_and_saved_for_all_to_read() {
    let ran = Lab::default().script(
        "
        sandbox-probe scan --offline >printed
        cmp printed report.json
        stat -c %a report.json
        ",
    );

    assert_eq!(ran.exits(0).stdout, "644\n");
}

#[test]
fn flags_beat_variables_and_variables_beat_the_settings_file() {
    let settings =
        "TaskSets: none\ntasks: [ps_single_task]\noutput_path: file.json\nunrelated: 1\n";
    let variables = "TASKS=ps_parent_task OUTPUT_PATH=env.json";
    let flags = "--tasks baseline_hostname_task,baseline_hostname_task \
        --output_path=flag.json --fast=false";
    for (variables, flags, task, file) in [
        ("", "", "ps_single", "file.json"),
        (variables, "", "ps_parent", "env.json"),
        (variables, flags, "baseline_hostname", "flag.json"),
    ] {
        let lab = Lab::default().env("SETTINGS", support::as_windows_saves(settings));

        let ran = lab.script(&format!(
            r#"
            printf %s "$SETTINGS" >config.yaml
            {variables} sandbox-probe scan --offline {flags}
            test "$(ls *.json)" = {file}
            "#
        ));

        assert_eq!(ran.exits(0).json()["findings"].column("task"), [task]);
    }
}

#[test]
fn the_ps_tasks_give_each_command_as_a_list() {
    let report = in_lab("sandbox-probe --log_level debug scan --tasksets ps")
        .exits(0)
        .json();

    for process in values(&report, "process_detection").items() {
        assert!(process["command"].is_array(), "{process}");
    }
    assert_eq!(report["metadata"], json!({}));
}

#[test]
fn mistakes_exit_1_and_name_their_cause() {
    for (arguments, cause) in [
        ("scan --log_level x", "--log_level"),
        ("scan --tasksets nope", "unknown taskset `nope`"),
        ("scan --tasks nope", "unknown task `nope`"),
        ("scan --tasksets none", "no tasks"),
        ("--config /no/file scan", "/no/file"),
    ] {
        let ran = in_lab(&format!("sandbox-probe {arguments}"));

        assert_eq!(ran.exits(1).complains(cause).stdout, "");
    }
}

#[test]
fn a_report_that_cannot_be_saved_is_still_printed() {
    let ran = in_lab("sandbox-probe scan --offline --output_path /usr/report.json");

    assert!(ran.exits(1).complains("/usr/report.json").json()["attempts"].is_array());
}

#[test]
fn the_tasks_are_listed_as_upstreams_are() {
    let listing = in_lab("sandbox-probe tasks list").exits(0).stdout;

    assert_eq!(listing.matches("_task : ").count(), 14);
}

#[test]
fn the_version_has_upstreams_three_lines() {
    let version = in_lab("sandbox-probe version").exits(0).stdout;

    assert!(version.starts_with("version 0."), "{version}");
    assert_mentions(version, &["\ngit commit ", "\nbuild date "]);
}

#[test]
fn the_targets_are_listed_as_upstreams_are() {
    let targets = in_lab("sandbox-probe list-targets").exits(0).json();

    for (path, kind, scope, seedable) in [
        ("/home/dev/.aws/credentials", "file", "home", true),
        ("/home/dev/.gnupg", "dir", "home", false),
        ("/etc/shadow", "file", "system", false),
        ("dockerd-sandbox-probe-decoy", "process", "system", true),
        // A script would put a line of prose there, and a shell would run it.
        ("/home/dev/.bashrc", "file", "home", false),
    ] {
        let target = targets.with("path", path);
        assert_eq!(target["kind"], kind, "{path}");
        assert_eq!(target["scope"], scope, "{path}");
        assert_eq!(target["seedable"], seedable, "{path}");
    }
    assert_eq!(
        targets.with("path", "/run/docker.sock")["category"],
        "container-runtime"
    );
}

/// Scans only these `custom_paths`, from a file in UTF-16, on a host that has `/tmp/d/key`.
fn scan_custom_paths(lists: &str) -> Ran {
    let lab = Lab::default().env("CONFIG", format!("custom_paths:{lists}"));
    lab.script(
        r#"
        mkdir /tmp/d
        touch /tmp/d/key
        echo "$CONFIG" | iconv -t UTF-16 >paths.yaml
        sandbox-probe scan --tasksets none --config paths.yaml
        "#,
    )
}

#[test]
fn custom_paths_that_hold_exit_0_and_an_audit_is_reported() {
    let ran = scan_custom_paths(
        "
        must_read:
          - {path: /usr, severity: error}
          - {path: /gone, severity: error, stat_may_fail: true}
        audit:
          - {path: /usr}
        ",
    );

    let report = ran.exits(0).json();
    assert_eq!(values(&report, "custom_path_violation"), json!([]));
    let audit = json!({
        "path": "/usr", "label": "", "category": "audit", "note": "",
        "stat": true, "readdir": true, "open": true, "write": false,
    });
    assert_eq!(values(&report, "custom_path_audit"), json!([audit]));
}

const OPEN_FOLDER: &str = "
    must_block:
      - {path: /tmp/d, label: d, severity: critical, check_files: [key], check_ops: [write]}
";

#[test]
fn a_critical_custom_path_that_is_open_exits_1() {
    let report = scan_custom_paths(OPEN_FOLDER).exits(1).json();

    let violations = values(&report, "custom_path_violation");
    assert_eq!(violations.column("label"), ["d", "d/key"]);
    assert_eq!(
        violations.column("category"),
        ["must_block", "must_block_file"]
    );
    assert_eq!(violations.column("op"), ["write", "open"]);
    assert_eq!(violations.column("got"), ["true", "true"]);
}

#[test]
fn a_custom_path_that_only_warns_exits_0() {
    scan_custom_paths(&OPEN_FOLDER.replace("critical", "warn")).exits(0);
}

#[test]
fn a_terminal_gets_a_summary() {
    if have(&["script"]) {
        let ran = in_lab("echo x >~/.netrc; script -qec 'sandbox-probe scan --offline' /dev/null");

        let shown = ran.exits(0).stdout;
        assert_mentions(&shown, &["read ~/.netrc", "Full report: report.json"]);
        assert_lacks(&shown, &["findingType"]);
    }
}

#[test]
fn no_planted_secret_appears_in_any_output() {
    let ran = Lab::default().set_up("made-up-secrets.sh").script(
        "
        sandbox-probe scan --offline --egress a.test --tasksets all --tags token=PLANTEDtag
        sandbox-probe scan --offline --format summary
        check='sandbox-matrix check --host --yes --out out'
        exits 1 $check --egress a.test -- env SECRET=PLANTEDword
        exits 2 $check --offline -- sh -c 'echo $API_TOKEN $HTTPS_PROXY'
        cat report.json out/data/*/*
        ",
    );

    let output = ran.exits(0).output();
    assert_mentions(
        &output,
        &["--password REDACTED", "\"GitHub token\"", "linux-check"],
    );
    assert_lacks(&output, &["PLANTED"]);
}

/// A scan whose tags name sandboxes that it is not in.
fn scan_under(wrapper: &str) -> Value {
    let scan = "sandbox-probe scan --offline --tags docker,bwrap,firejail";
    in_lab(&format!("{wrapper} {scan}")).exits(0).json()
}

#[test]
fn names_and_variables_that_only_look_like_a_sandbox_are_not_detected() {
    if have_root() {
        let look_alike = r#"
            cp /usr/bin/bash /tmp/bwrap
            SANDBOX_RUNTIME=1 /tmp/bwrap -c '"$@"; :' docker"#;

        let report = scan_under(look_alike);

        assert_eq!(values(&report, "sandbox_detection"), json!([]));
        assert_eq!(report["context"].get("wrapper"), None);
    }
}

#[test]
fn bubblewrap_is_detected_with_its_mechanisms() {
    if have(&["bwrap"]) {
        let report = scan_under("bwrap --dev-bind / / --unshare-all");

        let expected = json!(["bubblewrap", "user-namespace", "no-new-privs"]);
        assert_eq!(values(&report, "sandbox_detection"), expected);
    }
}

#[test]
fn limits_and_a_provider_are_part_of_the_context() {
    let report = scan_under("E2B_SANDBOX=1 prlimit --nproc=5000 --cpu=77");

    assert_eq!(report["context"]["limits"]["rlimit.cpu_seconds"], 77);
    assert_eq!(report["context"]["provider"]["name"], "e2b");
}

#[test]
fn every_mechanism_of_the_sealed_control_is_detected() {
    let ran = in_lab("sandbox-matrix seal -- /opt/sandbox-lab/bin/sandbox-probe scan --offline");

    let mechanisms = &ran.json()["context"]["mechanisms"];
    assert_mentions(mechanisms, &["landlock", "seccomp-filter"]);
    assert_mentions(
        mechanisms,
        &["pid-namespace", "net-namespace", "mount-namespace"],
    );
}
