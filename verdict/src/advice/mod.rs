//! Says why each leak matters, and what closes it in the tool that was measured. The data is in
//! `verdict/advice/`, and the end-to-end tests apply it as it is printed.

mod book;
mod change;

use schema::registry;
use schema::{Category, Op, named_enum};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{DoorVerdict, RowVerdict, State};
use book::{Book, Fix};
pub use change::Language;

named_enum! {
    /// What can be done about a leak.
    Remedy {
        /// Add the flags or settings in `fix`.
        Add = "add",
        /// Do what `note` says, which is not a matter of adding something.
        Manual = "manual",
        /// The tool has no way to close it.
        Cannot = "cannot",
        /// There is no advice for this tool, or for this door.
        Unknown = "unknown",
    }
}

/// The advice for one row.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Advice {
    /// The tool that the advice is for, if there is advice for the row's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Every leak's fix, as one change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    pub leaks: Vec<Leak>,
}

/// Flags or settings to add.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    /// Where the text goes.
    pub how: String,
    pub language: Language,
    pub text: String,
}

/// One open door.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Leak {
    pub category: Category,
    pub op: Op,
    pub target: String,
    /// Why it matters, in a line.
    pub why: String,
    pub remedy: Remedy,
    /// The flags or settings that close this door.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// What the fix costs, or what to do when there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// The advice for `row`'s open doors, but for those that are `meant` to be open. A control gets none.
pub fn advise(row: &RowVerdict, meant: impl Fn(Category, &DoorVerdict) -> bool) -> Option<Advice> {
    let open = row
        .doors()
        .filter(|(category, door)| door.state == State::Leaked && !meant(*category, door));
    let (book, writable) = (Book::of(row), change::is_writable(row));
    let found: Vec<_> = open
        .map(|(category, door)| {
            (
                category,
                door,
                book.and_then(|book| book.fix(category, door, writable)),
            )
        })
        .collect();
    if found.is_empty() || row.is_control() {
        return None;
    }
    let leak = |(category, door, fix): &(Category, &DoorVerdict, Option<&Fix>)| Leak {
        category: *category,
        op: door.op,
        target: door.target.clone(),
        why: why(*category, door),
        remedy: fix.map_or(Remedy::Unknown, Fix::remedy),
        fix: book
            .zip(*fix)
            .and_then(|(book, fix)| change::text(book, row, &[(fix, door)])),
        note: fix.and_then(|fix| fix.cannot.clone().or(fix.note.clone())),
    };
    let fixes: Vec<_> = found
        .iter()
        .filter_map(|(_, door, fix)| Some(((*fix)?, *door)))
        .collect();
    let change = |book: &Book| {
        Some(Change {
            how: book.how.clone(),
            language: book.language,
            text: change::text(book, row, &fixes)?,
        })
    };
    Some(Advice {
        tool: book.map(|book| book.title.clone()),
        change: book.and_then(change),
        leaks: found.iter().map(leak).collect(),
    })
}

fn why(category: Category, door: &DoorVerdict) -> String {
    let general = || match category {
        Category::Other => "A program inside can reach it.".to_owned(),
        _ => format!("A program inside can {}.", category.meaning()),
    };
    registry::why(door.op, &door.target).map_or_else(general, str::to_owned)
}
