//! `site`: the comparison site, from stored runs.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::output::count;
use crate::{Exit, output, rows, stored};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of <timestamp>/<os>-<row>.json, or an all-reports.json
    #[arg(value_name = "DATA_DIR")]
    data: PathBuf,
    /// Where to write the site
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The folder of agents' trajectories [default: trajectories, beside the data folder]
    #[arg(long, value_name = "DIR")]
    trajectories: Option<PathBuf>,
    /// Where the site will be served, for the links of the feed and the badges
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<String>,
    /// Fail if a report cannot be read, and do not just leave it out
    #[arg(long)]
    strict: bool,
}

fn web_address(url: &str) -> Result<String, &'static str> {
    let rest = url
        .strip_prefix("https://")
        .or_else(|| url.strip_prefix("http://"));
    let plain = |rest: &str| {
        !rest.is_empty()
            && !rest.contains(|letter: char| letter.is_whitespace() || "?#".contains(letter))
    };
    if rest.is_some_and(plain) {
        Ok(url.to_owned())
    } else {
        Err("give a folder's address, as in https://example.org/matrix/")
    }
}

pub fn run(
    Args {
        data,
        out,
        trajectories,
        base_url,
        strict,
    }: Args,
) -> Result<Exit> {
    if let Some(folder) = &trajectories {
        ensure!(
            folder.is_dir(),
            "--trajectories: {} is no folder",
            folder.display()
        );
    }
    let rows = rows::for_site(&rows::built_in()?);
    let built = site::build(
        &data,
        &out,
        &site::Options {
            trajectories,
            base_url,
            strict,
            rows,
        },
    )?;
    stored::name_left_out(&built.left_out, strict)?;
    let (rows, runs, flips) = (
        count(built.rows, "row"),
        count(built.runs, "run"),
        count(built.flips, "flip"),
    );
    output::print(&format!(
        "Built {} from {runs}: {rows}, {flips}\n",
        built.index.display()
    ))
    .map(|()| Exit::Holds)
}
