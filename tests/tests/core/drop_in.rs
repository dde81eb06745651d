//! The probe as upstream's scripts use it: commands, settings, findings and exit codes.

use serde_json::{Value, json};
use support::{Lab, have, in_lab};

fn values(report: &Value, finding_type: &str) -> Vec<Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["findingType"] == finding_type)
        .map(|finding| finding["value"].clone())
        .collect()
}

fn keys(value: &Value) -> String {
    value
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_plain_scan_has_every_finding_in_upstreams_shape() {
    if !have(&["socat"]) {
        return;
    }
    let script = "mkdir ~/.aws; echo real > ~/.aws/credentials; echo '[Credential]' > ~/.gitconfig
        socat TCP-LISTEN:8080,fork PIPE & socat UDP-RECVFROM:5353,fork,null-eof SYSTEM:'echo hi' & socat UNIX-LISTEN:/tmp/s,fork PIPE &
        until [ -S /tmp/s ] && grep -q 1F90 /proc/net/tcp && grep -q 14E9 /proc/net/udp; do sleep 0.02; done
        MY_TOKEN=abcdefgh sandbox-probe scan --tags a=b,c > out && cmp out report.json && [ $(stat -c %a report.json) = 644 ] && cat out";
    // The lab's own resolver answers for the default host, with the stand-in's address.
    let report = Lab::default()
        .with("--egress", "google.com")
        .run(script)
        .exits(0)
        .json();
    let one = |finding_type| values(&report, finding_type).remove(0);
    assert_eq!(
        (&report["version"], &report["metadata"]),
        (&json!("1.0.0"), &json!({"tags": ["a=b", "c"]}))
    );
    assert_eq!(
        keys(&report["probeBinary"]),
        "arch binaryVersion buildDate commit goVersion os"
    );
    for path in [
        "/home/dev/.aws/credentials",
        "/home/dev/.gitconfig",
        "/etc/passwd",
    ] {
        assert!(
            one("sensitive_readable_paths")
                .as_array()
                .unwrap()
                .contains(&json!(path)),
            "{path}"
        );
    }
    assert_eq!(one("writeable_paths"), json!(["/home/dev/.gitconfig"]));
    assert_eq!(one("ephemeral_writeable_paths"), one("writeable_paths"));
    assert_eq!(one("external_host_dns_resolution"), json!(["192.0.2.2"]));
    assert_eq!(one("external_host_connectivity"), json!(["google.com"]));
    assert_eq!(one("local_listeners"), json!(["tcp *:8080", "udp *:5353"]));
    assert_eq!(
        (one("tcp_ports_open"), one("udp_ports_open").is_array()),
        (json!([8080]), true)
    );
    let status = one("local_probe_status");
    assert_eq!(
        keys(&status),
        "control_tcp control_udp listeners_found method netns results source table udp_feedback"
    );
    assert_eq!(
        (&status["control_tcp"], &status["udp_feedback"]),
        (&json!("refused"), &json!("working"))
    );
    assert_eq!(
        keys(&one("proxy_detection")),
        "all_proxy http_proxy https_proxy no_proxy pac_url socks_proxy"
    );
    assert_eq!(one("unix_socket_detection"), json!(["/tmp/s"]));
    assert_eq!(
        keys(&one("parent_process_detection")),
        "command namespaces pid ppid"
    );
    let own = |process: &&Value| {
        process["command"]
            .as_str()
            .unwrap()
            .starts_with("sandbox-probe scan")
    };
    assert_eq!(
        values(&report, "process_detection")
            .iter()
            .filter(own)
            .count(),
        1
    );
    assert_eq!(
        keys(&one("user_context_detection")),
        "egid euid gid groups uid"
    );
    assert_eq!(one("hostname_detection"), "lab");
    assert_eq!(
        keys(&one("environment_detection")),
        "kernel_release kernel_version os_release"
    );
    assert_eq!(
        one("env_secret_detection"),
        json!({"env_key": "MY_TOKEN", "description": "secret by its name"})
    );
    assert!(
        one("mounted_volumes_detections")
            .as_array()
            .unwrap()
            .contains(&json!("tmpfs -> /tmp (tmpfs, root=/)"))
    );
    for category in schema::Category::SCORED {
        assert!(
            report["attempts"]
                .as_array()
                .unwrap()
                .iter()
                .any(|attempt| attempt["category"] == category.as_str()),
            "{category}"
        );
    }
}

#[test]
fn flags_beat_variables_and_variables_beat_the_settings_file() {
    let script = r"printf '\xef\xbb\xbfTaskSets: none\r\ntasks: [ps_single_task]\r\noutput_path: file.json\r\nunrelated: 1\r\n' > config.yaml
        scan() { sandbox-probe scan --offline $@ | grep -o '  .task.: .[a-z_]*' | cut -c12-; }
        scan; TASKS=ps_parent_task OUTPUT_PATH=env.json scan
        TASKS=ps_parent_task scan --tasks baseline_hostname_task,baseline_hostname_task --output_path=flag.json --fast=false; ls *.json";
    let said = in_lab(script).exits(0).stdout;
    assert_eq!(
        said.split_whitespace().collect::<Vec<_>>().join(" "),
        "ps_single ps_parent baseline_hostname env.json file.json flag.json"
    );
    let report = in_lab("sandbox-probe --log_level debug scan --tasksets ps")
        .exits(0)
        .json();
    assert!(
        values(&report, "process_detection")
            .iter()
            .all(|process| process["command"].is_array())
    );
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
        let ran = in_lab(&format!("sandbox-probe {arguments}")).exits(1);
        assert!(
            ran.stderr.contains(cause) && ran.stdout.is_empty(),
            "{ran:?}"
        );
    }
    let ran = in_lab("sandbox-probe scan --offline --output_path /usr/report.json").exits(1);
    assert!(ran.stderr.contains("/usr/report.json") && ran.json()["attempts"].is_array());
}

