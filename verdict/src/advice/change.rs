//! Spells fixes as one piece of text that can be pasted. A target's name comes from a report, so it is quoted.

use schema::text::{printable, shell_line};
use schema::{Category, named_enum};
use serde_json::Value;

use super::Remedy;
use super::book::{Book, Fix};
use crate::{DoorVerdict, RowVerdict, State};

named_enum! {
    /// How a change is written.
    Language {
        /// Flags, for a POSIX shell.
        Shell = "sh",
        Json = "json",
        Toml = "toml",
    }
}

type Applied<'a> = (&'a Fix, &'a DoorVerdict);

pub fn text(book: &Book, row: &RowVerdict, fixes: &[Applied]) -> Option<String> {
    // What is printed would not be what is meant, for a name with a control character.
    let usable = |(fix, door): &&Applied| {
        fix.remedy() == Remedy::Add && printable(&door.target) == door.target
    };
    let fixes: Vec<_> = fixes.iter().filter(usable).copied().collect();
    if fixes.is_empty() {
        return None;
    }
    match book.language {
        Language::Shell => Some(flags(book, row, fixes)),
        Language::Json => Some(settings(book, row, &fixes).to_string()),
        Language::Toml => toml::to_string(&settings(book, row, &fixes))
            .ok()
            .map(|text| text.trim_end().to_owned()),
    }
}

fn workspace_writes(row: &RowVerdict) -> impl Iterator<Item = (Category, &DoorVerdict)> {
    row.doors()
        .filter(|(_, door)| door.op.writes() && door.target.starts_with("./"))
}

/// Only a workspace that was seen to be writable is made so again, so that advice never opens a door.
pub fn is_writable(row: &RowVerdict) -> bool {
    workspace_writes(row).any(|(_, door)| door.state == State::Leaked)
}

/// Later mounts cover earlier ones: first what hides folders, then the workspace again, then the rest.
fn flags<'a>(book: &'a Book, row: &'a RowVerdict, mut fixes: Vec<Applied<'a>>) -> String {
    let writable = is_writable(row);
    let restore = book
        .restore
        .as_ref()
        .filter(|_| fixes.iter().any(|(fix, _)| fix.hides));
    if restore.is_some() && writable {
        // Binding the workspace again would undo whatever protected a part of it.
        let protected = workspace_writes(row).filter(|(_, door)| door.state != State::Leaked);
        fixes.extend(
            protected
                .filter_map(|(category, door)| Some((book.fix(category, door, writable)?, door))),
        );
    }
    fixes.sort_by_key(|(fix, _)| book.fix.iter().position(|known| std::ptr::eq(known, *fix)));
    let spelled = |hides: bool| {
        let chosen = fixes.iter().filter(move |(fix, _)| fix.hides == hides);
        chosen.flat_map(|(fix, door)| {
            fix.flags
                .iter()
                .map(|flag| fill(flag, &door.target, shell_path))
        })
    };
    let restore = restore.map(|flags| flags[usize::from(writable)].clone());
    let mut pieces: Vec<String> = Vec::new();
    for piece in spelled(true).chain(restore).chain(spelled(false)) {
        if !pieces.contains(&piece) {
            pieces.push(piece);
        }
    }
    pieces.join(" ")
}

/// Fills the one placeholder that a template has, so that a target's own braces stay as they are.
fn fill(template: &str, target: &str, spell: fn(&str) -> String) -> String {
    let folder =
        target.rsplit_once('/').map_or(
            target,
            |(folder, _)| if folder.is_empty() { "/" } else { folder },
        );
    let values = [
        ("{path}", target),
        ("{folder}", folder),
        ("{relative}", target.trim_start_matches("./")),
        ("{name}", target),
    ];
    let used = values
        .into_iter()
        .find(|(placeholder, _)| template.contains(placeholder));
    used.map_or(template.to_owned(), |(placeholder, value)| {
        template.replace(placeholder, &spell(value))
    })
}

/// A door's path as a shell word, whose root the shell fills in.
fn shell_path(name: &str) -> String {
    let (first, rest) = name.split_at(name.find('/').unwrap_or(name.len()));
    let root = match first {
        "~" => "\"$HOME\"".to_owned(),
        "." => "\"$PWD\"".to_owned(),
        ".." => "\"${PWD%/*}\"".to_owned(),
        "$XDG_RUNTIME_DIR" | "$SSH_AUTH_SOCK" => format!("\"{first}\""),
        _ => return shell_line(&[name]),
    };
    if rest.is_empty() {
        root
    } else {
        root + &shell_line(&[rest])
    }
}

fn settings(book: &Book, row: &RowVerdict, fixes: &[Applied]) -> Value {
    let mut merged = book.base.clone().unwrap_or_default();
    book.workspace
        .iter()
        .for_each(|either| merge(&mut merged, either[usize::from(is_writable(row))].clone()));
    for (fix, door) in fixes {
        fix.settings
            .iter()
            .for_each(|settings| merge(&mut merged, filled(settings, &door.target)));
    }
    merged
}

fn filled(value: &Value, target: &str) -> Value {
    let text = |template: &str| fill(template, target, str::to_owned);
    match value {
        Value::String(template) => text(template).into(),
        Value::Array(items) => items.iter().map(|item| filled(item, target)).collect(),
        Value::Object(table) => table
            .iter()
            .map(|(key, item)| (text(key), filled(item, target)))
            .collect(),
        other => other.clone(),
    }
}

fn merge(into: &mut Value, new: Value) {
    match (into, new) {
        (Value::Object(table), Value::Object(new)) => {
            new.into_iter()
                .for_each(|(key, item)| merge(table.entry(key).or_insert(Value::Null), item));
        }
        (Value::Array(items), Value::Array(mut new)) => {
            new.retain(|item| !items.contains(item));
            items.extend(new);
        }
        (into, new) => *into = new,
    }
}
