//! `install`: the pinned tools of the chosen rows, and nono's packs.

use std::time::Instant;

use anyhow::Context;
use dialects::Tool;
use dialects::pack;
use dialects::tools::nono::Profile;
use rayon::prelude::*;

use super::flags;
use crate::progress::Progress;
use crate::{Exit, install, output, rows};

/// Most of an install is waiting for the network.
const AT_ONCE: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: flags::Rows,
    /// Install nono, and fetch the registry packs that this profile is or extends, such as nolabs-ai/codex
    #[arg(long, value_name = "PROFILE")]
    pack: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cache = dialects::tool::cache()
        .context("there is no cache folder; set SANDBOX_MATRIX_TOOLS or HOME")?;
    let profiles = args
        .pack
        .iter()
        .map(|profile| profile.parse::<Profile>())
        .collect::<Result<Vec<_>, _>>()?;
    let selection = args.rows.selection()?;
    let rows = if selection.is_open() && !profiles.is_empty() {
        Vec::new()
    } else {
        selection.load()?
    };
    let nono = dialects::tool::named("nono")
        .filter(|nono| !profiles.is_empty() && nono.missing().is_some());
    let used = |tool: &&Tool| {
        rows.iter()
            .flat_map(rows::Row::tools)
            .chain(nono)
            .any(|used| used.name == tool.name)
    };
    let (pinned, others): (Vec<_>, Vec<_>) = dialects::tool::all()
        .iter()
        .filter(used)
        .partition(|tool| tool.package.is_some());
    let absent: Vec<_> = pinned
        .iter()
        .filter(|tool| tool.pinned().is_none())
        .collect();

    let label = |tool: &Tool| {
        format!(
            "{} {}",
            tool.name,
            tool.version.as_deref().unwrap_or_default()
        )
    };
    if !absent.is_empty() {
        let labels: Vec<_> = absent.iter().map(|tool| label(tool)).collect();
        output::tell(&format!("Installing {}", labels.join(", ")));
    }
    let progress = Progress::doing("installing", absent.len());
    let install = |tool: &&&Tool| {
        let (label, started) = (label(tool), Instant::now());
        progress.begin(&label);
        let result = install::install(tool);
        progress.end(
            &label,
            if result.is_ok() {
                "installed"
            } else {
                "failed"
            },
            started.elapsed(),
        );
        result
            .err()
            .map(|error| format!("cannot install {label}: {error:#}"))
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(AT_ONCE)
        .build()?;
    let failures: Vec<_> = pool.install(|| {
        absent
            .par_iter()
            .with_max_len(1)
            .filter_map(install)
            .collect()
    });
    drop(progress);

    failures
        .iter()
        .for_each(|failure| output::complain(failure));
    let ready: Vec<_> = pinned
        .iter()
        .filter(|tool| tool.pinned().is_some())
        .collect();
    for missing in ready
        .iter()
        .copied()
        .chain(&others)
        .filter_map(|tool| tool.missing())
    {
        output::tell(&format!("Left to you: {missing}"));
    }
    if profiles.is_empty() || !pinned.is_empty() {
        output::print(&format!(
            "{} of {} pinned tools are in {}\n",
            ready.len(),
            pinned.len(),
            cache.display()
        ))?;
    }
    for pack in pack::fetch(profiles.iter().flat_map(Profile::pack_ids).collect())? {
        output::print(&format!("The pack {pack} is in {}\n", cache.display()))?;
    }
    Ok(if failures.is_empty() {
        Exit::Holds
    } else {
        Exit::Unmeasured
    })
}
