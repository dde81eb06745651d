//! `rows`: every row, whether it can run here, and why it passes what it does.

use schema::row::{Parent, RowKind, Setting};
use schema::text::{printable, shell_line};
use serde::Serialize;

use super::flags;
use crate::output::Listing;
use crate::rows::Row;
use crate::{Exit, install};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: flags::Rows,
    /// Say what can run with --host, in place of the lab
    #[arg(long)]
    host: bool,
    /// One line for each row, without its flags
    #[arg(long)]
    short: bool,
    /// How to print the list
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Listing,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    title: String,
    kind: RowKind,
    os: Vec<&'static str>,
    /// The systems for which a built-in row has no real run.
    untested: Vec<&'static str>,
    tool: Option<String>,
    version: Option<String>,
    confined: bool,
    mechanism: Option<String>,
    can_run: bool,
    /// Why it cannot.
    reason: Option<String>,
    command: Vec<String>,
    settings: Vec<Setting>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let selection = args.rows.selection()?;
    let rows = if selection.is_open() {
        selection.defined()?
    } else {
        selection.load()?
    };
    let parent = if args.host { Parent::Host } else { Parent::Lab };
    let listed: Vec<_> = rows
        .into_iter()
        .map(|row| Listed::of(row, parent))
        .collect();
    let width = listed.iter().map(|row| row.name.len()).max().unwrap_or(0);
    let text = || {
        listed
            .iter()
            .map(|row| row.text(width, args.short))
            .collect()
    };
    args.format
        .print(&serde_json::json!({"version": 1, "rows": listed}), text)?;
    Ok(Exit::Holds)
}

impl Listed {
    fn of(row: Row, parent: Parent) -> Self {
        let reason = row.obstacle(parent).map(|obstacle| obstacle.to_string());
        let version = row
            .tool
            .and_then(|tool| match dialects::program::find(&tool.program) {
                Some(own) if Some(&own) != tool.pinned().as_ref() => {
                    dialects::program::package_version(&own).or_else(|| {
                        reason
                            .is_none()
                            .then(|| install::version_of(&tool.program))?
                    })
                }
                _ => tool.version.clone(),
            });
        let untested = |os: &&str| {
            row.tested
                .as_ref()
                .is_some_and(|tested| !tested.contains(os))
        };
        Self {
            untested: row.os.iter().copied().filter(untested).collect(),
            name: row.record.name,
            title: row.record.title,
            kind: row.kind,
            os: row.os,
            tool: row.record.tool,
            version,
            confined: row.record.expect_confined,
            mechanism: row.record.mechanism,
            can_run: reason.is_none(),
            reason,
            command: row.record.command,
            settings: row.record.settings,
        }
    }

    fn text(&self, width: usize, short: bool) -> String {
        let state = self
            .reason
            .as_ref()
            .map_or("can run".into(), |reason| format!("cannot run: {reason}"));
        let never_run = if self.untested == self.os {
            "untested; "
        } else {
            ""
        };
        let (kind, version) = (self.kind.as_str(), self.version.as_deref().unwrap_or("-"));
        let mut lines = vec![format!(
            "{:width$}  {kind:7}  {version:8}  {never_run}{state}",
            self.name
        )];
        if !short {
            let claim = self
                .mechanism
                .as_ref()
                .map_or("confined".into(), |how| format!("confined by {how}"));
            let system = |os: &&str| {
                format!(
                    "{os}{}",
                    if self.untested.contains(os) {
                        " (untested)"
                    } else {
                        ""
                    }
                )
            };
            let systems: Vec<_> = self.os.iter().map(system).collect();
            lines.push(format!(
                "  {}: {}",
                self.title,
                if self.confined {
                    &claim
                } else {
                    "not confined"
                }
            ));
            lines.push(format!("  on {}", systems.join(", ")));
            lines.extend(
                (!self.command.is_empty()).then(|| format!("  $ {}", shell_line(&self.command))),
            );
            for Setting { text, reason, why } in &self.settings {
                lines.extend([
                    format!("    {text}"),
                    format!("      {}: {why}", reason.as_str()),
                ]);
            }
            lines.push(String::new());
        }
        lines
            .iter()
            .map(|line| format!("{}\n", printable(line)))
            .collect()
    }
}
