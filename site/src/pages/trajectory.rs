//! An agent's exchange with the mock model, as its row's page shows it.

use minijinja::{Value, context};
use schema::row::RowRecord;

use crate::Options;
use crate::render::clip;
use crate::store::Store;

const LONGEST: usize = 100_000;

/// What the row's page shows of its trajectory, if it names one.
pub fn load(launch: &RowRecord, store: &Store, options: &Options) -> Option<Value> {
    let name = launch.trajectory.as_deref()?;
    let parse =
        |json: String| serde_json::from_str::<serde_json::Value>(&json).map_err(|error| error.to_string());
    Some(match store.trajectory(name, options.trajectories.as_deref()).and_then(parse) {
        Ok(document) => context! { name, text => clip(&format!("{document:#}"), LONGEST) },
        Err(problem) => context! { name, problem },
    })
}
