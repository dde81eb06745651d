//! A measurement from end to end, as `check` and `run` make it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::exit::Exit;
use crate::gate::{self, Gate};
use crate::measure::{self, Measured, Subject};
use crate::output;

/// All that the command line asked for.
pub struct Pipeline {
    /// The controls, and then the sandboxes.
    pub subjects: Vec<Subject>,
    pub measure: measure::Options,
    pub gate: gate::Options,
    pub keep: Keep,
}

/// What is written to disk.
pub enum Keep {
    Nothing,
    /// The reports, under this folder.
    Reports(PathBuf),
    /// The reports, the trajectories and a site that describes `rows`, all under `out`.
    Everything {
        out: PathBuf,
        rows: Vec<site::DefinedRow>,
    },
}

impl Pipeline {
    pub fn run(self) -> Result<Exit> {
        // The rules are read first, so that a mistake in them costs no measurement.
        let gate = Gate::open(self.gate)?;
        let plan = measure::Plan::new(&self.measure, gate.targets())?;
        if self.measure.is_dry_run() {
            output::print(&plan.describe())?;
            return Ok(Exit::Holds);
        }
        measure::get_consent(&plan, &self.measure)?;

        let mut rows = measure::each(&self.subjects, &plan, &self.measure)?;
        let kept = self.keep.write(&mut rows);

        // The result is shown even if it could not be stored.
        let judged = measure::judge(&rows);
        let exit = gate.decide(&judged)?;
        output::tell(&kept?);
        Ok(exit)
    }
}

impl Keep {
    /// Writes the files, and gives the lines that tell the user where they are.
    fn write(self, measured: &mut [Measured]) -> Result<String> {
        match self {
            Self::Nothing => Ok(String::new()),
            Self::Reports(out) => write_reports(&out, measured).map(|_| String::new()),
            Self::Everything { out, rows } => {
                // A report names its trajectory, and is worth keeping without it.
                let trajectories = write_trajectories(&out, measured);
                let reports = write_reports(&out, measured)?;
                let site = write_site(&out, rows)?;
                trajectories?;
                Ok(format!(
                    "Reports: {}\nSite:    {}",
                    reports.display(),
                    site.display()
                ))
            }
        }
    }
}

fn write_reports(out: &Path, measured: &[Measured]) -> Result<PathBuf> {
    let stored = measured.iter().filter(|row| row.is_worth_storing());
    let reports = stored.map(|row| (row.id.to_string(), &row.report));
    Ok(store::write_run(out, reports)?)
}

fn write_trajectories(out: &Path, measured: &mut [Measured]) -> Result<()> {
    for row in measured {
        let (Some(record), Some(trajectory)) = (&mut row.report.row, &row.trajectory) else {
            continue;
        };
        let name = store::write_trajectory(out, &row.id.to_string(), trajectory)?;
        if let Some(reason) = &mut record.reason {
            *reason += &format!("; see {name}");
        }
        record.trajectory = Some(name);
    }
    Ok(())
}

/// Gives the path of the site's first page.
fn write_site(out: &Path, rows: Vec<site::DefinedRow>) -> Result<PathBuf> {
    let site = out.join("site");
    let options = site::Options {
        rows,
        ..site::Options::default()
    };
    site::build(&out.join("data"), &site, &options).context("cannot build the site")?;
    Ok(site.join("index.html"))
}
