//! `publish`: appends a run to the data branch.

use std::path::PathBuf;

use anyhow::Result;
use schema::text::printable;
use site::store::OneRun;

use crate::output::count;
use crate::publish::{Addition, Published};
use crate::{Exit, output};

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
    for missing in &addition.missing {
        output::complain(&format!("left out {missing}"));
    }
    let (name, branch) = (&addition.run, printable(&args.branch));
    let result = if args.dry_run {
        addition
            .files
            .iter()
            .map(|file| format!("{}\n", printable(&file.path)))
            .collect()
    } else {
        match addition.publish(&args.remote, &args.branch)? {
            Published::Commit { id, files } => {
                format!(
                    "Published {name} to {branch}: {} in commit {id}\n",
                    count(files, "file")
                )
            }
            Published::AlreadyThere => format!("{branch} already has {name}\n"),
        }
    };
    output::print(&result).map(|()| Exit::Holds)
}
