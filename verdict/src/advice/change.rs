//! Spells fixes as one piece of text that can be pasted.

use dialects::json::{Lists, merge};
use schema::paths::Root;
use schema::text::printable;
use serde_json::Value;

use super::book::{Book, Fix, target_of};
use super::document::{Language, Remedy};
use super::template;
use crate::{DoorVerdict, RowVerdict, State};

/// A fix, and the door that it closes.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub fix: &'a Fix,
    pub door: &'a DoorVerdict,
}

impl Applied<'_> {
    fn can_be_pasted(&self) -> bool {
        // What is printed would not be what is meant, for a name with a control character.
        self.fix.remedy() == Remedy::Add && printable(&self.door.target) == self.door.target
    }

    fn flags(&self) -> Vec<String> {
        let target = target_of(self.door);
        let flags = self.fix.flags.iter();
        flags.map(|flag| template::flags(flag, &target)).collect()
    }
}

pub fn text(book: &Book, row: &RowVerdict, fixes: &[Applied]) -> Option<String> {
    let mut fixes = fixes.to_vec();
    fixes.retain(Applied::can_be_pasted);
    if fixes.is_empty() {
        return None;
    }
    match book.language {
        Language::Shell => Some(flags(book, row, fixes)),
        Language::Json => Some(settings(book, row, &fixes).to_string()),
        Language::Toml => {
            let text = toml::to_string(&settings(book, row, &fixes)).ok()?;
            Some(text.trim_end().to_owned())
        }
    }
}

fn writes_in_workspace(door: &DoorVerdict) -> bool {
    door.op.writes()
        && target_of(door)
            .path()
            .is_some_and(|path| path.root == Root::Workspace && !path.rest.is_empty())
}

/// Only a workspace that was seen to be writable is made so again, so that advice never opens a
/// door.
pub fn is_writable(row: &RowVerdict) -> bool {
    row.doors()
        .any(|(_, door)| door.state == State::Leaked && writes_in_workspace(door))
}

/// Later mounts cover earlier ones: first what hides folders, then the workspace again, then the
/// rest.
fn flags<'a>(book: &'a Book, row: &'a RowVerdict, mut fixes: Vec<Applied<'a>>) -> String {
    let mut restoring = None;
    if let Some(restore) = &book.restore
        && fixes.iter().any(|applied| applied.fix.hides)
    {
        let writable = is_writable(row);
        restoring = Some(restore[usize::from(writable)].clone());
        if writable {
            fixes.extend(protections(book, row));
        }
    }
    fixes.sort_by_key(|applied| book.position_of(applied.fix));
    let (hiding, rest): (Vec<_>, Vec<_>) = fixes.into_iter().partition(|applied| applied.fix.hides);
    let mut pieces: Vec<_> = hiding.iter().flat_map(Applied::flags).collect();
    pieces.extend(restoring);
    pieces.extend(rest.iter().flat_map(Applied::flags));
    let mut seen = std::collections::HashSet::new();
    pieces.retain(|piece| seen.insert(piece.clone()));
    pieces.join(" ")
}

/// Binding the workspace again would undo whatever protected a part of it. These do that anew.
fn protections<'a>(book: &'a Book, row: &'a RowVerdict) -> Vec<Applied<'a>> {
    let mut fixes = Vec::new();
    for (category, door) in row.doors() {
        if door.state != State::Leaked
            && writes_in_workspace(door)
            && let Some(fix) = book.fix(category, door, true)
        {
            fixes.push(Applied { fix, door });
        }
    }
    fixes
}

fn settings(book: &Book, row: &RowVerdict, fixes: &[Applied]) -> Value {
    let mut merged = book.base.clone().unwrap_or_default();
    if let Some(workspace) = &book.workspace {
        let settings = workspace[usize::from(is_writable(row))].clone();
        merge(&mut merged, settings, Lists::Join);
    }
    for Applied { fix, door } in fixes {
        if let Some(settings) = &fix.settings {
            let filled = template::settings(settings, &target_of(door));
            merge(&mut merged, filled, Lists::Join);
        }
    }
    merged
}
