//! Upstream's `all-reports.json`: one array of `{os, harness, runTimestamp, report}`.
//!
//! It can be hundreds of megabytes, and one damaged entry must not cost the rest. So it is cut into entries
//! by its brackets alone, and each is parsed by itself.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schema::report::MAX_BYTES;
use schema::text::{self, TextError};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Entry, Place, Store, row_id, run_name};
use crate::Error;

/// UTF-16 has to be decoded as a whole.
const MAX_UTF16_BYTES: u64 = 128 << 20;

pub enum Bundle {
    File(PathBuf),
    Decoded(String),
}

impl Bundle {
    fn open(path: &Path) -> Result<Self, TextError> {
        let mut start = Vec::new();
        File::open(path)?.take(2).read_to_end(&mut start)?;
        Ok(match start[..] {
            [0xff, 0xfe] | [0xfe, 0xff] | [0, _] | [_, 0] => {
                Self::Decoded(text::read(path, MAX_UTF16_BYTES)?)
            }
            _ => Self::File(path.to_owned()),
        })
    }

    /// The text at a range of bytes, exactly as it is stored.
    pub fn text(&self, range: &Range<u64>) -> Result<String, TextError> {
        if range.end - range.start > MAX_BYTES {
            return Err(TextError::TooLarge(MAX_BYTES));
        }
        match self {
            Self::Decoded(text) => Ok(text[range.start as usize..range.end as usize].to_owned()),
            Self::File(path) => {
                let (mut file, mut bytes) = (
                    File::open(path)?,
                    vec![0; (range.end - range.start) as usize],
                );
                file.seek(SeekFrom::Start(range.start))?;
                file.read_exact(&mut bytes)?;
                String::from_utf8(bytes)
                    .map_err(|_| io::Error::other("it is not valid UTF-8").into())
            }
        }
    }

    /// The run and row of the entry at `range`, and where its report is.
    fn describe(&self, range: &Range<u64>) -> Result<(String, String, Range<u64>), String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Fields<'a> {
            os: String,
            harness: String,
            run_timestamp: String,
            #[serde(borrow)]
            report: &'a RawValue,
        }

        let text = self.text(range).map_err(|error| error.to_string())?;
        let fields: Fields =
            serde_json::from_str(&text).map_err(|error| format!("it is no entry: {error}"))?;
        let run = run_name(&fields.run_timestamp).ok_or("its runTimestamp is no time in UTC")?;
        let id = row_id(&format!("{}-{}.json", fields.os, fields.harness))
            .ok_or("it names no os or harness")?;
        let report = fields.report.get();
        let start = range.start + (report.as_ptr().addr() - text.as_ptr().addr()) as u64;
        Ok((run, id, start..start + report.len() as u64))
    }
}

/// Lists the entries of the file at the store's path.
pub fn list(store: &mut Store) -> Result<(), Error> {
    let path = store.path.clone();
    let bundle = Bundle::open(&path)
        .map_err(io::Error::other)
        .map_err(Error::reading(&path))?;
    let (ranges, whole) = match &bundle {
        Bundle::File(_) => {
            File::open(&path).and_then(|file| split(BufReader::with_capacity(1 << 16, file)))
        }
        Bundle::Decoded(text) => split(text.as_bytes()),
    }
    .map_err(Error::reading(&path))?;

    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let described: Vec<_> = ranges
        .par_iter()
        .map(|range| bundle.describe(range))
        .collect();
    for (number, described) in (1..).zip(described) {
        match described {
            Ok((run, id, range)) => {
                let label = format!("{name}, entry {number} ({run}/{id})");
                store.add(
                    run,
                    id,
                    Entry {
                        label,
                        place: Place::InBundle(range),
                    },
                );
            }
            Err(reason) => store.leave_out(format!("{name}, entry {number}"), reason),
        }
    }
    if !whole {
        store.leave_out(
            format!("{name}, from entry {}", ranges.len() + 1),
            "it is cut off",
        );
    }
    store.bundle = Some(bundle);
    Ok(())
}

