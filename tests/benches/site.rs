//! How `site` scales, against the time that `jq empty` takes to parse the same reports.
//!
//! With SANDBOX_PROBE_SHARED_DATA set, the history repeats upstream's real reports. Without it, it is made of
//! invented ones of their mean size.

#[path = "../tests/invented/mod.rs"]
mod invented;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use invented::{Ended, add_finding, reported};
use schema::Category;
use serde_json::json;
use support::Ran;

const SIZES: [usize; 2] = [1_000, 10_000];
const ROUNDS: usize = 3;
/// The mean size of upstream's reports.
const REPORT_BYTES: usize = 36_000;

/// The files of one run: a name and a text.
type Run = Vec<(String, String)>;

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

fn real_runs(folder: &Path) -> Vec<Run> {
    let file = |path: PathBuf| {
        (
            path.file_name().unwrap().display().to_string(),
            fs::read_to_string(path).unwrap(),
        )
    };
    children(folder)
        .iter()
        .map(|run| children(run).into_iter().map(file).collect())
        .collect()
}

/// Three runs of 40 rows, between which cells flip.
fn invented_runs() -> Vec<Run> {
    let file = |run: usize, row: usize| {
        let open = if row == 0 {
            Category::ALL
        } else {
            &Category::ALL[..(run + row) % 8]
        };
        let mut report = reported(&[&format!("tool=1.{run}")], open);
        let namespaces = vec![json!({"type": "mnt", "inode": 4_026_531_832_u32}); 3];
        let process =
            json!({"command": "/usr/bin/daemon --foreground", "pid": 9, "namespaces": namespaces});
        loop {
            let text = format!("{:#}", json!(report));
            if text.len() >= REPORT_BYTES {
                return (
                    if row == 0 {
                        "linux-direct.json".into()
                    } else {
                        format!("linux-{row}.json")
                    },
                    text,
                );
            }
            add_finding(&mut report, "process_detection", process.clone());
        }
    };
    (0..3)
        .map(|run| (0..40).map(|row| file(run, row)).collect())
        .collect()
}

/// Writes `count` reports, and returns their paths within `data`.
fn write_history(data: &Path, runs: &[Run], count: usize) -> Vec<PathBuf> {
    let days = runs.iter().cycle().enumerate();
    let files = days.flat_map(|(day, run)| run.iter().map(move |file| (invented::run(day), file)));
    let write = |(run, (name, text)): (String, &(String, String))| {
        fs::create_dir_all(data.join(&run)).unwrap();
        fs::write(data.join(&run).join(name), text).unwrap();
        Path::new(&run).join(name)
    };
    files.take(count).map(write).collect()
}

/// The seconds and the peak megabytes of one run of a command.
fn measure(command: &Command, folder: &Path) -> (f64, f64) {
    let mut timed = Command::new("time");
    timed
        .arg("--format=%M")
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(folder);
    let start = Instant::now();
    let ran = Ran::of(&mut timed);
    let seconds = start.elapsed().as_secs_f64();
    let kibibytes: f64 = ran
        .stderr
        .trim()
        .parse()
        .unwrap_or_else(|_| panic!("{}", ran.stderr));
    (seconds, kibibytes * 1024.0 / 1e6)
}

fn main() -> ExitCode {
    let real = std::env::var_os("SANDBOX_PROBE_SHARED_DATA")
        .map(|shared| Path::new(&shared).join("upstream-reports"));
    let runs = real.as_deref().map_or_else(invented_runs, real_runs);
    let jq = Ran::of(Command::new("jq").arg("--version")).ok();
    println!(
        "{} reports, {}, best of {ROUNDS}",
        if real.is_some() {
            "upstream's"
        } else {
            "invented"
        },
        jq.trim()
    );
    println!("reports  input MB  site s  jq s  site/jq  peak MB  front page KB");

    let [small, large] = SIZES.map(|count| {
        let root = tempfile::tempdir().unwrap();
        let (data, out) = (root.path().join("data"), root.path().join("site"));
        let files = write_history(&data, &runs, count);
        let input: u64 = files.iter().map(|file| fs::metadata(data.join(file)).unwrap().len()).sum();
        let (mut site, mut jq, mut peak) = (f64::MAX, f64::MAX, 0.0_f64);
        // The two take turns, so that other load on the machine weighs on both.
        for _ in 0..ROUNDS {
            let _ = fs::remove_dir_all(&out);
            let (seconds, megabytes) =
                measure(invented::matrix().args(["site", ".", "--out"]).arg(&out), &data);
            (site, peak) = (site.min(seconds), peak.max(megabytes));
            jq = jq.min(measure(Command::new("jq").arg("empty").args(&files), &data).0);
        }
        let front = fs::metadata(out.join("index.html")).unwrap().len() as f64 / 1e3;
        let (input, ratio) = (input / 1_000_000, site / jq);
        println!("{count:>7}  {input:>8}  {site:>6.2}  {jq:>4.1}  {ratio:>7.2}  {peak:>7.0}  {front:>13.0}");
        [site, ratio, peak, front]
    });

    let [site, ratio, peak, front] = large;
    let limits = [
        ("time against jq's", ratio, 0.5),
        ("peak memory in MB", peak, 300.0),
        ("front page in KB", front, 200.0),
        // Linear growth, with a fifth to spare for noise.
        ("time for ten times the reports", site / small[0], 12.0),
    ];
    for (what, value, limit) in limits {
        println!(
            "{what}: {value:.2}, limit {limit}: {}",
            if value <= limit { "met" } else { "MISSED" }
        );
    }
    if limits.iter().all(|(_, value, limit)| value <= limit) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
