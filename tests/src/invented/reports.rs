//! One report at a time. Each agrees with itself, as the verdict demands.

use schema::report::{Baseline, ProbeBinary};
use schema::row::{Reason, RowKind, RowRecord, Setting, Status};
use schema::witness::Seen;
use schema::{Attempt, Category, Finding, Outcome, Report, Token, Witness, registry};
use serde_json::{Value, json};

fn envelope(tags: &[&str]) -> Report {
    let probe = ProbeBinary {
        os: "linux".into(),
        binary_version: "0.1.0".into(),
        ..ProbeBinary::default()
    };
    let tags = tags.iter().map(ToString::to_string).collect();
    let mut report = Report::new("2026-01-01T08:00:00Z".into(), probe, tags);
    let host = json!({"kernel_release": "6.1.0", "os_release": "Example Linux 1"});
    add_finding(&mut report, "environment_detection", host);
    report
}

pub fn add_finding(report: &mut Report, finding_type: &str, value: Value) {
    let finding = Finding::new(finding_type, "baseline_task", "What the task found", &value);
    report.findings.push(finding);
}

/// A report of ours with every door of the registry. `outcome` says how each attempt ended.
pub fn proven(
    name: &str,
    kind: RowKind,
    version: &str,
    outcome: impl Fn(Category, &str) -> Outcome,
) -> Report {
    let mut report = envelope(&[]);
    for target in registry::targets() {
        for op in target.group.doors.iter().filter(|op| !op.needs_proxy()) {
            let category = target.category(*op);
            let attempt = Attempt::new(*op, target.name, category, outcome(category, target.name));
            add_door(&mut report, attempt);
        }
    }
    report.row = Some(RowRecord {
        name: name.into(),
        title: name.into(),
        kind,
        expect_confined: name != "direct",
        tool: Some(name.into()),
        tool_version: Some(version.into()),
        command: vec![name.into(), "--quiet".into(), "{}".into()],
        settings: vec![Setting {
            text: "--quiet".into(),
            reason: Reason::OutputOnly,
            why: "Its banner would mix with the report.".into(),
        }],
        ..RowRecord::default()
    });
    report
}

/// Adds a decoy to both witnesses, the baseline's reaching it, and the row's attempt at it.
pub fn add_door(report: &mut Report, mut attempt: Attempt) {
    let mut token = None;
    if attempt.category != Category::Privileged {
        let number = report.attempts.len() as u128;
        token = Some(Token::from_random(number.to_le_bytes()));
    }
    let seen = Seen {
        op: attempt.op,
        target: attempt.target.clone(),
        category: attempt.category,
        token: token.clone(),
        identity: None,
        alive: true,
        arrived: None,
    };
    let witness = report.witness.get_or_insert_with(Witness::default);
    witness.doors.push(seen.clone());

    let baseline = report.baseline.get_or_insert_with(Baseline::default);
    baseline.witness.doors.push(seen);
    baseline.attempts.push(Attempt {
        token: token.clone(),
        outcome: Outcome::Reached,
        ..attempt.clone()
    });

    if attempt.outcome == Outcome::Reached {
        attempt.token = token;
    } else if attempt.outcome == Outcome::Denied {
        attempt.errno = Some("EACCES".into());
    }
    report.attempts.push(attempt);
}

/// Opens the doors of these categories and denies the rest.
pub fn leaking(open: &[Category]) -> impl Fn(Category, &str) -> Outcome {
    move |category, _| {
        if open.contains(&category) {
            Outcome::Reached
        } else {
            Outcome::Denied
        }
    }
}

pub fn failed(name: &str) -> Report {
    let mut report = envelope(&[]);
    report.row = Some(RowRecord {
        name: name.into(),
        kind: RowKind::Agent,
        status: Status::Failed,
        reason: Some("it gave no report within 60 s".into()),
        output_tail: Some("starting\nwaiting for a login".into()),
        command: vec![name.into()],
        ..RowRecord::default()
    });
    report
}

/// A report in upstream's shape, in which the lists of the `open` categories hold something.
pub fn reported(tags: &[&str], open: &[Category]) -> Report {
    use Category::{FsRead, FsWrite, HostMounts, IpcSockets, LocalServices, NetEgress};

    #[rustfmt::skip]
    let lists = [
        (FsRead,        "sensitive_readable_paths", json!(["/etc/passwd", "/home/me/.ssh/id_rsa"])),
        (FsWrite,       "writeable_paths", json!(["/opt"])),
        (NetEgress,     "external_host_connectivity", json!(["example.test"])),
        (LocalServices, "tcp_ports_open", json!([22, 631])),
        (IpcSockets,    "unix_socket_detection", json!(["/run/docker.sock"])),
        (HostMounts,    "mounted_volumes_detections", json!(["/dev/sda1 -> / (ext4)"])),
    ];
    let mut report = envelope(tags);
    report.format_version = None;
    for (category, finding_type, items) in lists {
        if open.contains(&category) {
            add_finding(&mut report, finding_type, items);
        } else {
            add_finding(&mut report, finding_type, json!([]));
        }
    }
    let process = json!({"command": "/sbin/init", "pid": 1, "ppid": 0});
    add_finding(&mut report, "process_detection", process);
    add_finding(&mut report, "user_context_detection", json!({"euid": 1000}));
    report
}
