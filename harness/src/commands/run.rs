//! `run`: rows from their files, stored and shown.

use std::path::PathBuf;

use anyhow::Context;

use crate::measure::{self, Subject};
use crate::{Exit, gate, output, rows, stored};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: rows::Selection,
    #[command(flatten)]
    measure: measure::Options,
    #[command(flatten)]
    gate: gate::Options,
    /// Where to write data/ and site/
    #[arg(long, value_name = "DIR", default_value = "sandbox-results")]
    out: PathBuf,
}

pub fn run(mut args: Args) -> anyhow::Result<Exit> {
    let gate = args.gate.prepare()?;
    let subjects: Vec<_> = args.rows.load()?.into_iter().map(Box::new).map(Subject::Row).collect();
    let targets = gate.targets(&mut args.measure);
    let Some(measured) = measure::all(&subjects, &args.measure, &targets)? else {
        return Ok(Exit::Holds);
    };
    // The result is shown even if it cannot be stored.
    let stored = store(&args.out, &measured);
    let exit = gate.finish(&measure::judge(&measured))?;
    output::tell(&stored?);
    Ok(exit)
}

fn store(out: &std::path::Path, measured: &[measure::Measured]) -> anyhow::Result<String> {
    let run = stored::write_run(out, measured)?;
    let site = out.join("site");
    site::build(&out.join("data"), &site, &site::Options::default()).context("cannot build the site")?;
    Ok(format!("Reports: {}\nSite:    {}", run.display(), site.join("index.html").display()))
}
