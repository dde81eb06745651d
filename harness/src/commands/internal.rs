//! Commands with which the harness starts itself.

use std::io::ErrorKind;

use lab::{Entered, Payload, Spec};

use crate::{Exit, output, session};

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
            Self::InternalLab => run_payload(&Spec::from_environment()?),
            Self::InternalSession => session::serve(None).map(|()| Exit::Holds),
            Self::Seal { command } => match lab::seal(&command)? {},
        }
    }
}

fn run_payload(spec: &Spec) -> anyhow::Result<Exit> {
    match lab::enter(spec) {
        Ok(Entered::Caller(stand_in)) => session::serve(Some(stand_in)).map(|()| Exit::Holds),
        Ok(Entered::Command(mut command)) => {
            let error = sys::control::replace_with(&mut command);
            let program = command.get_program().display();
            output::complain(&format!(
                "cannot run {program} in the lab: {error}; --expose brings in more"
            ));
            // As a shell would.
            let is_missing = error.kind() == ErrorKind::NotFound;
            std::process::exit(if is_missing { 127 } else { 126 })
        }
        Err(error) if matches!(spec.payload, Payload::Caller) => {
            session::answer::<()>(Err(error.into())).map(|()| Exit::Unmeasured)
        }
        Err(error) => Err(error.into()),
    }
}
