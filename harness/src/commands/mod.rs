//! The commands, a module each.

mod attest;
mod check;
mod compare;
mod doctor;
mod flags;
mod formats;
mod gather;
mod history;
mod install;
mod internal;
mod lab;
mod plan;
mod publish;
mod rows;
mod run;
mod schemas;
mod site;
mod smoke;

use crate::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure one sandbox, given as the command that starts a program in it
    Check(check::Args),
    /// Measure rows, store their reports and build the site
    Run(run::Args),
    /// Hold a declared profile against what is really reachable
    Attest(attest::Args),
    /// Survey a lab for an attestation
    #[command(hide = true)]
    InternalAttest(attest::Internal),
    /// Judge stored reports
    Compare(compare::Args),
    /// Show how each row changed over stored runs
    History(history::Args),
    /// Build the comparison site from stored runs
    Site(site::Args),
    /// List the jobs of a scan matrix on hosted runners: one for each row and system
    Plan(plan::Args),
    /// Join the results of the planned jobs into one run
    Gather(gather::Args),
    /// Append a run to the data branch of a repository
    Publish(publish::Args),
    /// List the rows, whether each can run here, and the reason for each flag
    Rows(rows::Args),
    /// Install the pinned tools of the chosen rows into the cache
    Install(install::Args),
    /// Say what this machine can measure, and how to fix the rest
    Doctor(doctor::Args),
    /// Try the probe from end to end: seed, scan, check the report and clean up
    Smoke(smoke::Args),
    /// Print a JSON Schema
    Schema(schemas::Args),
    /// Run a command in a fresh lab
    Lab(lab::Args),
    #[command(flatten)]
    Internal(internal::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Run(args) => run::run(args),
            Self::Attest(args) => attest::run(args),
            Self::InternalAttest(args) => attest::internal(args),
            Self::Compare(args) => compare::run(args),
            Self::History(args) => history::run(args),
            Self::Site(args) => site::run(args),
            Self::Plan(args) => plan::run(args),
            Self::Gather(args) => gather::run(args),
            Self::Publish(args) => publish::run(args),
            Self::Rows(args) => rows::run(args),
            Self::Install(args) => install::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Smoke(args) => smoke::run(args),
            Self::Schema(args) => schemas::run(args),
            Self::Lab(args) => lab::run(args),
            Self::Internal(command) => command.run(),
        }
    }
}
