//! `check`: one sandbox, given as a command line.

use std::path::PathBuf;

use super::flags;
use crate::measure::{self, Subject};
use crate::{Exit, gate, rows};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    measure: measure::Options,
    #[command(flatten)]
    extras: flags::Extras,
    #[command(flatten)]
    gate: gate::Options,
    /// Store the reports under DIR/data
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The row's name in the result
    #[arg(long, default_value = "check")]
    name: rows::Name,
    /// The wrapper. The probe's command line is appended, or replaces a `{}` word
    #[arg(last = true, required = true)]
    wrapper: Vec<String>,
}

pub fn run(mut args: Args) -> anyhow::Result<Exit> {
    let gate = args.gate.prepare()?;
    let controls = rows::controls()?;
    anyhow::ensure!(
        controls.iter().all(|row| row.name != args.name),
        "--name {} is a control's name",
        args.name
    );
    let mut subjects: Vec<_> = controls
        .into_iter()
        .map(Box::new)
        .map(Subject::Row)
        .collect();
    subjects.push(Subject::Wrapper {
        name: args.name,
        words: args.wrapper,
        extras: args.extras.into(),
        packs: Default::default(),
    });
    let targets = gate.targets(&mut args.measure);
    let Some(measured) = measure::all(&subjects, &args.measure, &targets)? else {
        return Ok(Exit::Holds);
    };
    if let Some(out) = &args.out {
        store::write_run(out, measure::to_store(&measured))?;
    }
    gate.finish(&measure::judge(&measured))
}
