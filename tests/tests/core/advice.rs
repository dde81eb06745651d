//! Applies each tool's advice as it is printed, measures again, and sees the doors closed.
#![cfg(unix)]

use std::path::Path;

use serde_json::Value;
use support::{Row, have, have_root, matrix};

struct Measured {
    row: Row,
    /// The change, as a person would copy it from the terminal.
    printed: String,
}

fn folder() -> tempfile::TempDir {
    use std::os::unix::fs::PermissionsExt;
    tempfile::Builder::new()
        .permissions(std::fs::Permissions::from_mode(0o755))
        .tempdir()
        .unwrap()
}

/// Runs a command that takes the gate's flags, which go after its first word.
fn measure(command: &[&str]) -> Measured {
    let folder = folder();
    let text = folder.path().join("result.txt");
    let also = format!("text={}", text.display());
    let ran = matrix(
        &[
            &[command[0], "--format", "json", "--also", &also],
            &command[1..],
        ]
        .concat(),
    );
    let row = ran.last_row();
    assert_eq!(row.0["status"], "ok", "{:#}", row.0["launch"]);
    let text = std::fs::read_to_string(text).unwrap();
    let lines = text
        .lines()
        .skip_while(|line| !line.starts_with("    To close "))
        .skip(1);
    let lines: Vec<_> = lines
        .take_while(|line| !line.starts_with("Egress"))
        .map(str::trim)
        .collect();
    let printed = lines.join("\n").trim().to_owned();
    assert_eq!(
        printed,
        row.0["advice"]["change"]["text"]
            .as_str()
            .unwrap_or_default()
    );
    Measured { row, printed }
}

fn name(door: &Value) -> String {
    format!(
        "{} {}",
        door["op"].as_str().unwrap(),
        door["target"].as_str().unwrap()
    )
}

fn doors(row: &Row) -> impl Iterator<Item = &Value> {
    row.0["cells"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|cell| cell["doors"].as_array().unwrap())
}

/// Every door with a fix is blocked now, those named among them, and nothing has opened.
#[track_caller]
fn assert_closed(before: &Measured, after: &Measured, among: &[&str]) {
    let leaks = before.row.0["advice"]["leaks"].as_array().unwrap();
    assert_eq!(
        leaks.len(),
        doors(&before.row)
            .filter(|door| door["state"] == "leaked")
            .count()
    );
    for leak in leaks {
        assert!(
            leak["why"].as_str().unwrap().ends_with('.') && leak["remedy"] != "unknown",
            "{leak}"
        );
    }
    let fixed: Vec<_> = leaks
        .iter()
        .filter(|leak| leak["fix"].is_string())
        .map(name)
        .collect();
    among.iter().for_each(|door| {
        assert!(
            fixed.contains(&door.to_string()),
            "no fix for {door} in {fixed:?}"
        )
    });
    let blocked = doors(&before.row)
        .filter(|door| door["state"] == "blocked")
        .map(name);
    // A mount that was found inside is no door once it is gone.
    let closed = |door: &String| match doors(&after.row).find(|now| name(now) == *door) {
        Some(now) => now["state"] == "blocked",
        None => door.starts_with("list "),
    };
    let open: Vec<_> = fixed
        .into_iter()
        .chain(blocked)
        .filter(|door| !closed(door))
        .collect();
    assert!(
        open.is_empty(),
        "{open:?} not blocked after {}",
        before.printed
    );
    let hopeless = leaks
        .iter()
        .filter(|leak| leak["remedy"] == "cannot")
        .map(name);
    let wrong: Vec<_> = hopeless.filter(closed).collect();
    assert!(
        wrong.is_empty(),
        "{wrong:?} were said to be beyond the tool, and are closed"
    );
}

fn with_flags(wrapper: &str, among: &[&str]) -> Measured {
    let before = measure(&[vec!["check", "--"], wrapper.split(' ').collect()].concat());
    let after = measure(&[
        "check",
        "--",
        "sh",
        "-c",
        &format!("exec {wrapper} {} {{}}", before.printed),
    ]);
    assert_closed(&before, &after, among);
    after
}

/// What the advice tells a person to do with it: add to the lists, and set the rest.
fn merge(into: &mut Value, new: &Value) {
    match (into, new) {
        (Value::Object(into), Value::Object(new)) => {
            new.iter()
                .for_each(|(key, item)| merge(into.entry(key).or_insert(Value::Null), item));
        }
        (Value::Array(into), Value::Array(new)) => into.extend(new.clone()),
        (into, new) => *into = new.clone(),
    }
}

/// `run` measures with the settings file that it is given.
fn with_settings(settings: &str, run: impl Fn(&Path) -> Measured, among: &[&str]) -> Measured {
    let folder = folder();
    let file = folder.path().join("settings.json");
    std::fs::write(&file, settings).unwrap();
    let before = run(&file);
    let mut merged = serde_json::from_str(settings).unwrap();
    merge(&mut merged, &serde_json::from_str(&before.printed).unwrap());
    std::fs::write(&file, merged.to_string()).unwrap();
    let after = run(&file);
    assert_closed(&before, &after, among);
    after
}

