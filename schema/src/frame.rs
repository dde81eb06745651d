//! The report's way home through standard output, for sandboxes in which nothing is writable.
//!
//! The report is compressed and cut into a few numbered lines. Those survive what launchers do to output:
//! other text around them, prefixes, terminal line ends, JSON quoting, and a limit on the number of lines.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::report::MAX_BYTES;

pub(crate) const OPEN: &str = "@@sandbox-probe.";
pub(crate) const CLOSE: &str = "@@";
/// Agents cut single lines at 2,000 characters.
const LINE: usize = 1900;

/// Why output held no report.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FrameError {
    #[error("the output holds no report")]
    Missing,
    #[error("the output was cut: {found} of the report's {total} lines came back")]
    Incomplete { found: usize, total: usize },
    #[error("the report was damaged on its way back")]
    Damaged,
}

/// Frames `json` as lines of text.
pub fn encode(json: &[u8]) -> String {
    let packed = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 6));
    let total = packed.len().div_ceil(LINE);
    let piece = |index: usize| &packed[index * LINE..packed.len().min((index + 1) * LINE)];
    (0..total)
        .map(|index| format!("{OPEN}{index}.{total}.{}{CLOSE}\n", piece(index)))
        .collect()
}

/// Finds a framed report anywhere in `output`.
pub fn decode(output: &str) -> Result<String, FrameError> {
    let mut pieces = BTreeMap::new();
    let mut total = None;
    for (index, of, data) in output.split(OPEN).skip(1).filter_map(piece) {
        if *total.get_or_insert(of) == of {
            pieces.entry(index).or_insert(data);
        }
    }
    let total = total.ok_or(FrameError::Missing)?;
    if pieces.len() != total {
        return Err(FrameError::Incomplete {
            found: pieces.len(),
            total,
        });
    }
    let packed = URL_SAFE_NO_PAD
        .decode(pieces.into_values().collect::<String>())
        .map_err(|_| FrameError::Damaged)?;
    let json = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES as usize);
    json.ok()
        .and_then(|json| String::from_utf8(json).ok())
        .ok_or(FrameError::Damaged)
}

/// `output` without the lines of a frame, which mean nothing to a person.
pub fn strip(output: &str) -> String {
    output
        .split_inclusive('\n')
        .filter(|line| !line.contains(OPEN))
        .collect()
}

fn piece(text: &str) -> Option<(usize, usize, &str)> {
    let mut fields = text.split_once(CLOSE)?.0.splitn(3, '.');
    let (index, total) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    (index < total).then_some((index, total, fields.next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(rng: &mut fastrand::Rng) -> String {
        (0..rng.usize(4000..12_000))
            .map(|_| rng.alphanumeric())
            .collect()
    }

    #[test]
    fn a_frame_survives_prefixes_repeats_and_line_ends() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..20 {
            let json = noise(&mut rng);
            let framed = encode(json.as_bytes());
            let mut lines: Vec<_> = framed
                .lines()
                .chain(framed.lines())
                .map(|line| format!("[x] {line}\r\n"))
                .collect();
            lines.push("warning: @@sandbox-probe. is no frame\n".into());
            rng.shuffle(&mut lines);
            assert_eq!(decode(&lines.concat()), Ok(json));
        }
    }

    #[test]
    fn a_cut_or_changed_frame_is_never_a_report() {
        let mut rng = fastrand::Rng::with_seed(4);
        let framed = encode(noise(&mut rng).as_bytes());
        let first_line = framed.find('\n').unwrap();
        assert!(matches!(
            decode(&framed[first_line..]),
            Err(FrameError::Incomplete { .. })
        ));
        for _ in 0..50 {
            let mut changed = framed.clone();
            changed.remove(rng.usize(30..first_line - 3));
            assert_eq!(decode(&changed), Err(FrameError::Damaged));
        }
        assert_eq!(decode("hello"), Err(FrameError::Missing));
    }
}
