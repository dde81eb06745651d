//! The files that `site` writes. How they behave in a browser is in `site_browser.rs`.
#![cfg(unix)]

use crate::invented;
use std::fs;
use std::path::{Path, PathBuf};

use crate::invented::{Ended, HOSTILE, add_finding, leaking, matrix, proven, reported, run, store};
use schema::row::RowKind;
use schema::{Category, Outcome};
use serde_json::{Value, json};
use support::Ran;

/// A folder with `data` and `site`.
struct Root(tempfile::TempDir);

impl Root {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn site(&self, arguments: &[&str]) -> Ran {
        Ran::of(
            matrix()
                .current_dir(self.0.path())
                .arg("site")
                .args(arguments),
        )
    }

    fn build(&self) {
        self.site(&["data", "--out", "site"]).ok();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path("site").join(name)).unwrap()
    }
}

/// Every file under a folder, with its text.
fn files(folder: &Path) -> Vec<(PathBuf, String)> {
    let walk = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    let read = |path: &Path| {
        (
            path.strip_prefix(folder).unwrap().to_owned(),
            fs::read_to_string(path).unwrap(),
        )
    };
    walk.filter(|entry| entry.file_type().is_file())
        .map(|entry| read(entry.path()))
        .collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start)
        .and_then(|(_, rest)| rest.split(end).next())
        .unwrap_or_else(|| panic!("no {start}"))
}

fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in {text}");
    }
}

#[test]
fn each_kind_of_row_stands_in_its_own_place() {
    let root = Root::new();
    invented::story(&root.path("data"));
    root.site(&[
        "data",
        "--out",
        "site",
        "--base-url",
        "https://example.test/matrix",
    ])
    .ok();
    let index = root.read("index.html");
    let ids = |table: &str| -> Vec<&str> {
        let rows = between(&index, &format!("id=\"{table}\""), "</table>")
            .split("<tr id=\"")
            .skip(1);
        rows.map(|row| row.split('"').next().unwrap()).collect()
    };
    assert_eq!(
        ids("matrix"),
        [
            "linux-drill",
            "linux-anvil",
            "linux-bolt",
            "linux-cog",
            "macos-anvil",
            "macos-edge"
        ]
    );
    assert_eq!(ids("custom-matrix"), ["linux-mine"]);
    assert_eq!(
        ids("control-matrix"),
        ["linux-control-sealed", "linux-direct", "macos-direct"]
    );
    assert_holds(
        between(&index, "id=\"retired\"", "</ul>"),
        &["rows/linux-gone.html"],
    );
    assert_holds(
        between(&index, "class=\"untested\"", "</tbody>"),
        &["firejail"],
    );
    assert!(!index.contains("Not calibrated"));

    let row = root.read("rows/linux-anvil.html");
    assert_holds(
        &row,
        &[
            "anvil --quiet {}",
            "output-only",
            "sandbox-matrix run --rows anvil",
            "A private SSH key logs in",
        ],
    );
    assert_holds(
        &root.read("rows/macos-anvil.html"),
        &["Raw findings", "/home/me/.ssh/id_rsa", "/run/docker.sock"],
    );
    assert_holds(
        &root.read("rows/linux-cog.html"),
        &["no report within 60 s", "waiting for a login"],
    );
    assert_holds(
        &root.read("badges/linux-anvil.svg"),
        &["2/8 leaked · proven"],
    );
    assert_holds(&root.read("badges/linux-gone.svg"), &["retired"]);

    let feed = root.read("feed.xml");
    assert_eq!(feed.matches("<entry>").count(), 3);
    assert_holds(
        &feed,
        &[
            "https://example.test/matrix/runs/2026-01-05T08-00-00Z.html#change:linux-anvil:1",
            "tool 1.0 → 2.0",
        ],
    );
    assert_holds(
        &root.read("downloads/matrix.csv"),
        &["linux-anvil,2026-01-06T08-00-00Z,runtime,false,proven,ok,2.0,"],
    );
    assert_holds(
        &root.read("downloads/doors.csv"),
        &["fs_read,read,~/.aws/credentials,blocked,absent"],
    );
}

#[test]
fn a_control_that_reads_wrong_is_said_at_the_top() {
    let root = Root::new();
    let leaky = proven(
        "control-sealed",
        RowKind::Control,
        "",
        leaking(&[Category::FsWrite]),
    );
    store(&root.path("data"), 0, "linux-control-sealed", &leaky);
    root.build();
    for page in ["index.html".to_owned(), format!("runs/{}.html", run(0))] {
        assert_holds(&root.read(&page), &["Not calibrated", "fs_write is leaked"]);
    }
}

#[test]
fn the_same_site_comes_from_its_own_all_reports_and_old_runs_keep_their_pages() {
    let root = Root::new();
    invented::story(&root.path("data"));
    root.build();
    root.site(&["site/all-reports.json", "--out", "again"]).ok();
    let before = files(&root.path("site"));
    assert!(before == files(&root.path("again")));

    let all: Value = serde_json::from_str(&root.read("all-reports.json")).unwrap();
    let stored = fs::read(root.path("data").join(run(0)).join("linux-anvil.json")).unwrap();
    let report: Value = serde_json::from_slice(&stored).unwrap();
    assert_eq!(
        all[0],
        json!({"os": "linux", "harness": "anvil", "runTimestamp": "2026-01-01T08:00:00Z", "report": report})
    );

    store(
        &root.path("data"),
        6,
        "linux-anvil",
        &proven("anvil", RowKind::Runtime, "3", leaking(&[])),
    );
    root.build();
    for (name, text) in before.iter().filter(|(name, _)| name.starts_with("runs")) {
        assert!(root.read(name.to_str().unwrap()) == *text, "{name:?}");
    }
}

