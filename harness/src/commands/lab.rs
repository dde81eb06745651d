//! `lab`: any command, in a fresh lab.

use std::path::PathBuf;

use anyhow::Context;
use lab::{Builder, Payload};
use schema::manifest::Destination;
use sys::control;

use super::flags;
use crate::exit::Exit;
use crate::probe;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    extras: flags::Extras,
    /// Bring this folder in writable. What the command writes there is real, and stays
    #[arg(long, value_name = "DIR")]
    writable: Vec<PathBuf>,
    /// Have the stand-in internet answer for this host too (port 443 unless given)
    #[arg(long, value_name = "HOST[:PORT]")]
    egress: Vec<Destination>,
    /// The command. sandbox-probe and sandbox-matrix are on its PATH
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut lab = Builder::neutral(probe::find().ok().as_deref())?;
    // A harness that is run in this lab finds the pinned tools that were brought in.
    lab.set("SANDBOX_MATRIX_TOOLS", &format!("{}/tools", lab::PREFIX));
    lab.bring_extras(&args.extras.into())?;
    for folder in &args.writable {
        lab.bring_writable(folder, None)?;
    }
    let command = lab.bring_command(&args.command)?;
    lab.set_lab_variables();
    let spec = lab.finish(Payload::Command(command), args.egress);
    Err(control::replace_with(&mut spec.command()?)).context("cannot start the lab")
}
