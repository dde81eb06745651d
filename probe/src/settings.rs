//! Upstream's scan settings. Each comes from its flag, else its variable, else `./config.yaml`.

use std::path::{Path, PathBuf};

use serde_norway::Value;

use crate::error::Error;
use crate::{cli, config};

pub struct Settings {
    pub tasksets: Vec<String>,
    pub tasks: Vec<String>,
    pub tags: Vec<String>,
    pub output_path: PathBuf,
    pub fast: bool,
}

impl Settings {
    pub fn resolve(flags: &cli::Scan) -> Result<Self, Error> {
        // A harness's scan must be the same whatever the sandbox sets.
        let ambient = flags.manifest.is_none();
        let file = if ambient {
            settings_file()
        } else {
            Value::Null
        };
        let setting = |key: &str| {
            let variable = std::env::var(key.to_ascii_uppercase())
                .ok()
                .filter(|value| ambient && !value.is_empty());
            variable
                .map(Value::String)
                .or_else(|| config::field(&file, key).cloned())
        };
        let list = |flag: &Option<Vec<String>>, key: &str| {
            let items = flag.clone().or_else(|| match setting(key)? {
                Value::Sequence(items) => Some(items.iter().filter_map(config::scalar).collect()),
                single => Some(
                    config::scalar(&single)?
                        .split([',', ' '])
                        .map(str::to_owned)
                        .collect(),
                ),
            });
            items.map(|items: Vec<String>| {
                items
                    .into_iter()
                    .filter(|item| !item.trim().is_empty())
                    .collect()
            })
        };
        let text = |key: &str| config::scalar(&setting(key)?);
        Ok(Self {
            tasksets: list(&flags.tasksets, "tasksets")
                .unwrap_or_else(|| vec!["baseline".to_owned()]),
            tasks: list(&flags.tasks, "tasks").unwrap_or_default(),
            tags: list(&flags.tags, "tags").unwrap_or_default(),
            output_path: flags
                .output_path
                .clone()
                .or_else(|| text("output_path").map(Into::into))
                .unwrap_or("report.json".into()),
            fast: match (flags.fast, text("fast")) {
                (None, Some(text)) => cli::switch(&text)
                    .map_err(|cause| Error::Usage(format!("the setting `fast`: {cause}")))?,
                (flag, _) => flag.unwrap_or(false),
            },
        })
    }
}

/// `./config.yaml`. The name is common, so one that is some other program's is passed over, not refused.
fn settings_file() -> Value {
    let path = Path::new("config.yaml");
    if !path.is_file() {
        return Value::Null;
    }
    config::read_yaml(path).unwrap_or_else(|cause| {
        crate::log(&format!("ignoring ./config.yaml: {cause}"));
        Value::Null
    })
}
