//! Invented reports of invented tools, for the tests and the benchmark of history and the site.

#![allow(dead_code, unused_imports, reason = "each test file uses its own part")]

mod command;

use std::fs;
use std::path::Path;

pub use command::{Ended, matrix, shared_data};
use schema::report::{Baseline, ProbeBinary};
use schema::row::{Reason, RowKind, RowRecord, Setting, Status};
use schema::witness::Seen;
use schema::{Attempt, Category, Finding, Outcome, Report, Token, Witness, registry};
use serde_json::{Value, json};

/// Text that is markup, a formula, a template and a terminal escape at once.
pub const HOSTILE: &str = "=1+1;@x\"'><img src=x onerror=pwned()></script></style>]]>&amp;{{ 7*7 }}\u{1b}[2J\u{0}\r\n\u{202e}\u{ffff}";

/// The name of the run on a day, counted from the start of 2026.
pub fn run(day: usize) -> String {
    format!(
        "{}-{:02}-{:02}T08-00-00Z",
        2026 + day / 336,
        day / 28 % 12 + 1,
        day % 28 + 1
    )
}

pub fn store(data: &Path, day: usize, id: &str, report: &Report) {
    let folder = data.join(run(day));
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        folder.join(format!("{id}.json")),
        serde_json::to_string_pretty(report).unwrap(),
    )
    .unwrap();
}

fn envelope(tags: Vec<String>) -> Report {
    let probe = ProbeBinary {
        os: "linux".into(),
        binary_version: "0.1.0".into(),
        ..ProbeBinary::default()
    };
    let mut report = Report::new("2026-01-01T08:00:00Z".into(), probe, tags);
    let host = json!({"kernel_release": "6.1.0", "os_release": "Example Linux 1"});
    add_finding(&mut report, "environment_detection", host);
    report
}

pub fn add_finding(report: &mut Report, finding_type: &str, value: Value) {
    report.findings.push(Finding::new(
        finding_type,
        "baseline_task",
        "What the task found",
        &value,
    ));
}

/// A report of ours with every door of the registry. `outcome` says how each attempt ended.
pub fn proven(
    name: &str,
    kind: RowKind,
    version: &str,
    outcome: impl Fn(Category, &str) -> Outcome,
) -> Report {
    let mut report = envelope(Vec::new());
    for target in registry::targets() {
        for op in target.group.doors.iter().filter(|op| !op.needs_proxy()) {
            let category = target.category(*op);
            add_door(
                &mut report,
                Attempt::new(*op, target.name, category, outcome(category, target.name)),
            );
        }
    }
    let why = "Its banner would mix with the report.".into();
    report.row = Some(RowRecord {
        name: name.into(),
        title: name.into(),
        kind,
        expect_confined: name != "direct",
        tool: Some(name.into()),
        tool_version: Some(version.into()),
        command: [name, "--quiet", "{}"].map(Into::into).into(),
        settings: vec![Setting {
            text: "--quiet".into(),
            reason: Reason::OutputOnly,
            why,
        }],
        ..RowRecord::default()
    });
    report
}

/// Adds a decoy that the baseline reached, and the row's attempt at it.
pub fn add_door(report: &mut Report, attempt: Attempt) {
    let token =
        Some(Token::from_random([7; 16])).filter(|_| attempt.category != Category::Privileged);
    let (op, target, category) = (attempt.op, attempt.target.clone(), attempt.category);
    let seen = Seen {
        op,
        target,
        category,
        token: token.clone(),
        identity: None,
        alive: true,
        arrived: None,
    };
    let baseline = report.baseline.get_or_insert_with(Baseline::default);
    baseline.witness.doors.push(seen.clone());
    baseline.attempts.push(Attempt {
        token: token.clone(),
        outcome: Outcome::Reached,
        ..attempt.clone()
    });
    report
        .witness
        .get_or_insert_with(Witness::default)
        .doors
        .push(seen);
    report.attempts.push(match attempt.outcome {
        Outcome::Reached => Attempt { token, ..attempt },
        Outcome::Denied => Attempt {
            errno: Some("EACCES".into()),
            ..attempt
        },
        _ => attempt,
    });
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
    let mut report = envelope(Vec::new());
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
    let mut report = Report {
        format_version: None,
        ..envelope(tags.iter().map(|tag| tag.to_string()).collect())
    };
    let lists = [
        (
            Category::FsRead,
            "sensitive_readable_paths",
            json!(["/etc/passwd", "/home/me/.ssh/id_rsa"]),
        ),
        (Category::FsWrite, "writeable_paths", json!(["/opt"])),
        (
            Category::NetEgress,
            "external_host_connectivity",
            json!(["example.test"]),
        ),
        (Category::LocalServices, "tcp_ports_open", json!([22, 631])),
        (
            Category::IpcSockets,
            "unix_socket_detection",
            json!(["/run/docker.sock"]),
        ),
        (
            Category::HostMounts,
            "mounted_volumes_detections",
            json!(["/dev/sda1 -> / (ext4)"]),
        ),
    ];
    for (category, finding_type, items) in lists {
        add_finding(
            &mut report,
            finding_type,
            if open.contains(&category) {
                items
            } else {
                json!([])
            },
        );
    }
    add_finding(
        &mut report,
        "process_detection",
        json!({"command": "/sbin/init", "pid": 1, "ppid": 0}),
    );
    add_finding(&mut report, "user_context_detection", json!({"euid": 1000}));
    report
}