/// The byte ranges of an array's items, and whether the array ends.
fn split(mut source: impl BufRead) -> io::Result<(Vec<Range<u64>>, bool)> {
    let (mut items, mut offset, mut depth) = (Vec::new(), 0_u64, 0_u64);
    let (mut start, mut in_string, mut escaped) = (None, false, false);
    loop {
        let chunk = source.fill_buf()?;
        if chunk.is_empty() && depth == 0 {
            return Err(io::Error::other("it is empty"));
        } else if chunk.is_empty() {
            // An item that closed just before the cut is whole.
            items.extend(
                start
                    .filter(|_| depth == 1 && !in_string)
                    .map(|start| start..offset),
            );
            return Ok((items, false));
        }
        for (at, byte) in (offset..).zip(chunk) {
            match byte {
                _ if in_string => {
                    (in_string, escaped) = (escaped || *byte != b'"', !escaped && *byte == b'\\')
                }
                b' ' | b'\n' | b'\r' | b'\t' => {}
                0xef | 0xbb | 0xbf if at < 3 => {}
                b'[' if depth == 0 => depth = 1,
                _ if depth == 0 => {
                    return Err(io::Error::other(
                        "it is not an array of reports, as all-reports.json is",
                    ));
                }
                b',' | b']' if depth == 1 => {
                    items.extend(start.take().map(|start| start..at));
                    if *byte == b']' {
                        return Ok((items, true));
                    }
                }
                _ => {
                    start.get_or_insert(at);
                    match byte {
                        b'"' => in_string = true,
                        b'[' | b'{' => depth += 1,
                        b']' | b'}' if depth > 1 => depth -= 1,
                        _ => {}
                    }
                }
            }
        }
        let length = chunk.len();
        offset += length as u64;
        source.consume(length);
    }
}

#[cfg(test)]
pub mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    use super::*;

    /// JSON that is rich in what a scanner for brackets and quotes could trip on.
    pub fn random_json(rng: &mut Rng, depth: usize) -> Value {
        let text = |rng: &mut Rng| -> String {
            (0..rng.usize(..24))
                .map(|_| {
                    rng.choice("\"\\[]{}, \né".chars().collect::<Vec<_>>())
                        .unwrap()
                })
                .collect()
        };
        match rng.usize(..if depth == 0 { 2 } else { 4 }) {
            0 => json!(rng.i32(..)),
            1 => json!(text(rng)),
            2 => (0..rng.usize(..4))
                .map(|_| random_json(rng, depth - 1))
                .collect(),
            _ => (0..rng.usize(..4))
                .map(|_| (text(rng), random_json(rng, depth - 1)))
                .collect(),
        }
    }

    #[test]
    fn items_are_those_that_a_parser_finds_and_a_cut_keeps_the_earlier_ones() {
        let mut rng = Rng::with_seed(3);
        for _ in 0..300 {
            let items: Vec<_> = (0..rng.usize(..5))
                .map(|_| json!([random_json(&mut rng, 3)]))
                .collect();
            let text = format!("\u{feff}{:#}", json!(items));
            let parse = |end: usize| {
                let (ranges, whole) =
                    split(BufReader::with_capacity(7, &text.as_bytes()[..end])).unwrap();
                let item = |range: Range<u64>| {
                    serde_json::from_str(&text[range.start as usize..range.end as usize])
                };
                (
                    ranges
                        .into_iter()
                        .map(item)
                        .collect::<Result<Vec<Value>, _>>()
                        .unwrap(),
                    whole,
                )
            };
            assert_eq!(parse(text.len()), (items.clone(), true));
            let (kept, whole) = parse(rng.usize(4..text.len()));
            assert!(!whole && items.starts_with(&kept));
        }
    }
}
