//! Why a pack could not be fetched, installed or taken back.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use schema::text::printable;
use seeder::snapshot::LeftChanged;

use super::id::{BadId, Id};
use crate::obstacle::Obstacle;

pub(super) const MAX_PACKS: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    BadId(#[from] BadId),
    #[error(transparent)]
    Obstacle(#[from] Obstacle),
    #[error(transparent)]
    Seeder(#[from] seeder::Error),
    #[error("there is no cache folder; set SANDBOX_MATRIX_TOOLS or HOME")]
    NoCache,
    #[error("there is no home folder to install a pack into")]
    NoHome,
    #[error("the pack {0} has not been fetched; fetch it with `sandbox-matrix install --pack {0}`")]
    NotFetched(Id),
    #[error("the profile extends more than {MAX_PACKS} packs")]
    TooMany,
    #[error("cannot {operation} {}: {cause}", path.display())]
    File {
        operation: &'static str,
        path: PathBuf,
        cause: String,
    },
    #[error("cannot start nono: {0}")]
    Start(io::Error),
    #[error("nono failed ({status})\n{said}")]
    Failed { status: ExitStatus, said: String },
    #[error("nono recorded no version")]
    NoVersion,
    #[error("cannot listen on loopback: {0}")]
    Listen(io::Error),
    #[error("cannot fetch the pack {id}: {cause}")]
    Fetch { id: Id, cause: Box<Self> },
    #[error("cannot install the pack {id}: {cause}")]
    Install { id: Id, cause: Box<Self> },
    #[error("cannot remove {}: {cause}", id.key)]
    Remove { id: Id, cause: Box<Self> },
    #[error("the fetched pack is damaged; fetch {id} again: {cause}")]
    Damaged { id: Id, cause: String },
    #[error("cannot tell what the pack {id} would change: its wiring has {what}")]
    UnknownWiring { id: Id, what: String },
    #[error("the snapshot in your home folder names no pack")]
    EmptySnapshot,
    #[error(
        "these files are not as they were before the pack {id} was installed:{}",
        listing(files, cause.as_deref())
    )]
    LeftChanged {
        id: Id,
        files: Vec<LeftChanged>,
        cause: Option<Box<Self>>,
    },
    /// The work failed, and so did taking the packs back.
    #[error("{work}\n{clean_up}")]
    Both { work: String, clean_up: Box<Self> },
}

impl Error {
    /// Whether a user's files are left changed, which they must hear of even after an interrupt.
    pub fn left_files_changed(&self) -> bool {
        if let Self::Both { clean_up, .. } = self {
            return clean_up.left_files_changed();
        }
        matches!(self, Self::LeftChanged { .. })
    }

    /// For `map_err`.
    pub(super) fn file<E: ToString>(
        operation: &'static str,
        path: &Path,
    ) -> impl FnOnce(E) -> Self {
        move |cause| Self::File {
            operation,
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

fn listing(files: &[LeftChanged], cause: Option<&Error>) -> String {
    let mut text = String::new();
    for file in files {
        let mut line = file.path.display().to_string();
        if let Some(copy) = &file.copy {
            line += &format!(" (it was as in {})", copy.display());
        }
        text += &format!("\n  {}", printable(&line));
    }
    if let Some(cause) = cause {
        text += &format!("\n{cause}");
    }
    text
}
