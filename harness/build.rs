//! Embeds every file of `rows/`, so that adding a row changes no code.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rows");
    let mut files = Vec::new();
    for entry in fs::read_dir("rows")? {
        let file = entry?.path();
        if file.extension().is_some_and(|ending| ending == "toml") {
            files.push(file);
        }
    }
    files.sort();
    let mut entries = String::new();
    for file in files {
        let name = file.file_stem().unwrap_or_default();
        let text = fs::read_to_string(&file)?;
        entries += &format!("Embedded {{ name: {name:?}, text: {text:?} }},");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?).join("rows.rs");
    Ok(fs::write(out, format!("&[{entries}]"))?)
}
