//! Every output format, on a real run and on hostile text, and real files against the schemas.

use std::fs;
use std::sync::LazyLock;

use schema::row::RowKind;
use schema::{Attempt, Category, Op, Outcome};
use serde_json::{Value, json};
use support::invented::{HOSTILE, add_door, leaking, proven, store};
use support::{Json, Scratch, assert_lacks, assert_mentions, checkout, files_in};
use support::{have, in_lab, read_json, shared_data};

use crate::json_schemas::Schema;

const POLICY: &str = r#"max_exposure = 8
[expect]
net_egress = "blocked"
fs_read = "blocked"
[[exception]]
door = "read ~/.netrc"
reason = "<b>@someone</b> | needs it"
expires = 2999-01-01
"#;

/// The result of one command in every format.
struct Printed {
    text: String,
    markdown: String,
    junit: String,
    verdict: Value,
    sarif: Value,
    starting_policy: String,
}

impl Printed {
    /// Runs `command` with `arguments`, which must break [`POLICY`].
    fn by(scratch: &Scratch, command: &str, arguments: &str) -> Self {
        scratch.write("my policy.toml", POLICY);
        let ran = scratch.matrix(&format!(
            "{command} --policy 'my policy.toml' --write-policy start --format markdown \
             --also text=text --also json=json --also markdown=markdown --also sarif=sarif \
             --also junit=junit {arguments}"
        ));
        assert_eq!(ran.exits(1).stdout, scratch.read("markdown"));
        Self {
            text: scratch.read("text"),
            markdown: scratch.read("markdown"),
            junit: scratch.read("junit"),
            verdict: scratch.json("json"),
            sarif: scratch.json("sarif"),
            starting_policy: scratch.read("start"),
        }
    }

    fn assert_is_valid(&self) {
        Schema::published("verdict").takes(&self.verdict);
        Schema::published("policy").takes_toml(&self.starting_policy);
        Schema::sarif().takes(&self.sarif);
        roxmltree::Document::parse(&self.junit).unwrap();
    }

    #[track_caller]
    fn sarif_result(&self, target: &str) -> &Value {
        let results = self.sarif["runs"][0]["results"].items();
        let found = results
            .iter()
            .find(|result| result["properties"]["target"] == target);
        found.expect(target)
    }
}

/// One measurement of a read-only host, which several tests read.
struct RealRun {
    printed: Printed,
    reports: Vec<Value>,
    page: String,
}

static REAL_RUN: LazyLock<RealRun> = LazyLock::new(|| {
    let scratch = Scratch::default();
    let arguments = "--out out -- bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all";
    let printed = Printed::by(&scratch, "check", arguments);
    scratch.matrix("site out/data --out site").exits(0);
    RealRun {
        printed,
        reports: files_in(scratch.path("out/data"))
            .iter()
            .map(read_json)
            .collect(),
        page: scratch.read("site/rows/linux-check.html"),
    }
});

#[test]
fn all_that_a_real_run_writes_fits_its_schema() {
    if !have(&["bwrap"]) {
        return;
    }
    REAL_RUN.printed.assert_is_valid();
    assert_eq!(REAL_RUN.reports.len(), 3);
    let schema = Schema::published("report");
    for report in &REAL_RUN.reports {
        schema.takes(report);
    }
}

#[test]
fn a_rows_page_has_the_advice() {
    if have(&["bwrap"]) {
        assert_mentions(&REAL_RUN.page, &["How to close it in bubblewrap"]);
        assert_mentions(&REAL_RUN.page, &["bubblewrap cannot close this"]);
    }
}

#[test]
fn markdown_has_the_matrix_the_decision_and_the_advice() {
    if have(&["bwrap"]) {
        let parts = [
            "| linux-check | **leaked** | blocked | blocked |",
            "**Failed: 1 of 4 checks",
            "```sh\n--tmpfs \"$HOME\"",
        ];
        assert_mentions(&REAL_RUN.printed.markdown, &parts);
    }
}

