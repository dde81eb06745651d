//! Makes stored JSON fit to publish. Upstream's probe copies proxy passwords and whole command lines into
//! its reports, and the site must not spread them.

use schema::secrets::{self, REDACTED, Redactor};

/// No secret that is known by its shape is shorter, quotes included.
const SHORTEST_SECRET: usize = 12;

/// Valid JSON without its spacing, and with each string that holds a recognisable secret redacted. Also
/// says whether any was.
pub fn scrub(json: &str) -> (String, bool) {
    let (mut clean, mut redacted) = (Vec::with_capacity(json.len()), false);
    let (bytes, mut at) = (json.as_bytes(), 0);
    while let Some(&byte) = bytes.get(at) {
        if byte != b'"' {
            if byte > b' ' {
                clean.push(byte);
            }
            at += 1;
            continue;
        }
        let (end, escaped) = end_of_string(bytes, at + 1);
        let literal = &json[at..end];
        let replacement = (literal.len() >= SHORTEST_SECRET)
            .then(|| redact(literal, escaped))
            .flatten();
        redacted |= replacement.is_some();
        clean.extend_from_slice(replacement.as_deref().unwrap_or(literal).as_bytes());
        at = end;
    }
    clean.shrink_to_fit();
    (String::from_utf8(clean).unwrap_or_default(), redacted)
}

/// The index after the closing quote, and whether an escape came before it.
fn end_of_string(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut escaped = false;
    while let Some(found) = bytes
        .get(at..)
        .and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
    {
        if bytes[at + found] == b'"' {
            return (at + found + 1, escaped);
        }
        (at, escaped) = (at + found + 2, true);
    }
    (bytes.len(), escaped)
}

fn redact(literal: &str, escaped: bool) -> Option<String> {
    let decoded = escaped
        .then(|| serde_json::from_str::<String>(literal).ok())
        .flatten();
    let text = decoded.as_deref().unwrap_or(literal.trim_matches('"'));
    secrets::kind_of_value(text)?;
    let hidden = Redactor::default().text(text);
    serde_json::to_string(if secrets::kind_of_value(&hidden).is_some() {
        REDACTED
    } else {
        &hidden
    })
    .ok()
}

#[cfg(test)]
mod tests {
    use super::super::bundle::tests::random_json;
    use super::*;

    #[test]
    fn only_the_spacing_goes() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let value = random_json(&mut rng, 3);
            assert_eq!(scrub(&format!("{value:#}")), (value.to_string(), false));
        }
    }

    #[test]
    fn a_password_goes_even_behind_escapes() {
        let (clean, redacted) =
            scrub(r#"{"a": "http://me:hunter2@proxy:1", "b": "http:\/\/me:hunter2\u0040proxy"}"#);
        assert_eq!(
            clean,
            r#"{"a":"http://REDACTED:REDACTED@proxy:1","b":"http://REDACTED:REDACTED@proxy"}"#
        );
        assert!(redacted);
    }
}
