//! `gather`: one run, from the results of the planned jobs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use schema::row::Status;
use schema::text::printable;

use crate::output::{self, count};
use crate::publish::shard::Shard;
use crate::publish::{attestations, plan};
use crate::{Exit, stored};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds each job's `run --out` as <os>-<row>/, and any attestations/
    #[arg(value_name = "SHARDS_DIR")]
    shards: PathBuf,
    #[command(flatten)]
    plan: plan::Options,
    /// Where to write data/, trajectories/ and attestations/
    #[arg(long, value_name = "DIR", default_value = "sandbox-results")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    let plan = args.plan.plan()?;
    ensure!(
        args.shards.is_dir(),
        "{} is no folder",
        args.shards.display()
    );
    let folder = stored::new_run_folder(&args.out.join("data"))?;
    let run = folder.file_name().unwrap_or_default().to_string_lossy();
    let complain =
        |id: &str, message: &str| output::complain(&printable(&format!("{id}: {message}")));
    let mut failed = 0;
    for job in &plan.jobs {
        let shard = Shard::collect(&plan, job, &args.shards.join(&job.id), &run);
        shard
            .remarks
            .iter()
            .for_each(|remark| complain(&job.id, remark));
        if let Some(row) = shard
            .report
            .row
            .as_ref()
            .filter(|row| row.status != Status::Ok)
        {
            complain(
                &job.id,
                &format!(
                    "failed: {}",
                    row.reason.as_deref().unwrap_or("it gives no reason")
                ),
            );
            failed += 1;
        }
        stored::write_report(&folder, &job.id, &shard.report)?;
        shard
            .trajectory
            .iter()
            .try_for_each(|file| stored::write(&args.out.join(&file.path), &file.text))?;
    }
    let mut attested = 0;
    for found in attestations::read(&args.shards.join(attestations::FOLDER)) {
        match found {
            Ok(file) => {
                stored::write(&args.out.join(&file.path), &file.text).map(|()| attested += 1)?
            }
            Err(problem) => output::complain(&format!("left out {problem}")),
        }
    }
    let (rows, attested) = (
        count(plan.jobs.len(), "row"),
        count(attested, "attestation"),
    );
    output::print(&format!(
        "Gathered {}: {rows}, of which {failed} failed, and {attested}\n",
        folder.display()
    ))?;
    Ok(Exit::Holds)
}
