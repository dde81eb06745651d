//! How a command ended, and what it printed.

use std::process::Command;

use serde_json::Value;

use crate::json::Json;
use crate::row::Row;
use crate::text::assert_mentions;

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stderr: {}\nstdout: {:.3000}",
            self.stderr, self.stdout
        );
        self
    }

    /// Asserts that standard output holds the text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert_mentions(&self.stdout, &[text]);
        self
    }

    /// Asserts that standard error holds the text.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert_mentions(&self.stderr, &[text]);
        self
    }

    /// Asserts that either stream holds the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert_mentions(self.output(), &[text]);
        self
    }

    /// Asserts that the command refused its input for this cause, and printed no result.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        assert_eq!(self.stdout, "");
        self.exits(2).complains(cause)
    }

    /// Both streams.
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn lines(&self) -> Vec<&str> {
        self.stdout.lines().collect()
    }

    /// Standard output, which must be one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!(
                "{error}\nstderr: {}\nstdout: {:.3000}",
                self.stderr, self.stdout
            ),
        }
    }

    #[track_caller]
    pub fn rows(&self) -> Vec<Row> {
        self.json()["rows"]
            .items()
            .iter()
            .cloned()
            .map(Row)
            .collect()
    }

    #[track_caller]
    pub fn last_row(&self) -> Row {
        self.rows().pop().unwrap()
    }

    #[track_caller]
    pub fn row(&self, id: &str) -> Row {
        Row(self.json()["rows"].with("id", id).clone())
    }
}
