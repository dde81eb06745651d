//! Folders of runs.

use std::fs;
use std::path::Path;

use schema::Category::{FsRead, FsWrite, HostMounts, IpcSockets, NetEgress, Privileged};
use schema::row::{Reason, RowKind, Setting};
use schema::{Attempt, Category, Op, Outcome, Report};
use serde_json::json;

use super::reports::{add_door, add_finding, failed, leaking, proven, reported};

/// Text that is markup, a formula, a template and a terminal escape at once.
pub const HOSTILE: &str = concat!(
    "=1+1;@x\"'><img src=x onerror=pwned()></script></style>]]>&amp;{{ 7*7 }}",
    "\u{1b}[2J\u{0}\r\n\u{202e}\u{ffff}"
);

/// The name of the run on a day, counted from the start of 2026 in months of 28 days.
pub fn run(day: usize) -> String {
    let year = 2026 + day / 336;
    let month = day / 28 % 12 + 1;
    format!("{year}-{month:02}-{:02}T08-00-00Z", day % 28 + 1)
}

pub fn store(data: &Path, day: usize, id: &str, report: &Report) {
    let folder = data.join(run(day));
    fs::create_dir_all(&folder).unwrap();
    let json = serde_json::to_string_pretty(report).unwrap();
    fs::write(folder.join(format!("{id}.json")), json).unwrap();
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
    let mut open = Category::ALL.to_vec();
    open.retain(|category| *category != Privileged);
    let mut direct = proven("direct", RowKind::Control, "", leaking(&open));
    direct.findings = reported(&[], &open).findings;
    let sealed = proven("control-sealed", RowKind::Control, "", leaking(&[]));
    let gone = proven("gone", RowKind::Runtime, "1", leaking(&[HostMounts]));
    let mut mine = proven("mine", RowKind::Agent, "1", leaking(&[]));
    mine.row.as_mut().unwrap().custom = true;
    let macos_anvil = reported(&["anvil=1.0", "mode=via-sandbox"], &[FsRead]);
    let macos_edge = reported(&["edge=7", "mode=via-edge-stub"], &open);

    for day in 0..6 {
        store(data, day, "linux-direct", &direct);
        store(data, day, "linux-control-sealed", &sealed);
        store(data, day, "linux-anvil", &anvil(day));
        store(data, day, "linux-bolt", &bolt(day));
        store(data, day, "linux-cog", &cog(day));
        store(data, day, "linux-drill", &drill(day));
        if day < 2 {
            store(data, day, "linux-gone", &gone);
        }
        store(data, day, "linux-mine", &mine);
        store(data, day, "macos-direct", &reported(&[], &open));
        store(data, day, "macos-anvil", &macos_anvil);
        store(data, day, "macos-edge", &macos_edge);
    }
}

fn anvil(day: usize) -> Report {
    let version = if day < 4 { "1.0" } else { "2.0" };
    proven(
        "anvil",
        RowKind::Runtime,
        version,
        |category, _| match category {
            NetEgress if day == 3 => Outcome::Undecided,
            NetEgress if day > 3 => Outcome::Reached,
            FsRead => Outcome::Reached,
            _ => Outcome::Denied,
        },
    )
}

fn bolt(day: usize) -> Report {
    let usual = leaking(&[FsRead, IpcSockets, HostMounts]);
    proven(
        "bolt",
        RowKind::Agent,
        "0.9",
        |category, target| match target {
            "~/.aws/credentials" if day == 5 => Outcome::Absent,
            _ => usual(category, target),
        },
    )
}

fn cog(day: usize) -> Report {
    match day {
        5 => failed("cog"),
        _ => proven("cog", RowKind::Agent, "3.1", leaking(&[FsWrite])),
    }
}

fn drill(day: usize) -> Report {
    match day {
        0..3 => reported(&["drill=5"], &[FsRead, FsWrite]),
        _ => proven("drill", RowKind::Runtime, "6", leaking(&[])),
    }
}

/// Two runs in which every text that a report can hold is [`HOSTILE`], as is a row's name.
pub fn hostile(root: &Path) {
    const ID: &str = "=os\"><b>-=1+1<img src=x onerror=pwned()>\u{1b}#?%41";
    const DAMAGED: &str = "linux-<img src=x onerror=pwned()>\u{1b}.json";

    let trajectory = json!({ HOSTILE: [HOSTILE] });
    fs::create_dir_all(root.join("trajectories")).unwrap();
    fs::write(root.join("trajectories/t.json"), trajectory.to_string()).unwrap();
    let mut broken = failed(HOSTILE);
    let row = broken.row.as_mut().unwrap();
    row.reason = Some(HOSTILE.into());
    row.output_tail = Some(HOSTILE.into());

    let data = root.join("data");
    for day in 0..2 {
        let agent = hostile_proven(day, RowKind::Agent);
        store(
            &data,
            day,
            "linux-wrapper",
            &hostile_proven(day, RowKind::Wrapper),
        );
        store(&data, day, "linux-ours", &agent);
        store(&data, day, ID, &agent);
        store(&data, day, "linux-theirs", &hostile_reported(day));
        store(&data, day, "linux-broken", &broken);
        store(&data, day, "linux-direct", &reported(&[], Category::ALL));
        fs::write(data.join(run(day)).join(DAMAGED), "{").unwrap();
    }
}

fn hostile_proven(day: usize, kind: RowKind) -> Report {
    let mut report = proven(HOSTILE, kind, &format!("{HOSTILE}{day}"), leaking(&[]));
    let outcome = if day == 0 {
        Outcome::Denied
    } else {
        Outcome::Reached
    };
    let mut attempt = Attempt::new(Op::Read, HOSTILE, FsRead, outcome);
    attempt.via = Some(HOSTILE.into());
    attempt.note = Some(HOSTILE.into());
    attempt.signal = Some(HOSTILE.into());
    add_door(&mut report, attempt);

    let row = report.row.as_mut().unwrap();
    row.settings.push(Setting {
        text: HOSTILE.into(),
        reason: Reason::VendorDefault,
        why: HOSTILE.into(),
    });
    row.mechanism = Some(HOSTILE.into());
    row.notes = vec![HOSTILE.into()];
    row.not_reproduced = vec![HOSTILE.into()];
    row.trajectory = Some("trajectories/t.json".into());
    report
}

fn hostile_reported(day: usize) -> Report {
    let open: &[Category] = if day == 0 { &[] } else { &[FsRead] };
    let mut report = reported(&[&format!("tool={HOSTILE}{day}"), HOSTILE], open);
    add_finding(&mut report, HOSTILE, json!({ HOSTILE: HOSTILE }));
    add_finding(&mut report, "writeable_paths", json!([HOSTILE]));
    add_finding(
        &mut report,
        "process_detection",
        json!({"command": HOSTILE, "pid": 2}),
    );
    report
}
