//! The seed record: a private list of everything planted, written before each step is taken.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use schema::text::TextError;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::step::{Journal, Step};
use crate::{disk, upstream};

/// The record's format. A later release reads every earlier one.
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Planted by `sandbox-probe seed`, so it stays until `cleanup`. Others end with their run.
    pub standing: bool,
    pub step: Step,
}

/// The file. Upstream's keys stand beside ours, for its readers.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    steps: &'a [Entry],
    #[serde(flatten)]
    upstream: upstream::Record,
}

/// What a clean-up did.
#[derive(Debug, Default)]
pub struct Cleaned {
    /// The number of decoys removed.
    pub removed: usize,
    /// Paths left alone because what is there now is not provably ours.
    pub kept: Vec<PathBuf>,
    /// What could not be removed. It stays in the record for the next clean-up.
    pub failed: Vec<Error>,
}

/// The record, held under this user's lock so that two runs never overlap.
pub struct Record {
    /// The file and the lock. A lab has neither, since it ends as a whole.
    stored: Option<Stored>,
    entries: Vec<Entry>,
    standing: bool,
}

struct Stored {
    path: PathBuf,
    _lock: Lock,
}

/// One of this user's locks.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Takes the lock named `what`, calling `waiting` if another run has it.
    pub fn take(what: &str, waiting: &dyn Fn()) -> Result<Self, Error> {
        let path =
            std::env::temp_dir().join(format!("sandbox-probe-{what}.{}.lock", sys::user_id()));
        match disk::lock(&path, waiting) {
            Ok(file) => Ok(Self { path, _file: file }),
            Err(cause) => Err(Error::RecordUnwritable { path, cause }),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        disk::remove_own_file(&self.path);
    }
}

impl Record {
    pub fn in_memory() -> Self {
        Self {
            stored: None,
            entries: Vec::new(),
            standing: false,
        }
    }

    /// Takes the lock, calling `waiting` if another run has it, and reads what earlier runs left.
    pub fn open(standing: bool, waiting: &dyn Fn()) -> Result<Self, Error> {
        let lock = Lock::take("seed", waiting)?;
        let path = record_path();
        let entries = read(&path).map_err(|cause| Error::RecordUnreadable {
            path: path.clone(),
            cause: cause.to_string(),
        })?;
        Ok(Self {
            stored: Some(Stored { path, _lock: lock }),
            entries,
            standing,
        })
    }

    /// Whether a decoy process of this name is on record and still running.
    pub fn has_running(&self, name: &str) -> bool {
        for entry in &self.entries {
            if let Step::Process {
                pid,
                birth,
                command,
            } = &entry.step
                && command == name
                && sys::process_birth(*pid).as_ref() == Some(birth)
            {
                return true;
            }
        }
        false
    }

    /// Undoes every step, last first. Standing decoys stay unless `standing_too`.
    pub fn undo(&mut self, standing_too: bool) -> Cleaned {
        for entry in &self.entries {
            if let Step::Scratch { path } = &entry.step {
                disk::stop_scans(path);
            }
        }
        let mut cleaned = Cleaned::default();
        let mut left = Vec::new();
        for entry in std::mem::take(&mut self.entries).into_iter().rev() {
            if entry.standing && !standing_too {
                left.push(entry);
                continue;
            }
            match disk::undo(&entry.step) {
                Ok(disk::Undone::Removed) => cleaned.removed += usize::from(entry.step.is_decoy()),
                Ok(disk::Undone::Gone) => {}
                // A folder may be in use only because a decoy in it could not be removed.
                Ok(disk::Undone::InUse) if !cleaned.failed.is_empty() => left.push(entry),
                Ok(disk::Undone::InUse) => {}
                Ok(disk::Undone::NotOurs(path)) => cleaned.kept.push(path),
                Err(error) => {
                    cleaned.failed.push(error);
                    left.push(entry);
                }
            }
        }
        left.reverse();
        self.entries = left;
        if let Err(error) = self.save() {
            cleaned.failed.push(error);
        }
        cleaned
    }

    fn save(&self) -> Result<(), Error> {
        let Some(Stored { path, .. }) = &self.stored else {
            return Ok(());
        };
        self.write_to(path)
            .map_err(|cause| Error::RecordUnwritable {
                path: path.clone(),
                cause,
            })
    }

    fn write_to(&self, path: &Path) -> io::Result<()> {
        if self.entries.is_empty() {
            return disk::replace_record(path, None);
        }
        let document = Document {
            version: VERSION,
            steps: &self.entries,
            upstream: upstream::Record::of(self.entries.iter().map(|entry| &entry.step)),
        };
        disk::replace_record(path, Some(&serde_json::to_vec(&document)?))
    }
}

impl Journal for Record {
    fn note(&mut self, step: Step) -> Result<(), Error> {
        let standing = self.standing;
        self.entries.push(Entry { standing, step });
        self.save().inspect_err(|_| self.retract())
    }

    fn retract(&mut self) {
        self.entries.pop();
    }
}

/// Upstream's name for the record, unless another user has taken it.
fn record_path() -> PathBuf {
    let folder = std::env::temp_dir();
    let usual = folder.join("sandbox-probe-seed.json");
    let personal = folder.join(format!("sandbox-probe-seed.{}.json", sys::user_id()));
    let is_taken = usual.symlink_metadata().is_ok() && !sys::is_mine(&usual);
    if is_taken || personal.symlink_metadata().is_ok() {
        personal
    } else {
        usual
    }
}

/// Why a record cannot be used.
#[derive(Debug, thiserror::Error)]
enum Unreadable {
    #[error("it is not a file that only you can write")]
    NotPrivate,
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("it is malformed: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has version {0}; upgrade sandbox-probe")]
    TooNew(u32),
}

fn read(path: &Path) -> Result<Vec<Entry>, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned<'a> {
        version: Option<u32>,
        #[serde(borrow)]
        steps: Option<&'a serde_json::value::RawValue>,
    }

    let Ok(found) = path.symlink_metadata() else {
        return Ok(Vec::new());
    };
    // Whoever can write the record chooses what a clean-up looks at.
    if !found.is_file() || !sys::is_mine(path) || sys::others_can_write(&found) {
        return Err(Unreadable::NotPrivate);
    }
    let json = schema::text::read(path, MAX_BYTES)?;
    let Versioned { version, steps } = serde_json::from_str(&json)?;
    let Some(version) = version else {
        return upstream_entries(&json);
    };
    if version > VERSION {
        return Err(Unreadable::TooNew(version));
    }
    match steps {
        Some(steps) => Ok(serde_json::from_str(steps.get())?),
        None => Ok(Vec::new()),
    }
}

/// A record with no version is upstream's, whose decoys all stand until `cleanup`.
fn upstream_entries(json: &str) -> Result<Vec<Entry>, Unreadable> {
    let record: upstream::Record = serde_json::from_str(json)?;
    let mut entries = Vec::new();
    for step in record.steps() {
        entries.push(Entry {
            standing: true,
            step,
        });
    }
    Ok(entries)
}
