//! `gather`: one run, from the results of the planned jobs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use schema::row::Status;
use schema::text::printable;
use store::attestations;

use super::plan::Selection;
use crate::exit::Exit;
use crate::output::{self, count};
use crate::publish::plan::Plan;
use crate::publish::shard::Shard;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds each job's `run --out` as <os>-<row>/, and any attestations/
    #[arg(value_name = "SHARDS_DIR")]
    shards: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Where to write data/, trajectories/ and attestations/
    #[arg(long, value_name = "DIR", default_value = "sandbox-results")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    let plan = Plan::new(&args.selection.rows)?;
    let shards = &args.shards;
    ensure!(shards.is_dir(), "{} is no folder", shards.display());
    let folder = store::new_run_folder(&args.out)?;
    let run = folder.file_name().unwrap_or_default().to_string_lossy();

    let mut failed = 0;
    for job in &plan.jobs {
        let shard = Shard::collect(&plan, job, &shards.join(&job.id), &run);
        for remark in &shard.remarks {
            complain(&job.id, remark);
        }
        if let Some(row) = &shard.report.row
            && row.status != Status::Ok
        {
            let reason = row.reason.as_deref().unwrap_or("it gives no reason");
            complain(&job.id, &format!("{}: {reason}", row.status));
            failed += 1;
        }
        store::write_report(&folder, &job.id, &shard.report)?;
        if let Some(trajectory) = &shard.trajectory {
            trajectory.write(&args.out)?;
        }
    }
    let attested = copy_attestations(shards, &args.out)?;

    output::print(&format!(
        "Gathered {}: {}, of which {failed} failed, and {}\n",
        folder.display(),
        count(plan.jobs.len(), "row"),
        count(attested, "attestation"),
    ))?;
    Ok(Exit::Holds)
}

/// Copies those that are fit to publish, and says how many that were.
fn copy_attestations(shards: &Path, out: &Path) -> Result<usize> {
    let found = attestations::read_for_branch(&shards.join(attestations::FOLDER));
    output::name_left_out(&found.left_out);
    for file in &found.usable {
        file.write(out)?;
    }
    Ok(found.usable.len())
}

fn complain(id: &str, message: &str) {
    output::complain(&printable(&format!("{id}: {message}")));
}
