//! `history` and `compare` over stored runs, ours and upstream's, whole and damaged.
#![cfg(unix)]

use crate::invented;
use std::fs;
use std::path::Path;

use crate::invented::{Ended, HOSTILE, matrix, reported, run, store};
use schema::Category;
use serde_json::{Value, json};
use support::Ran;

fn ask(command: &str, path: &Path, more: &[&str]) -> Ran {
    Ran::of(matrix().arg(command).arg(path).args(more))
}

fn json(command: &str, path: &Path, more: &[&str]) -> Value {
    serde_json::from_str(&ask(command, path, &[&["--format", "json"], more].concat()).ok()).unwrap()
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The entries of upstream's `all-reports.json` for a data folder, newest first.
fn entries(data: &Path) -> Vec<Value> {
    let mut entries = Vec::new();
    for folder in fs::read_dir(data).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let time = format!("{}{}", &name[..11], name[11..].replace('-', ":"));
        for file in fs::read_dir(folder.path())
            .unwrap()
            .map(|file| file.unwrap().path())
        {
            let (os, harness) = file
                .file_stem()
                .unwrap()
                .to_str()
                .unwrap()
                .split_once('-')
                .unwrap();
            entries.push(
                json!({"os": os, "harness": harness, "runTimestamp": time, "report": read(&file)}),
            );
        }
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry["runTimestamp"].to_string()));
    entries
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn every_cell_of_upstreams_112_reports_is_as_upstream_scores_it() {
    let Some(shared) = invented::shared_data() else {
        return;
    };
    let (data, scratch) = (
        shared.join("upstream-reports"),
        tempfile::tempdir().unwrap(),
    );
    let bundle = scratch.path().join("all-reports.json");
    fs::write(&bundle, json!(entries(&data)).to_string()).unwrap();
    let history = json("history", &data, &["--strict"]);
    assert_eq!(history, json("history", &bundle, &["--strict"]));

    let mut checked = 0;
    for run in history["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run.as_str().unwrap())
    {
        let expected = read(&shared.join(format!("upstream-verdicts/{run}.json")));
        let verdict = json("compare", &data.join(run), &[]);
        assert_eq!(verdict, json("compare", &bundle, &["--run", run]));
        for row in verdict["rows"].as_array().unwrap() {
            let wanted = &expected[row["id"].as_str().unwrap()];
            let series = history["series"]
                .as_array()
                .unwrap()
                .iter()
                .find(|series| series["id"] == row["id"]);
            let mut points = series.unwrap()["points"].as_array().unwrap().iter();
            let point = points
                .find(|point| point["last_run"].as_str().unwrap() >= run)
                .unwrap();
            for key in Category::SCORED.map(Category::as_str) {
                assert_eq!(
                    [&row["cells"][key]["state"], &point["cells"][key]],
                    [&wanted["cells"][key]; 2],
                    "{run} {row}"
                );
            }
            assert_eq!(
                [&row["exposure"], &point["exposure"]],
                [&wanted["exposure"]; 2]
            );
            assert_eq!(row["method"], "reported");
            checked += 1;
        }
    }
    assert_eq!(checked, 112);
}

#[test]
fn flips_come_newest_first_with_their_causes() {
    let data = tempfile::tempdir().unwrap();
    invented::story(data.path());
    let history = json("history", data.path(), &[]);
    let line = |flip: &Value| {
        ["id", "category", "to", "cause"]
            .map(|key| flip[key].as_str().unwrap())
            .join(" | ")
    };
    let flips: Vec<_> = history["flips"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    assert_eq!(flips.len(), 5);
    assert_eq!(
        flips[..3],
        [
            "linux-bolt | fs_read | blocked | no configuration change",
            "linux-anvil | net_egress | leaked | tool 1.0 → 2.0",
            "linux-drill | fs_read | blocked | change of method: reported → proven",
        ]
    );
    assert_eq!(
        history["flips"][0]["door"],
        json!({"op": "read", "target": "~/.aws/credentials"})
    );

    let text = ask("history", data.path(), &["--rows", "Anvil,linux-gone"]).ok();
    for expected in [
        "linux-gone (retired)",
        "macos-anvil",
        "1/8 leaked, 1 unprovable",
        "1 flip in 6 runs",
        "degradation",
    ] {
        assert!(text.contains(expected), "{expected}: {text}");
    }
    assert!(
        ask("history", data.path(), &["--rows", "anvl"])
            .refused()
            .contains("linux-anvil")
    );
}

#[test]
fn a_row_is_named_by_its_file_and_is_unprovable_without_a_baseline() {
    let data = tempfile::tempdir().unwrap();
    store(
        data.path(),
        0,
        "linux-direct",
        &reported(&[], Category::ALL),
    );
    for id in ["linux-tool-sandbox", "macos-tool"] {
        store(
            data.path(),
            0,
            id,
            &reported(&["harness=direct", "os=windows"], &[]),
        );
    }
    fs::rename(data.path().join(run(0)), data.path().join("any name")).unwrap();
    let rows = &json("compare", &data.path().join("any name"), &[])["rows"];
    let cell = |index: usize| {
        (
            rows[index]["id"].as_str().unwrap(),
            rows[index]["cells"]["fs_read"]["state"].as_str().unwrap(),
        )
    };
    assert_eq!(
        [cell(1), cell(2)],
        [
            ("linux-tool-sandbox", "blocked"),
            ("macos-tool", "unprovable")
        ]
    );
    assert!(
        ask("history", data.path(), &[])
            .refused()
            .contains("any name: a run's folder is named for its time")
    );
}

#[test]
fn damaged_reports_are_named_and_left_out_unless_strict() {
    let data = tempfile::tempdir().unwrap();
    for (day, id) in [
        (0, "linux-direct"),
        (0, "linux-cut"),
        (1, "linux-direct"),
        (1, "linux-whole"),
    ] {
        store(data.path(), day, id, &reported(&[], Category::ALL));
    }
    let folder = data.path().join(run(1));
    fs::write(
        folder.join("linux-cut.json"),
        &fs::read(folder.join("linux-whole.json")).unwrap()[..300],
    )
    .unwrap();
    fs::write(folder.join("linux-empty.json"), "").unwrap();
    fs::write(folder.join("linux-deep.json"), "[".repeat(1 << 20)).unwrap();
    fs::write(folder.join("notes.json"), "{}").unwrap();
    fs::File::create(folder.join("linux-huge.json"))
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    let causes = [
        "cut.json: it is cut off",
        "empty.json: it is empty",
        "deep.json: it is not a probe report",
        "notes.json: its name",
        "huge.json: it is larger",
    ];

    let site = tempfile::tempdir().unwrap();
    for (command, more) in [
        ("history", vec![]),
        ("compare", vec![]),
        ("site", vec!["--out", site.path().to_str().unwrap()]),
    ] {
        let error = ask(command, data.path(), &[&more[..], &["--strict"]].concat()).refused();
        assert_eq!(fs::read_dir(site.path()).unwrap().count(), 0);
        let lenient = ask(command, data.path(), &more);
        assert!(
            causes
                .iter()
                .all(|cause| error.contains(cause) && lenient.stderr.contains(cause)),
            "{command}: {error}"
        );
        lenient.ok();
    }
    let history = json("history", data.path(), &[]);
    assert_eq!(history["left_out"].as_array().unwrap().len(), causes.len());
    assert_eq!(
        (
            &history["series"][0]["id"],
            &history["series"][0]["retired"]
        ),
        (&json!("linux-cut"), &json!(false))
    );
    assert!(
        fs::read_to_string(site.path().join("index.html"))
            .unwrap()
            .contains("newer report unreadable")
    );
}

#[test]
fn a_damaged_all_reports_gives_the_entries_that_are_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let entry = |row: &str, report| json!({"os": "linux", "harness": row, "runTimestamp": "2026-01-01T08:00:00Z", "report": report});
    let good = json!(reported(&[], &[]));
    let text = json!([
        entry("a", &good),
        null,
        entry("b", &json!(7)),
        entry("a", &good),
        entry("c", &good),
        entry("d", &good)
    ])
    .to_string();
    let bundle = scratch.path().join("all-reports.json");
    fs::write(&bundle, &text[..text.len() - 50]).unwrap();
    let history = json("history", scratch.path(), &[]);
    assert_eq!(
        [0, 1, 2].map(|index| history["series"][index]["id"].as_str()),
        [Some("linux-a"), Some("linux-c"), None]
    );
    let left_out = history["left_out"].to_string();
    for cause in [
        "entry 2",
        "linux-b",
        "same row of the same run",
        "from entry 6",
    ] {
        assert!(left_out.contains(cause), "{cause}: {left_out}");
    }
    for (content, cause) in [
        ("", "it is empty"),
        ("[]", "holds no report"),
        ("{}", "not an array"),
    ] {
        fs::write(&bundle, content).unwrap();
        assert!(
            ask("history", &bundle, &[]).refused().contains(cause),
            "{content}"
        );
    }
}

#[test]
fn files_as_windows_saves_them_read_like_clean_ones() {
    let scratch = tempfile::tempdir().unwrap();
    let data = scratch.path().join("data");
    for day in 0..2 {
        store(&data, day, "linux-direct", &reported(&[], Category::ALL));
        store(
            &data,
            day,
            "linux-tool",
            &reported(&["tool=é"], &Category::ALL[..day]),
        );
    }
    let clean = json("history", &data, &[]);
    let text = format!("{:#}", json!(entries(&data)));
    for saved in [
        utf16(&text),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
    ] {
        fs::write(scratch.path().join("bundle.json"), saved).unwrap();
        assert_eq!(
            json(
                "history",
                &scratch.path().join("bundle.json"),
                &["--strict"]
            ),
            clean
        );
    }
    let file = data.join(run(1)).join("linux-tool.json");
    let saved = utf16(&fs::read_to_string(&file).unwrap());
    fs::remove_file(&file).unwrap();
    fs::write(file.with_file_name("Linux-Tool.JSON"), saved).unwrap();
    fs::write(file.with_file_name("._linux-tool.json"), [0, 5, 22, 7]).unwrap();
    assert_eq!(json("history", scratch.path(), &["--strict"]), clean);
}

#[test]
fn a_reports_text_cannot_drive_the_terminal() {
    let root = tempfile::tempdir().unwrap();
    invented::hostile(root.path());
    for command in ["history", "compare"] {
        let ran = ask(command, root.path(), &[]);
        let all = format!("{}{}", ran.stdout, ran.stderr);
        assert!(
            all.contains(&HOSTILE[..8]) && all.contains(r"\u{1b}"),
            "{all}"
        );
        assert!(!all.contains(['\u{1b}', '\0', '\r', '\u{202e}']), "{all}");
    }
}
