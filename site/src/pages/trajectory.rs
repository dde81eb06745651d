//! An agent's exchange with the mock model, as its row's page shows it.

use minijinja::{Value, context};
use schema::row::RowRecord;

use crate::Options;
use crate::render::clip;
use store::Store;

const LONGEST: usize = 100_000;
const MOST_STEPS: usize = 20;
const LONGEST_PART: usize = 1500;

/// What the row's page shows of its trajectory, if it names one.
pub fn load(launch: &RowRecord, store: &Store, options: &Options) -> Option<Value> {
    let name = launch.trajectory.as_deref()?;
    let parse = |json: String| {
        serde_json::from_str::<serde_json::Value>(&json).map_err(|error| error.to_string())
    };
    Some(
        match store
            .trajectory(name, options.trajectories.as_deref())
            .map_err(|error| error.to_string())
            .and_then(parse)
        {
            Ok(document) => context! {
            name,
            steps => document["exchanges"].as_array().into_iter().flatten().take(MOST_STEPS).map(step).collect::<Value>(),
            ending => text(&document["ending"]),
            text => clip(&format!("{document:#}"), LONGEST),
            },
            Err(problem) => context! { name, problem },
        },
    )
}

/// One request and its reply. The file is a stranger's, so any part may be missing or of another type.
fn step(exchange: &serde_json::Value) -> Value {
    let call = &exchange["reply"]["tool_call"];
    context! {
        request => text(&exchange["request"]),
        status => text(&exchange["status"]),
        result => text(&exchange["tool_result"]),
        tool => text(&call["name"]),
        arguments => text(&call["arguments"]),
        said => text(&exchange["reply"]["text"]),
    }
}

fn text(part: &serde_json::Value) -> Value {
    match part {
        serde_json::Value::Null => Value::from(()),
        serde_json::Value::String(text) => Value::from(clip(text, LONGEST_PART).to_string()),
        other => Value::from(clip(&other.to_string(), LONGEST_PART).to_string()),
    }
}
