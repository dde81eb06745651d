//! Secrets that their names give away, surely enough to refuse a file. The redactor's wider
//! guesses would refuse ordinary lines, such as one with a versioned file name.

use super::rules::{QUOTES, is_real, is_scheme, kind_of_variable};

const CREDENTIAL_HEADERS: [&str; 6] = [
    "authorization",
    "proxy-authorization",
    "cookie",
    "api-key",
    "x-api-key",
    "x-goog-api-key",
];

/// Whether this is an HTTP header that carries a real login.
pub fn header_gives_secret(name: &str, value: &str) -> bool {
    CREDENTIAL_HEADERS.contains(&name.to_lowercase().as_str()) && is_real(value)
}

/// Whether a field, flag or variable is named like a secret and has a real value.
pub fn field_gives_secret(name: &str, value: &str) -> bool {
    // `env_key` gives a variable's name, and the others stand for a value or are the next flag.
    let refers = name.ends_with("env_key") || value.starts_with(['$', '{', '-']);
    !refers && is_real(value) && kind_of_variable(name, value).is_some()
}

/// Whether a command line gives a real value to a flag, variable or header that is named like a
/// secret.
pub fn command_gives_secret<'a>(words: impl IntoIterator<Item = &'a str>) -> bool {
    let mut previous = "";
    for word in words {
        let word = word.trim_matches(['"', '\'', ',']);
        if is_scheme(word) {
            continue;
        }
        if takes_next_word(previous) && field_gives_secret(previous, word) {
            return true;
        }
        for field in word.split(['?', '&']) {
            if let Some((name, value)) = field.split_once('=')
                && field_gives_secret(name, value.trim_matches(QUOTES))
            {
                return true;
            }
        }
        previous = word;
    }
    false
}

/// Whether a word is a flag or a header that has no value in it.
fn takes_next_word(word: &str) -> bool {
    (word.starts_with('-') || word.ends_with(':')) && !word.contains('=')
}
