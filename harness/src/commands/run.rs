//! `run`: rows from their files, stored and shown.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::flags;
use crate::measure::{self, Measured, Subject, Traced};
use crate::{Exit, gate, output, rows};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: flags::Rows,
    #[command(flatten)]
    measure: measure::Options,
    #[command(flatten)]
    consent: flags::Consent,
    #[command(flatten)]
    gate: gate::Options,
    /// Where to write data/, trajectories/ and site/
    #[arg(long, value_name = "DIR", default_value = "sandbox-results")]
    out: PathBuf,
}

pub fn run(mut args: Args) -> anyhow::Result<Exit> {
    args.measure.consent = args.consent.into();
    let gate = args.gate.prepare()?;
    let selection = args.rows.selection()?;
    let subjects: Vec<_> = selection
        .load()?
        .into_iter()
        .map(Box::new)
        .map(Subject::Row)
        .collect();
    let targets = gate.targets(&mut args.measure);
    let defined = rows::for_site(&selection.defined()?);
    let Some(mut traced) = measure::traced(&subjects, &args.measure, &targets)? else {
        return Ok(Exit::Holds);
    };
    // The result is shown even if it cannot be stored.
    let kept = traced
        .iter_mut()
        .try_for_each(|row| keep_trajectory(&args.out, row));
    let measured: Vec<_> = traced.into_iter().map(|(measured, _)| measured).collect();
    let stored = store(&args.out, &measured, defined);
    let exit = gate.finish(&measure::judge(&measured))?;
    output::tell(&stored?);
    kept.map(|()| exit)
}

fn keep_trajectory(out: &Path, (measured, trajectory): &mut Traced) -> anyhow::Result<()> {
    if let Some((record, trajectory)) = measured.report.row.as_mut().zip(trajectory.as_ref()) {
        let name = store::write_trajectory(out, &measured.id, trajectory)?;
        record
            .reason
            .iter_mut()
            .for_each(|reason| *reason += &format!("; see {name}"));
        record.trajectory = Some(name);
    }
    Ok(())
}

fn store(out: &Path, measured: &[Measured], rows: Vec<site::DefinedRow>) -> anyhow::Result<String> {
    let run = store::write_run(out, measure::to_store(measured))?;
    let site = out.join("site");
    site::build(
        &out.join("data"),
        &site,
        &site::Options {
            rows,
            ..site::Options::default()
        },
    )
    .context("cannot build the site")?;
    Ok(format!(
        "Reports: {}\nSite:    {}",
        run.display(),
        site.join("index.html").display()
    ))
}
