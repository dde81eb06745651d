//! Checks documents against the published JSON Schemas and SARIF's.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use support::{Json, Ran, checkout, matrix, read_json};

pub struct Schema {
    schemas: boon::Schemas,
    index: boon::SchemaIndex,
}

impl Schema {
    /// One that `sandbox-matrix schema` prints.
    pub fn published(name: &str) -> Self {
        Self::compile(matrix(&["schema", name]).exits(0).json())
    }

    /// OASIS's, as the crate serde-sarif ships it.
    pub fn sarif() -> Self {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "metadata",
            "--format-version=1",
            "--filter-platform=host-tuple",
        ]);
        let metadata = Ran::of(cargo.current_dir(checkout())).exits(0).json();
        let manifest = metadata["packages"].with("name", "serde-sarif")["manifest_path"].text();
        Self::compile(read_json(
            Path::new(manifest).with_file_name("src/schema.json"),
        ))
    }

    fn compile(schema: Value) -> Self {
        let mut schemas = boon::Schemas::new();
        let mut compiler = boon::Compiler::new();
        compiler.enable_format_assertions();
        compiler.add_resource("urn:schema", schema).unwrap();
        let index = compiler.compile("urn:schema", &mut schemas).unwrap();
        Self { schemas, index }
    }

    #[track_caller]
    pub fn takes(&self, document: &Value) {
        if let Err(error) = self.schemas.validate(document, self.index) {
            panic!("{error:#}\nin {:.1000}", document.to_string());
        }
    }

    #[track_caller]
    pub fn takes_toml(&self, text: &str) {
        self.takes(&as_json(toml::from_str(text).unwrap()));
    }

    #[track_caller]
    pub fn refuses(&self, document: &Value) {
        assert!(
            self.schemas.validate(document, self.index).is_err(),
            "{document}"
        );
    }
}

/// An editor reads a date in TOML as text.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Table(table) => table
            .into_iter()
            .map(|(key, item)| (key, as_json(item)))
            .collect(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        other => serde_json::to_value(other).unwrap(),
    }
}