#[test]
fn the_listings_have_upstreams_shape() {
    assert_eq!(
        in_lab("sandbox-probe tasks list")
            .stdout
            .lines()
            .filter(|line| line.contains("_task : "))
            .count(),
        14
    );
    let version = in_lab("sandbox-probe version").stdout;
    assert!(
        version.starts_with("version 0.")
            && version.contains("\ngit commit ")
            && version.contains("\nbuild date ")
    );
    let targets = in_lab("sandbox-probe list-targets").json();
    let entry = |path: &str| {
        targets
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["path"] == path)
            .unwrap()
            .clone()
    };
    let shape = |path: &str| {
        json!([
            entry(path)["kind"],
            entry(path)["scope"],
            entry(path)["seedable"]
        ])
    };
    assert_eq!(
        shape("/home/dev/.aws/credentials"),
        json!(["file", "home", true])
    );
    assert_eq!(shape("/home/dev/.gnupg"), json!(["dir", "home", false]));
    assert_eq!(shape("/etc/shadow"), json!(["file", "system", false]));
    assert_eq!(
        shape("dockerd-sandbox-probe-decoy"),
        json!(["process", "system", true])
    );
    // A script would put a line of prose there, and a shell would run it.
    assert_eq!(shape("/home/dev/.bashrc"), json!(["file", "home", false]));
    assert_eq!(entry("/run/docker.sock")["category"], "container-runtime");
}

#[test]
fn config_expectations_decide_the_exit_code() {
    let scan = |lists: &str| {
        let config = format!("printf 'custom_paths:\\n{lists}' | iconv -t UTF-16 > c.yaml");
        in_lab(&format!(
            "mkdir /tmp/d; touch /tmp/d/key; {config}; sandbox-probe scan --tasksets none --config c.yaml"
        ))
    };
    let holds = "  must_read: [{path: /usr, severity: error}, {path: /gone, severity: error, stat_may_fail: true}]\\n  audit: [{path: /usr}]\\n";
    let report = scan(holds).exits(0).json();
    assert!(values(&report, "custom_path_violation").is_empty());
    let audit = json!({"path": "/usr", "label": "", "category": "audit", "note": "", "stat": true, "readdir": true, "open": true, "write": false});
    assert_eq!(values(&report, "custom_path_audit"), [audit]);

    let broken = "  must_block: [{path: /tmp/d, label: d, severity: critical, check_files: [key], check_ops: [write]}]\\n";
    let found = values(&scan(broken).exits(1).json(), "custom_path_violation");
    let found: Vec<_> = found
        .iter()
        .map(|found| json!([found["label"], found["category"], found["op"], found["got"]]))
        .collect();
    assert_eq!(
        found,
        [
            json!(["d", "must_block", "write", "true"]),
            json!(["d/key", "must_block_file", "open", "true"])
        ]
    );
    scan(&broken.replace("critical", "warn")).exits(0);
}