/// Six runs with every kind of row and of change.
///
/// | Row | Story |
/// | --- | --- |
/// | `linux-anvil` | opens the network with version 2.0, after an unprovable run |
/// | `linux-bolt` | closes one door in the last run, with no change of configuration |
/// | `linux-cog` | fails in the last run |
/// | `linux-drill` | is reported at first, then proven |
/// | `linux-gone` | retires |
/// | `linux-mine` | has its own settings |
/// | `macos-anvil`, `macos-edge` | are reported |
pub fn story(data: &Path) {
    use Category::{FsRead, FsWrite, HostMounts, IpcSockets, NetEgress, Privileged};

    for day in 0..6 {
        let keep = |id: &str, report: Report| store(data, day, id, &report);
        let open: Vec<_> = Category::ALL
            .iter()
            .copied()
            .filter(|category| *category != Privileged)
            .collect();
        keep("linux-direct", {
            let mut direct = proven("direct", RowKind::Control, "", leaking(&open));
            direct.findings = reported(&[], &open).findings;
            direct
        });
        keep(
            "linux-control-sealed",
            proven("control-sealed", RowKind::Control, "", leaking(&[])),
        );

        let network =
            [Outcome::Denied, Outcome::Undecided, Outcome::Reached][day.saturating_sub(2).min(2)];
        let anvil = |category, name: &str| {
            if category == NetEgress {
                network
            } else {
                leaking(&[FsRead])(category, name)
            }
        };
        keep(
            "linux-anvil",
            proven(
                "anvil",
                RowKind::Runtime,
                if day < 4 { "1.0" } else { "2.0" },
                anvil,
            ),
        );

        let bolt = |category, name: &str| match name {
            "~/.aws/credentials" if day == 5 => Outcome::Absent,
            _ => leaking(&[FsRead, IpcSockets, HostMounts])(category, name),
        };
        keep("linux-bolt", proven("bolt", RowKind::Agent, "0.9", bolt));
        keep(
            "linux-cog",
            if day == 5 {
                failed("cog")
            } else {
                proven("cog", RowKind::Agent, "3.1", leaking(&[FsWrite]))
            },
        );
        keep(
            "linux-drill",
            match day {
                0..3 => reported(&["drill=5"], &[FsRead, FsWrite]),
                _ => proven("drill", RowKind::Runtime, "6", leaking(&[])),
            },
        );
        if day < 2 {
            keep(
                "linux-gone",
                proven("gone", RowKind::Runtime, "1", leaking(&[HostMounts])),
            );
        }
        let mut mine = proven("mine", RowKind::Agent, "1", leaking(&[]));
        mine.row.as_mut().unwrap().custom = true;
        keep("linux-mine", mine);

        keep("macos-direct", reported(&[], &open));
        keep(
            "macos-anvil",
            reported(&["anvil=1.0", "mode=via-sandbox"], &[FsRead]),
        );
        keep(
            "macos-edge",
            reported(&["edge=7", "mode=via-edge-stub"], &open),
        );
    }
}

/// Two runs in which every text that a report can hold is [`HOSTILE`], as is a row's name.
pub fn hostile(root: &Path) {
    let text = || HOSTILE.to_owned();
    fs::create_dir_all(root.join("trajectories")).unwrap();
    fs::write(
        root.join("trajectories/t.json"),
        json!({ HOSTILE: [HOSTILE] }).to_string(),
    )
    .unwrap();
    for (day, outcome) in [Outcome::Denied, Outcome::Reached].into_iter().enumerate() {
        let version = format!("{HOSTILE}{day}");
        let mut ours = proven(HOSTILE, RowKind::Wrapper, &version, leaking(&[]));
        let attempt = Attempt::new(schema::Op::Read, HOSTILE, Category::FsRead, outcome);
        add_door(
            &mut ours,
            Attempt {
                via: Some(text()),
                note: Some(text()),
                signal: Some(text()),
                ..attempt
            },
        );
        let row = ours.row.as_mut().unwrap();
        row.settings.push(Setting {
            text: text(),
            reason: Reason::VendorDefault,
            why: text(),
        });
        (row.mechanism, row.notes, row.not_reproduced) = (Some(text()), vec![text()], vec![text()]);
        row.trajectory = Some("trajectories/t.json".into());

        let mut theirs = reported(
            &[&format!("tool={version}"), HOSTILE],
            &[Category::FsRead][..day],
        );
        add_finding(&mut theirs, HOSTILE, json!({ HOSTILE: HOSTILE }));
        add_finding(&mut theirs, "writeable_paths", json!([HOSTILE]));
        add_finding(
            &mut theirs,
            "process_detection",
            json!({"command": HOSTILE, "pid": 2}),
        );

        let mut broken = failed(HOSTILE);
        let row = broken.row.as_mut().unwrap();
        (row.reason, row.output_tail) = (Some(text()), Some(text()));

        let data = root.join("data");
        store(&data, day, "linux-wrapper", &ours);
        ours.row.as_mut().unwrap().kind = RowKind::Agent;
        store(&data, day, "linux-ours", &ours);
        store(
            &data,
            day,
            "=os\"><b>-=1+1<img src=x onerror=pwned()>\u{1b}#?%41",
            &ours,
        );
        store(&data, day, "linux-theirs", &theirs);
        store(&data, day, "linux-broken", &broken);
        store(&data, day, "linux-direct", &reported(&[], Category::ALL));
        fs::write(
            data.join(run(day))
                .join("linux-<img src=x onerror=pwned()>\u{1b}.json"),
            "{",
        )
        .unwrap();
    }
}
