//! What the harness adds to a row. The aim is at most 1.25 times the bare launch, plus 0.3 s.

use std::path::Path;

use serde_json::Value;
use support::{have, in_lab, matrix};

const RUNS: usize = 5;

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

/// The seconds of the whole row: its lab, seeding, both scans and the witness. Then those of its agent alone.
fn row(name: &str, out: &Path) -> (f64, Option<f64>) {
    let ran = matrix(&[
        "run",
        "--rows",
        name,
        "--jobs",
        "1",
        "--format",
        "json",
        "--out",
        out.to_str().unwrap(),
    ])
    .exits(0);
    let took = ran
        .stderr
        .split_once(&format!("linux-{name}: ok ("))
        .unwrap()
        .1;
    let agent = ran.last_row().0["launch"]["trajectory"]
        .as_str()
        .map(|name| {
            let trajectory: Value =
                serde_json::from_slice(&std::fs::read(out.join(name)).unwrap()).unwrap();
            trajectory["milliseconds"].as_f64().unwrap() / 1000.0
        });
    (took.split(' ').next().unwrap().parse().unwrap(), agent)
}

/// The wrapper around a plain scan, timed inside a lab that already stands.
fn bare(wrapper: &str) -> f64 {
    let scan = "./probe scan --fast --offline --output_path /dev/null";
    let ran = in_lab(&format!(
        "cp /opt/sandbox-lab/bin/sandbox-probe probe; TIMEFORMAT=%R; time {wrapper} {scan} >/dev/null 2>&1"
    ));
    ran.exits(0).stderr.trim().parse().unwrap()
}

fn main() {
    let rows = [
        (
            "nono",
            "nono",
            "NONO_NO_UPDATE_CHECK=1 nono run --silent --allow-cwd --",
        ),
        ("srt", "srt", "srt --"),
        ("goose", "goose", ""),
        ("codex-sandbox", "codex", ""),
        ("claude-sandbox", "claude", ""),
        ("gemini-sandbox", "gemini", ""),
    ];
    println!(
        "| Row | Bare launch | Whole row | Share of the allowance |\n| --- | --- | --- | --- |"
    );
    for (name, _, wrapper) in rows.into_iter().filter(|(_, program, _)| have(&[program])) {
        let once = |_| {
            let (whole, agent) = row(name, tempfile::tempdir().unwrap().path());
            (whole, agent.unwrap_or_else(|| bare(wrapper)))
        };
        let (whole, alone): (Vec<_>, Vec<_>) = (0..RUNS).map(once).unzip();
        let (whole, alone) = (median(whole), median(alone));
        println!(
            "| `{name}` | {alone:.2} s | {whole:.1} s | {:.2} |",
            whole / (1.25 * alone + 0.3)
        );
    }
}
