//! The formats that a result is printed in.

use anyhow::Result;
use serde::Serialize;

use super::document::Document;
use super::{console, junit, markdown, sarif, text};

/// The formats of a verdict.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Junit,
}

impl Format {
    pub fn render(self, document: &Document) -> Result<String> {
        match self {
            Self::Text => Ok(text::render(document)),
            Self::Json => json(document),
            Self::Markdown => Ok(markdown::render(document)),
            Self::Sarif => json(&sarif::render(document)),
            Self::Junit => junit::render(document),
        }
    }
}

/// The formats of a command that lists things, and judges nothing.
#[derive(Clone, Copy)]
pub enum Listing {
    Text,
    Json,
}

impl Listing {
    /// Prints `value`, or the same for people.
    pub fn print(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        match self {
            Self::Text => console::print(&text()),
            Self::Json => console::print(&json(value)?),
        }
    }
}

/// JSON as every command prints it.
pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
