//! Commands with which the harness starts itself.

use crate::{Exit, lab, os, session};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build the lab that the environment describes
    #[command(hide = true)]
    InternalLab,
    /// Do the job on standard input, on this host
    #[command(hide = true)]
    InternalSession,
    /// Run a program in the sealed control's sandbox
    #[command(hide = true)]
    Seal {
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::InternalLab => match os::enter_lab(&lab::Spec::from_environment()?)? {},
            Self::InternalSession => session::serve(None).map(|()| Exit::Holds),
            Self::Seal { command } => match os::seal(&command)? {},
        }
    }
}
