//! Text as people save it, and text that is safe to show.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

/// How much of a file [`peek`] reads.
const PEEK_BYTES: u64 = 4096;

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

/// How a file begins.
pub struct Start {
    /// Its first few thousand characters, with a stand-in for any that is damaged or cut.
    pub text: String,
    /// The byte at which its text starts, if it is in UTF-8 and so can be read in pieces.
    pub utf8_from: Option<u64>,
}

/// Reads a file of at most `limit` bytes. Every file that a user writes or stores is read through
/// here.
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

/// Reads the start of a file that may be too large for [`read`].
pub fn peek(path: &Path) -> Result<Start, TextError> {
    let mut bytes = Vec::new();
    File::open(path)?.take(PEEK_BYTES).read_to_end(&mut bytes)?;
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let (text, _) = encoding.decode_with_bom_removal(&bytes);
    refuse_wide(&text)?;
    Ok(Start {
        text: text.into_owned(),
        utf8_from: (encoding == UTF_8).then_some(mark as u64),
    })
}

/// Decodes UTF-8, or the UTF-16 that a byte order mark announces, and ends every line with a bare
/// newline.
pub fn decode(bytes: Vec<u8>) -> Result<String, TextError> {
    let (text, encoding, malformed) = UTF_8.decode(&bytes);
    refuse_wide(&text)?;
    if malformed && encoding == UTF_8 {
        let valid = &bytes[..Encoding::utf8_valid_up_to(&bytes)];
        let line = valid.split(|byte| *byte == b'\n').count();
        return Err(TextError::BadUtf8(line));
    } else if malformed {
        return Err(TextError::BadUtf16);
    }
    // An editor that took the mark for text has put another before it.
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text.to_owned())
}

/// ASCII in a wider encoding is valid UTF-8, and a parser's complaint would hide the cause.
fn refuse_wide(text: &str) -> io::Result<()> {
    if text.chars().take(2).any(|letter| letter == '\0') {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "it has NUL bytes, as UTF-16 without a byte order mark and UTF-32 do; save it as UTF-8",
        ));
    }
    Ok(())
}

/// `text` with control characters and direction overrides spelled out, so that it stays one line
/// of text.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        if is_hidden(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    Cow::Owned(shown)
}

fn is_hidden(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

/// The words as one line that a POSIX shell splits into the same words.
///
/// People read and copy these lines, so `{}`, `--flag=value` and `a,b` stay bare. The crate shlex
/// would quote all three.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| quote(word.as_ref())).collect();
    quoted.join(" ")
}

fn quote(word: &str) -> String {
    if word == "{}" || (!word.is_empty() && word.chars().all(needs_no_quotes)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn needs_no_quotes(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-+=:,./@%".contains(letter)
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
            let unmarked = clean.replace('\n', rng.choice(["\n", "\r\n", "\r"]).unwrap());
            let marked = format!("\u{feff}{unmarked}");
            let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();

            for bytes in [little, big, marked.into_bytes(), unmarked.into_bytes()] {
                assert_eq!(decode(bytes).unwrap(), clean);
            }
        }
    }

    #[test]
    fn a_wide_encoding_that_is_not_read_is_named() {
        let unmarked_little = b"{\0\xe9\0".as_slice();
        let unmarked_big = b"\0{\0}";
        let utf32 = b"\xff\xfe\0\0{\0\0\0";
        for bytes in [unmarked_little, unmarked_big, utf32] {
            let message = decode(bytes.to_vec()).unwrap_err().to_string();
            assert!(message.contains("without a byte order mark"), "{message}");
        }
        let cut = decode(b"\xff\xfe{\0}".to_vec());
        assert!(matches!(cut, Err(TextError::BadUtf16)));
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
