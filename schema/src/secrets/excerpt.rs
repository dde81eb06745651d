//! A program's output, cut to a size that can be stored and shown, and without its secrets.

use super::redact::Redactor;
use crate::frame;

const TAIL_LINES: usize = 20;
const TAIL_BYTES: usize = 2000;

/// The part of a long text that is kept.
#[derive(Clone, Copy)]
enum Keep {
    BothEnds,
    End,
}

/// The two ends of `output`, about `limit` bytes in all, without secrets and without the packed
/// report. The secrets of this process's environment are known by their values.
pub fn excerpt(output: &str, limit: usize) -> String {
    redacted(&mark_frames(output), Keep::BothEnds, limit)
}

/// The last lines of `output` that say something, cleaned as in [`excerpt`].
pub fn tail(output: &str) -> String {
    let clean = redacted(&frame::strip(output), Keep::End, TAIL_BYTES);
    let lines: Vec<_> = clean
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
}

fn redacted(text: &str, keep: Keep, limit: usize) -> String {
    // The first cut bounds the work. It is wide, so that a secret which it halves is not shown.
    let bounded = cut(
        text.trim_end_matches(keep.padding()),
        keep,
        8 * limit + 8192,
    );
    let clean = Redactor::from_environment().text(&bounded);
    cut(&clean, keep, limit)
}

impl Keep {
    /// Blank lines at the end must not use up a tail.
    fn padding(self) -> &'static [char] {
        match self {
            Self::BothEnds => &[],
            Self::End => &['\n', '\r'],
        }
    }
}

fn cut(text: &str, keep: Keep, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    match keep {
        Keep::End => text[text.ceil_char_boundary(text.len() - limit)..].to_owned(),
        Keep::BothEnds => {
            let head = text.floor_char_boundary(limit / 2);
            let tail = text.ceil_char_boundary(text.len() - limit / 2);
            format!("{} […] {}", &text[..head], &text[tail..])
        }
    }
}

/// `output` with a short mark for each line of a packed report.
fn mark_frames(output: &str) -> String {
    let mut pieces = output.split(frame::OPEN);
    let mut marked = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        marked += "[a line of the report]";
        if let Some((_, rest)) = piece.split_once(frame::CLOSE).or(piece.split_once('\n')) {
            marked += rest;
        }
    }
    marked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_bounded_and_holds_no_report() {
        let output = format!("start\n{}{}end", frame::encode(b"{}"), "é".repeat(100_000));

        let short = excerpt(&output, 101);

        assert!(short.starts_with("start\n[a line of the report]\né"));
        assert!(short.ends_with("éend"));
        assert!(short.len() < 120);
    }

    #[test]
    fn a_tail_has_the_last_lines_without_secret_or_report() {
        let report = frame::encode(b"{}");
        let (noise, blank) = ("noise\n".repeat(5000), "\n".repeat(5000));
        let output = format!("{noise}{report}\nlogin --token made-up failed{blank}");

        let tail = tail(&output);

        assert_eq!(tail.lines().count(), TAIL_LINES);
        assert!(tail.ends_with("noise\nlogin --token REDACTED failed"));
    }
}
