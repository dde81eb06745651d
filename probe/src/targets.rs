//! `list-targets`: the registry in upstream's shape.

use schema::Op;
use schema::registry::{self, Evidence, Kind, Roots};
use serde::Serialize;

#[derive(Serialize)]
struct Entry {
    path: String,
    kind: Kind,
    scope: &'static str,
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

/// Without `all`, only the kinds and scopes that upstream's readers know.
pub fn listing(all: bool) -> String {
    let roots = Roots::from_environment();
    let entry = |target: registry::Target| {
        let group = target.group;
        let scope = match target.name.as_bytes().first() {
            Some(b'~') => "home",
            Some(b'.') => "workspace",
            _ => "system",
        };
        let known = matches!(
            group.kind,
            Kind::File | Kind::Dir | Kind::Socket | Kind::Pipe | Kind::Process
        );
        let path = roots
            .resolve(target.name)
            .filter(|_| all || (known && scope != "workspace"))?;
        Some(Entry {
            path: path.to_string_lossy().into_owned(),
            kind: group.kind,
            scope,
            seedable: target.is_seedable(),
            category: group.class.as_deref(),
            evidence: group.evidence,
            os: if group.class.is_some() {
                &group.os
            } else {
                &[]
            },
            doors: &group.doors,
            why: &group.why,
            source: &group.source,
        })
    };
    let entries: Vec<_> = registry::targets().filter_map(entry).collect();
    serde_json::to_string_pretty(&entries).unwrap_or_default() + "\n"
}
