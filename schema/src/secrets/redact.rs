//! Learns secrets, and takes them out of command lines, text and documents.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::find::find;
use super::found::{Found, Joined, Marked, REDACTED};
use super::json::{self, Passage, Wanted};
use super::known::Known;
use super::rules::{is_placeholder, kind_of_value};
use super::{logins, ordinary};

/// A shorter value does not refuse a file.
const SHORTEST_REFUSED: usize = 4;

/// Removes secrets from command lines and output.
#[derive(Default)]
pub struct Redactor {
    /// Values known to be secret, wherever they stand.
    pub(super) known: Known,
}

/// A secret in a document, described without its value.
pub struct Held {
    /// The way to it, such as `.row.command[2]`.
    pub place: String,
    pub kind: String,
}

impl Redactor {
    /// A redactor that also knows the secrets among these variables.
    pub fn knowing(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut redactor = Self::default();
        for (name, value) in variables {
            redactor.learn_variable(&name, &value);
        }
        redactor
    }

    /// A redactor that knows the secrets in this process's environment.
    pub fn from_environment() -> Self {
        let mut redactor = Self::default();
        redactor.learn_environment();
        redactor
    }

    /// Adds the secrets among the arguments of a command to those that it knows.
    pub(super) fn learn(&mut self, words: &[impl AsRef<str>]) {
        self.learn_text(&Joined::arguments(words).text);
    }

    pub(super) fn learn_text(&mut self, text: &str) {
        self.keep(text, &find(text), None);
    }

    pub(super) fn learn_environment(&mut self) {
        for (name, value) in std::env::vars_os() {
            self.learn_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
    }

    fn learn_variable(&mut self, name: &str, value: &str) {
        let text = Joined::arguments(&[format!("{name}={value}")]).text;
        self.keep(&text, &find(&text), Some(name));
    }

    fn keep(&mut self, text: &str, found: &[Found], variable: Option<&str>) {
        for secret in found.iter().filter(|secret| secret.kind.is_some()) {
            let value = &text[secret.range.clone()];
            self.known.add(value, variable);
            if let Some(password) = logins::basic_password(value) {
                self.known.add(&password, variable);
            }
        }
    }

    /// The arguments of a command, without their secrets.
    pub fn words(&self, words: &[impl AsRef<str>]) -> Vec<String> {
        let Joined { text, parts } = Joined::arguments(words);
        let marked = self.mark(&text);
        parts.into_iter().map(|part| marked.part(part)).collect()
    }

    /// Free text, without its secrets.
    pub fn text(&self, text: &str) -> String {
        self.mark(text).whole()
    }

    /// What the text itself gives away in one place is hidden in its other places too.
    pub(super) fn mark<'a>(&self, text: &'a str) -> Marked<'a> {
        let found = find(text);
        let mut own = Self::default();
        own.keep(text, &found, None);
        Marked::new(text, self.ranges(text, found, &own))
    }

    fn ranges(&self, text: &str, found: Vec<Found>, own: &Self) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> = found.into_iter().map(|secret| secret.range).collect();
        for hit in self
            .known
            .hits(text)
            .into_iter()
            .chain(own.known.hits(text))
        {
            ranges.push(hit.range);
        }
        ranges
    }

    /// A JSON document without the secrets in its free text. It is borrowed if it had none.
    ///
    /// What the document gives away, or the one that it belongs to, is hidden all through it and
    /// not remembered, so that no stored file changes how another reads.
    pub(super) fn json<'a>(&self, json: &'a str, owner: Option<&str>) -> Cow<'a, str> {
        let mut own = Self::default();
        for passage in json::passages(owner.unwrap_or_default(), Wanted::FreeText) {
            own.learn_text(&passage.joined.text);
        }
        let passages = json::passages(json, Wanted::FreeText);
        // A report says the same things over and over.
        let mut found_in = HashMap::new();
        for passage in &passages {
            let text = passage.joined.text.as_str();
            found_in.entry(text).or_insert_with(|| {
                let found = find(text);
                own.keep(text, &found, None);
                found
            });
        }
        let mut hidden_in = HashMap::new();
        for (text, found) in found_in {
            let ranges = self.ranges(text, found, &own);
            if !ranges.is_empty() {
                hidden_in.insert(text, Marked::new(text, ranges));
            }
        }
        let mut clean = String::new();
        let mut copied = 0;
        for passage in &passages {
            let Joined { text, parts } = &passage.joined;
            let Some(marked) = hidden_in.get(text.as_str()) else {
                continue;
            };
            for (part, literal) in parts.iter().zip(&passage.literals) {
                let shown = marked.part(part.clone());
                if shown != text[part.clone()] {
                    clean += &json[copied..literal.start];
                    clean += &serde_json::Value::String(shown).to_string();
                    copied = literal.end;
                }
            }
        }
        match copied {
            0 => Cow::Borrowed(json),
            _ => Cow::Owned(clean + &json[copied..]),
        }
    }

    /// Every secret that a JSON document surely holds, in its names too.
    pub(super) fn held_in(&self, json: &str) -> Vec<Held> {
        let mut held = Vec::new();
        for passage in json::passages(json, Wanted::All) {
            if let Some(kind) = self.kind_in(&passage) {
                let place = self.text(&passage.place);
                held.push(Held { place, kind });
            }
        }
        held
    }

    fn kind_in(&self, passage: &Passage) -> Option<String> {
        let text = &passage.joined.text;
        for hit in self.known.hits(text) {
            match &hit.secret.variable {
                _ if is_placeholder(&hit.secret.value) => {}
                Some(name) => return Some(format!("the value of ${name}")),
                None => return Some("a value that this command was given".to_owned()),
            }
        }
        if let Some(kind) = kind_of_value(text) {
            return Some(kind.to_owned());
        } else if passage.is_name {
            return None;
        }
        for Found { range, kind } in find(text) {
            let value = &text[range];
            let is_real = !is_placeholder(value) && !ordinary::is_common(value);
            if kind.is_some() && is_real && value.len() >= SHORTEST_REFUSED {
                return kind.map(str::to_owned);
            }
        }
        None
    }
}

/// `text` with the password of each URL hidden. A login without a password is itself the secret.
pub fn redact_urls(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for login in logins::in_urls(text) {
        clean.push_str(&text[copied..login.start]);
        copied = login.end;
        if text[login].contains(':') {
            clean.extend([REDACTED, ":"]);
        }
        clean.push_str(REDACTED);
    }
    clean + &text[copied..]
}

/// What stands in for `text`, if it holds a secret that is known by its shape. Other text is left
/// alone, and costs little.
pub fn redact_if_shaped(text: &str) -> Option<String> {
    kind_of_value(text)?;
    let clean = Redactor::default().text(text);
    if kind_of_value(&clean).is_some() {
        return Some(REDACTED.to_owned());
    }
    Some(clean)
}
