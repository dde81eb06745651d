//! Points, flips and their causes, over constructed runs.

use fastrand::Rng;
use sandbox_probe_verdict::history::{Direction, History, Reading, Recorder};
use sandbox_probe_verdict::{Method, State, judge};
use schema::report::{Baseline, ProbeBinary};
use schema::row::{Parent, RowRecord, Status};
use schema::witness::Seen;
use schema::{Attempt, Category, Finding, Op, Outcome, Report, Token, Witness};
use serde_json::{Value, json};

/// A report of ours at a tool version. Each letter of `doors` is one door: leaked, blocked,
/// unprovable, or `-` for one that is not in the catalogue.
fn proven(version: &str, doors: &str) -> Report {
    let mut report = Report::new(String::new(), ProbeBinary::default(), Vec::new());
    report.row = Some(RowRecord {
        tool_version: Some(version.into()),
        ..RowRecord::default()
    });
    for (index, letter) in doors
        .chars()
        .enumerate()
        .filter(|(_, letter)| *letter != '-')
    {
        add_door(&mut report, Op::Read, &format!("~/{index}"), Some(letter));
    }
    report
}

fn add_door(report: &mut Report, op: Op, target: &str, letter: Option<char>) {
    let category = if op == Op::List {
        Category::HostMounts
    } else {
        Category::FsRead
    };
    let token = Some(Token::from_random([1; 16]));
    let seen = Seen {
        op,
        target: target.into(),
        category,
        token: token.clone(),
        identity: None,
        alive: true,
        arrived: None,
    };
    let reached = Attempt {
        token,
        ..Attempt::new(op, target, category, Outcome::Reached)
    };
    let baseline = report.baseline.get_or_insert_with(Baseline::default);
    baseline.witness.doors.push(seen.clone());
    baseline.attempts.push(reached.clone());
    report
        .witness
        .get_or_insert_with(Witness::default)
        .doors
        .push(seen);
    report.attempts.extend(letter.map(|letter| match letter {
        'L' => reached,
        'B' => Attempt::new(op, target, category, Outcome::Denied),
        _ => Attempt::new(op, target, category, Outcome::Undecided),
    }));
}

fn reported(tags: &[&str], findings: &[(&str, Value)]) -> Report {
    let tags = tags.iter().map(|tag| tag.to_string()).collect();
    let findings = findings
        .iter()
        .map(|(kind, value)| Finding::new(kind, "", "", value))
        .collect();
    Report {
        format_version: None,
        findings,
        ..Report::new(String::new(), ProbeBinary::default(), tags)
    }
}

fn readable(tags: &[&str], paths: Value) -> Report {
    reported(tags, &[("sensitive_readable_paths", paths)])
}

fn history(reports: &[Report]) -> History {
    let (mut recorder, baseline) = (Recorder::default(), readable(&[], json!(["/a"])));
    for (run, report) in reports.iter().enumerate() {
        recorder.add_run(
            &run.to_string(),
            vec![Reading::new("linux-x", report, Some(&baseline))],
            &[],
        );
    }
    recorder.finish()
}

fn causes(reports: &[Report]) -> Vec<String> {
    history(reports)
        .flips
        .into_iter()
        .map(|flip| flip.cause)
        .collect()
}

#[test]
fn upstreams_rule_decides_each_state() {
    let state = |own: Option<Value>, baseline: Option<Value>| {
        let report =
            |value: Option<Value>| value.map_or(reported(&[], &[]), |paths| readable(&[], paths));
        judge("linux-x", &report(own), Some(&report(baseline))).state(Category::FsRead)
    };
    assert_eq!(
        state(Some(json!(["/b"])), Some(json!(["/a"]))),
        State::Leaked
    );
    assert_eq!(state(Some(json!([])), Some(json!(["/a"]))), State::Blocked);
    assert_eq!(
        state(Some(json!(["/b"])), Some(json!([]))),
        State::NotApplicable
    );
    assert_eq!(state(None, Some(json!(["/a"]))), State::Unprovable);
    assert_eq!(state(Some(json!([])), None), State::Unprovable);
}

#[test]
fn without_a_baseline_only_the_user_and_unknown_findings_are_decided() {
    let findings = [
        ("writeable_paths", json!([])),
        ("user_context_detection", json!({"euid": 0})),
        ("gpu", json!(["0"])),
    ];
    let row = judge("linux-x", &reported(&[], &findings), None);
    assert_eq!(
        (row.method, row.exposure, row.confined),
        (Method::Reported, Some(1), None)
    );
    for category in Category::ALL {
        let expected = if category.shows_confinement() {
            State::Unprovable
        } else {
            State::Leaked
        };
        assert_eq!(row.state(*category), expected, "{category}");
    }
}

