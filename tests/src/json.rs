//! Reads JSON whose shape a test takes for granted.

use std::path::Path;

use serde_json::Value;

#[track_caller]
pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Each method fails the test if the value has another shape.
pub trait Json {
    fn text(&self) -> &str;
    /// The items of a list.
    fn items(&self) -> &[Value];
    /// The keys of an object, sorted.
    fn keys(&self) -> Vec<&str>;
    /// The text under `key` in each item of a list.
    fn column(&self, key: &str) -> Vec<&str>;
    /// The items of a list that have `text` under `key`.
    fn all_with(&self, key: &str, text: &str) -> Vec<&Value>;
    /// The first item of a list that has `text` under `key`.
    fn with(&self, key: &str, text: &str) -> &Value;
}

impl Json for Value {
    #[track_caller]
    fn text(&self) -> &str {
        match self {
            Self::String(text) => text,
            other => panic!("{other} is no text"),
        }
    }

    #[track_caller]
    fn items(&self) -> &[Value] {
        match self {
            Self::Array(items) => items,
            other => panic!("{other} is no list"),
        }
    }

    #[track_caller]
    fn keys(&self) -> Vec<&str> {
        let object = self.as_object().expect("it is no object");
        let mut keys: Vec<_> = object.keys().map(String::as_str).collect();
        keys.sort_unstable();
        keys
    }

    #[track_caller]
    fn column(&self, key: &str) -> Vec<&str> {
        self.items().iter().map(|item| item[key].text()).collect()
    }

    #[track_caller]
    fn all_with(&self, key: &str, text: &str) -> Vec<&Value> {
        self.items()
            .iter()
            .filter(|item| item[key] == text)
            .collect()
    }

    #[track_caller]
    fn with(&self, key: &str, text: &str) -> &Value {
        match self.all_with(key, text).first() {
            Some(item) => item,
            None => panic!(
                "no item has the {key} `{text}` in {:.3000}",
                self.to_string()
            ),
        }
    }
}
