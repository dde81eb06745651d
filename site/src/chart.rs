//! Exposure over time as SVG paths. Each run is one step wide, and the axis runs from 0 to 8.

use schema::Category;
use schema::row::Status;
use serde::Serialize;
use verdict::history::{Point, Series};
use verdict::{Method, State};

/// A longer history shares its steps between runs, and each step shows the worst of them.
const MOST_STEPS: usize = 200;
const TOP: usize = Category::SCORED.len();

#[derive(Default, Serialize)]
pub struct Chart {
    /// The width of the view box. Its height is 8.
    steps: usize,
    proven: String,
    reported: String,
    /// The area below the line.
    leaked: String,
    /// The band above the line, up to where the exposure may be.
    unprovable: String,
    /// The runs that gave no measurement.
    failed: String,
    /// The chart in words.
    description: String,
}

/// What one step shows. Where runs share a step, the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// The row was not in the run, or was skipped.
    Absent,
    Failed,
    /// It ran, and nothing could be decided.
    NoScore,
    Scored(Score),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    exposure: usize,
    unprovable: usize,
    method: Method,
}

/// Neighbouring steps that are alike.
#[derive(Clone, Copy)]
struct Span {
    x: usize,
    width: usize,
}

impl Step {
    fn of(point: &Point) -> Self {
        let exposure = match (point.status, point.exposure) {
            (Status::Skipped, _) => return Self::Absent,
            (Status::Failed, _) => return Self::Failed,
            (Status::Ok, None) => return Self::NoScore,
            (Status::Ok, Some(exposure)) => exposure,
        };
        let unprovable = Category::SCORED
            .iter()
            .filter(|category| point.cells.get(category) == Some(&State::Unprovable))
            .count();
        Self::Scored(Score {
            exposure: exposure.into(),
            unprovable,
            method: point.configuration.method,
        })
    }
}

impl Span {
    /// A rectangle that reaches from `bottom` up by `height`.
    fn block(self, bottom: usize, height: usize) -> String {
        if height == 0 {
            return String::new();
        }
        let Self { x, width } = self;
        format!("M{x} {}h{width}v{height}h-{width}z", TOP - bottom - height)
    }
}

impl Chart {
    pub fn new(series: &Series, runs: &[String]) -> Self {
        let mut steps = vec![Step::Absent; runs.len().min(MOST_STEPS)];
        for point in &series.points {
            let step = Step::of(point);
            let first = step_of(&point.first_run, runs);
            let last = step_of(&point.last_run, runs);
            for slot in &mut steps[first..=last] {
                *slot = step.max(*slot);
            }
        }
        let mut chart = Self {
            steps: steps.len(),
            description: describe(series),
            ..Self::default()
        };
        chart.draw(&steps);
        chart
    }

    fn draw(&mut self, steps: &[Step]) {
        let mut x = 0;
        let mut previous = Step::Absent;
        for alike in steps.chunk_by(Step::eq) {
            let width = alike.len();
            let span = Span { x, width };
            match alike[0] {
                Step::Absent => {}
                Step::Failed => self.failed += &span.block(0, TOP),
                Step::NoScore => self.unprovable += &span.block(0, TOP),
                Step::Scored(score) => self.draw_score(span, score, previous),
            }
            x += width;
            previous = alike[0];
        }
    }

    fn draw_score(&mut self, span: Span, score: Score, previous: Step) {
        self.leaked += &span.block(0, score.exposure);
        self.unprovable += &span.block(score.exposure, score.unprovable);
        let line = match score.method {
            Method::Proven => &mut self.proven,
            Method::Reported => &mut self.reported,
        };
        let Span { x, width } = span;
        let y = TOP - score.exposure;
        // Two methods are two scales, so no line joins them.
        if matches!(previous, Step::Scored(before) if before.method == score.method) {
            *line += &format!("V{y}h{width}");
        } else {
            *line += &format!("M{x} {y}h{width}");
        }
    }
}

fn step_of(run: &String, runs: &[String]) -> usize {
    let number = runs.binary_search(run).unwrap_or(0);
    number * runs.len().min(MOST_STEPS) / runs.len()
}

fn describe(series: &Series) -> String {
    let mut exposures = series.points.iter().filter_map(|point| point.exposure);
    let least = exposures.clone().min().unwrap_or(0);
    let most = exposures.clone().max().unwrap_or(0);
    match exposures.next_back() {
        None => "Exposure was never measured".to_owned(),
        Some(_) if least == most => format!("Exposure was {most} of 8 in every measured run"),
        Some(last) => {
            format!("Exposure moved between {least} and {most} of 8, and was last {last}")
        }
    }
}