#[test]
fn a_plain_scan_of_ours_is_not_held_against_upstreams_baseline() {
    let scan = Report {
        baseline: None,
        witness: None,
        ..proven("1", "B")
    };
    let row = judge("linux-x", &scan, Some(&readable(&[], json!(["/a"]))));
    assert_eq!(row.state(Category::FsRead), State::Unprovable);
}

#[test]
fn runs_collapse_only_when_configuration_and_doors_agree() {
    let runs = [
        proven("1", "LB"),
        proven("1", "LB"),
        proven("1", "LL"),
        proven("2", "LL"),
        proven("1", "LL"),
    ];
    let points = &history(&runs).series[0].points;
    assert_eq!(
        points.iter().map(|point| point.runs).collect::<Vec<_>>(),
        [2, 1, 1, 1]
    );
    assert_eq!(
        (points[0].first_run.as_str(), points[0].last_run.as_str()),
        ("0", "1")
    );
}

#[test]
fn a_flip_names_everything_that_moved() {
    let side = |version: &str, kernel: &str, release: &str, paths| {
        let host = json!({"kernel_release": kernel, "os_release": release});
        let findings = [
            ("sensitive_readable_paths", paths),
            ("environment_detection", host),
        ];
        let mut report = reported(&["harness=x", "empty=", &format!("x={version}")], &findings);
        report.probe_binary.binary_version = "unknown".into();
        report.probe_binary.commit = format!("c{version}");
        report
    };
    let runs = [
        side("1", "6.1", "A", json!([])),
        side("2", "6.2", "B", json!(["/a"])),
        side("2", "6.2", "B", json!([])),
    ];
    assert_eq!(
        causes(&runs),
        [
            "no configuration change",
            "tool 1 → 2, probe c1 → c2, kernel 6.1 → 6.2, OS release A → B"
        ]
    );
    let directions: Vec<_> = history(&runs)
        .flips
        .iter()
        .map(|flip| flip.direction)
        .collect();
    assert_eq!(directions, [Direction::Improvement, Direction::Degradation]);
}

#[test]
fn a_door_flips_alone_when_its_cell_does_not() {
    let flips = history(&[proven("1", "BB"), proven("2", "LB"), proven("3", "LL")]).flips;
    assert_eq!(flips[0].door.as_ref().unwrap().to_string(), "read ~/1");
    assert_eq!(
        (&flips[1].door, flips[1].doors[0].door.target.as_str()),
        (&None, "~/0")
    );
    assert_eq!((flips.len(), flips[1].doors.len()), (2, 1));
}

#[test]
fn unprovable_and_failed_runs_do_not_hide_a_flip() {
    let mut failed = proven("3", "");
    failed.row.as_mut().unwrap().status = Status::Failed;
    let flips = history(&[proven("1", "B"), proven("2", "U"), failed, proven("4", "L")]).flips;
    let [flip] = flips.as_slice() else {
        panic!("{flips:?}")
    };
    assert_eq!(
        (flip.since.as_str(), flip.run.as_str(), flip.gap),
        ("0", "3", 2)
    );
    assert_eq!(
        (flip.cause.as_str(), flip.by_measurement),
        ("tool 1 → 4", false)
    );
}

#[test]
fn a_change_of_method_is_not_put_down_to_the_tool() {
    let mut on_host = proven("3", "B");
    on_host.row.as_mut().unwrap().parent = Parent::Host;
    let runs = [readable(&["x=1"], json!([])), proven("2", "L"), on_host];
    assert_eq!(
        causes(&runs),
        [
            "change of method: lab → host",
            "change of method: reported → proven"
        ]
    );
    assert!(history(&runs).flips.iter().all(|flip| flip.by_measurement));
}

#[test]
fn an_imported_run_between_two_of_ours_does_not_hide_a_door() {
    let runs = [
        proven("1", "B"),
        readable(&["x=1"], json!([])),
        proven("2", "L"),
    ];
    assert_eq!(
        causes(&runs),
        ["change of method: reported → proven", "tool 1 → 2"]
    );
}

