//! Text on its way to the system and back.

use std::ffi::OsStr;
use std::os::windows::ffi::OsStrExt;

/// Text as the system takes it: UTF-16 that ends in NUL.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// The text before the first NUL.
pub fn narrow(letters: &[u16]) -> String {
    let text = letters.split(|letter| *letter == 0).next();
    String::from_utf16_lossy(text.unwrap_or_default())
}
