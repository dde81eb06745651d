//! `plan`: the jobs of the scan matrix.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::Exit;
use crate::output::{Listing, count};
use crate::publish::plan::{Job, Plan};

/// The rows of a plan.
#[derive(clap::Args)]
#[group(id = "plan")]
pub struct Selection {
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "A,B",
        help = "Only these rows, as in srt or linux-srt, and the controls of their systems \
                [default: every row]"
    )]
    pub rows: Vec<String>,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How to print the plan
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Listing,
    /// Also append the line jobs=JSON to this file, such as a workflow step's $GITHUB_OUTPUT
    #[arg(long, value_name = "FILE")]
    github_output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let plan = Plan::new(&args.selection.rows)?;
    if let Some(path) = &args.github_output {
        let line = format!("jobs={}\n", serde_json::to_string(&plan.jobs)?);
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    args.format
        .print(&plan, || text(&plan))
        .map(|()| Exit::Holds)
}

fn text(plan: &Plan) -> String {
    let ids = plan
        .jobs
        .iter()
        .map(|job| &job.id)
        .chain(plan.left_out.iter().map(|row| &row.id));
    let width = ids.map(String::len).max().unwrap_or(0);
    let line = |job: &Job| {
        let place = match (job.host, job.root) {
            (true, _) => "--host",
            (_, true) => "root's lab",
            _ => "lab",
        };
        format!(
            "{:width$}  {:12}  {place:10}  {}",
            job.id,
            job.runner,
            job.packages.join(" ")
        )
    };
    let left_out = plan
        .left_out
        .iter()
        .map(|row| format!("{:width$}  left out: {}", row.id, row.reason));
    let total = format!(
        "{}, and {} left out",
        count(plan.jobs.len(), "job"),
        count(plan.left_out.len(), "row")
    );
    let lines = plan.jobs.iter().map(line).chain(left_out).chain([total]);
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}
