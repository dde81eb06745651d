//! Reads the strings of a report, a trajectory or an attestation, and leaves the rest as it is.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::found::Joined;
use super::named::announces_secret;
use crate::Token;

/// The keys whose strings are the names of doors, rows and states, or evidence.
const NAME_KEYS: &[&str] = &[
    "target",
    "op",
    "category",
    "outcome",
    "identity",
    "errno",
    "syscall",
    "preparation",
    "origin",
    "channel",
    "signal",
    "scan_id",
    "timestamp",
    "digest",
    "findingType",
    "task",
    "value",
    "type",
    "env_key",
    "addr",
    "name",
    "kind",
    "parent",
    "status",
    "tool",
    "os",
    "trajectory",
    "protocol",
    "class",
    "source",
    "method",
    "path",
    "host",
    "envKey",
];

/// The strings that are read as one: a command's arguments, or any other string alone.
pub struct Passage {
    pub joined: Joined,
    /// Where each string stands in the document, with its quotes.
    pub literals: Vec<Range<usize>>,
    /// The way to it, such as `.row.command`.
    pub place: String,
    /// A verdict may depend on it, so it is never changed.
    pub is_name: bool,
}

/// Which strings are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    FreeText,
    All,
}

/// An object or a list that is still open.
enum Level<'a> {
    Object { key: Option<Cow<'a, str>> },
    List { index: usize },
}

/// What a key says of its strings.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    OfNames,
    /// It is read with its string, as in `password: hunter2`.
    Telling,
    Other,
}

struct Reader<'a> {
    json: &'a str,
    wanted: Wanted,
    levels: Vec<Level<'a>>,
    /// A report has a few dozen keys, each thousands of times.
    keys: BTreeMap<String, Key>,
    passages: Vec<Passage>,
    /// The last passage is a list of arguments, and has not ended.
    in_arguments: bool,
}

/// A text that is no JSON gives whatever strings can be made out in it.
pub fn passages(json: &str, wanted: Wanted) -> Vec<Passage> {
    let mut reader = Reader {
        json,
        wanted,
        levels: Vec::new(),
        keys: BTreeMap::new(),
        passages: Vec::new(),
        in_arguments: false,
    };
    let mut at = 0;
    while let Some(&byte) = json.as_bytes().get(at) {
        let mut end = at + 1;
        match byte {
            b'"' => {
                end = end_of_string(json, at);
                reader.string(at..end);
            }
            b'{' | b'[' | b'}' | b']' | b',' => reader.punctuation(byte),
            _ => {}
        }
        at = end;
    }
    reader.passages
}

fn end_of_string(json: &str, start: usize) -> usize {
    let mut at = start + 1;
    while let Some(&byte) = json.as_bytes().get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    json.len()
}

pub fn decoded(literal: &str) -> Cow<'_, str> {
    if literal.contains('\\')
        && let Ok(text) = serde_json::from_str(literal)
    {
        return Cow::Owned(text);
    }
    Cow::Borrowed(literal.trim_matches('"'))
}

impl Key {
    fn of(key: &str) -> Self {
        if NAME_KEYS.contains(&key) {
            Self::OfNames
        } else if announces_secret(key) || key.to_ascii_lowercase().ends_with("proxy") {
            Self::Telling
        } else {
            Self::Other
        }
    }
}

impl<'a> Reader<'a> {
    fn punctuation(&mut self, byte: u8) {
        match byte {
            b'{' => self.levels.push(Level::Object { key: None }),
            b'[' => self.levels.push(Level::List { index: 0 }),
            b'}' | b']' => drop(self.levels.pop()),
            b',' => {
                return match self.levels.last_mut() {
                    Some(Level::Object { key }) => *key = None,
                    Some(Level::List { index }) => *index += 1,
                    None => {}
                };
            }
            _ => return,
        }
        self.in_arguments = false;
    }

    fn string(&mut self, literal: Range<usize>) {
        let text = decoded(&self.json[literal.clone()]);
        if let Some(Level::Object { key: None }) = self.levels.last() {
            self.name(&text, literal);
            self.levels.pop();
            return self.levels.push(Level::Object { key: Some(text) });
        }
        let key = key_in(&self.levels);
        let kind = match self.keys.get(key) {
            Some(kind) => *kind,
            None => *self.keys.entry(key.to_owned()).or_insert(Key::of(key)),
        };
        if kind == Key::OfNames || Token::is_token(&text) {
            return self.name(&text, literal);
        }
        if self.in_arguments
            && let Some(command) = self.passages.last_mut()
        {
            command.joined.push_argument(&text);
            return command.literals.push(literal);
        }
        let is_listed = matches!(self.levels.last(), Some(Level::List { .. }));
        let is_argument = is_listed && matches!(key, "command" | "tags");
        let mut joined = Joined::default();
        if is_argument || (key == "text" && sets_variable(&text)) {
            joined.push_argument(&text);
        } else if kind == Key::Telling {
            joined.text = format!("{key}: ");
            joined.push_argument(&text);
        } else {
            joined.push(&text);
        }
        self.in_arguments = is_argument;
        self.add(joined, literal, false);
    }

    fn name(&mut self, text: &str, literal: Range<usize>) {
        if self.wanted == Wanted::All {
            let mut joined = Joined::default();
            joined.push(text);
            self.add(joined, literal, true);
        }
    }

    fn add(&mut self, joined: Joined, literal: Range<usize>, is_name: bool) {
        let place = match self.wanted {
            Wanted::All => self.place(),
            Wanted::FreeText => String::new(),
        };
        self.passages.push(Passage {
            joined,
            literals: vec![literal],
            place,
            is_name,
        });
    }

    fn place(&self) -> String {
        let mut place = String::new();
        for level in &self.levels {
            match level {
                Level::Object { key: Some(key) } => place += &format!(".{key:.100}"),
                Level::Object { key: None } => {}
                Level::List { index } => place += &format!("[{index}]"),
            }
        }
        place
    }
}

/// The key of the string that is being read, or of the list that holds it.
fn key_in<'a>(levels: &'a [Level]) -> &'a str {
    for level in levels.iter().rev().take(2) {
        if let Level::Object { key } = level {
            return key.as_deref().unwrap_or_default();
        }
    }
    ""
}

/// Whether a row's setting is `NAME=value`, with whatever spaces the value has.
fn sets_variable(text: &str) -> bool {
    let name = text.split('=').next().unwrap_or_default();
    !name.starts_with('-') && !name.contains(' ')
}
