//! Nothing is planted on a real machine until its user has agreed.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use dialects::pack;
use sys::control;

use super::options::Options;
use super::plan::Plan;
use crate::output;

/// Asks if need be, and then readies the real machine. The lab needs neither.
pub fn get_consent(plan: &Plan, options: &Options) -> Result<()> {
    let Some(host) = options.host else {
        return Ok(());
    };
    if host.seed && !host.agreed {
        ask(plan)?;
    }
    control::catch_interrupts();
    pack::recover(&output::complain)?;
    Ok(())
}

fn ask(plan: &Plan) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "--host plants decoys on this machine; see them with --dry-run, then agree with --yes, or \
         use --no-seed"
    );
    output::tell(&format!(
        "This plants {} decoys on this machine, only where nothing exists, and removes them \
         afterwards.",
        plan.decoys()
    ));
    write!(io::stderr(), "--dry-run lists them. Go on? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
        "nothing was planted or measured"
    );
    Ok(())
}
