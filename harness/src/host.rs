//! `--host`: measuring on the real machine, with the user's consent.

use std::io::{self, IsTerminal, Write};
use std::net::ToSocketAddrs;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use dialects::pack;
use schema::manifest::{DEFAULT_EGRESS_HOST, Destination};
use schema::registry::{Kind, Plant};
use schema::row::Parent;
use schema::text::printable;
use schema::{Category, Op};
use seeder::{Action, Plan, Request, Wanted};
use sys::control;

use crate::output;

#[derive(clap::Args)]
#[group(id = "real-host")]
pub struct Options {
    /// Use this machine in place of the lab. Decoys go only where nothing exists, and are removed afterwards
    #[arg(long)]
    pub host: bool,
    /// With --host: do not ask before planting
    #[arg(long, short)]
    pub yes: bool,
    /// With --host: show what would be planted and measured, and do nothing
    #[arg(long, requires = "host")]
    pub dry_run: bool,
    /// With --host: plant no decoys, and measure only what exists
    #[arg(long, requires = "host")]
    no_seed: bool,
    /// With --host: do not try the default outside host, google.com
    #[arg(long)]
    offline: bool,
}

impl Options {
    pub fn request(&self, targets: &[Wanted], egress: &[Destination]) -> Request {
        let mut request = Request {
            parent: if self.host { Parent::Host } else { Parent::Lab },
            seed: !self.no_seed,
            targets: targets.to_vec(),
            not_counted: Vec::new(),
        };
        // A user who names destinations has said where this machine may dial.
        let default = Destination {
            host: DEFAULT_EGRESS_HOST.into(),
            port: 443,
        };
        for destination in egress
            .iter()
            .chain((self.host && !self.offline && egress.is_empty()).then_some(&default))
        {
            let mut wanted = vec![Wanted::remote(destination)];
            if self.host && destination.host.parse::<std::net::IpAddr>().is_err() {
                wanted.push(Wanted::new(
                    &destination.host,
                    Kind::Remote,
                    vec![(Op::Resolve, Category::NetEgress)],
                    Plant::Never,
                ));
            }
            for wanted in wanted {
                request.targets.retain(|known| {
                    known.name != wanted.name || (!self.host && known.kind == Kind::Remote)
                });
                if request
                    .targets
                    .iter()
                    .all(|known| known.name != wanted.name)
                {
                    request.targets.push(wanted);
                }
            }
        }
        request
    }

    /// Shows the plan or asks for consent, as the options say. False means that there is nothing more to do.
    pub fn may_proceed(&self, request: &Request) -> Result<bool> {
        if !self.host {
            return Ok(lab::require_lab().map(|()| true)?);
        }
        let plan = Plan::new(request);
        if self.dry_run {
            return output::print(&describe(&plan)).map(|()| false);
        }
        if request.seed && !self.yes {
            if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
                bail!(
                    "--host plants decoys on this machine; see them with --dry-run, then agree with --yes, or use --no-seed"
                );
            }
            let count = plan
                .targets
                .iter()
                .filter(|target| matches!(target.action, Action::Plant | Action::Watch))
                .count();
            output::tell(&format!(
                "This plants {count} decoys on this machine, only where nothing exists, and removes them afterwards."
            ));
            write!(io::stderr(), "--dry-run lists them. Go on? [y/N] ")?;
            let mut answer = String::new();
            io::stdin().read_line(&mut answer)?;
            ensure!(
                ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()),
                "nothing was planted or measured"
            );
        }
        control::catch_interrupts();
        pack::recover(&output::complain)?;
        Ok(true)
    }
}

fn describe(plan: &Plan) -> String {
    let line = |target: &seeder::Planned| {
        let (verb, detail) = match &target.action {
            Action::Plant => ("plant", ""),
            Action::Watch => (
                "watch",
                "the probe tries to create a file here, which is then removed",
            ),
            Action::Measure => ("measure", "real; opened or dialled, never read or changed"),
            Action::Stub => (
                "stub",
                "an empty file, as sandboxes leave behind; not touched",
            ),
            Action::Skip(reason) => ("skip", reason.as_str()),
        };
        let detail = if detail.is_empty() {
            String::new()
        } else {
            format!("  ({detail})")
        };
        format!("{verb:8}{}{detail}\n", printable(&target.wanted.name))
    };
    let mut lines: Vec<_> = plan
        .targets
        .iter()
        .map(|target| (matches!(target.action, Action::Skip(_)), line(target)))
        .collect();
    lines.sort_by(|a, b| (a.0, &b.1[..8]).cmp(&(b.0, &a.1[..8])));
    let stage = "The probe is staged in a hidden folder in the working folder, which is removed too. Nothing was changed.\n";
    lines.into_iter().map(|(_, line)| line).collect::<String>() + stage
}

/// Resolves real destinations here on the parent, so that a sandbox without DNS still has an address to try.
pub fn resolve(request: &mut Request) {
    let real = |wanted: &&mut Wanted| wanted.kind == Kind::Remote && wanted.plant != Plant::Lab;
    for wanted in request.targets.iter_mut().filter(real) {
        let found = (wanted.host_and_port().0, 0).to_socket_addrs();
        wanted.addresses = found
            .into_iter()
            .flatten()
            .map(|address| address.ip())
            .collect();
    }
}

/// The harness itself, on this machine, with one of its internal commands.
pub fn own_command(name: &str) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(name);
    Ok(command)
}
