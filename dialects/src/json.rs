//! Lays one piece of JSON over another.

use serde_json::Value;

/// What becomes of a list that both sides have.
#[derive(Clone, Copy, Debug)]
pub enum Lists {
    /// The upper one takes the lower one's place.
    Replace,
    /// The lower one gains the items that it lacks.
    Join,
}

/// Lays `above` over `below`. Objects are merged key by key, and any other value wins whole.
pub fn merge(below: &mut Value, above: Value, lists: Lists) {
    match (below, above, lists) {
        (Value::Object(below), Value::Object(above), _) => {
            for (key, value) in above {
                merge(below.entry(key).or_insert(Value::Null), value, lists);
            }
        }
        (Value::Array(below), Value::Array(mut above), Lists::Join) => {
            above.retain(|item| !below.contains(item));
            below.extend(above);
        }
        (below, above, _) => *below = above,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_merge_at_any_depth_and_lists_as_asked() {
        for (lists, list) in [
            (Lists::Replace, json!([2, 3])),
            (Lists::Join, json!([1, 2, 3])),
        ] {
            let mut merged = json!({"a": {"kept": 1, "list": [1, 2], "flag": true}});
            merge(
                &mut merged,
                json!({"a": {"list": [2, 3], "flag": false}}),
                lists,
            );
            assert_eq!(
                merged,
                json!({"a": {"kept": 1, "list": list, "flag": false}})
            );
        }
    }
}
