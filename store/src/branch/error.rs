//! Why a run was not published.

use std::io;

use schema::text::printable;

use crate::error::LeftOut;

/// Why a run was not published. The branch is then as it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the run has no time; name its folder as in 2026-01-05T08-00-00Z")]
    NoTime,
    #[error("nothing was published, since a branch keeps a file for ever:{}", LeftOut::list(.0))]
    Unfit(Vec<LeftOut>),
    #[error("{} is no valid name for a branch", printable(.0))]
    BranchName(String),
    #[error(
        "there is no remote named {} here; give --remote a name, a URL or a path",
        printable(.0)
    )]
    NoSuchRemote(String),
    #[error(
        "{branch} has other content at {}, and nothing is ever rewritten",
        printable(&paths.join(", "))
    )]
    WouldRewrite { branch: String, paths: Vec<String> },
    #[error("cannot make a scratch repository: {0}")]
    Scratch(io::Error),
    #[error("cannot start git, which publish needs: {0}")]
    StartGit(io::Error),
    #[error("cannot wait for git: {0}")]
    WaitForGit(io::Error),
    #[error("git {command} failed:\n  {}", lines.join("\n  "))]
    Git { command: String, lines: Vec<String> },
}
