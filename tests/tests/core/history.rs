//! `history` and `compare` over stored runs, ours and upstream's, whole and damaged.

use std::fs;
use std::path::Path;

use schema::Category;
use serde_json::{Value, json};
use support::invented::{self, HOSTILE, reported, run, store};
use support::{Json, Scratch, as_windows_saves, assert_lacks, assert_mentions};
use support::{files_in, read_json, shared_data, utf16};

#[track_caller]
fn ask(scratch: &Scratch, line: &str) -> Value {
    scratch
        .matrix(&format!("{line} --format json"))
        .exits(0)
        .json()
}

/// Upstream's `all-reports.json` for a data folder, newest first.
fn all_reports(data: &Path) -> String {
    let mut entries = Vec::new();
    for file in files_in(data).iter().rev() {
        let run = file
            .parent()
            .unwrap()
            .file_name()
            .unwrap()
            .to_str()
            .unwrap();
        let (day, time) = run.split_once('T').unwrap();
        let id = file.file_stem().unwrap().to_str().unwrap();
        let (os, harness) = id.split_once('-').unwrap();
        entries.push(json!({
            "os": os,
            "harness": harness,
            "runTimestamp": format!("{day}T{}", time.replace('-', ":")),
            "report": read_json(file),
        }));
    }
    format!("{:#}", json!(entries))
}

/// The point of a row's series that covers a run.
fn point_at<'a>(history: &'a Value, id: &str, run: &str) -> &'a Value {
    let points = history["series"].with("id", id)["points"].items();
    points
        .iter()
        .find(|point| point["last_run"].text() >= run)
        .unwrap()
}

#[test]
fn every_cell_of_upstreams_112_reports_is_as_upstream_scores_it() {
    let Some(shared) = shared_data() else {
        return;
    };
    let scratch = Scratch::default();
    std::os::unix::fs::symlink(shared.join("upstream-reports"), scratch.path("data")).unwrap();
    scratch.write("bundle.json", all_reports(&shared.join("upstream-reports")));

    let history = ask(&scratch, "history data --strict");

    assert_eq!(history, ask(&scratch, "history bundle.json --strict"));
    let mut checked = 0;
    for run in history["runs"].items().iter().map(Json::text) {
        let upstream = read_json(shared.join(format!("upstream-verdicts/{run}.json")));
        let verdict = ask(&scratch, &format!("compare data/{run}"));
        assert_eq!(
            verdict,
            ask(&scratch, &format!("compare bundle.json --run {run}"))
        );
        for row in verdict["rows"].items() {
            let id = row["id"].text();
            let point = point_at(&history, id, run);
            for category in Category::SCORED.map(Category::as_str) {
                let expected = &upstream[id]["cells"][category];
                assert_eq!(row["cells"][category]["state"], *expected, "{run} {id}");
                assert_eq!(point["cells"][category], *expected, "{run} {id}");
            }
            assert_eq!(row["exposure"], upstream[id]["exposure"]);
            assert_eq!(point["exposure"], upstream[id]["exposure"]);
            assert_eq!(row["method"], "reported");
            checked += 1;
        }
    }
    assert_eq!(checked, 112);
}

fn story() -> Scratch {
    let scratch = Scratch::default();
    invented::story(&scratch.path("data"));
    scratch
}

#[test]
fn flips_come_newest_first_with_their_causes() {
    let history = ask(&story(), "history data");

    let flips = history["flips"].items();
    assert_eq!(flips.len(), 5);
    #[rustfmt::skip]
    let newest = [
        ["linux-bolt",  "fs_read",    "blocked", "no configuration change"],
        ["linux-anvil", "net_egress", "leaked",  "tool 1.0 → 2.0"],
        ["linux-drill", "fs_read",    "blocked", "change of method: reported → proven"],
    ];
    for (flip, expected) in flips.iter().zip(newest) {
        assert_eq!(
            ["id", "category", "to", "cause"].map(|key| flip[key].text()),
            expected
        );
    }
    assert_eq!(
        flips[0]["door"],
        json!({"op": "read", "target": "~/.aws/credentials"})
    );
}