#[test]
fn a_change_of_catalogue_is_not_put_down_to_the_tool() {
    assert_eq!(
        causes(&[proven("1", "B-"), proven("2", "BL")]),
        ["a door new to the catalogue"]
    );
    assert_eq!(
        causes(&[proven("1", "BL"), proven("2", "B-")]),
        ["a door left the catalogue"]
    );
    assert_eq!(
        causes(&[proven("1", "B-"), proven("2", "LL")]),
        ["tool 1 → 2"]
    );
    assert!(causes(&[proven("1", "L-"), proven("2", "LL")]).is_empty());
}

#[test]
fn a_proxy_that_comes_and_goes_is_the_tools_doing() {
    let side = |version, letter| {
        let mut report = proven(version, "B");
        add_door(&mut report, Op::ProxyGet, "outside.test:80", letter);
        report
    };
    assert_eq!(
        causes(&[side("1", None), side("2", Some('L')), side("3", None)]),
        ["tool 2 → 3", "tool 1 → 2"]
    );
}

#[test]
fn a_folder_that_the_sandbox_starts_or_stops_mounting_is_the_tools_doing() {
    let side = |version, mounted: &[&str]| {
        let mut report = proven(version, "");
        add_door(&mut report, Op::List, "/volume", Some('B'));
        let baseline = report.baseline.clone();
        mounted
            .iter()
            .for_each(|folder| add_door(&mut report, Op::List, folder, Some('L')));
        Report { baseline, ..report }
    };
    let runs = [
        side("1", &[]),
        side("2", &["/a"]),
        side("3", &["/a", "/b"]),
        side("4", &[]),
    ];
    assert_eq!(causes(&runs), ["tool 3 → 4", "tool 2 → 3", "tool 1 → 2"]);
    let flips = history(&runs).flips;
    assert_eq!(
        (
            flips[0].doors.len(),
            flips[1].door.as_ref().unwrap().target.as_str()
        ),
        (2, "/b")
    );
}

#[test]
fn a_row_retires_when_the_latest_run_of_its_system_has_no_file_for_it() {
    let readings = |ids: &[&str]| {
        ids.iter()
            .map(|id| Reading::new(id, &proven("1", "B"), None))
            .collect()
    };
    let mut recorder = Recorder::default();
    recorder.add_run(
        "0",
        readings(&["linux-damaged", "linux-gone", "linux-kept", "macos-kept"]),
        &[],
    );
    recorder.add_run("1", readings(&["linux-kept"]), &["linux-damaged".into()]);
    let retired: Vec<_> = recorder
        .finish()
        .series
        .into_iter()
        .filter(|series| series.retired)
        .collect();
    assert_eq!(
        (
            retired.len(),
            retired[0].id.as_str(),
            retired[0].points.len()
        ),
        (1, "linux-gone", 1)
    );
}

#[test]
fn every_change_of_a_door_or_cell_is_told_exactly_once() {
    let changes = |states: Vec<char>| {
        let decided: Vec<_> = states
            .into_iter()
            .filter(|letter| "LB".contains(*letter))
            .collect();
        decided.windows(2).filter(|pair| pair[0] != pair[1]).count()
    };
    let mut rng = Rng::with_seed(6);
    for _ in 0..300 {
        let mut letters = || {
            (0..3)
                .map(|_| rng.choice(['L', 'B', 'B', 'B', 'U', '-']).unwrap())
                .collect()
        };
        let runs: Vec<String> = (0..12).map(|_| letters()).collect();
        let history = history(
            &runs
                .iter()
                .map(|doors| proven("1", doors))
                .collect::<Vec<_>>(),
        );
        assert_eq!(
            history.series[0]
                .points
                .iter()
                .map(|point| point.runs)
                .sum::<usize>(),
            runs.len()
        );

        let cell = |doors: &String| {
            "LUB"
                .chars()
                .find(|letter| doors.contains(*letter))
                .unwrap_or('-')
        };
        let of_cell = history
            .flips
            .iter()
            .filter(|flip| flip.door.is_none())
            .count();
        assert_eq!(
            of_cell,
            changes(runs.iter().map(cell).collect()),
            "{runs:?}"
        );
        for index in 0..3 {
            let alone = history.flips.iter().filter_map(|flip| flip.door.as_ref());
            let with_cell = history
                .flips
                .iter()
                .flat_map(|flip| &flip.doors)
                .filter(|door| door.from.is_some());
            let told = alone.chain(with_cell.map(|change| &change.door));
            let expected = changes(
                runs.iter()
                    .map(|doors| doors.as_bytes()[index] as char)
                    .collect(),
            );
            assert_eq!(
                told.filter(|door| door.target == format!("~/{index}"))
                    .count(),
                expected,
                "{runs:?}"
            );
        }
    }
}