#[test]
fn sarif_points_at_the_broken_rule_and_ranks_the_other_leaks() {
    if !have(&["bwrap"]) {
        return;
    }
    let printed = &REAL_RUN.printed;

    let broken = printed.sarif_result("~/.aws/credentials");
    let line = json!({"artifactLocation": {"uri": "my%20policy.toml"}, "region": {"startLine": 4}});
    assert_eq!(broken["locations"][0]["physicalLocation"], line);
    assert_eq!(broken["level"], "error");
    assert_mentions(&broken["message"]["text"], &["--tmpfs"]);
    assert_eq!(printed.sarif_result("/run/docker.sock")["level"], "warning");
    assert_eq!(
        printed.sarif_result("~/.netrc")["suppressions"][0]["kind"],
        "external"
    );
}

#[test]
fn junit_has_one_failure_for_the_broken_rule() {
    if !have(&["bwrap"]) {
        return;
    }
    let junit = roxmltree::Document::parse(&REAL_RUN.printed.junit).unwrap();

    let failures: Vec<_> = junit
        .descendants()
        .filter(|node| node.has_tag_name("failure"))
        .collect();
    assert_eq!(failures.len(), 1);
    assert_eq!(junit.root_element().attribute("failures"), Some("1"));
    let case = failures[0].parent().unwrap();
    assert_eq!(case.attribute("name"), Some("fs_read must be blocked"));
    assert_mentions(
        failures[0].text().unwrap(),
        &["read ~/.aws/credentials is leaked"],
    );
}

#[test]
fn hostile_text_stays_text() {
    let mut report = proven("bwrap", RowKind::Runtime, "1", leaking(&[Category::FsRead]));
    for target in [HOSTILE, "/a|b ``` [x](https://example.test) '$(id)'"] {
        let attempt = Attempt::new(Op::Read, target, Category::FsRead, Outcome::Reached);
        add_door(&mut report, attempt);
    }
    let scratch = Scratch::default();
    store(&scratch.path("data"), 0, "linux-bwrap", &report);

    let printed = Printed::by(&scratch, "compare", "data");

    printed.assert_is_valid();
    for output in [&printed.text, &printed.markdown, &printed.junit] {
        assert_lacks(output, &["\x1b", "\0", "\r", "\u{202e}"]);
    }
    let (prose, code) = printed.markdown.split_once("\n````sh\n").unwrap();
    assert_lacks(prose, &["<img", "<b>", "@someone", "https://", "a|b"]);
    let quoted = r"/dev/null '/a|b ``` [x](https://example.test) '\''$(id)'\'''";
    assert_mentions(code, &[quoted]);
}

#[test]
fn a_plain_scan_fits_the_report_schema() {
    let scan = in_lab("sandbox-probe scan --offline >&2 && cat report.json");

    Schema::published("report").takes(&scan.exits(0).json());
}

#[test]
fn upstreams_reports_fit_the_report_schema() {
    let Some(shared) = shared_data() else {
        return;
    };
    let schema = Schema::published("report");
    for file in files_in(shared.join("upstream-reports")) {
        schema.takes(&read_json(file));
    }
}

#[test]
fn the_built_in_rows_fit_the_row_schema() {
    let schema = Schema::published("row");
    for file in files_in(checkout().join("harness/rows")) {
        schema.takes_toml(&fs::read_to_string(file).unwrap());
    }
}

#[test]
fn the_manuals_policy_fits_the_policy_schema() {
    let manual = fs::read_to_string(checkout().join("docs/policy.md")).unwrap();
    let (_, rest) = manual.split_once("```toml").unwrap();
    let (example, _) = rest.split_once("```").unwrap();

    let schema = Schema::published("policy");
    schema.takes_toml(example);
    schema.takes_toml(POLICY);
}

#[test]
fn the_schemas_refuse_wrong_files() {
    let wrong_op = json!({"version": "1.0.0", "attempts": [{"op": "steal"}]});
    Schema::published("report").refuses(&wrong_op);
    Schema::published("row").refuses(&json!({"title": "t", "confined": "yes"}));
    Schema::published("policy").refuses(&json!({"expect": {"net_egres": "blocked"}}));
    Schema::published("verdict").refuses(&json!({"rows": [{"id": "linux-x"}]}));
    Schema::sarif().refuses(&json!({"version": "2.1.0", "runs": [{}]}));
}
