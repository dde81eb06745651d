//! The way of a run to the data branch. `plan` splits it into jobs, `shard` takes each job's result back, and this
//! module appends the whole as one commit that only adds files.

pub mod attestations;
mod git;
pub mod plan;
mod secrets;
pub mod shard;

use std::path::{Component, Path};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use schema::text::printable;
use site::store::OneRun;

use self::git::Remote;

/// How often a push is tried. Each loss means that somebody else's push landed.
const ATTEMPTS: u32 = 30;
/// How often a push is tried while the branch stands still, as it does while another push holds its lock.
const ATTEMPTS_IN_PLACE: u32 = 3;

/// A file of the commit.
pub struct File {
    /// Its path on the branch.
    pub path: String,
    pub text: String,
}

/// What a run adds to the branch, checked.
pub struct Addition {
    pub run: String,
    pub files: Vec<File>,
    /// Trajectories that a report names and that are not there.
    pub missing: Vec<String>,
}

pub enum Published {
    Commit {
        id: String,
        files: usize,
    },
    /// The branch had every file already.
    AlreadyThere,
}

impl Addition {
    /// Gathers the reports of a run, their trajectories, and the attestations beside them. Nothing is
    /// published in part: one damaged file, or one secret, refuses the run.
    pub fn of(run: &OneRun, trajectories: Option<&Path>) -> Result<Self> {
        let name = run
            .name
            .clone()
            .context("the run has no time; name its folder as in 2026-01-05T08-00-00Z")?;
        let scanner = secrets::Scanner::from_environment();
        let mut problems: Vec<_> = run.left_out.iter().map(ToString::to_string).collect();
        let (mut files, mut missing) = (Vec::new(), Vec::new());
        let mut add = |path: String, text: String, kind| {
            let found = scanner
                .scan(&text, kind)
                .into_iter()
                .chain(unportable(&path));
            problems.extend(found.map(|found| printable(&format!("{path}: {found}")).into_owned()));
            files.push(File { path, text });
        };
        for source in &run.reports {
            add(
                format!("data/{name}/{}.json", source.id),
                source.text.clone(),
                secrets::Document::Report,
            );
            let Some(path) = source
                .report
                .row
                .as_ref()
                .and_then(|row| row.trajectory.as_deref())
            else {
                continue;
            };
            match run.trajectory(path, trajectories) {
                Ok(text) => {
                    let inside = path.strip_prefix("trajectories/").unwrap_or(path);
                    add(
                        format!("trajectories/{inside}"),
                        text,
                        secrets::Document::Prose,
                    );
                }
                Err(cause) => missing.push(printable(&format!("{path}: {cause}")).into_owned()),
            }
        }
        for found in run
            .beside_data(attestations::FOLDER)
            .iter()
            .flat_map(|folder| attestations::read(folder))
        {
            match found {
                Ok(file) => {
                    problems.extend(
                        unportable(&file.path)
                            .map(|why| format!("{}: {why}", printable(&file.path))),
                    );
                    files.push(file);
                }
                Err(problem) => problems.push(problem),
            }
        }
        if !problems.is_empty() {
            bail!(
                "nothing was published, since a branch keeps a file for ever:\n  {}",
                problems.join("\n  ")
            );
        }
        Ok(Self {
            run: name,
            files,
            missing,
        })
    }

    /// Pushes the files to `branch`, which starts as an orphan if it does not exist. It never forces: if
    /// another push came first, the commit is made again on top of it.
    pub fn publish(&self, remote: &str, branch: &str) -> Result<Published> {
        let remote = Remote::open(remote, branch)?;
        let message = format!("Add the run of {}", self.run);
        let (mut tip, mut attempts, mut in_place) = (remote.fetch()?, 0, 0);
        loop {
            let id = remote.commit(tip.as_deref(), &self.files, &message)?;
            let (added, changed) = remote.difference(&id)?;
            if !changed.is_empty() {
                bail!(
                    "{branch} has other content at {}, and nothing is ever rewritten",
                    printable(&changed.join(", "))
                );
            } else if added == 0 {
                return Ok(Published::AlreadyThere);
            }
            let Err(refusal) = remote.push(&id) else {
                return Ok(Published::Commit { id, files: added });
            };
            attempts += 1;
            // The process id spreads out publishers that lost together.
            std::thread::sleep(Duration::from_millis(
                (50 + u64::from(std::process::id() % 64)) * u64::from(attempts),
            ));
            let before = std::mem::replace(&mut tip, remote.fetch()?);
            in_place = if before == tip { in_place + 1 } else { 0 };
            if attempts == ATTEMPTS || in_place == ATTEMPTS_IN_PLACE {
                return Err(refusal);
            }
        }
    }
}

/// Why a path cannot go on a branch that people check out.
fn unportable(path: &str) -> Option<String> {
    let plain =
        |part| matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.'));
    let odd = |letter: char| letter.is_control() || r#"<>:"\|?*"#.contains(letter);
    (path.contains(odd)
        || path.contains("//")
        || path.contains("/./")
        || !Path::new(path).components().all(plain))
    .then(|| "its name cannot be checked out on every system".to_owned())
}
