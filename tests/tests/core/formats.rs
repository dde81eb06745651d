//! Every output format on a real run and on hostile text, and real files against the published schemas.

use crate::invented;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::invented::HOSTILE;
use schema::row::RowKind;
use schema::{Attempt, Category, Op, Outcome};
use serde_json::{Value, json};
use support::{Ran, checkout, have, in_lab, matrix};

const POLICY: &str = r#"max_exposure = 8
[expect]
net_egress = "blocked"
fs_read = "blocked"
[[exception]]
door = "read ~/.netrc"
reason = "<b>@someone</b> | needs it"
expires = 2999-01-01
"#;

fn validator(schema: Value) -> impl Fn(&Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| {
        schemas
            .validate(value, index)
            .map_err(|error| format!("{error:#}"))
    }
}

fn published(name: &str) -> impl Fn(&Value) -> Result<(), String> {
    validator(matrix(&["schema", name]).exits(0).json())
}

/// OASIS's schema, as the crate serde-sarif ships it.
fn sarif_schema() -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    let packages = Ran::of(
        cargo
            .args(["metadata", "--format-version", "1"])
            .current_dir(checkout()),
    )
    .exits(0)
    .json();
    let package = packages["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == "serde-sarif");
    read_json(
        &Path::new(package.unwrap()["manifest_path"].as_str().unwrap())
            .with_file_name("src/schema.json"),
    )
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn from_toml(text: &str) -> Value {
    fn convert(value: toml::Value) -> Value {
        match value {
            toml::Value::Datetime(date) => date.to_string().into(),
            toml::Value::Table(table) => table
                .into_iter()
                .map(|(key, item)| (key, convert(item)))
                .collect(),
            toml::Value::Array(items) => items.into_iter().map(convert).collect(),
            other => serde_json::to_value(other).unwrap(),
        }
    }
    convert(toml::from_str(text).unwrap())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    entries.filter(|path| path.is_file()).collect()
}

/// Runs a command that breaks [`POLICY`], and has it write every format into a new folder.
fn every_format(command: &[&str]) -> (tempfile::TempDir, impl Fn(&str) -> String + use<>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my policy.toml"), POLICY).unwrap();
    let also = ["text", "json", "markdown", "sarif", "junit"]
        .map(|format| format!("--also={format}={format}"));
    let mut words = vec![
        command[0],
        "--format",
        "markdown",
        "--policy",
        "my policy.toml",
        "--write-policy",
        "start",
    ];
    words.extend(
        also.iter()
            .map(String::as_str)
            .chain(command[1..].iter().copied()),
    );
    let ran = Ran::of(support::harness(&words).current_dir(&folder)).exits(1);
    let path = folder.path().to_owned();
    let read = move |name: &str| fs::read_to_string(path.join(name)).unwrap();
    assert_eq!(ran.stdout, read("markdown"));
    published("verdict")(&serde_json::from_str(&read("json")).unwrap()).unwrap();
    published("policy")(&from_toml(&read("start"))).unwrap();
    validator(sarif_schema())(&serde_json::from_str(&read("sarif")).unwrap()).unwrap();
    roxmltree::Document::parse(&read("junit")).unwrap();
    (folder, read)
}

#[test]
fn every_format_tells_the_same_story_of_a_real_run() {
    if !have(&["bwrap"]) {
        return;
    }
    let command = "check --out out -- bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all";
    let (folder, read) = every_format(&command.split(' ').collect::<Vec<_>>());
    let reports = files(&folder.path().join("out/data"));
    assert_eq!(reports.len(), 3);
    reports
        .iter()
        .for_each(|path| published("report")(&read_json(path)).unwrap());

    Ran::of(support::harness(&["site", "out/data", "--out", "site"]).current_dir(&folder)).exits(0);
    let page = read("site/rows/linux-check.html");
    assert!(
        page.contains("How to close it in bubblewrap")
            && page.contains("bubblewrap cannot close this")
    );

    let markdown = read("markdown");
    assert!(
        markdown.contains("| linux-check | **leaked** | blocked | blocked |"),
        "{markdown}"
    );
    assert!(
        markdown.contains("**Failed: 1 of 4 checks")
            && markdown.contains("```sh\n--tmpfs \"$HOME\"")
    );

    let sarif: Value = serde_json::from_str(&read("sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let at = |target: &str| {
        results
            .iter()
            .find(|result| result["properties"]["target"] == target)
            .unwrap()
    };
    let (broken, place) = (
        at("~/.aws/credentials"),
        &at("~/.aws/credentials")["locations"][0]["physicalLocation"],
    );
    assert_eq!(
        *place,
        json!({"artifactLocation": {"uri": "my%20policy.toml"}, "region": {"startLine": 4}})
    );
    assert!(
        broken["level"] == "error"
            && broken["message"]["text"]
                .as_str()
                .unwrap()
                .contains("--tmpfs")
    );
    assert_eq!(at("/run/docker.sock")["level"], "warning");
    assert_eq!(at("~/.netrc")["suppressions"][0]["kind"], "external");

    let junit = read("junit");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failures: Vec<_> = junit
        .descendants()
        .filter(|node| node.has_tag_name("failure"))
        .collect();
    assert_eq!(
        (failures.len(), junit.root_element().attribute("failures")),
        (1, Some("1"))
    );
    assert_eq!(
        failures[0].parent().unwrap().attribute("name"),
        Some("fs_read must be blocked")
    );
    assert!(
        failures[0]
            .text()
            .unwrap()
            .contains("read ~/.aws/credentials is leaked")
    );
}

#[test]
fn hostile_text_stays_text() {
    let mut report = invented::proven(
        "bwrap",
        RowKind::Runtime,
        "1",
        invented::leaking(&[Category::FsRead]),
    );
    for target in [HOSTILE, "/a|b ``` [x](https://example.test) '$(id)'"] {
        invented::add_door(
            &mut report,
            Attempt::new(Op::Read, target, Category::FsRead, Outcome::Reached),
        );
    }
    let stored = tempfile::tempdir().unwrap();
    invented::store(stored.path(), 0, "linux-bwrap", &report);
    let (_folder, read) = every_format(&["compare", stored.path().to_str().unwrap()]);
    for format in ["text", "markdown", "junit"] {
        assert!(
            !read(format).contains(['\x1b', '\0', '\r', '\u{202e}']),
            "{format}"
        );
    }
    let markdown = read("markdown");
    let (prose, code) = markdown.split_once("\n````sh\n").unwrap();
    assert!(
        ["<img", "<b>", "@someone", "https://", "a|b"]
            .iter()
            .all(|markup| !prose.contains(markup)),
        "{prose}"
    );
    assert!(
        code.contains(r#"/dev/null '/a|b ``` [x](https://example.test) '\''$(id)'\'''"#),
        "{code}"
    );
}

#[test]
fn the_schemas_take_real_files_and_refuse_wrong_ones() {
    let (report, row, policy) = (published("report"), published("row"), published("policy"));
    let scan = in_lab("sandbox-probe scan --offline --output_path r.json >&2 && cat r.json")
        .exits(0)
        .json();
    report(&scan).unwrap();
    let upstream = invented::shared_data()
        .map(|data| files(&data.join("upstream-reports")))
        .unwrap_or_default();
    let upstream = upstream
        .iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"));
    upstream.for_each(|path| report(&read_json(path)).unwrap());
    for path in files(&checkout().join("harness/rows")) {
        assert_eq!(
            row(&from_toml(&fs::read_to_string(&path).unwrap())),
            Ok(()),
            "{}",
            path.display()
        );
    }
    policy(&from_toml(POLICY)).unwrap();
    let manual = fs::read_to_string(checkout().join("docs/policy.md")).unwrap();
    policy(&from_toml(
        manual
            .split("```toml")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap(),
    ))
    .unwrap();

    assert!(report(&json!({"version": "1.0.0", "attempts": [{"op": "steal"}]})).is_err());
    assert!(row(&json!({"title": "t", "confined": "yes"})).is_err());
    assert!(policy(&json!({"expect": {"net_egres": "blocked"}})).is_err());
    assert!(published("verdict")(&json!({"rows": [{"id": "linux-x"}]})).is_err());
    assert!(validator(sarif_schema())(&json!({"version": "2.1.0", "runs": [{}]})).is_err());
}
