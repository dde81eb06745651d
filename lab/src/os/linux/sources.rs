//! Takes hold of the real things that a lab shows, while the real root is still in view.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::mounts::Tree;
use super::namespaces::{self, Owner};
use super::step::{Result, Step};
use crate::layout;
use crate::spec::{Item, ItemKind, Spec};

/// What an item is made from.
pub enum Source {
    Tree(Tree),
    /// A private file on a filesystem that cannot map its owner.
    Copy(Vec<u8>),
    Link(PathBuf),
    Scratch,
}

/// For each owner of something that root brings in, the mapping that gives it to the lab's user.
pub struct Mappings(BTreeMap<Owner, Option<File>>);

impl Mappings {
    /// Must be called before any namespace is entered, since it starts processes.
    pub fn of(spec: &Spec) -> Self {
        let mut mappings = BTreeMap::new();
        for item in &spec.items {
            if let Some(owner) = foreign_owner(spec, item) {
                mappings
                    .entry(owner)
                    .or_insert_with(|| namespaces::id_mapping(owner, spec.user.id).ok());
            }
        }
        Self(mappings)
    }

    /// Gives the files of `owner` in `tree` to the lab's user, and says whether that worked.
    fn apply(&self, owner: Owner, tree: &Tree) -> bool {
        match self.0.get(&owner) {
            Some(Some(mapping)) => tree.map_ids(mapping).is_ok(),
            Some(None) | None => false,
        }
    }
}

/// The owner of a real thing that the user of root's lab could not otherwise use.
fn foreign_owner(spec: &Spec, item: &Item) -> Option<Owner> {
    if !spec.rooted || layout::is_system(&item.at) {
        return None;
    }
    let found = item.source()?.metadata().ok()?;
    if found.mode() & libc::S_ISUID != 0 || found.uid() == spec.user.id {
        return None;
    }
    Some(Owner {
        user: found.uid(),
        group: found.gid(),
    })
}

pub fn take(spec: &Spec, item: &Item, mappings: &Mappings) -> Result<Source> {
    let path = match &item.kind {
        ItemKind::ReadOnly(path) | ItemKind::Writable(path) => path,
        ItemKind::Link(to) => return Ok(Source::Link(to.clone())),
        ItemKind::Scratch => return Ok(Source::Scratch),
    };
    let tree = Tree::clone_of(path)?;
    let is_usable = foreign_owner(spec, item).is_none_or(|owner| mappings.apply(owner, &tree));
    if matches!(item.kind, ItemKind::Writable(_)) {
        Ok(Source::Tree(tree))
    } else if !is_usable && is_private_file(path) {
        let bytes = fs::read(path).step(format_args!("read {}", path.display()))?;
        Ok(Source::Copy(bytes))
    } else {
        Ok(Source::Tree(tree.read_only()?))
    }
}

fn is_private_file(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| found.is_file() && !sys::others_can_read(&found))
}
