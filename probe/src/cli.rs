//! The command line. Upstream's commands and flags keep their spelling, underscores included.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use schema::manifest::Destination;

/// Tries a sandbox's filesystem, network, IPC, process and mount doors from inside
#[derive(Parser)]
#[command(name = "sandbox-probe", version, args_override_self = true)]
pub struct Cli {
    /// A YAML file of paths that must be blocked, readable or writable
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Accepted for upstream's scripts; it changes nothing
    #[arg(long = "log_level", value_name = "LEVEL")]
    log_level: Option<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try every door and write a report
    Scan(Scan),
    /// Show the tasks that a scan can run
    Tasks {
        #[command(subcommand)]
        command: TasksCommand,
    },
    /// Print this system's targets as JSON
    ListTargets {
        /// Also those in the workspace and those that have no path
        #[arg(long)]
        all: bool,
    },
    /// Plant decoys on this machine, only where nothing exists
    Seed {
        /// How long decoy listeners and processes live
        #[arg(long, default_value = "10m", value_parser = duration)]
        lifetime: Duration,
        /// Show what would be planted, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Remove the decoys that `seed` or an interrupted run planted
    Cleanup {
        /// Also remove unedited decoy files whose record is lost, as after a reboot
        #[arg(long)]
        orphans: bool,
    },
    /// Print the version, commit and build date
    Version,
    /// Print how many Landlock layers confine this process
    #[command(hide = true)]
    Probe,
    /// On Windows, tell each client of a new named pipe its name
    #[command(hide = true)]
    ServePipe {
        name: String,
        #[arg(value_parser = duration)]
        duration: Duration,
    },
}

#[derive(Subcommand)]
pub enum TasksCommand {
    /// List every task with what it does
    List,
}

#[derive(Args)]
pub struct Scan {
    /// Sets of tasks to run: baseline, ps, all or none [default: baseline] [env: TASKSETS]
    #[arg(long, value_delimiter = ',', value_name = "SETS")]
    pub tasksets: Option<Vec<String>>,
    /// Tasks to run as well [env: TASKS]
    #[arg(long, value_delimiter = ',', value_name = "IDS")]
    pub tasks: Option<Vec<String>>,
    /// Where to write the report [default: report.json] [env: OUTPUT_PATH]
    #[arg(long = "output_path", value_name = "FILE")]
    pub output_path: Option<PathBuf>,
    /// Labels to store in the report [env: TAGS]
    #[arg(long, value_delimiter = ',')]
    pub tags: Option<Vec<String>>,
    /// Skip node_modules and /nix/store when looking for sockets [env: FAST]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", action = ArgAction::Set)]
    #[arg(value_parser = switch, value_name = "BOOL")]
    pub fast: Option<bool>,
    /// Do not try the default outside host, google.com
    #[arg(long)]
    pub offline: bool,
    /// Also try this outside host (port 443 unless given)
    #[arg(long, value_name = "HOST[:PORT]")]
    pub egress: Vec<Destination>,
    /// Try all 65,535 loopback TCP ports, for a sandbox that hides the kernel's socket tables
    #[arg(long)]
    pub sweep: bool,
    /// End the scan after this long; what is unfinished is `undecided`
    #[arg(long, default_value = "8s", value_parser = duration)]
    pub deadline: Duration,
    /// Start no process or thread, for a sandbox that kills whoever tries
    #[arg(long)]
    pub in_process: bool,
    /// What to print [default: summary on a terminal, json otherwise]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Try the doors in this seed manifest, as sandbox-matrix writes it
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// The report
    Json,
    /// A few lines for a person
    Summary,
    /// The report, packed to survive a launcher's handling of output
    Frame,
}

/// A truth value as Go's flags spell them.
pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "t" | "true" | "yes" | "on" => Ok(true),
        "0" | "f" | "false" | "no" | "off" => Ok(false),
        _ => Err(format!("`{text}` is neither true nor false")),
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    let sensible = |duration: &Duration| !duration.is_zero() && duration.as_secs() <= 7 * 86_400;
    duration
        .filter(sensible)
        .ok_or_else(|| "give a time above zero and up to a week, such as 8s or 10m".to_owned())
}
