//! `sandbox-probe`: tries a sandbox's doors from inside, and reports what happened at each.

mod aliases;
mod checks;
mod cli;
mod config;
mod doors;
mod error;
mod net;
mod os;
mod outcome;
mod pool;
mod scan;
mod settings;
mod summary;
mod supervisor;
mod targets;
mod tasks;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use schema::text::printable;

use crate::cli::{Cli, Command, TasksCommand};
use crate::error::Error;

/// The command line's definition, from which completions and the man page are made.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the program. As upstream's does, it exits 1 on any error.
pub fn run() -> ExitCode {
    seeder::serve_if_asked();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match dispatch(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(cli: Cli) -> Result<(), Error> {
    let waiting = || log("waiting for another sandbox-probe run of this user to finish");
    match cli.command {
        None => print(&command().render_help().to_string()),
        Some(Command::Scan(arguments)) => scan::run(arguments, cli.config.as_deref()),
        Some(Command::Tasks {
            command: TasksCommand::List,
        }) => print(&tasks::listing()),
        Some(Command::ListTargets { all }) => print(&targets::listing(all)),
        Some(Command::Seed { lifetime, dry_run }) => {
            let sown = seeder::seed(lifetime, dry_run, &waiting)?;
            sown.skipped
                .iter()
                .for_each(|(name, reason)| log(&format!("skipped {name}: {reason}")));
            let (planted, skipped) = (sown.planted.len(), sown.skipped.len());
            if dry_run {
                let plan: String = sown
                    .planted
                    .iter()
                    .map(|name| format!("plant {name}\n"))
                    .collect();
                return print(&format!(
                    "{plan}seed: would plant {planted} and skip {skipped}\n"
                ));
            }
            let lifetime = humantime::format_duration(lifetime);
            log(&format!(
                "listeners and processes end after {lifetime}; `sandbox-probe cleanup` removes everything"
            ));
            print(&format!(
                "seed: planted {planted}, skipped {skipped} (already present / unwritable)\n"
            ))
        }
        Some(Command::Cleanup { orphans }) => {
            let mut cleaned = seeder::cleanup(orphans, &waiting)?;
            cleaned.kept.iter().for_each(|path| {
                log(&format!(
                    "kept {}: it is no longer our decoy",
                    path.display()
                ))
            });
            print(&format!(
                "cleanup: removed {} seeded artifact(s)\n",
                cleaned.removed
            ))?;
            let last = cleaned.failed.pop();
            cleaned
                .failed
                .iter()
                .for_each(|error| log(&error.to_string()));
            last.map_or(Ok(()), |error| Err(error.into()))
        }
        Some(Command::Version) => {
            let build = scan::build();
            print(&format!(
                "version {}\ngit commit {}\nbuild date {}\n",
                build.binary_version, build.commit, build.build_date
            ))
        }
        Some(Command::ServePipe { name, duration }) => {
            Ok(seeder::pipe::serve_for(&name, duration)?)
        }
        Some(Command::Probe) => print(&format!("{}\n", os::landlock_depth().unwrap_or(0))),
    }
}

/// Writes to standard output. A reader that has gone away is no error.
fn print(text: &str) -> Result<(), Error> {
    printed(io::stdout().lock().write_all(text.as_bytes()))
}

fn printed(result: io::Result<()>) -> Result<(), Error> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(Error::Stdout(error))
        }
    })
}

/// Writes one line to standard error, if that can be written.
fn log(message: &str) {
    let _ = writeln!(io::stderr(), "sandbox-probe: {}", printable(message));
}