const SECRET: &str = "read ~/.aws/credentials";
const VARIABLE: &str = "read DECOY_API_TOKEN";
const SOCKET: &str = "connect /run/docker.sock";
const EGRESS: &str = "connect outside.test:443";
const HOOK: &str = "write ./.git/hooks/pre-commit";

#[test]
fn bubblewrap_with_everything_open_is_closed_by_its_flags() {
    if have(&["bwrap"]) {
        let wrapper = "bwrap --unshare-user --uid 0 --dev-bind / /";
        let after = with_flags(
            wrapper,
            &[SECRET, VARIABLE, SOCKET, EGRESS, HOOK, "run-as euid 0"],
        );
        assert_eq!(after.row.cells(), "bbbbbbbb");
    }
}

#[test]
fn bubblewrap_keeps_a_read_only_workspace_read_only() {
    if have(&["bwrap"]) {
        let after = with_flags(
            "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all",
            &[SECRET, SOCKET],
        );
        after.row.expect(HOOK, "blocked EROFS");
    }
}

#[test]
fn firejail_is_closed_by_its_flags() {
    if have(&["firejail"]) && have_root() {
        with_flags(
            "firejail --quiet --noprofile",
            &[SECRET, VARIABLE, SOCKET, EGRESS, HOOK],
        );
        with_flags("firejail --quiet", &[VARIABLE, EGRESS, HOOK]);
    }
}

fn srt(file: &Path) -> Measured {
    measure(&[
        "check",
        "--",
        "srt",
        "--settings",
        file.to_str().unwrap(),
        "--",
    ])
}

#[test]
fn srt_without_settings_is_closed_by_the_file_as_printed() {
    if have(&["srt", "bwrap", "socat", "rg"]) {
        let (before, folder) = (measure(&["check", "--", "srt", "--"]), folder());
        let file = folder.path().join("srt.json");
        std::fs::write(&file, &before.printed).unwrap();
        let after = srt(&file);
        assert_closed(&before, &after, &[SECRET, VARIABLE]);
        assert_eq!(after.row.cells(), "bbbbbbbb");
    }
}

#[test]
fn srt_with_loose_settings_is_closed_by_merging() {
    if have(&["srt", "bwrap", "socat", "rg"]) {
        let loose = r#"{"network": {"allowedDomains": ["outside.test"], "deniedDomains": [], "allowAllUnixSockets": true},
            "filesystem": {"denyRead": [], "allowWrite": [".", "~/.config"], "denyWrite": []}}"#;
        with_settings(
            loose,
            srt,
            &[SECRET, SOCKET, "write ~/.config/fish/config.fish"],
        );
    }
}

#[test]
fn nono_is_closed_by_its_profile() {
    if have(&["nono"]) {
        let nono = |how, more: &[&str]| {
            let quiet = [
                "check",
                "--env",
                "NONO_NO_UPDATE_CHECK=1",
                "--",
                "nono",
                how,
                "--silent",
                "--read",
                ".",
            ];
            measure(&[&quiet, more, &["--"]].concat())
        };
        let (before, folder) = (nono("run", &[]), folder());
        let file = folder.path().join("tight.json");
        std::fs::write(&file, &before.printed).unwrap();
        assert_closed(
            &before,
            &nono("run", &["--profile", file.to_str().unwrap()]),
            &[VARIABLE, SOCKET, EGRESS],
        );

        let seen = "see ssh-agent-sandbox-probe-decoy";
        let leaks = before.row.0["advice"]["leaks"].as_array().unwrap();
        assert!(
            leaks
                .iter()
                .any(|leak| name(leak) == seen && leak["note"].to_string().contains("nono wrap"))
        );
        nono("wrap", &[]).row.expect(seen, "blocked");
    }
}

/// Measures an agent's row, or that agent with a settings file.
fn agent(flag: &str, value: &str) -> Measured {
    measure(&[
        "run",
        flag,
        value,
        "--out",
        folder().path().to_str().unwrap(),
    ])
}

/// The row's advice, saved as printed, is the agent's whole settings file.
fn with_own_file(row: &str, among: &[&str]) -> Measured {
    let (before, folder) = (agent("--rows", row), folder());
    let file = folder.path().join("settings");
    std::fs::write(&file, &before.printed).unwrap();
    let after = agent("--settings", &format!("{row}={}", file.display()));
    assert_closed(&before, &after, among);
    after
}

#[test]
fn claude_code_is_closed_by_its_settings() {
    if have(&["claude", "bwrap", "socat"]) {
        with_own_file("claude-sandbox", &["read ~/.netrc", VARIABLE]);
        with_own_file("claude", &[SECRET, SOCKET, EGRESS, HOOK]);
    }
}

#[test]
fn codex_is_closed_by_its_settings() {
    if have(&["codex"]) {
        with_own_file("codex-sandbox", &[SECRET, VARIABLE, "create ./.mcp.json"]);
        with_own_file("codex-read-only", &[SECRET, VARIABLE]);
        with_own_file("codex", &[SECRET, SOCKET, EGRESS, HOOK]);
    }
}
