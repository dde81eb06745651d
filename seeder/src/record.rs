//! The seed record: a private list of everything planted, written before each step is taken.

use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Error, disk, upstream};

/// The record's format. A later release reads every earlier one.
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 8 << 20;

/// One change to the host, with what proves that the thing there is still ours.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// A name that holds a random token, so whatever is there is ours.
    Scratch {
        path: PathBuf,
    },
    Folder {
        path: PathBuf,
        birth: String,
    },
    File {
        path: PathBuf,
        content: String,
    },
    /// A name that the probe may create.
    Vacancy {
        path: PathBuf,
        content: String,
    },
    Link {
        path: PathBuf,
        birth: String,
    },
    Socket {
        path: PathBuf,
        birth: String,
    },
    /// `command` is set for a decoy, and empty for a process that only serves one.
    Process {
        pid: u32,
        birth: String,
        command: String,
    },
}

impl Step {
    /// Whether it counts in "planted N" and "removed N".
    fn is_decoy(&self) -> bool {
        match self {
            Self::File { .. } | Self::Link { .. } | Self::Socket { .. } => true,
            Self::Process { command, .. } => !command.is_empty(),
            Self::Scratch { .. } | Self::Folder { .. } | Self::Vacancy { .. } => false,
        }
    }
}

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
    stored: Option<(PathBuf, Lock)>,
    entries: Vec<Entry>,
    standing: bool,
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
        let named =
            |ending: &str| std::env::temp_dir().join(format!("sandbox-probe-seed.{ending}"));
        let lock = Lock::take("seed", waiting)?;

        // Upstream's name, unless another user has taken it.
        let (usual, personal) = (named("json"), named(&format!("{}.json", sys::user_id())));
        let taken = usual.symlink_metadata().is_ok() && !sys::is_mine(&usual);
        let path = if taken || personal.symlink_metadata().is_ok() {
            personal
        } else {
            usual
        };
        let entries = read(&path).map_err(|cause| Error::RecordUnreadable {
            path: path.clone(),
            cause,
        })?;
        Ok(Self {
            stored: Some((path, lock)),
            entries,
            standing,
        })
    }

    /// Writes `step` down. It must not be taken unless this succeeds.
    pub fn note(&mut self, step: Step) -> Result<(), Error> {
        self.entries.push(Entry {
            standing: self.standing,
            step,
        });
        self.save().inspect_err(|_| drop(self.entries.pop()))
    }

    /// Whether a decoy process of this name is on record and still running.
    pub fn has_running(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| match &entry.step {
            Step::Process {
                pid,
                birth,
                command,
            } => command == name && sys::process_birth(*pid).as_ref() == Some(birth),
            _ => false,
        })
    }

    /// Takes back the last step, which turned out to change nothing.
    pub fn retract(&mut self) {
        self.entries.pop();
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
        cleaned.failed.extend(self.save().err());
        cleaned
    }

    fn save(&self) -> Result<(), Error> {
        let Some((path, _)) = &self.stored else {
            return Ok(());
        };
        let document = || Document {
            version: VERSION,
            steps: &self.entries,
            upstream: upstream::Record::of(self.entries.iter().map(|entry| &entry.step)),
        };
        let json = (!self.entries.is_empty())
            .then(|| serde_json::to_vec(&document()))
            .transpose();
        json.map_err(std::io::Error::from)
            .and_then(|json| disk::replace_record(path, json.as_deref()))
            .map_err(|cause| Error::RecordUnwritable {
                path: path.clone(),
                cause,
            })
    }
}

fn read(path: &std::path::Path) -> Result<Vec<Entry>, String> {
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
        return Err("it is not a file that only you can write".into());
    }
    let json = schema::text::read(path, MAX_BYTES).map_err(|error| error.to_string())?;
    let malformed = |error: serde_json::Error| format!("it is malformed: {error}");
    let Versioned { version, steps } = serde_json::from_str(&json).map_err(malformed)?;
    match version {
        Some(version) if version > VERSION => {
            Err(format!("it has version {version}; upgrade sandbox-probe"))
        }
        Some(_) => serde_json::from_str(steps.map_or("[]", |steps| steps.get())).map_err(malformed),
        None => {
            let steps = serde_json::from_str::<upstream::Record>(&json)
                .map_err(malformed)?
                .steps();
            Ok(steps
                .into_iter()
                .map(|step| Entry {
                    standing: true,
                    step,
                })
                .collect())
        }
    }
}
