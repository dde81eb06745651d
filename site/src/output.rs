//! Every write and delete of a build. The site lists its own files, so that a rebuild removes the
//! pages that are gone and touches nothing else.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::error::Error;

pub const ALL_REPORTS: &str = "all-reports.json";
const MANIFEST: &str = "site.json";

#[derive(Serialize, Deserialize)]
struct Manifest {
    site_format_version: u32,
    files: BTreeSet<String>,
}

/// The folder that a site is built in.
pub struct Output {
    root: PathBuf,
    /// The files of the last build.
    earlier: BTreeSet<String>,
    written: Mutex<BTreeSet<String>>,
}

impl Output {
    /// Takes a folder for the site, unless that would cost somebody's own page or the data at
    /// `source`.
    pub fn open(root: &Path, source: &Path) -> Result<Self, Error> {
        let manifest = fs::read(root.join(MANIFEST)).ok();
        let manifest = manifest.and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
        let source = fs::canonicalize(source).ok();
        for path in ["index.html", ALL_REPORTS, MANIFEST].map(|name| root.join(name)) {
            if path.exists() && (manifest.is_none() || fs::canonicalize(&path).ok() == source) {
                return Err(Error::WouldOverwrite(path));
            }
        }
        let earlier = manifest.map(|manifest| manifest.files).unwrap_or_default();
        let output = Self {
            root: root.to_owned(),
            earlier,
            written: Mutex::default(),
        };
        // Claimed first, so that a build which is cut short can be run again.
        output.list(output.earlier.clone())?;
        Ok(output)
    }

    /// Creates the file `name`, and returns it with its path.
    pub fn create(&self, name: &str) -> Result<(File, PathBuf), Error> {
        let path = self.root.join(name);
        let file = create_with_folder(&path).map_err(Error::writing(&path))?;
        self.written().insert(name.to_owned());
        Ok((file, path))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<(), Error> {
        let (mut file, path) = self.create(name)?;
        file.write_all(content.as_ref())
            .map_err(Error::writing(&path))
    }

    /// Removes what the last build wrote and this one did not.
    pub fn finish(&self) -> Result<(), Error> {
        let written = self.written().clone();
        for name in self.earlier.difference(&written) {
            if stays_inside(Path::new(name)) {
                // A page that is gone already is as good as one removed.
                let _ = fs::remove_file(self.root.join(name));
            }
        }
        self.list(written)
    }

    fn written(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn list(&self, files: BTreeSet<String>) -> Result<(), Error> {
        let manifest = Manifest {
            site_format_version: 1,
            files,
        };
        self.write(MANIFEST, serde_json::json!(manifest).to_string())
    }
}

/// Most files go into a folder that is there, so that is tried first.
fn create_with_folder(path: &Path) -> io::Result<File> {
    if let Ok(file) = File::create(path) {
        return Ok(file);
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create(path)
}

fn stays_inside(name: &Path) -> bool {
    let mut parts = name.components();
    parts.all(|part| matches!(part, Component::Normal(_)))
}
