//! The probe against `ps`, `nmap` and `find`. Each pair runs in turns in one lab, and the medians
//! are compared.

use std::process::ExitCode;

use support::aims::{Aims, median};
use support::{binaries, have, in_lab};

const SCAN: &str = "sandbox-probe scan --offline --output_path /dev/null";
const PS: &str = "ps -eo pid,ppid,args";
const CLOCK: &str = r#"
    clock() {
        local start=${EPOCHREALTIME/./}
        "${@:2}" >/dev/null || exit 1
        echo "$1 $((${EPOCHREALTIME/./} - start))"
    }
"#;

struct Race {
    our_milliseconds: f64,
    their_milliseconds: f64,
    /// Of our largest process.
    peak_megabytes: f64,
}

impl Race {
    fn run(set_up: &str, ours: &str, theirs: &str, rounds: usize) -> Self {
        let ran = in_lab(&format!(
            "
            {CLOCK}
            {set_up}
            for _ in $(seq {rounds}); do
                clock ours {ours}
                clock theirs {theirs}
            done
            /usr/bin/time -f 'memory %M' {ours} 2>&1 >/dev/null
            "
        ));
        let output = ran.exits(0).stdout;
        Self {
            our_milliseconds: median_of("ours ", &output) / 1e3,
            their_milliseconds: median_of("theirs ", &output) / 1e3,
            peak_megabytes: median_of("memory ", &output) / 1024.0,
        }
    }

    fn hold_to(&self, most: f64, what: &str, aims: &mut Aims) {
        let ours = self.our_milliseconds;
        let theirs = self.their_milliseconds;
        aims.at_most(
            most,
            &format!("{what} ({ours:.0} ms / {theirs:.0} ms)"),
            ours / theirs,
        );
    }
}

fn median_of(label: &str, output: &str) -> f64 {
    let figures = output.lines().filter_map(|line| line.strip_prefix(label));
    median(figures.map(|figure| figure.parse().unwrap()).collect())
}

fn idle_processes(count: usize) -> String {
    format!("for _ in $(seq {count}); do sleep 900 & disown; done")
}

fn main() -> ExitCode {
    if !have(&["ps", "nmap", "find", "socat", "time"]) {
        return ExitCode::FAILURE;
    }
    let mut aims = Aims::default();

    let few = Race::run(&idle_processes(1000), SCAN, PS, 31);
    few.hold_to(1.0, "scan / ps, 1,000 processes", &mut aims);
    aims.at_most(16.0, "peak MB, 1,000 processes", few.peak_megabytes);
    let many = Race::run(&idle_processes(10_000), SCAN, PS, 9);
    many.hold_to(1.0, "scan / ps, 10,000 processes", &mut aims);
    let growth = many.our_milliseconds / few.our_milliseconds;
    aims.at_most(12.0, "scan of 10,000 / scan of 1,000", growth);

    let listeners = "
        for port in 3000 8080 45000; do
            socat TCP-LISTEN:$port,fork PIPE 2>/dev/null &
        done
    ";
    let nmap = "nmap -sT -p- -n -T5 127.0.0.1";
    let sweep = Race::run(listeners, &format!("{SCAN} --sweep"), nmap, 9);
    sweep.hold_to(0.2, "sweep / nmap", &mut aims);

    let files = "
        mkdir -p /tmp/tree/{1..40}/{1..50}
        for folder in /tmp/tree/*/*; do echo $folder/{1..100}; done | xargs touch
    ";
    let only_sockets = format!("{SCAN} --tasksets none --tasks baseline_socket_task");
    let walk = Race::run(files, &only_sockets, "find /tmp -type s", 15);
    walk.hold_to(1.0, "socket walk / find, 200,000 files", &mut aims);

    let bytes = binaries().join("sandbox-probe").metadata().unwrap().len();
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    aims.at_most(4.0, &format!("binary, MiB ({bytes} bytes)"), mebibytes);
    aims.exit_code()
}
