//! Results go to standard output, and everything else to standard error.

mod document;
mod junit;
mod markdown;
mod sarif;
mod text;
mod text_gate;

use std::io::{self, Write};

use anyhow::{Context, Result};
pub use document::Document;
use schema::text::printable;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// For a job summary or a pull request
    #[value(alias = "md")]
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a test report
    Junit,
}

impl Format {
    pub fn render(self, document: &Document) -> Result<String> {
        Ok(match self {
            Self::Text => text::render(document),
            Self::Json => serde_json::to_string_pretty(document)? + "\n",
            Self::Markdown => markdown::render(document),
            Self::Sarif => serde_json::to_string_pretty(&sarif::render(document))? + "\n",
            Self::Junit => junit::render(document)?,
        })
    }
}

/// The formats of a command that lists things, and judges nothing.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Listing {
    Text,
    Json,
}

impl Listing {
    /// Prints `json`, or the same for people.
    pub fn print(self, json: &impl serde::Serialize, text: impl FnOnce() -> String) -> Result<()> {
        print(&match self {
            Self::Text => text(),
            Self::Json => serde_json::to_string_pretty(json)? + "\n",
        })
    }
}

/// A number with its noun, as in `1 run` or `2 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Prints a result. Colour is dropped for a pipe and under `NO_COLOR`, and a reader that has gone is no error.
pub fn print(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed.context("cannot write to standard output"),
    }
}

/// Prints lines that are no part of the result.
pub fn tell(message: &str) {
    for line in message.lines() {
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

pub fn complain(message: &str) {
    tell(&format!("sandbox-matrix: {message}"));
}
