//! Holds the committed completions, man pages and JSON Schemas to the code that they describe.
//! `SANDBOX_PROBE_REFRESH=1 cargo test --workspace --test generated` writes them anew.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use clap_complete::{Generator, Shell};

type Files = BTreeMap<String, Vec<u8>>;

const REFRESH: &str = "SANDBOX_PROBE_REFRESH=1 cargo test --workspace --test generated";

fn programs() -> [clap::Command; 2] {
    [
        without_hidden_commands("sandbox-matrix", &sandbox_matrix::command()),
        without_hidden_commands("sandbox-probe", &sandbox_probe::command()),
    ]
}

/// Completions would otherwise offer those.
fn without_hidden_commands(name: &'static str, whole: &clap::Command) -> clap::Command {
    let about = whole.get_about().unwrap();
    clap::Command::new(name)
        .about(about.clone())
        .long_about(whole.get_long_about().unwrap_or(about).clone())
        .version(env!("CARGO_PKG_VERSION"))
        .disable_version_flag(whole.is_disable_version_flag_set())
        .disable_help_subcommand(true)
        .subcommand_required(true)
        .args(whole.get_arguments())
        .subcommands(shown_subcommands(whole))
}

fn shown_subcommands(command: &clap::Command) -> impl Iterator<Item = &clap::Command> {
    command
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
}

#[track_caller]
fn assert_current(folder: &str, wanted: &Files) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(folder);
    if std::env::var_os("SANDBOX_PROBE_REFRESH").is_some() {
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        for (name, content) in wanted {
            fs::write(path.join(name), content).unwrap();
        }
    }
    let mut found = Files::new();
    for entry in path.read_dir().unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        found.insert(name, fs::read(entry.path()).unwrap());
    }
    for name in wanted.keys().chain(found.keys()) {
        let is_current = wanted.get(name) == found.get(name);
        assert!(is_current, "{folder}/{name} is out of date; run {REFRESH}");
    }
}

fn completion(shell: Shell, program: &mut clap::Command) -> Vec<u8> {
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(shell, program, name, &mut script);
    // In half of its bash script, clap_complete takes the dash in our names for a subcommand's.
    String::from_utf8(script)
        .unwrap()
        .replace("sandbox__subcmd__", "sandbox__")
        .into_bytes()
}

#[test]
fn completions_are_current() {
    let mut files = Files::new();
    for mut program in programs() {
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
            files.insert(
                shell.file_name(program.get_name()),
                completion(shell, &mut program),
            );
        }
    }
    assert_current("share/completions", &files);
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_command_a_flag_and_a_value() {
    const PRESS_TAB: &str = r#"
        source ./script
        COMP_WORDS=(sandbox-matrix "$@")
        COMP_CWORD=$#
        completer=$(complete -p sandbox-matrix | grep -o '_sandbox[a-z_-]*')
        $completer sandbox-matrix "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo -n "${COMPREPLY[*]}"
    "#;
    let script = completion(Shell::Bash, &mut programs()[0]);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("script"), script).unwrap();
    for (typed, completed) in [
        ("doc", "doctor"),
        ("check --pol", "--policy"),
        ("run --format sar", "sarif"),
        ("internal", ""),
    ] {
        let output = Command::new("bash")
            .args(["-c", PRESS_TAB, "-"])
            .args(typed.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), completed);
    }
}

fn add_pages(command: &clap::Command, files: &mut Files) {
    let page = clap_mangen::Man::new(command.clone()).source("sandbox-probe");
    page.render(files.entry(page.get_filename()).or_default())
        .unwrap();
    for subcommand in shown_subcommands(command) {
        add_pages(subcommand, files);
    }
}

#[test]
fn man_pages_are_current() {
    let mut files = Files::new();
    for mut program in programs() {
        program.build();
        add_pages(&program, &mut files);
    }
    assert_current("share/man", &files);
}

#[test]
fn schemas_are_current() {
    let mut files = Files::new();
    for name in ["report", "verdict", "policy", "row"] {
        let mut harness = Command::new(env!("CARGO_BIN_EXE_sandbox-matrix"));
        let output = harness.args(["schema", name]).output().unwrap();
        assert!(output.status.success());
        files.insert(format!("{name}.schema.json"), output.stdout);
    }
    assert_current("docs/schemas", &files);
}
