//! Brings real files and folders into a lab that is being planned.

use std::path::{Path, PathBuf};

use dialects::tool;

use crate::builder::{Builder, absolute, real_path};
use crate::error::Error;
use crate::layout::{self, PREFIX};
use crate::spec::{self, ItemKind, Mounted};

impl Builder {
    /// Brings a real file or folder in read-only, with the links that lead to it, and gives its
    /// path in the lab.
    pub fn bring(&mut self, path: &Path, why: &str) -> Result<PathBuf, Error> {
        let path = absolute(path)?;
        if let Some(in_lab) = self.bring_pinned(&path)? {
            return Ok(in_lab);
        }
        self.bring_in_place(&path, why)?;
        Ok(path)
    }

    /// Brings in an absolute `path` where the real machine has it, even if it is a pinned tool's.
    pub(crate) fn bring_in_place(&mut self, path: &Path, why: &str) -> Result<(), Error> {
        let real = self.follow_links(path);
        if self.mirror_needed(&real, why) {
            return Ok(());
        }
        self.show_read_only(&real, why)
    }

    pub(crate) fn show_read_only(&mut self, real: &Path, why: &str) -> Result<(), Error> {
        if real == self.workspace && real != self.home {
            // The workspace itself must stay the lab's, to hold the probe and its decoys.
            let entries = real.read_dir().map_err(Error::disk("list", real))?;
            for entry in entries.flatten() {
                if entry.path().exists() && entry.file_name() != ".git" {
                    self.bring(&entry.path(), why)?;
                }
            }
        } else if !self.shows(real) {
            self.check_mount_point(real)?;
            self.add(real, ItemKind::ReadOnly(real.to_owned()));
            self.account(self.shown(real), why);
        }
        Ok(())
    }

    /// A pinned tool goes to the same place in every lab, so that no report shows where this
    /// machine keeps it. Any other path gives `None`.
    pub(crate) fn bring_pinned(&mut self, path: &Path) -> Result<Option<PathBuf>, Error> {
        if let Some(cache) = tool::cache()
            && let Ok(rest) = path.strip_prefix(&cache)
            && let Some(tool) = rest.iter().next()
        {
            let tools = Path::new(PREFIX).join("tools");
            let install = real_path(&cache.join(tool))?;
            self.add(&tools.join(tool), ItemKind::ReadOnly(install));
            self.account(tool.to_string_lossy().into_owned(), "a pinned tool");
            return Ok(Some(tools.join(rest)));
        }
        Ok(None)
    }

    /// Whether `real` lies in something that was brought in already.
    pub(crate) fn shows(&self, real: &Path) -> bool {
        self.items
            .iter()
            .any(|item| item.source().is_some() && real.starts_with(&item.at))
    }

    pub(crate) fn check_mount_point(&self, at: &Path) -> Result<(), Error> {
        let callers_home = std::env::var_os("HOME").and_then(|home| real_path(home.as_ref()).ok());
        if self.home.starts_with(at) || callers_home.is_some_and(|home| home.starts_with(at)) {
            return Err(Error::HoldsHome);
        }
        if layout::covers_own(at) || layout::is_kernel(at) || layout::is_made_up(at) {
            return Err(Error::LabHasItsOwn(at.to_owned()));
        }
        Ok(())
    }

    /// Gives the lab an empty folder at a real one's path, so that a command which names it can
    /// start.
    pub(crate) fn stand_in_for(&mut self, folder: &Path) {
        let real = self.follow_links(folder);
        let is_mirrored = self.project().is_some_and(|project| project.holds(&real));
        let holds_more = self.items.iter().any(|item| item.at.starts_with(&real));
        if is_mirrored || self.shows(&real) || self.check_mount_point(&real).is_err() {
            return;
        }
        self.reproduce_folder(&real);
        if !holds_more {
            self.lacks(format!("the contents of {}", self.shown(&real)));
        }
    }

    /// Reproduces each symbolic link on the way to `path`, and gives the path without them.
    pub(crate) fn follow_links(&mut self, path: &Path) -> PathBuf {
        sys::follow_links(path, |link, to| {
            if layout::is_free(link) && link != Path::new("/var/run") {
                self.add(link, ItemKind::Link(to));
            }
        })
    }

    /// What the lab shows beyond system software, the product and its pinned tools: the
    /// user's own files and installs.
    pub fn brought_from_user(&self) -> Vec<Mounted> {
        let mut mounted = spec::read_only_among(&self.items);
        for item in &self.items {
            if let ItemKind::Copy(source) = &item.kind {
                let (source, at) = (source.clone(), item.at.clone());
                mounted.push(Mounted { source, at });
            }
        }
        mounted.retain(|item| !layout::is_system(&item.at) && !item.at.starts_with(PREFIX));
        mounted
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_users_file_is_told_apart_from_system_software_and_the_product() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().canonicalize().unwrap().join("settings.json");
        std::fs::write(&file, "{}").unwrap();
        let mut lab = Builder::neutral(None).unwrap();

        lab.bring("/usr/bin/env".as_ref(), "a program").unwrap();
        lab.bring(&file, "--expose").unwrap();

        let expected = Mounted {
            source: file.clone(),
            at: file,
        };
        assert_eq!(lab.brought_from_user(), [expected]);
    }
}
