//! Upstream's `all-reports.json`: one array of `{os, harness, runTimestamp, report}`.
//!
//! It can be hundreds of megabytes, and one damaged entry must not cost the rest. So it is cut
//! into entries by its brackets alone, and each is parsed by itself.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use schema::RowId;
use schema::report::MAX_BYTES;
use schema::text::{self, TextError};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::names::{row_id, run_name};

/// UTF-16 is decoded as a whole.
const MAX_UTF16_BYTES: u64 = 128 << 20;

pub enum Bundle {
    /// In UTF-8, which is read where it lies. The text starts at byte `start`.
    File {
        path: PathBuf,
        start: u64,
    },
    Decoded(String),
}

/// The items of an array.
pub struct Items {
    pub ranges: Vec<Range<u64>>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Closed,
    CutOff,
    /// Something follows the closing bracket, as when two files were joined.
    MoreText,
}

/// What an entry says of its report.
pub struct Heading {
    pub run: String,
    pub id: String,
    pub report: Range<u64>,
}

/// Why an item of the array is no entry.
#[derive(Debug, thiserror::Error)]
pub enum EntryError {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("it is no entry: {0}")]
    Malformed(serde_json::Error),
    #[error("its runTimestamp is no time in UTC")]
    NoTime,
    #[error("it names no os or harness")]
    NoRow,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    os: String,
    harness: String,
    run_timestamp: String,
    #[serde(borrow)]
    report: &'a RawValue,
}

/// Whether a file starts as a bundle does, whatever its name.
pub fn is_bundle(path: &Path) -> bool {
    text::peek(path).is_ok_and(|start| start.text.trim_start().starts_with('['))
}

impl Bundle {
    pub fn open(path: &Path) -> Result<Self, TextError> {
        Ok(match text::peek(path)?.utf8_from {
            Some(start) => Self::File {
                path: path.to_owned(),
                start,
            },
            None => Self::Decoded(text::read(path, MAX_UTF16_BYTES)?),
        })
    }

    pub fn items(&self) -> io::Result<Items> {
        match self {
            Self::Decoded(text) => split(text.as_bytes()),
            Self::File { path, start } => {
                split(BufReader::with_capacity(1 << 16, open_at(path, *start)?))
            }
        }
    }

    /// The text at a range of bytes, exactly as it is stored.
    pub fn text(&self, range: &Range<u64>) -> Result<String, TextError> {
        let length = range.end - range.start;
        if length > MAX_BYTES {
            return Err(TextError::TooLarge(MAX_BYTES));
        }
        match self {
            Self::Decoded(text) => Ok(text[range.start as usize..range.end as usize].to_owned()),
            Self::File { path, start } => {
                let mut bytes = vec![0; length as usize];
                open_at(path, start + range.start)?.read_exact(&mut bytes)?;
                let invalid = "it is not valid UTF-8; save the file as UTF-8";
                String::from_utf8(bytes).map_err(|_| io::Error::other(invalid).into())
            }
        }
    }

    /// Reads the entry at `range`, but for its report.
    pub fn heading(&self, range: &Range<u64>) -> Result<Heading, EntryError> {
        let text = self.text(range)?;
        let fields: Fields = serde_json::from_str(&text).map_err(EntryError::Malformed)?;
        let file_name = format!("{}.json", RowId::new(&fields.os, &fields.harness));
        let report = fields.report.get();
        let start = range.start + (report.as_ptr().addr() - text.as_ptr().addr()) as u64;
        Ok(Heading {
            run: run_name(&fields.run_timestamp).ok_or(EntryError::NoTime)?,
            id: row_id(&file_name).ok_or(EntryError::NoRow)?,
            report: start..start + report.len() as u64,
        })
    }
}

fn open_at(path: &Path, offset: u64) -> io::Result<File> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}

fn split(mut source: impl BufRead) -> io::Result<Items> {
    let mut splitter = Splitter::default();
    let mut offset = 0;
    loop {
        let chunk = source.fill_buf()?;
        if chunk.is_empty() {
            return splitter.finish(offset);
        }
        for (at, byte) in (offset..).zip(chunk) {
            splitter.take(at, *byte)?;
        }
        let length = chunk.len();
        offset += length as u64;
        source.consume(length);
    }
}

/// Follows the brackets and quotes of an array, a byte at a time.
#[derive(Default)]
struct Splitter {
    ranges: Vec<Range<u64>>,
    /// Where the current item began.
    start: Option<u64>,
    depth: u64,
    in_string: bool,
    escaped: bool,
    /// Set once the array has closed.
    ending: Option<Ending>,
}

impl Splitter {
    #[inline]
    fn take(&mut self, at: u64, byte: u8) -> io::Result<()> {
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            return Ok(());
        }
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => {}
            _ if self.ending.is_some() => self.ending = Some(Ending::MoreText),
            b'[' if self.depth == 0 => self.depth = 1,
            _ if self.depth == 0 => {
                let reason = "it is not an array of reports, as all-reports.json is";
                return Err(io::Error::other(reason));
            }
            b',' if self.depth == 1 => self.end_item(at),
            b']' if self.depth == 1 => {
                self.end_item(at);
                self.ending = Some(Ending::Closed);
            }
            _ => self.take_in_item(at, byte),
        }
        Ok(())
    }

    fn take_in_item(&mut self, at: u64, byte: u8) {
        self.start.get_or_insert(at);
        match byte {
            b'"' => self.in_string = true,
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' if self.depth > 1 => self.depth -= 1,
            _ => {}
        }
    }

    fn end_item(&mut self, end: u64) {
        if let Some(start) = self.start.take() {
            self.ranges.push(start..end);
        }
    }

    fn finish(mut self, end: u64) -> io::Result<Items> {
        if self.depth == 0 {
            return Err(io::Error::other("it is empty"));
        }
        // An item that closed just before a cut is whole.
        if self.depth == 1 && !self.in_string {
            self.end_item(end);
        }
        Ok(Items {
            ranges: self.ranges,
            ending: self.ending.unwrap_or(Ending::CutOff),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::random_json::random_json;

    fn parse(bytes: &[u8]) -> (Vec<Value>, Ending) {
        let items = split(BufReader::with_capacity(7, bytes)).unwrap();
        let mut values = Vec::new();
        for range in items.ranges {
            let item = &bytes[range.start as usize..range.end as usize];
            values.push(serde_json::from_slice(item).unwrap());
        }
        (values, items.ending)
    }

    #[test]
    fn items_are_those_that_a_parser_finds_and_a_cut_keeps_the_earlier_ones() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let items: Vec<_> = (0..rng.usize(..5))
                .map(|_| json!([random_json(&mut rng, 3)]))
                .collect();
            let bytes = format!("{:#}", json!(items)).into_bytes();

            let (kept, ending) = parse(&bytes[..rng.usize(1..bytes.len())]);

            assert_eq!(ending, Ending::CutOff);
            assert!(items.starts_with(&kept));
            assert_eq!(parse(&bytes), (items, Ending::Closed));
        }
    }

    #[test]
    fn a_second_array_is_noticed() {
        assert_eq!(parse(b"[1]\n[2]"), (vec![json!(1)], Ending::MoreText));
        assert_eq!(parse(b"[1]\r\n"), (vec![json!(1)], Ending::Closed));
    }
}
