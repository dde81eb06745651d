//! A copy of the files that another program is about to change, and the way back.
//!
//! A file is put back only while it is as that program left it. Somebody else's edit is never overwritten: the file
//! is named instead, and the copy is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::disk;
use crate::error::Error;
use crate::record::Lock;
use crate::token::new_token;

/// The index's format. A later release reads every earlier one.
const VERSION: u32 = 1;
/// It lies in the home, since the temp folder may not outlast a crash of the machine.
const FOLDER: &str = ".sandbox-matrix-snapshot";
const INDEX: &str = "index.json";
const MAX_INDEX: u64 = 8 << 20;

/// What may change.
#[derive(Default, Serialize, Deserialize)]
pub struct Scope {
    pub paths: BTreeSet<PathBuf>,
    /// Folders with all that is in them, now or later.
    pub trees: BTreeSet<PathBuf>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    Folder,
    Link(PathBuf),
    File { sha256: String, mode: u32 },
    Other,
}

type State = BTreeMap<PathBuf, Node>;

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    scope: Scope,
    before: State,
    /// What the other program made of it. A crash may come before this is known.
    changed: Option<State>,
    note: serde_json::Value,
}

/// A snapshot on disk, held under this user's lock.
pub struct Snapshot {
    folder: PathBuf,
    index: Index,
    _lock: Lock,
}

/// A path that is not as it was.
#[derive(Debug)]
pub struct LeftChanged {
    pub path: PathBuf,
    /// The file as it was, if there was one.
    pub copy: Option<PathBuf>,
}

impl Snapshot {
    /// Copies what `scope` covers. `note` is for whoever finds the snapshot after a crash.
    pub fn take(
        home: &Path,
        mut scope: Scope,
        note: serde_json::Value,
        waiting: &dyn Fn(),
    ) -> Result<Self, Error> {
        let lock = Lock::take("snapshot", waiting)?;
        // A write through a link lands on its target, and missing folders get made.
        let targets: Vec<_> = scope
            .paths
            .iter()
            .filter_map(|path| sys::real_path(path).ok())
            .collect();
        let all = scope.paths.iter().chain(&scope.trees).chain(&targets);
        scope.paths = all
            .flat_map(|path| path.ancestors())
            .map(Path::to_owned)
            .collect();

        let folder = home.join(FOLDER);
        let index = Index {
            version: VERSION,
            before: scope.state()?,
            scope,
            changed: None,
            note,
        };
        sys::make_private_folder(&folder).map_err(Error::disk("create", &folder))?;
        let snapshot = Self {
            folder,
            index,
            _lock: lock,
        };
        let files = snapshot
            .index
            .before
            .keys()
            .filter_map(|path| Some((path, snapshot.copy_of(path)?)));
        let copied = files
            .into_iter()
            .try_for_each(|(path, copy)| disk::copy_durably(path, &copy));
        copied
            .and_then(|()| snapshot.save())
            .inspect_err(|_| drop(disk::remove_snapshot(&snapshot.folder)))?;
        Ok(snapshot)
    }

    /// The snapshot that a crashed run left in `home`.
    pub fn left_in(home: &Path, waiting: &dyn Fn()) -> Result<Option<Self>, Error> {
        let folder = home.join(FOLDER);
        if !folder.exists() {
            return Ok(None);
        }
        let (lock, path) = (Lock::take("snapshot", waiting)?, folder.join(INDEX));
        if !path.exists() {
            // The index is written last, so nothing had been changed.
            return disk::remove_snapshot(&folder).map(|()| None);
        }
        let read = || {
            let text = schema::text::read(&path, MAX_INDEX).map_err(io::Error::other)?;
            let index: Index = serde_json::from_str(&text)?;
            let newer = io::Error::other("a later release wrote it; upgrade sandbox-matrix");
            if index.version > VERSION {
                Err(newer)
            } else {
                Ok(index)
            }
        };
        Ok(Some(Self {
            index: read().map_err(Error::disk("read", &path))?,
            folder,
            _lock: lock,
        }))
    }

    pub fn note(&self) -> &serde_json::Value {
        &self.index.note
    }

    /// Records that what is there now is the other program's doing.
    pub fn mark_changed(&mut self) -> Result<(), Error> {
        self.index.changed = Some(self.index.scope.state()?);
        self.save()
    }

