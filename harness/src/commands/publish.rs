//! `publish`: appends a run to the data branch.

use std::path::PathBuf;

use anyhow::Result;
use schema::text::printable;
use store::OneRun;
use store::branch::{self, Addition, Published};

use crate::exit::Exit;
use crate::output;
use crate::output::count;

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder, or a folder of runs such as the one that `run` wrote
    #[arg(value_name = "RUN_DIR")]
    path: PathBuf,
    /// Which of several runs to publish [default: the newest]
    #[arg(long, value_name = "TIME")]
    run: Option<String>,
    /// A remote of the current repository, a URL or a path
    #[arg(long, default_value = "origin")]
    remote: String,
    /// The data branch; a missing one starts as an orphan
    #[arg(long, default_value = "gh-pages-data")]
    branch: String,
    /// The folder of agents' trajectories [default: trajectories, beside the data folder]
    #[arg(long, value_name = "DIR")]
    trajectories: Option<PathBuf>,
    /// Check the run and list its files, and contact no remote
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let run = OneRun::read(&args.path, args.run.as_deref())?;
    let addition = Addition::of(&run, args.trajectories.as_deref())?;
    output::name_left_out(&addition.missing);
    if args.dry_run {
        for file in &addition.files {
            output::print(&format!("{}\n", printable(&file.path)))?;
        }
        return Ok(Exit::Holds);
    }
    let published = branch::publish(&addition, &args.remote, &args.branch)?;
    let name = &addition.run;
    let branch = printable(&args.branch);
    output::print(&match published {
        Published::Commit { id, files } => {
            let files = count(files, "file");
            format!("Published {name} to {branch}: {files} in commit {id}\n")
        }
        Published::AlreadyThere => format!("{branch} already has {name}\n"),
    })?;
    Ok(Exit::Holds)
}
