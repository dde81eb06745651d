//! Text as people save it, and text that is safe to show.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Why a file could not be read as text.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is larger than the limit of {} KiB", .0 >> 10)]
    TooLarge(u64),
    #[error("it is not valid UTF-16; save it as UTF-8")]
    BadUtf16,
    #[error("line {0} is not valid UTF-8; save the file as UTF-8")]
    BadUtf8(usize),
}

/// Reads a file of at most `limit` bytes. Every file that a user writes or stores is read through here.
pub fn read(path: &Path, limit: u64) -> Result<String, TextError> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(TextError::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(TextError::TooLarge(limit));
    }
    decode(bytes)
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, and ends every line with a bare newline.
pub fn decode(bytes: Vec<u8>) -> Result<String, TextError> {
    let mut text = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            TextError::BadUtf8(valid.split(|byte| *byte == b'\n').count())
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, TextError> {
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return Err(TextError::BadUtf16);
    };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<_, _>>()
        .map_err(|_| TextError::BadUtf16)
}

/// `text` with control characters and direction overrides spelled out, so that it stays one line of text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        if hidden(letter) {
            shown.extend(letter.escape_default())
        } else {
            shown.push(letter)
        }
    }
    Cow::Owned(shown)
}

/// The words as one line that a POSIX shell splits into the same words.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quote = |word: &str| {
        let plain = |letter: char| letter.is_ascii_alphanumeric() || "_-+=:,./@%".contains(letter);
        if word == "{}" || (!word.is_empty() && word.chars().all(plain)) {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words
        .iter()
        .map(|word| quote(word.as_ref()))
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let letters =
                (0..rng.usize(1..30)).map(|_| rng.choice(['a', '\n', 'é', '𝄞', ' ', '"']).unwrap());
            let clean: String = std::iter::once('k').chain(letters).collect();
            for bom in ["", "\u{feff}"] {
                let saved = format!(
                    "{bom}{}",
                    clean.replace('\n', rng.choice(["\n", "\r\n", "\r"]).unwrap())
                );
                let little = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let big = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
                for bytes in [little, big, saved.into_bytes()] {
                    assert_eq!(decode(bytes).unwrap(), clean);
                }
            }
        }
    }

    #[test]
    fn a_bad_byte_is_named_by_its_line() {
        assert!(matches!(
            decode(b"one\ntwo \xe9".to_vec()),
            Err(TextError::BadUtf8(2))
        ));
    }

    #[test]
    fn escapes_and_quotes_keep_text_inert() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
        assert_eq!(
            shell_line(&["a", "b c", "$(x)'", "", "{}"]),
            r"a 'b c' '$(x)'\''' '' {}"
        );
    }
}