    /// Has `undo` take the changes back, and mends what it leaves. If anything still differs, the copies are kept.
    pub fn restore(self, undo: impl FnOnce()) -> Result<Vec<LeftChanged>, Error> {
        let Index {
            scope,
            before,
            changed,
            ..
        } = &self.index;
        let found = scope.state()?;
        let edited = differing(changed.as_ref().unwrap_or(before), &found);
        undo();
        let now = scope.state()?;
        let ours: Vec<_> = differing(before, &now)
            .into_iter()
            .filter(|path| !edited.contains(path))
            .collect();
        // What fails here still differs afterwards, and is named then.
        for path in ours
            .iter()
            .rev()
            .filter(|path| !is_file(before.get(**path)) || !is_file(now.get(**path)))
        {
            disk::take_away(path);
        }
        for path in ours {
            let _ = match (before.get(path), self.copy_of(path)) {
                (_, Some(copy)) => disk::copy_durably(&copy, path),
                (Some(Node::Link(to)), _) => disk::put_link_back(to, path),
                (Some(Node::Folder), _) => disk::put_folder_back(path),
                _ => Ok(()),
            };
        }

        let now = scope.state()?;
        // A new folder stays only for the sake of what somebody else has put in it.
        let matters =
            |path: &&Path| before.contains_key(*path) || now.get(*path) != Some(&Node::Folder);
        let left: Vec<_> = differing(before, &now)
            .into_iter()
            .filter(matters)
            .collect();
        if left.is_empty() {
            return disk::remove_snapshot(&self.folder).map(|()| Vec::new());
        }
        let kept = self
            .folder
            .with_file_name(format!("{FOLDER}-{}", new_token()?.marker().as_str()));
        disk::keep_snapshot(&self.folder, &kept)?;
        let copy = |path| Some(kept.join(self.copy_of(path)?.file_name()?));
        Ok(left
            .into_iter()
            .map(|path| LeftChanged {
                path: path.to_owned(),
                copy: copy(path),
            })
            .collect())
    }

    fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        let Node::File { sha256, mode } = self.index.before.get(path)? else {
            return None;
        };
        let name = path.file_name()?.to_string_lossy();
        Some(
            self.folder
                .join(format!("{}-{mode:o}-{name}", sha256.get(..16)?)),
        )
    }

    fn save(&self) -> Result<(), Error> {
        let path = self.folder.join(INDEX);
        let json = serde_json::to_vec_pretty(&self.index).map_err(io::Error::from);
        json.and_then(|json| disk::replace_record(&path, Some(&json)))
            .map_err(Error::disk("write", &path))
    }
}

impl Scope {
    fn state(&self) -> Result<State, Error> {
        let mut paths = self.paths.clone();
        for tree in self.trees.iter().filter(|tree| tree.is_dir()) {
            for entry in walkdir::WalkDir::new(tree) {
                paths.insert(
                    entry
                        .map_err(io::Error::from)
                        .map_err(Error::disk("list", tree))?
                        .into_path(),
                );
            }
        }
        let with_node = |path: PathBuf| match Node::at(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            found => Some(
                found
                    .map_err(Error::disk("read", &path))
                    .map(|node| (path, node)),
            ),
        };
        paths.into_iter().filter_map(with_node).collect()
    }
}

impl Node {
    fn at(path: &Path) -> io::Result<Self> {
        let found = path.symlink_metadata()?;
        Ok(if found.is_dir() {
            Self::Folder
        } else if found.is_symlink() {
            Self::Link(fs::read_link(path)?)
        } else if found.is_file() {
            let mut digest = Sha256::new();
            io::copy(&mut File::open(path)?, &mut digest)?;
            Self::File {
                sha256: format!("{:x}", digest.finalize()),
                mode: sys::mode(&found),
            }
        } else {
            Self::Other
        })
    }
}

fn is_file(node: Option<&Node>) -> bool {
    matches!(node, Some(Node::File { .. }))
}

/// Outer paths come first.
fn differing<'a>(a: &'a State, b: &'a State) -> BTreeSet<&'a Path> {
    a.keys()
        .chain(b.keys())
        .filter(|path| a.get(*path) != b.get(*path))
        .map(PathBuf::as_path)
        .collect()
}