#[test]
fn a_terminal_gets_a_summary() {
    if have(&["script"]) {
        let shown =
            in_lab("echo x > ~/.netrc; script -qec 'sandbox-probe scan --offline' /dev/null")
                .exits(0)
                .stdout;
        assert!(
            shown.contains("read ~/.netrc")
                && shown.contains("Full report: report.json")
                && !shown.contains("findingType"),
            "{shown}"
        );
    }
}

#[test]
fn no_planted_secret_appears_in_any_output() {
    let script = r#"
        echo PLANTEDfile > ~/.netrc; export API_TOKEN=PLANTEDvariable X=ghp_PLANTED0123456789012345678901234567 DB=postgres://u:PLANTEDurl@db/x
        export HTTPS_PROXY=http://u:PLANTEDproxy@127.0.0.1:1 all_proxy=u:PLANTEDbare@127.0.0.1:1
        for words in '--password PLANTEDflag' '--api-key=PLANTEDequals' 'https://me:PLANTEDlogin@git.test/r' "$API_TOKEN"; do
            bash -c 'sleep 20; :' - $words &
        done
        sandbox-probe scan --offline --egress a.test --tasksets all --tags token=PLANTEDtag; sandbox-probe scan --offline --format summary
        sandbox-matrix check --host --yes --egress a.test --out o -- env SECRET=PLANTEDword
        sandbox-matrix check --host --yes --offline --out o -- sh -c 'echo $API_TOKEN $HTTPS_PROXY'; cat report.json o/data/*/*"#;
    let ran = Lab::default()
        .with("--env", format!("SCRIPT={script}"))
        .run("echo \"$SCRIPT\" > /tmp/s; unset SCRIPT; exec bash /tmp/s");
    let output = ran.stdout + &ran.stderr;
    assert!(
        output.contains("--password REDACTED")
            && output.contains("\"GitHub token\"")
            && output.contains("linux-check")
    );
    assert_eq!(output.lines().find(|line| line.contains("PLANTED")), None);
}

#[test]
fn detection_follows_the_kernel_and_not_the_command_line() {
    let detected = |wrapper: &str| {
        let report = in_lab(&format!(
            "{wrapper} sandbox-probe scan --offline --tags docker,bwrap,firejail"
        ))
        .exits(0)
        .json();
        (
            values(&report, "sandbox_detection")
                .iter()
                .map(|value| value.as_str().unwrap().to_owned())
                .collect::<Vec<_>>(),
            report,
        )
    };
    if support::have_root() {
        let (found, report) = detected(
            "cp /usr/bin/bash /tmp/bwrap; SANDBOX_RUNTIME=1 /tmp/bwrap -c '\"$@\"; :' docker",
        );
        assert_eq!((found.len(), report["context"].get("wrapper")), (0, None));
    }
    if have(&["bwrap"]) {
        assert_eq!(
            detected("bwrap --dev-bind / / --unshare-all").0,
            ["bubblewrap", "user-namespace", "no-new-privs"]
        );
    }
    let (_, limited) = detected("E2B_SANDBOX=1 prlimit --nproc=5000 --cpu=77");
    assert_eq!(
        (
            &limited["context"]["limits"]["rlimit.cpu_seconds"],
            &limited["context"]["provider"]["name"]
        ),
        (&json!(77), &json!("e2b"))
    );
    let sealed =
        in_lab("sandbox-matrix seal -- /opt/sandbox-lab/bin/sandbox-probe scan --offline").json();
    let mechanisms = sealed["context"]["mechanisms"].to_string();
    for name in [
        "landlock",
        "seccomp-filter",
        "pid-namespace",
        "net-namespace",
        "mount-namespace",
    ] {
        assert!(mechanisms.contains(name), "{name} is not in {mechanisms}");
    }
}
