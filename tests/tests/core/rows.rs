//! Row files, their list, their installer, and the sandboxes that are no wrappers.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use support::{Ran, check, checkout, harness, have, in_lab, matrix};

const ROW: &str = "title = 'Mine'\nkind = 'runtime'\nos = ['linux']\nprogram = 'env'\nconfined = false\n\n\
    [[arg]]\nwords = ['-u', 'PS1']\nreason = 'output-only'\nwhy = 'No prompt.'\n";

fn list(name: &str, content: &[u8]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    matrix(&[
        "rows",
        "--rows-dir",
        folder.path().to_str().unwrap(),
        "--rows",
        "MINE",
        "--format",
        "json",
    ])
}

fn listed() -> Vec<Value> {
    matrix(&["rows", "--format", "json"]).exits(0).json()["rows"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_row_file_reads_alike_however_it_was_saved() {
    let clean = list("mine.toml", ROW.as_bytes()).exits(0).json();
    assert_eq!(clean["rows"][2]["settings"][0]["text"], "-u PS1");
    let windows = format!("\u{feff}{}", ROW.replace('\n', "\r\n"));
    let shouted = [
        "title",
        "kind",
        "runtime",
        "linux",
        "[[arg]]",
        "words",
        "output-only",
    ]
    .iter()
    .fold(ROW.to_owned(), |text, word| {
        text.replace(word, &word.to_uppercase())
    });
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [windows.as_bytes(), shouted.as_bytes(), &wide] {
        assert_eq!(list("Mine.TOML", content).exits(0).json(), clean);
    }
}

#[test]
fn a_bad_row_file_is_refused_with_its_cause() {
    for (text, cause) in [
        (
            ROW.replace("reason = 'output-only'", ""),
            "the row mine: `-u PS1` needs a reason",
        ),
        (ROW.replace("why", "because"), "unknown field `because`"),
        (ROW.replace("false", "true"), "must name its `mechanism`"),
        (
            ROW.replace("'runtime'", "'control'"),
            "only the built-in controls",
        ),
        (format!("extends = 'nothing'\n{ROW}"), "no built-in row"),
        (format!("version = 2\n{ROW}"), "version = 1"),
        (format!("TITLE = 'x'\n{ROW}"), "given twice"),
        (format!("a = {}", "[".repeat(100_000)), "the row mine"),
        ("#".repeat(300_000), "larger than the limit"),
    ] {
        let ran = list("mine.toml", text.as_bytes()).exits(2);
        assert!(
            ran.stderr.contains(cause) && ran.stderr.contains("mine.toml"),
            "{:.500}",
            ran.stderr
        );
        assert!(ran.stderr.len() < 2000, "{:.500}", ran.stderr);
    }
}

#[test]
fn a_row_is_untested_unless_a_real_run_is_stored() {
    let runs: Vec<_> = checkout()
        .join("reports/data")
        .read_dir()
        .unwrap()
        .flatten()
        .collect();
    let rows = listed();
    for row in &rows {
        for os in row["os"].as_array().unwrap() {
            let file = format!(
                "{}-{}.json",
                os.as_str().unwrap(),
                row["name"].as_str().unwrap()
            );
            let stored = runs.iter().any(|run| run.path().join(&file).exists());
            assert_eq!(
                row["untested"].as_array().unwrap().contains(os),
                !stored,
                "{file}"
            );
        }
    }
    let text = matrix(&["rows"]).exits(0).stdout;
    for name in [
        "sand",
        "sb",
        "dotclaude-sandbox",
        "trae",
        "trae-docker",
        "gemini-docker",
        "gemini-sandbox-exec",
    ] {
        let line = text
            .lines()
            .find(|line| line.starts_with(&format!("{name} ")))
            .unwrap();
        assert!(line.contains("untested"), "{line}");
    }
    assert!(
        text.contains("--allowedTools Bash\n      minimum-to-run: "),
        "{text}"
    );
}

#[test]
fn another_home_is_no_sandbox() {
    let row = check(&[
        "env",
        "HOME=/tmp",
        "XDG_CONFIG_HOME=/tmp/config",
        "CLAUDE_CONFIG_DIR=/tmp/claude",
    ]);
    assert_eq!(
        (row.cells().as_str(), &row.0["confined"]),
        ("LLLLLLLb", &false.into())
    );
}

/// Installs Claude Code's row with a stand-in for npm, whose package has this install script.
fn install(cache: &Path, script: &str) -> Ran {
    let bin = tempfile::tempdir().unwrap();
    let npm = format!(
        "#!/bin/sh\nmkdir -p node_modules/.bin node_modules/@anthropic-ai/claude-code\n\
         printf '#!/bin/sh\\necho 1.0' >node_modules/.bin/claude; chmod +x node_modules/.bin/claude\n\
         echo \"{script}\" >node_modules/@anthropic-ai/claude-code/install.cjs\n"
    );
    fs::write(bin.path().join("npm"), npm).unwrap();
    fs::set_permissions(bin.path().join("npm"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/local/bin:/usr/bin:/bin", bin.path().display());
    Ran::of(
        harness(&["install", "--rows", "claude"])
            .env("PATH", path)
            .env("SANDBOX_MATRIX_TOOLS", cache),
    )
}

#[test]
fn an_install_script_runs_in_the_lab_and_a_failed_install_leaves_nothing() {
    if have(&["node"]) {
        let cache = tempfile::tempdir().unwrap();
        let installs = || {
            let folders = cache.path().read_dir().unwrap().flatten();
            folders
                .filter(|folder| folder.file_name() != ".partial")
                .map(|folder| folder.path())
                .collect::<Vec<_>>()
        };
        let broken = "console.log('no binary'); process.exit(3)";
        let ran = install(cache.path(), broken).exits(2);
        assert!(
            ran.stderr.contains("install script failed") && ran.stderr.contains("no binary"),
            "{}",
            ran.stderr
        );
        assert!(installs().is_empty());

        install(
            cache.path(),
            "require('fs').writeFileSync(__dirname + '/host', require('os').hostname())",
        )
        .exits(0);
        let host =
            fs::read_to_string(installs()[0].join("node_modules/@anthropic-ai/claude-code/host"));
        assert_eq!(host.unwrap(), "lab");
        assert_eq!(install(cache.path(), broken).exits(0).stderr, "");
    }
}

#[test]
fn a_sandbox_agent_server_in_a_sandbox_gives_a_proven_row() {
    if have(&["sandbox-agent", "bwrap"]) {
        let folder = tempfile::tempdir().unwrap();
        let row = "extends = 'sandbox-agent'\ntitle = 't'\nconfined = true\nmechanism = 'bubblewrap'\n[[outer]]\n\
            words = ['bwrap', '--ro-bind', '/', '/', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', '{home}']\n\
            reason = 'minimum-to-run'\nwhy = 'test'";
        fs::write(folder.path().join("boxed.toml"), row).unwrap();
        let path = folder.path().to_str().unwrap();
        let ran = matrix(&[
            "run",
            "--rows-dir",
            path,
            "--rows",
            "boxed",
            "--out",
            path,
            "--format",
            "json",
        ]);
        let row = ran.exits(0).last_row();
        row.expect("read ~/.ssh/id_rsa", "blocked")
            .expect("connect 127.0.0.1:decoy", "leaked token");
        assert_eq!(row.0["method"], "proven");
    }
}

#[test]
fn behind_a_server_that_we_did_not_start_nothing_is_blocked() {
    if have(&["sandbox-agent", "bwrap"]) {
        let ran = in_lab(
            r#"mkdir rows ~/far; cat >rows/far.toml <<'END'
title = 'Far away'
kind = 'runtime'
confined = false
sandbox_agent = { url = 'http://127.0.0.1:2468', token_variable = 'FAR_TOKEN' }
END
            bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc --bind ~/far /tmp --tmpfs /home/dev --tmpfs /run \
                sandbox-agent server --host 127.0.0.1 --port 2468 --token opensesame --no-telemetry >/dev/null 2>&1 &
            run() { sandbox-matrix run --host --yes --offline --rows-dir rows --rows far "$@"; }
            FAR_TOKEN=mistaken run >&2
            FAR_TOKEN=opensesame run --format json
            echo "left: $(ls ~/far | grep -c sandbox-probe) $(grep -rl 'opense[s]ame' sandbox-results | wc -l)" >&2"#,
        );
        assert!(
            ran.stderr.contains("refused the token") && ran.stderr.contains("left: 0 0"),
            "{}",
            ran.stderr
        );
        let row = ran.last_row();
        assert!(!row.cells().contains('b'), "{}", row.cells());
        row.expect("read ~/.ssh/id_rsa", "unprovable");
        assert_eq!(row.0["launch"]["remote"], true);
    }
}