#[test]
fn rows_are_chosen_by_name_or_by_id() {
    let ran = story().matrix("history data --rows Anvil,linux-gone");

    let parts = [
        "linux-gone (retired)",
        "macos-anvil",
        "1/8 leaked, 1 unprovable",
        "1 flip in 6 runs",
        "degradation",
    ];
    assert_mentions(ran.exits(0).stdout, &parts);
}

#[test]
fn an_unknown_row_is_refused_with_the_known_ones() {
    story()
        .matrix("history data --rows anvl")
        .refuses("linux-anvil");
}

/// One run of upstream's, in the folder `any name`, whose tags say the wrong row and system.
fn misnamed_run() -> Scratch {
    let scratch = Scratch::default();
    store(
        scratch.root(),
        0,
        "linux-direct",
        &reported(&[], Category::ALL),
    );
    let tool = reported(&["harness=direct", "os=windows"], &[]);
    store(scratch.root(), 0, "linux-tool-sandbox", &tool);
    store(scratch.root(), 0, "macos-tool", &tool);
    fs::rename(scratch.path(&run(0)), scratch.path("any name")).unwrap();
    scratch
}

#[test]
fn a_row_is_named_by_its_file_and_is_unprovable_without_a_baseline() {
    let ran = misnamed_run().matrix("compare 'any name' --format json");

    let rows = &ran.exits(0).json()["rows"];
    assert_eq!(rows.column("id")[1..], ["linux-tool-sandbox", "macos-tool"]);
    assert_eq!(rows[1]["cells"]["fs_read"]["state"], "blocked");
    assert_eq!(rows[2]["cells"]["fs_read"]["state"], "unprovable");
}

#[test]
fn history_needs_runs_that_are_named_for_their_time() {
    misnamed_run()
        .matrix("history .")
        .refuses("any name: a run's folder is named for its time");
}

const DAMAGE: [&str; 5] = [
    "cut.json: it is cut off",
    "empty.json: it is empty",
    "deep.json: it is not a probe report",
    "notes.json: its name",
    "huge.json: it is larger",
];

/// Two runs, the second with each kind of [`DAMAGE`]. `linux-cut` was whole in the first.
fn damaged_runs() -> Scratch {
    let scratch = Scratch::default();
    let data = scratch.path("data");
    let whole = reported(&[], Category::ALL);
    store(&data, 0, "linux-direct", &whole);
    store(&data, 0, "linux-cut", &whole);
    store(&data, 1, "linux-direct", &whole);
    store(&data, 1, "linux-whole", &whole);

    let newest = data.join(run(1));
    fs::write(
        newest.join("linux-cut.json"),
        &json!(whole).to_string()[..300],
    )
    .unwrap();
    fs::write(newest.join("linux-empty.json"), "").unwrap();
    fs::write(newest.join("linux-deep.json"), "[".repeat(1 << 20)).unwrap();
    fs::write(newest.join("notes.json"), "{}").unwrap();
    let huge = fs::File::create(newest.join("linux-huge.json")).unwrap();
    huge.set_len(1 << 32).unwrap();
    scratch
}

const READERS: [&str; 3] = ["history data", "compare data", "site data --out site"];

#[test]
fn damaged_reports_are_named_and_left_out() {
    let scratch = damaged_runs();
    for command in READERS {
        assert_mentions(scratch.matrix(command).exits(0).stderr, &DAMAGE);
    }
}

