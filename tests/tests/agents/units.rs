//! Expectations about the units of an attestation.

use serde_json::Value;
use support::Json;

#[track_caller]
pub fn assert_class(attestation: &Value, class: &str, ids: &[&str]) {
    for id in ids {
        let unit = attestation["verdicts"].with("id", id);
        assert_eq!(unit["class"], class, "{unit}");
    }
}
