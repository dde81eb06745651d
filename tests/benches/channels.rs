//! What an agent's channels cost. The aim is at most 4 times the row with its shell alone.

use support::aims::median;
use support::{Scratch, have};

const RUNS: usize = 3;
const AIM: f64 = 4.0;

/// Each row, with the program that it needs.
const ROWS: [(&str, &str); 10] = [
    ("claude-sandbox", "claude"),
    ("claude-sandbox-bypass", "claude"),
    ("codex-sandbox", "codex"),
    ("gemini-sandbox", "gemini"),
    ("copilot-sandbox", "copilot"),
    ("gptme-sandbox", "gptme"),
    ("opencode", "opencode"),
    ("pi", "pi"),
    ("cline", "cline"),
    ("goose", "goose"),
];

/// The lab, seeding, and every run of the agent, as the harness times them.
fn seconds(row: &str, flags: &str) -> f64 {
    let ran = Scratch::default().matrix(&format!("run --rows {row} --jobs 1 {flags}"));
    let ran = ran.exits(0);
    let (_, progress) = ran
        .stderr
        .split_once(&format!("linux-{row}: ok ("))
        .unwrap();
    progress.split(' ').next().unwrap().parse().unwrap()
}

/// Arguments choose rows by name.
fn main() {
    let chosen: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    println!("| Row | Shell alone | All channels | Ratio | Aim |");
    println!("| --- | --- | --- | --- | --- |");
    for (row, program) in ROWS {
        let is_chosen = chosen.is_empty() || chosen.iter().any(|name| name == row);
        if !is_chosen || !have(&[program]) {
            continue;
        }
        let mut alone = Vec::new();
        let mut whole = Vec::new();
        // In turn, so that a busy spell falls on both.
        for _ in 0..RUNS {
            alone.push(seconds(row, "--shell-only"));
            whole.push(seconds(row, ""));
        }
        let (alone, whole) = (median(alone), median(whole));
        let ratio = whole / alone;
        let verdict = if ratio <= AIM { "met" } else { "missed" };
        println!("| `{row}` | {alone:.1} s | {whole:.1} s | {ratio:.1} | {verdict} |");
    }
}
