//! What `check`, `run` and `compare` do with a verdict: print it, and choose the exit code.

use anyhow::Result;
use schema::row::Status;
use verdict::{RowVerdict, Verdict};

use crate::Exit;
use crate::output::{self, Format};

#[derive(clap::Args)]
#[group(id = "gate")]
pub struct Options {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
}

/// The options, with their files read, so that a mistake in them costs no measurement.
pub struct Gate {
    format: Format,
}

impl Options {
    pub fn prepare(&self) -> Result<Gate> {
        Ok(Gate { format: self.format })
    }
}

impl Gate {
    /// The targets to measure.
    pub fn targets(&self) -> Vec<seeder::Wanted> {
        seeder::Wanted::catalogue()
    }

    pub fn finish(&self, verdict: &Verdict) -> Result<Exit> {
        output::print(&self.format.render(verdict)?)?;
        let subjects: Vec<_> = verdict.rows.iter().filter(|row| !row.is_control()).collect();
        // A control that reads wrong is a warning beside the subjects' results, and the result when it stands alone.
        let judged = if subjects.is_empty() { verdict.rows.iter().collect() } else { subjects };
        let mut worst = Exit::Holds;
        for (row, (exit, why)) in judged.into_iter().filter_map(|row| Some((row, fault(row)?))) {
            output::complain(&format!("{}: {why}", row.id));
            worst = worst.max(exit);
        }
        Ok(worst)
    }
}

fn fault(row: &RowVerdict) -> Option<(Exit, String)> {
    match (row.status, row.confined) {
        (Status::Failed, _) => {
            Some((Exit::Unmeasured, format!("could not measure: {}", row.reason.as_deref()?)))
        }
        (Status::Ok, None) if row.launch.as_ref().is_some_and(|launch| !launch.remote) => {
            Some((Exit::Unmeasured, "could not measure: no door was decided".into()))
        }
        (_, Some(false)) if row.breaks_declaration() => Some((
            Exit::Broken,
            "nothing was confined: no door that is open without the sandbox is blocked".into(),
        )),
        (_, Some(true)) if row.breaks_declaration() => {
            Some((Exit::Broken, "it is confined, and its row declares that it is not".into()))
        }
        _ => None,
    }
}