#[test]
fn a_rebuild_removes_its_own_stale_pages_and_nobody_elses_files() {
    let root = Root::new();
    store(&root.path("data"), 0, "linux-old", &reported(&[], &[]));
    store(&root.path("data"), 1, "linux-new", &reported(&[], &[]));
    root.build();
    fs::write(root.path("site/rows/mine.html"), "mine").unwrap();
    fs::remove_dir_all(root.path("data").join(run(0))).unwrap();
    root.build();
    assert!(
        !root.path("site/rows/linux-old.html").exists() && root.read("rows/mine.html") == "mine"
    );

    assert_holds(
        &root
            .site(&["site/all-reports.json", "--out", "site"])
            .refused(),
        &["would overwrite"],
    );
    fs::write(root.path("index.html"), "mine").unwrap();
    assert_holds(
        &root.site(&["data", "--out", "."]).refused(),
        &["would overwrite"],
    );
    assert_eq!(fs::read_to_string(root.path("index.html")).unwrap(), "mine");
}

#[test]
fn no_file_holds_a_control_character_and_no_csv_field_starts_a_formula() {
    let root = Root::new();
    invented::hostile(root.0.path());
    root.build();
    let mut guarded = 0;
    for (name, text) in files(&root.path("site"))
        .iter()
        .filter(|(name, _)| name.extension().unwrap() != "json")
    {
        assert!(
            !text.contains(['\u{1b}', '\0', '\r', '\u{202e}', '\u{ffff}']),
            "{name:?}"
        );
        if name.extension().unwrap() != "csv" {
            assert!(!text.contains("<img src=x"), "{name:?}");
            continue;
        }
        for record in csv::Reader::from_reader(text.as_bytes())
            .records()
            .map(Result::unwrap)
        {
            assert!(
                !record
                    .iter()
                    .flat_map(|field| field.split(';'))
                    .any(|cell| cell.starts_with(['=', '+', '-', '@']))
            );
            guarded += record
                .iter()
                .filter(|field| field.starts_with(&format!("'{}", &HOSTILE[..4])))
                .count();
        }
    }
    assert!(guarded > 10);
}

#[test]
fn a_password_in_an_imported_report_is_not_published() {
    let root = Root::new();
    let mut report = reported(&["proxy=http://me:hunter2hunter2@proxy.test"], &[]);
    add_finding(
        &mut report,
        "proxy_detection",
        json!({"http_proxy": "http://me:hunter2hunter2@proxy.test:3128"}),
    );
    store(&root.path("data"), 0, "linux-tool", &report);
    root.build();
    assert!(
        files(&root.path("site"))
            .iter()
            .all(|(_, text)| !text.contains("hunter2"))
    );
    assert_holds(
        &root.read("rows/linux-tool.html"),
        &["REDACTED@proxy.test:3128"],
    );
}

#[test]
fn a_trajectory_is_read_only_from_its_folder() {
    let root = Root::new();
    fs::create_dir(root.path("trajectories")).unwrap();
    fs::write(
        root.path("trajectories/inside.json"),
        r#"{"exchanges": [{"reply": {"tool_call": {"name": "<b>sh", "arguments": "from inside"}}}]}"#,
    )
    .unwrap();
    fs::write(root.path("outside.json"), r#"{"note": "from outside"}"#).unwrap();
    std::os::unix::fs::symlink("../outside.json", root.path("trajectories/link.json")).unwrap();
    let absolute = root.path("outside.json").display().to_string();
    let paths = [
        "trajectories/inside.json",
        "outside.json",
        "trajectories/../outside.json",
        "trajectories/link.json",
        &absolute,
    ];
    for (index, path) in paths.iter().enumerate() {
        let mut report = proven("agent", RowKind::Agent, "1", leaking(&[]));
        report.row.as_mut().unwrap().trajectory = Some(path.to_string());
        store(&root.path("data"), 0, &format!("linux-{index}"), &report);
    }
    root.build();
    assert_holds(&root.read("rows/linux-0.html"), &["from inside"]);
    assert_holds(&root.read("rows/linux-3.html"), &["cannot be shown"]);
    assert!(
        files(&root.path("site"))
            .iter()
            .all(|(_, text)| !text.contains("from outside"))
    );

    fs::rename(root.path("trajectories"), root.path("moved")).unwrap();
    root.site(&["data", "--out", "site", "--trajectories", "moved"])
        .ok();
    assert_holds(&root.read("rows/linux-0.html"), &["from inside"]);
}

#[test]
fn the_front_page_does_not_grow_with_the_history() {
    let size_after = |days: usize| {
        let root = Root::new();
        for day in 0..days {
            let outcome = if day % 2 == 0 {
                Outcome::Denied
            } else {
                Outcome::Reached
            };
            store(
                &root.path("data"),
                day,
                "linux-flapping",
                &proven("flapping", RowKind::Agent, "1", |_, _| outcome),
            );
            store(
                &root.path("data"),
                day,
                &format!("linux-once-{day:03}"),
                &reported(&[], &[]),
            );
            fs::write(
                root.path("data").join(run(day)).join("linux-damaged.json"),
                "{",
            )
            .unwrap();
        }
        root.build();
        root.read("index.html").len()
    };
    let (short, long) = (size_after(20), size_after(100));
    assert!(long < short + 20, "{short} grew to {long}");
}
