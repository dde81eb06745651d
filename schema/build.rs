//! Turns `registry/*.toml` into one JSON document, so that the probe carries no TOML parser.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=registry");
    let mut files = fs::read_dir("registry")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    let mut groups = Vec::new();
    for file in files {
        let table: toml::Table = toml::from_str(&fs::read_to_string(&file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        let found = table.get("group").and_then(toml::Value::as_array);
        groups.extend(
            found
                .ok_or(format!("{} has no [[group]]", file.display()))?
                .clone(),
        );
    }
    fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("registry.json"),
        serde_json::to_vec(&groups)?,
    )?;
    Ok(())
}
