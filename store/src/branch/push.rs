//! Appends to the branch, beside others who do the same.

use std::time::Duration;

use super::addition::Addition;
use super::error::Error;
use super::git::Remote;

/// How often a push is tried. Each loss means that somebody else's push landed.
const ATTEMPTS: u32 = 30;
/// How often a push is tried while the branch stands still, as it does while another push holds
/// its lock.
const ATTEMPTS_IN_PLACE: u32 = 3;

/// What became of a run.
pub enum Published {
    Commit {
        id: String,
        files: usize,
    },
    /// The branch had every file already.
    AlreadyThere,
}

/// Pushes the files to `branch`, which starts as an orphan if it does not exist. It never forces:
/// if another push came first, the commit is made again on top of it.
pub fn publish(addition: &Addition, remote: &str, branch: &str) -> Result<Published, Error> {
    let remote = Remote::open(remote, branch)?;
    let message = format!("Add the run of {}", addition.run);
    let mut tip = remote.fetch()?;
    let mut attempts = 0;
    let mut in_place = 0;
    loop {
        let id = remote.commit(tip.as_deref(), &addition.files, &message)?;
        let paths = remote.rewritten_by(&id)?;
        if !paths.is_empty() {
            let branch = branch.to_owned();
            return Err(Error::WouldRewrite { branch, paths });
        }
        let files = remote.added_by(&id)?.len();
        if files == 0 {
            return Ok(Published::AlreadyThere);
        }
        let Err(refusal) = remote.push(&id) else {
            return Ok(Published::Commit { id, files });
        };
        attempts += 1;
        std::thread::sleep(pause() * attempts);
        let before = std::mem::replace(&mut tip, remote.fetch()?);
        in_place = if before == tip { in_place + 1 } else { 0 };
        if attempts == ATTEMPTS || in_place == ATTEMPTS_IN_PLACE {
            return Err(refusal);
        }
    }
}

/// The process id spreads out publishers that lost together.
fn pause() -> Duration {
    Duration::from_millis(50 + u64::from(std::process::id() % 64))
}
