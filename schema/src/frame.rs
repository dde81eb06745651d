//! The report's way home through standard output, for sandboxes in which nothing is writable.
//!
//! The report is compressed and cut into a few numbered lines. Those survive what launchers do to
//! output: other text around them, prefixes, terminal line ends, JSON quoting, and a limit on the
//! number of lines.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use crate::report::MAX_BYTES;

pub(crate) const OPEN: &str = "@@sandbox-probe.";
pub(crate) const CLOSE: &str = "@@";
/// Agents cut single lines at 2,000 characters.
const LINE: usize = 1900;
/// Bounds the work that an output can cause.
const MAX_FRAMES: usize = 8;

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
    let mut lines = String::new();
    for (index, data) in packed.as_bytes().chunks(LINE).enumerate() {
        let data = String::from_utf8_lossy(data);
        lines += &format!("{OPEN}{index}.{total}.{data}{CLOSE}\n");
    }
    lines
}

/// Finds the first framed report in `output`.
pub fn decode(output: &str) -> Result<String, FrameError> {
    let first = frames(output).into_iter().next();
    first.ok_or(FrameError::Missing)?.unpack()
}

/// Finds every framed report in `output`. One that is repeated counts once.
pub fn decode_all(output: &str) -> Vec<Result<String, FrameError>> {
    frames(output).into_iter().map(Frame::unpack).collect()
}

/// `output` without the lines of a frame, which mean nothing to a person.
pub fn strip(output: &str) -> String {
    output
        .split_inclusive('\n')
        .filter(|line| !line.contains(OPEN))
        .collect()
}

/// One line of a frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Piece<'a> {
    index: usize,
    total: usize,
    data: &'a str,
}

struct Frame<'a> {
    total: usize,
    pieces: BTreeMap<usize, &'a str>,
}

/// Each piece goes to the first frame that has room for it.
fn frames(output: &str) -> Vec<Frame<'_>> {
    let mut frames: Vec<Frame> = Vec::new();
    let mut seen = HashSet::new();
    for piece in output.split(OPEN).skip(1).filter_map(Piece::parse) {
        if !seen.insert(piece) {
            continue;
        }
        let Piece { index, total, data } = piece;
        let count = frames.len();
        let with_room = frames
            .iter_mut()
            .find(|frame| frame.total == total && !frame.pieces.contains_key(&index));
        if let Some(frame) = with_room {
            frame.pieces.insert(index, data);
        } else if count < MAX_FRAMES {
            let pieces = BTreeMap::from([(index, data)]);
            frames.push(Frame { total, pieces });
        } else {
            // What is passed over must not go unnoticed, so the last frame is left incomplete.
            frames[count - 1].pieces.clear();
            break;
        }
    }
    frames
}

impl<'a> Piece<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (inside, _) = text.split_once(CLOSE)?;
        let mut fields = inside.splitn(3, '.');
        let piece = Self {
            index: fields.next()?.parse().ok()?,
            total: fields.next()?.parse().ok()?,
            data: fields.next()?,
        };
        // An agent that cuts the middle out of an output joins two lines with words of its own.
        let is_uncut = piece
            .data
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        (piece.index < piece.total && is_uncut).then_some(piece)
    }
}

impl Frame<'_> {
    fn unpack(self) -> Result<String, FrameError> {
        if self.pieces.len() != self.total {
            return Err(FrameError::Incomplete {
                found: self.pieces.len(),
                total: self.total,
            });
        }
        let text: String = self.pieces.into_values().collect();
        let packed = URL_SAFE_NO_PAD.decode(text).or(Err(FrameError::Damaged))?;
        let json = decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES as usize)
            .or(Err(FrameError::Damaged))?;
        String::from_utf8(json).or(Err(FrameError::Damaged))
    }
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
    fn each_of_several_frames_is_found_once() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..20 {
            let first = noise(&mut rng);
            let second = noise(&mut rng);
            let output = [&first, &second, &first].map(|json| encode(json.as_bytes()));

            assert_eq!(decode_all(&output.concat()), [Ok(first), Ok(second)]);
        }
    }

    #[test]
    fn frames_past_the_limit_show_as_an_error() {
        let frames = (0..=MAX_FRAMES).map(|number| encode(number.to_string().as_bytes()));

        let found = decode_all(&frames.collect::<String>());

        assert!(found.last().unwrap().is_err());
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
