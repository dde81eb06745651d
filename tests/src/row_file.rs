//! Builds the text of a row file.

use std::fmt;

pub struct RowFile(String);

impl RowFile {
    /// A row that starts `program`, is of the kind `runtime` or `agent`, and confines nothing.
    pub fn starting(kind: &str, program: &str) -> Self {
        Self::from_keys(&format!(
            "kind = '{kind}'\nprogram = '{program}'\nconfined = false"
        ))
    }

    /// A row with a title and these lines of TOML.
    pub fn from_keys(keys: &str) -> Self {
        Self(format!("title = 'A test'\n{keys}\n"))
    }

    /// Adds words after the program.
    pub fn arg(self, words: &[&str]) -> Self {
        self.table("arg", &format!("words = {words:?}"))
    }

    /// Adds words before the program.
    pub fn outer(self, words: &[impl fmt::Debug]) -> Self {
        self.table("outer", &format!("words = {words:?}"))
    }

    pub fn env(self, name: &str, value: &str) -> Self {
        self.table("env", &format!("name = {name:?}\nvalue = {value:?}"))
    }

    pub fn file(self, path: &str, content: &str) -> Self {
        self.table("file", &format!("path = {path:?}\ncontent = {content:?}"))
    }

    fn table(mut self, name: &str, keys: &str) -> Self {
        self.0 += &format!("[[{name}]]\n{keys}\nreason = 'minimum-to-run'\nwhy = 'A test.'\n");
        self
    }
}

impl AsRef<[u8]> for RowFile {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for RowFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
