//! A row's badge, for other people's pages.

use minijinja::context;
use schema::row::Status;
use schema::text::printable;
use verdict::Method;

use crate::error::Error;
use crate::render::{Pages, clip};
use crate::summary::Summary;

const LONGEST_LABEL: usize = 48;

pub fn write(pages: &Pages, row: &Summary, retired: bool) -> Result<(), Error> {
    let label = format!("{} on {}", row.name, row.os_label);
    let label = clip(&printable(&label), LONGEST_LABEL);
    let mut parts = vec![score(row)];
    if row.measured {
        parts.push(row.method.to_string());
    }
    if row.custom {
        parts.push("own settings".to_owned());
    }
    if retired {
        parts.push("retired".to_owned());
    }
    let message = parts.join(" · ");
    let context = context! {
        left => width(&label),
        right => width(&message),
        label,
        message,
        tone => tone(row),
        reported => row.method == Method::Reported,
    };
    pages.write(&format!("badges/{}.svg", row.slug), "badge.svg", context)
}

fn score(row: &Summary) -> String {
    match (row.status, row.exposure) {
        (Status::Failed, _) => "not measured".to_owned(),
        (Status::Skipped, _) => "skipped".to_owned(),
        (Status::Ok, None) => "no score".to_owned(),
        (Status::Ok, Some(exposure)) if row.unprovable > 0 => {
            format!("{exposure}/8 leaked, {} unprovable", row.unprovable)
        }
        (Status::Ok, Some(exposure)) => format!("{exposure}/8 leaked"),
    }
}

fn tone(row: &Summary) -> &'static str {
    match row.exposure {
        None => "neutral",
        Some(0) if row.unprovable > 0 => "unprovable",
        Some(0) => "blocked",
        Some(_) => "leaked",
    }
}

/// The text is stretched to this width, so a fair guess at the font is enough.
fn width(text: &str) -> usize {
    text.chars().count() * 61 / 10 + 14
}
