//! Exposure over time as SVG paths. Each run is one step wide, and the axis runs from 0 to 8.

use std::fmt::Write;

use schema::Category;
use serde::Serialize;
use verdict::history::Series;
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Absent,
    Failed,
    Measured {
        exposure: usize,
        unprovable: usize,
        method: Method,
    },
}

impl Chart {
    pub fn new(series: &Series, runs: &[String]) -> Self {
        let width = runs.len().min(MOST_STEPS);
        let step_of = |run: &String| runs.binary_search(run).unwrap_or(0) * width / runs.len();
        let mut steps = vec![Step::Absent; width];
        for point in &series.points {
            let unsure = |key: &&Category| point.cells.get(*key) == Some(&State::Unprovable);
            let step = point
                .exposure
                .map_or(Step::Failed, |exposure| Step::Measured {
                    exposure: exposure.into(),
                    unprovable: Category::SCORED.iter().filter(unsure).count(),
                    method: point.configuration.method,
                });
            for slot in &mut steps[step_of(&point.first_run)..=step_of(&point.last_run)] {
                *slot = step.max(*slot);
            }
        }
        let mut chart = Self {
            steps: width,
            description: describe(series),
            ..Self::default()
        };
        chart.draw(&steps);
        chart
    }

    fn draw(&mut self, steps: &[Step]) {
        let (mut x, mut last) = (0, None);
        for level in steps.chunk_by(Step::eq) {
            let width = level.len();
            let block = |path: &mut String, top: usize, height: usize| {
                if height > 0 {
                    let _ = write!(path, "M{x} {}h{width}v{height}h-{width}z", TOP - top);
                }
            };
            last = match level[0] {
                Step::Absent => None,
                Step::Failed => {
                    block(&mut self.failed, TOP, TOP);
                    None
                }
                Step::Measured {
                    exposure,
                    unprovable,
                    method,
                } => {
                    block(&mut self.leaked, exposure, exposure);
                    block(&mut self.unprovable, exposure + unprovable, unprovable);
                    let line = if method == Method::Proven {
                        &mut self.proven
                    } else {
                        &mut self.reported
                    };
                    let y = TOP - exposure;
                    // Two methods are two scales, so no line joins them.
                    let _ = match last {
                        Some(before) if before == method => write!(line, "V{y}h{width}"),
                        _ => write!(line, "M{x} {y}h{width}"),
                    };
                    Some(method)
                }
            };
            x += width;
        }
    }
}

fn describe(series: &Series) -> String {
    let exposures = || series.points.iter().filter_map(|point| point.exposure);
    match (
        exposures().min(),
        exposures().max(),
        exposures().next_back(),
    ) {
        (Some(least), Some(most), _) if least == most => {
            format!("Exposure was {most} of 8 in every measured run")
        }
        (Some(least), Some(most), Some(last)) => {
            format!("Exposure moved between {least} and {most} of 8, and was last {last}")
        }
        _ => "Exposure was never measured".to_owned(),
    }
}
