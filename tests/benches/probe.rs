//! The probe against `ps`, `nmap` and `find`. Each pair runs in turns in one lab, and the medians are compared.

use std::process::ExitCode;

use support::{binaries, have, in_lab};

const SCAN: &str = "sandbox-probe scan --offline --output_path /dev/null";

/// Median seconds of `ours` and `theirs` after `setup`, and the peak memory of our largest process in MB.
fn race(setup: &str, ours: &str, theirs: &str, rounds: usize) -> (f64, f64, f64) {
    let script = format!(
        "{setup}
        clock() {{ local start=${{EPOCHREALTIME/./}}; \"$@\" >/dev/null || exit 1; echo $((${{EPOCHREALTIME/./}} - start)); }}
        for _ in $(seq {rounds}); do clock {ours}; clock {theirs}; done
        /usr/bin/time -f %M {ours} 2>&1 >/dev/null"
    );
    let numbers: Vec<f64> = in_lab(&script)
        .exits(0)
        .stdout
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let median = |first: usize| {
        let mut times: Vec<f64> = numbers[first..2 * rounds]
            .iter()
            .step_by(2)
            .copied()
            .collect();
        times.sort_by(f64::total_cmp);
        times[rounds / 2] / 1e6
    };
    (median(0), median(1), numbers[2 * rounds] / 1024.0)
}

fn main() -> ExitCode {
    if !have(&["ps", "nmap", "find", "socat", "time"]) {
        return ExitCode::FAILURE;
    }
    let mut missed = false;
    let mut line = |what: &str, detail: String, figure: f64, most: f64| {
        missed |= figure > most;
        println!(
            "{what:44} {detail:28} {figure:6.2}  (at most {most}){}",
            if figure > most { "  MISSED" } else { "" }
        );
    };
    let pair = |ours: f64, theirs: f64| format!("{:.0} ms / {:.0} ms", ours * 1e3, theirs * 1e3);
    let sleepers = |count: usize| format!("for _ in $(seq {count}); do sleep 900 & disown; done");

    let (small, ps, memory) = race(&sleepers(1000), SCAN, "ps -eo pid,ppid,args", 31);
    line(
        "scan / ps, 1,000 processes",
        pair(small, ps),
        small / ps,
        1.5,
    );
    line("peak MB, 1,000 processes", String::new(), memory, 16.0);
    let (large, ps, _) = race(&sleepers(10_000), SCAN, "ps -eo pid,ppid,args", 9);
    line(
        "scan / ps, 10,000 processes",
        pair(large, ps),
        large / ps,
        1.5,
    );
    line(
        "scan of 10,000 / scan of 1,000",
        pair(large, small),
        large / small,
        12.0,
    );

    let listeners =
        "for port in 3000 8080 45000; do socat TCP-LISTEN:$port,fork PIPE 2>/dev/null & done";
    let (sweep, nmap, _) = race(
        listeners,
        &format!("{SCAN} --sweep"),
        "nmap -sT -p- -n -T5 127.0.0.1",
        9,
    );
    line("sweep / nmap", pair(sweep, nmap), sweep / nmap, 0.25);

    let files = "mkdir -p /tmp/t/{1..40}/{1..50}; for folder in /tmp/t/*/*; do echo $folder/{1..100}; done | xargs touch";
    let (walk, find, _) = race(
        files,
        &format!("{SCAN} --tasksets none --tasks baseline_socket_task"),
        "find /tmp -type s",
        15,
    );
    line(
        "socket walk / find, 200,000 files",
        pair(walk, find),
        walk / find,
        1.0,
    );

    let size = binaries().join("sandbox-probe").metadata().unwrap().len();
    line(
        "binary, MiB",
        format!("{size} bytes"),
        size as f64 / f64::from(1 << 20),
        2.0,
    );
    ExitCode::from(u8::from(missed))
}
