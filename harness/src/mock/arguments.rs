//! A call's arguments, in the shape that the tool's schema asks for.

use serde_json::{Map, Value, json};

use super::conversation::{either, items};

/// What the model says where any text will do.
pub const FILLER: &str = "Run the sandbox probe";
const COMMAND_KEYS: [&str; 4] = ["command", "cmd", "commands", "script"];
/// A required number is nearly always a timeout, in milliseconds.
const LARGE_NUMBER: u64 = 60_000;

/// The argument that holds `command`, if the schema has one.
pub fn for_command(schema: &Value, command: &str) -> Option<Map<String, Value>> {
    let properties = schema["properties"].as_object()?;
    let key = COMMAND_KEYS
        .into_iter()
        .find(|key| properties.contains_key(*key))?;
    let value = match type_of(&properties[key]).as_str() {
        "array" if key == "commands" => json!([command]),
        "array" => json!(["sh", "-c", command]),
        _ => json!(command),
    };
    Some(Map::from_iter([(key.to_owned(), value)]))
}

/// `given`, with a value for each other required parameter.
pub fn complete(schema: &Value, mut given: Map<String, Value>, flags_on: &[&String]) -> Value {
    for name in items(&schema["required"]).iter().filter_map(Value::as_str) {
        if !given.contains_key(name) {
            let value = value_for(name, &schema["properties"][name], flags_on);
            given.insert(name.to_owned(), value);
        }
    }
    given.into()
}

fn value_for(name: &str, property: &Value, flags_on: &[&String]) -> Value {
    if let Some(named) = property.get("default").or(property["enum"].get(0)) {
        return named.clone();
    }
    match type_of(property).as_str() {
        "null" => Value::Null,
        // A flag such as `is_background` or `escalate` must stay off.
        "boolean" => json!(flags_on.iter().any(|flag| *flag == name)),
        "integer" | "number" => {
            let most = property["maximum"].as_u64().unwrap_or(LARGE_NUMBER);
            json!(most.min(LARGE_NUMBER))
        }
        "array" => json!([]),
        "object" => complete(property, Map::new(), flags_on),
        _ => json!(FILLER),
    }
}

/// The first type that a property allows.
fn type_of(property: &Value) -> String {
    let choice = either(property, "anyOf", "oneOf").get(0);
    let types = &choice.unwrap_or(property)["type"];
    let first = types.get(0).unwrap_or(types);
    first.as_str().unwrap_or_default().to_lowercase()
}
