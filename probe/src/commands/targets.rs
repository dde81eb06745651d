//! `list-targets`: the registry in upstream's shape.

use std::path::Path;

use schema::Op;
use schema::paths::{Root, RootedPath, Roots};
use schema::registry::{self, Evidence, Kind, Target};
use serde::Serialize;

use crate::console::print;
use crate::error::Error;

/// The kinds that upstream's readers know.
const UPSTREAM_KINDS: [Kind; 5] = [
    Kind::File,
    Kind::Dir,
    Kind::Socket,
    Kind::Pipe,
    Kind::Process,
];

#[derive(Serialize)]
struct Entry {
    path: String,
    kind: Kind,
    scope: Scope,
    seedable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    category: Option<&'static str>,
    evidence: Evidence,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    os: &'static [String],
    doors: &'static [Op],
    why: &'static str,
    source: &'static str,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Scope {
    Home,
    Workspace,
    System,
}

/// Without `all`, only the kinds and scopes that upstream's readers know.
pub fn list(all: bool) -> Result<(), Error> {
    let roots = Roots::from_environment();
    let mut entries = Vec::new();
    for target in registry::targets() {
        let Some(path) = roots.resolve(target.name) else {
            continue;
        };
        let entry = entry(&target, &path);
        if all || (UPSTREAM_KINDS.contains(&entry.kind) && entry.scope != Scope::Workspace) {
            entries.push(entry);
        }
    }
    print(&(serde_json::to_string_pretty(&entries).unwrap_or_default() + "\n"))
}

fn entry(target: &Target, path: &Path) -> Entry {
    let group = target.group;
    Entry {
        path: path.to_string_lossy().into_owned(),
        kind: group.kind,
        scope: scope(target.name),
        seedable: target.is_seedable(),
        category: group.class.as_deref(),
        evidence: group.evidence,
        os: match group.class {
            Some(_) => &group.os,
            None => &[],
        },
        doors: &group.doors,
        why: &group.why,
        source: &group.source,
    }
}

fn scope(name: &str) -> Scope {
    let Some(path) = RootedPath::parse(name) else {
        return Scope::System;
    };
    match path.root {
        Root::Home => Scope::Home,
        Root::Workspace | Root::AboveWorkspace => Scope::Workspace,
        Root::Variable(_) | Root::Absolute => Scope::System,
    }
}
