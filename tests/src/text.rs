//! Expectations about text, and the ways in which editors save it.

use std::fmt::Display;

#[track_caller]
pub fn assert_mentions(text: impl Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text:.6000}");
    }
}

#[track_caller]
pub fn assert_lacks(text: impl Display, parts: &[&str]) {
    for line in text.to_string().split('\n') {
        for part in parts {
            assert!(!line.contains(part), "{part:?} is in: {line:.3000}");
        }
    }
}

/// The text with a byte order mark and CRLF line ends.
pub fn as_windows_saves(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// The text as Windows PowerShell's `>` saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    as_windows_saves(text)
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
