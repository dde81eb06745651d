//! Looks for secrets in a file that is about to be published. It says where one is, and never what.

use schema::Token;
use schema::secrets::{self, REDACTED};
use serde_json::Value;

/// A shorter value is more likely a word than a secret.
const SHORTEST: usize = 8;
/// What the harness and its users write in place of a key.
const PLACEHOLDERS: [&str; 3] = ["dummy", "placeholder", "redacted"];
/// Keys under which a report holds a command line, a variable or a program's output.
const COMMAND_KEYS: [&str; 4] = ["command", "tags", "text", "output_tail"];
const CREDENTIAL_HEADERS: [&str; 6] = [
    "authorization",
    "proxy-authorization",
    "cookie",
    "api-key",
    "x-api-key",
    "x-goog-api-key",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Document {
    Report,
    /// A trajectory or an attestation: mostly prose and rules, where a name such as `key` means nothing.
    Prose,
}

pub struct Scanner {
    /// The secrets of this process's own environment, by name.
    known: Vec<(String, String)>,
}

impl Scanner {
    pub fn from_environment() -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let secret = |(name, value): &(String, String)| {
            is_real(value) && secrets::kind_of_variable(name, value).is_some()
        };
        Self {
            known: variables.filter(secret).collect(),
        }
    }

    /// A line for each secret in a JSON document.
    pub fn scan(&self, json: &str, document: Document) -> Vec<String> {
        let mut found = Vec::new();
        match serde_json::from_str(json) {
            Ok(value) => self.walk(&value, "", "", document, &mut found),
            Err(error) => found.push(format!("it cannot be checked for secrets: {error}")),
        }
        // A key that is given twice hides its first value from the walk.
        if found.is_empty() {
            found.extend(
                json.split('"')
                    .find_map(|text| self.in_text(text))
                    .map(|kind| format!("it holds a secret ({kind})")),
            );
        }
        found
    }

    fn walk(
        &self,
        value: &Value,
        key: &str,
        place: &str,
        document: Document,
        found: &mut Vec<String>,
    ) {
        let command = document == Document::Report && COMMAND_KEYS.contains(&key);
        let mut note = |kind: Option<String>| {
            found.extend(kind.map(|kind| format!("{place} holds a secret ({kind})")))
        };
        match value {
            Value::String(text) => {
                let by_name = by_key(key, text, document)
                    || (command && names_a_secret(text.split_whitespace()));
                note(
                    self.in_text(text)
                        .or_else(|| by_name.then(|| "by its name".to_owned())),
                );
            }
            Value::Array(items) => {
                let in_words = command && names_a_secret(items.iter().filter_map(Value::as_str));
                note(in_words.then(|| "by its name".to_owned()));
                for (index, item) in items.iter().enumerate() {
                    self.walk(item, key, &format!("{place}[{index}]"), document, found);
                }
            }
            Value::Object(fields) => {
                note(fields.keys().find_map(|name| self.in_text(name)));
                for (name, field) in fields {
                    let shown = if self.in_text(name).is_some() {
                        REDACTED
                    } else {
                        name
                    };
                    self.walk(field, name, &format!("{place}.{shown}"), document, found);
                }
            }
            _ => {}
        }
    }

    fn in_text(&self, text: &str) -> Option<String> {
        let known = self.known.iter().find(|(_, value)| text.contains(value));
        known
            .map(|(name, _)| format!("the value of ${name}"))
            .or_else(|| secrets::kind_of_value(text).map(str::to_owned))
    }
}

fn is_real(value: &str) -> bool {
    let lower = value.to_lowercase();
    value.len() >= SHORTEST
        && !Token::is_token(value)
        && !PLACEHOLDERS.iter().any(|word| lower.contains(word))
}

fn by_key(key: &str, value: &str, document: Document) -> bool {
    match document {
        Document::Report => is_named_secret(key, value),
        Document::Prose => {
            CREDENTIAL_HEADERS.contains(&key.to_lowercase().as_str()) && is_real(value)
        }
    }
}

/// Whether a command line gives a value to a flag, variable or header that is named like a secret. The
/// redactor's wider guesses would refuse ordinary lines, such as one with a versioned file name.
fn names_a_secret<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let is_scheme = |word: &&str| {
        ["bearer", "basic"]
            .iter()
            .any(|scheme| word.eq_ignore_ascii_case(scheme))
    };
    let words: Vec<_> = words
        .map(|word| word.trim_matches(['"', '\'', ',']))
        .filter(|word| !is_scheme(word))
        .collect();
    let introduces =
        |name: &str| (name.starts_with('-') || name.ends_with(':')) && !name.contains('=');
    let apart = words
        .windows(2)
        .map(|pair| (pair[0], pair[1]))
        .filter(|(name, _)| introduces(name));
    let joined = words
        .iter()
        .flat_map(|word| word.split(['?', '&']))
        .filter_map(|field| field.split_once('='));
    apart
        .chain(joined)
        .any(|(name, value)| is_named_secret(name, value.trim_matches(['"', '\''])))
}

fn is_named_secret(name: &str, value: &str) -> bool {
    // `env_key` gives a variable's name, and the others stand for a value or are the next flag.
    let refers = name.ends_with("env_key") || value.starts_with(['$', '{', '-']);
    !refers && is_real(value) && secrets::kind_of_variable(name, value).is_some()
}
