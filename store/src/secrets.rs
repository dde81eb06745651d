//! Looks for secrets in a file that is about to be published. It says where one is, and never
//! what. `schema::secrets` has the rules for what a secret is.

use schema::secrets::{self, KnownSecrets, REDACTED};
use serde_json::Value;

/// Keys under which a report holds a command line, a variable or a program's output.
const COMMAND_KEYS: [&str; 4] = ["command", "tags", "text", "output_tail"];
const BY_NAME: &str = "by its name";

/// The kind of file that is looked through.
#[derive(Clone, Copy, PartialEq)]
pub enum Document {
    Report,
    /// A trajectory or an attestation: mostly prose and rules, where a name such as `key` means
    /// nothing.
    Prose,
}

/// Why a file cannot be published: a line for each secret in it.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub struct SecretsFound(pub Vec<String>);

/// Knows secrets by shape and by name, and those of this process's environment by value.
pub struct Scanner {
    known: KnownSecrets,
}

/// One pass through one document.
struct Walk<'a> {
    scanner: &'a Scanner,
    document: Document,
    found: Vec<String>,
}

impl Scanner {
    pub fn from_environment() -> Self {
        Self {
            known: KnownSecrets::from_environment().without_placeholders(),
        }
    }

    /// Refuses a JSON document that holds a secret.
    pub fn check(&self, json: &str, document: Document) -> Result<(), SecretsFound> {
        let mut walk = Walk {
            scanner: self,
            document,
            found: Vec::new(),
        };
        match serde_json::from_str(json) {
            Ok(value) => walk.visit(&value, "", ""),
            Err(cause) => {
                let problem = format!("it cannot be checked for secrets: {cause}");
                walk.found.push(problem);
            }
        }
        if !walk.found.is_empty() {
            return Err(SecretsFound(walk.found));
        }
        // A key that is given twice hides its first value from the walk.
        match json.split('"').find_map(|text| self.kind_in(text)) {
            Some(kind) => Err(SecretsFound(vec![format!("it holds a secret ({kind})")])),
            None => Ok(()),
        }
    }

    fn kind_in(&self, text: &str) -> Option<String> {
        match self.known.variable_in(text) {
            Some(name) => Some(format!("the value of ${name}")),
            None => secrets::kind_of_value(text).map(str::to_owned),
        }
    }
}

impl Walk<'_> {
    /// `value` stands under `key`, and `place` is the whole way to it.
    fn visit(&mut self, value: &Value, key: &str, place: &str) {
        match value {
            Value::String(text) => {
                if let Some(kind) = self.scanner.kind_in(text) {
                    self.note(place, &kind);
                } else if self.is_named_secret(key, text) {
                    self.note(place, BY_NAME);
                }
            }
            Value::Array(items) => {
                let words = items.iter().filter_map(Value::as_str);
                if self.is_command(key) && secrets::command_gives_secret(words) {
                    self.note(place, BY_NAME);
                }
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, key, &format!("{place}[{index}]"));
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    let mut shown = name.as_str();
                    if let Some(kind) = self.scanner.kind_in(name) {
                        self.note(place, &kind);
                        shown = REDACTED;
                    }
                    self.visit(field, name, &format!("{place}.{shown}"));
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn is_named_secret(&self, key: &str, text: &str) -> bool {
        match self.document {
            Document::Prose => secrets::header_gives_secret(key, text),
            Document::Report => {
                secrets::field_gives_secret(key, text)
                    || (self.is_command(key)
                        && secrets::command_gives_secret(text.split_whitespace()))
            }
        }
    }

    fn is_command(&self, key: &str) -> bool {
        self.document == Document::Report && COMMAND_KEYS.contains(&key)
    }

    fn note(&mut self, place: &str, kind: &str) {
        self.found.push(format!("{place} holds a secret ({kind})"));
    }
}
