//! Holds the committed completions, man pages and JSON Schemas to the code that they describe.
//! `SANDBOX_PROBE_REFRESH=1 cargo test -p sandbox-matrix --test generated` writes them anew.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use clap_complete::{Generator, Shell};

type Files = BTreeMap<String, Vec<u8>>;

/// Each program without its hidden commands, which completions would otherwise offer.
fn programs() -> [clap::Command; 2] {
    [
        ("sandbox-matrix", sandbox_matrix::command()),
        ("sandbox-probe", sandbox_probe::command()),
    ]
    .map(|(name, whole)| {
        clap::Command::new(name)
            .about(whole.get_about().unwrap().clone())
            .long_about(
                whole
                    .get_long_about()
                    .or(whole.get_about())
                    .unwrap()
                    .clone(),
            )
            .version(env!("CARGO_PKG_VERSION"))
            .disable_version_flag(whole.is_disable_version_flag_set())
            .disable_help_subcommand(true)
            .subcommand_required(true)
            .args(whole.get_arguments())
            .subcommands(
                whole
                    .get_subcommands()
                    .filter(|command| !command.is_hide_set()),
            )
    })
}

#[track_caller]
fn assert_current(folder: &str, wanted: &Files) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder);
    if std::env::var_os("SANDBOX_PROBE_REFRESH").is_some() {
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        wanted
            .iter()
            .for_each(|(name, content)| fs::write(path.join(name), content).unwrap());
    }
    let read = |entry: fs::DirEntry| {
        (
            entry.file_name().into_string().unwrap(),
            fs::read(entry.path()).unwrap(),
        )
    };
    let found: Files = path.read_dir().unwrap().flatten().map(read).collect();
    let stale: Vec<_> = wanted
        .keys()
        .chain(found.keys())
        .filter(|name| wanted.get(*name) != found.get(*name))
        .collect();
    assert!(
        stale.is_empty(),
        "{folder} is out of date in {stale:?}; run SANDBOX_PROBE_REFRESH=1 cargo test -p sandbox-matrix --test generated"
    );
}

fn completion(shell: Shell, program: &mut clap::Command) -> Vec<u8> {
    let (name, mut script) = (program.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, program, name, &mut script);
    // In half of its bash script, clap_complete takes the dash in a program's name for a subcommand's.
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

/// The script is loaded into bash and asked, as the Tab key would.
#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_command_a_flag_and_a_value() {
    let script = completion(Shell::Bash, &mut programs()[0]);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("script"), script).unwrap();
    for (typed, completed) in [
        ("doc", "doctor"),
        ("check --pol", "--policy"),
        ("run --format sar", "sarif"),
        ("internal", ""),
    ] {
        let ask = format!(
            r#"source ./script; COMP_WORDS=(sandbox-matrix {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            $(complete -p sandbox-matrix | grep -o '_sandbox[a-z_-]*') sandbox-matrix "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo -n "${{COMPREPLY[*]}}""#
        );
        let output = Command::new("bash")
            .args(["-c", &ask])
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
    command
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .for_each(|command| add_pages(command, files));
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
    let schema = |name| {
        let output = Command::new(env!("CARGO_BIN_EXE_sandbox-matrix"))
            .args(["schema", name])
            .output()
            .unwrap();
        assert!(output.status.success());
        (format!("{name}.schema.json"), output.stdout)
    };
    assert_current(
        "docs/schemas",
        &["report", "verdict", "policy", "row"].map(schema).into(),
    );
}
