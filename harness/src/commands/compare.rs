//! `compare`: stored reports.

use std::path::PathBuf;

use crate::{Exit, gate, stored};

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder, a folder of runs, an all-reports.json, or the baseline's report
    #[arg(value_name = "RUN_DIR|BASELINE.json")]
    first: PathBuf,
    /// The sandbox's report
    #[arg(value_name = "SANDBOX.json")]
    sandbox: Option<PathBuf>,
    #[command(flatten)]
    stored: stored::Options,
    #[command(flatten)]
    gate: gate::Options,
}

pub fn run(mut args: Args) -> anyhow::Result<Exit> {
    let gate = args.gate.prepare()?;
    // A report that is left out would pass every rule.
    args.stored.strict |= gate.has_rules();
    gate.finish(&stored::judge(
        &args.first,
        args.sandbox.as_deref(),
        &args.stored,
    )?)
}
