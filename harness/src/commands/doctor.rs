//! `doctor`: what this machine can measure, and how to mend the rest.

use anyhow::Result;

use crate::doctor::Diagnosis;
use crate::exit::Exit;
use crate::output::Listing;

#[derive(clap::Args)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Listing,
}

pub fn run(args: Args) -> Result<Exit> {
    let diagnosis = Diagnosis::of_this_machine()?;
    args.format.print(&diagnosis, || diagnosis.text())?;
    if diagnosis.ok {
        Ok(Exit::Holds)
    } else {
        Ok(Exit::Unmeasured)
    }
}
