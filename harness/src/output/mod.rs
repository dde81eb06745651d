//! Results go to standard output, and everything else to standard error.

mod text;

use std::io::{self, Write};

use anyhow::{Context, Result};
use schema::text::printable;
use verdict::Verdict;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn render(self, verdict: &Verdict) -> Result<String> {
        Ok(match self {
            Self::Text => text::render(verdict),
            Self::Json => serde_json::to_string_pretty(verdict)? + "\n",
        })
    }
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