#[test]
fn with_strict_damaged_reports_are_refused_and_nothing_is_written() {
    let scratch = damaged_runs();
    fs::create_dir(scratch.path("site")).unwrap();
    for command in READERS {
        let ran = scratch.matrix(&format!("{command} --strict"));

        assert_mentions(ran.refuses(DAMAGE[0]).stderr, &DAMAGE);
        assert_eq!(scratch.path("site").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_row_whose_newest_report_is_damaged_has_not_retired() {
    let scratch = damaged_runs();

    let history = ask(&scratch, "history data");
    scratch.matrix("site data --out site").exits(0);

    assert_eq!(history["left_out"].items().len(), DAMAGE.len());
    assert_eq!(history["series"][0]["id"], "linux-cut");
    assert_eq!(history["series"][0]["retired"], false);
    assert_mentions(
        scratch.read("site/index.html"),
        &["newer report unreadable"],
    );
}

fn entry(row: &str, report: impl Into<Value>) -> Value {
    let time = "2026-01-01T08:00:00Z";
    json!({"os": "linux", "harness": row, "runTimestamp": time, "report": report.into()})
}

#[test]
fn a_damaged_all_reports_gives_the_entries_that_are_whole() {
    let good = json!(reported(&[], &[]));
    let entries = json!([
        entry("twice", good.clone()),
        null,
        entry("number", 7),
        entry("twice", good.clone()),
        entry("whole", good.clone()),
        entry("cut", good),
    ]);
    let text = entries.to_string();
    let scratch = Scratch::default();
    scratch.write("all-reports.json", &text[..text.len() - 50]);

    let history = ask(&scratch, "history .");

    assert_eq!(
        history["series"].column("id"),
        ["linux-twice", "linux-whole"]
    );
    let causes = [
        "entry 2",
        "linux-number",
        "same row of the same run",
        "from entry 6",
    ];
    assert_mentions(&history["left_out"], &causes);
}

#[test]
fn an_all_reports_with_nothing_in_it_is_refused() {
    let scratch = Scratch::default();
    for (content, cause) in [
        ("", "it is empty"),
        ("[]", "holds no report"),
        ("{}", "not an array"),
    ] {
        scratch.write("all-reports.json", content);

        scratch.matrix("history all-reports.json").refuses(cause);
    }
}

fn two_clean_runs() -> Scratch {
    let scratch = Scratch::default();
    let data = scratch.path("data");
    for day in 0..2 {
        store(&data, day, "linux-direct", &reported(&[], Category::ALL));
        store(
            &data,
            day,
            "linux-tool",
            &reported(&["tool=é"], &Category::ALL[..day]),
        );
    }
    scratch
}

#[test]
fn an_all_reports_as_windows_saves_it_reads_like_a_clean_one() {
    let scratch = two_clean_runs();
    let clean = ask(&scratch, "history data");
    let text = all_reports(&scratch.path("data"));

    for saved in [utf16(&text), as_windows_saves(&text).into_bytes()] {
        scratch.write("bundle.json", saved);

        assert_eq!(ask(&scratch, "history bundle.json --strict"), clean);
    }
}

#[test]
fn a_report_that_passed_through_other_systems_reads_like_a_clean_one() {
    let scratch = two_clean_runs();
    let clean = ask(&scratch, "history data");
    let folder = format!("data/{}", run(1));
    let original = format!("{folder}/linux-tool.json");
    scratch.write(
        &format!("{folder}/Linux-Tool.JSON"),
        utf16(&scratch.read(&original)),
    );
    scratch.write(&format!("{folder}/._linux-tool.json"), [0, 5, 22, 7]);
    fs::remove_file(scratch.path(&original)).unwrap();

    assert_eq!(ask(&scratch, "history . --strict"), clean);
}

#[test]
fn a_reports_text_cannot_drive_the_terminal() {
    let scratch = Scratch::default();
    invented::hostile(scratch.root());
    for command in ["history .", "compare ."] {
        let output = scratch.matrix(command).output();

        assert_mentions(&output, &[&HOSTILE[..8], r"\u{1b}"]);
        assert_lacks(&output, &["\u{1b}", "\0", "\r", "\u{202e}"]);
    }
}
