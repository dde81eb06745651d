//! `sandbox-matrix`: seeds a parent host, scans it with and without a sandbox, and judges the difference.

mod attest;
mod commands;
mod gate;
mod host;
mod install;
mod launch;
mod measure;
mod mock;
mod output;
mod own_targets;
mod probe;
mod progress;
mod publish;
mod rows;
mod session;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use sys::control;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    /// Measured, and any policy holds.
    Holds = 0,
    /// A policy is broken, or a row's confinement is not as declared.
    Broken = 1,
    /// Bad input, or could not measure.
    Unmeasured = 2,
}

/// Proves what a sandbox leaves open, with decoys in a throwaway lab
#[derive(Parser)]
#[command(name = "sandbox-matrix", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// The command line's definition, from which completions and the man page are made.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the program.
pub fn run() -> ExitCode {
    seeder::serve_if_asked();
    let exit = Cli::parse().command.run().unwrap_or_else(|error| {
        output::complain(&format!("error: {error:#}"));
        Exit::Unmeasured
    });
    ExitCode::from(if control::interrupted() {
        130
    } else {
        exit as u8
    })
}
