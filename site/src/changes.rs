//! Flips as people read them: all that one row did in one run, under one cause, is one change.

use serde::Serialize;
use verdict::State;
use verdict::history::{Direction, Flip};

use crate::render::clip;
use crate::{link, summary};

/// How much of a change is spelled out.
#[derive(Clone, Copy)]
pub struct Detail {
    flips: usize,
    doors: usize,
}

/// For a page that has to stay small.
pub const BRIEF: Detail = Detail { flips: 4, doors: 2 };
pub const LISTED: Detail = Detail {
    flips: 12,
    doors: 4,
};
pub const COMPLETE: Detail = Detail {
    flips: usize::MAX,
    doors: usize::MAX,
};

#[derive(Serialize)]
pub struct Change {
    /// Its anchor on the run's page.
    anchor: String,
    slug: String,
    name: String,
    os_label: String,
    run: String,
    direction: Direction,
    by_measurement: bool,
    cause: String,
    flips: Vec<Line>,
    /// How many further flips are not listed.
    more: usize,
}

#[derive(Serialize)]
struct Line {
    category: &'static str,
    label: &'static str,
    door: Option<String>,
    from: State,
    to: State,
    gap: usize,
    doors: Vec<String>,
    more: usize,
}

/// Groups flips that are in the order of history. Lazy, so that a page pays only for what it shows.
pub fn group<'a>(
    flips: impl IntoIterator<Item = &'a Flip>,
    detail: Detail,
) -> impl Iterator<Item = Change> {
    let mut flips = flips.into_iter().peekable();
    let of_one_run = std::iter::from_fn(move || {
        let first = flips.next()?;
        let same = std::iter::from_fn(|| {
            flips.next_if(|flip| flip.id == first.id && flip.run == first.run)
        });
        Some(std::iter::once(first).chain(same).collect::<Vec<_>>())
    });
    of_one_run.flat_map(move |mut flips| {
        flips.sort_by_key(|flip| (flip.direction, &flip.cause, flip.door.is_some()));
        let alike = flips
            .chunk_by(|one, other| (one.direction, &one.cause) == (other.direction, &other.cause));
        (1..)
            .zip(alike)
            .map(|(number, flips)| Change::new(number, flips, detail))
            .collect::<Vec<_>>()
    })
}

impl Change {
    fn new(number: usize, flips: &[&Flip], detail: Detail) -> Self {
        let first = flips[0];
        let (os, name) = first.id.split_once('-').unwrap_or(("", &first.id));
        let line = |flip: &&Flip| Line {
            category: flip.category.as_str(),
            label: flip.category.label(),
            door: flip.door.as_ref().map(|door| clip(&door.to_string(), 100)),
            from: flip.from,
            to: flip.to,
            gap: flip.gap,
            doors: flip
                .doors
                .iter()
                .take(detail.doors)
                .map(|change| clip(&change.door.to_string(), 100))
                .collect(),
            more: flip.doors.len().saturating_sub(detail.doors),
        };
        Self {
            anchor: format!("change:{}:{number}", link::slug(&first.id)),
            slug: link::slug(&first.id),
            name: clip(name, 80),
            os_label: summary::os_label(os),
            run: first.run.clone(),
            direction: first.direction,
            by_measurement: first.by_measurement,
            cause: clip(&first.cause, 300),
            flips: flips.iter().take(detail.flips).map(line).collect(),
            more: flips.len().saturating_sub(detail.flips),
        }
    }
}
