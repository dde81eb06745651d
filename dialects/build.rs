//! Embeds the data in each folder of `src/tools/`, so that adding a tool changes no code. A tool's
//! version comes from the manifests in `pins/`, where Dependabot can see it.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The packages that are pinned in one registry.
struct Pins {
    /// The registry's key in a tool's `package`.
    registry: &'static str,
    manifest: &'static str,
    /// The version of each package that no tool has claimed yet.
    versions: BTreeMap<String, String>,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=pins");
    println!("cargo::rerun-if-changed=src/tools");
    let mut pins = [npm_pins()?, pypi_pins()?, cargo_pins()?];
    let mut entries = String::new();
    for folder in tool_folders()? {
        entries +=
            &entry(&folder, &mut pins).map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    for unclaimed in &pins {
        if let Some(package) = unclaimed.versions.keys().next() {
            let manifest = unclaimed.manifest;
            return Err(format!("{manifest} pins {package}, which no tool uses").into());
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?).join("tools.rs");
    Ok(fs::write(out, format!("&[{entries}]"))?)
}

fn tool_folders() -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir("src/tools")? {
        let path = entry?.path();
        if path.is_dir() {
            folders.push(path);
        }
    }
    folders.sort();
    Ok(folders)
}

/// The Rust expression for one folder.
fn entry(folder: &Path, pins: &mut [Pins]) -> Result<String> {
    let name = folder.file_name().unwrap_or_default();
    let tool = with_version(&fs::read_to_string(folder.join("tool.toml"))?, pins)?;
    let advice = fs::read_to_string(folder.join("advice.toml")).ok();
    Ok(format!(
        "Folder {{ name: {name:?}, tool: {tool:?}, advice: {advice:?} }},"
    ))
}

fn npm_pins() -> Result<Pins> {
    let manifest = "pins/package.json";
    let mut package: serde_json::Value = serde_json::from_str(&fs::read_to_string(manifest)?)?;
    Ok(Pins {
        registry: "npm",
        manifest,
        versions: serde_json::from_value(package["dependencies"].take())?,
    })
}

fn pypi_pins() -> Result<Pins> {
    let manifest = "pins/requirements.txt";
    let mut versions = BTreeMap::new();
    for line in fs::read_to_string(manifest)?.lines() {
        let requirement = line.split('#').next().unwrap_or_default();
        if let Some((name, version)) = requirement.trim().split_once("==") {
            versions.insert(name.to_owned(), version.to_owned());
        }
    }
    Ok(Pins {
        registry: "pypi",
        manifest,
        versions,
    })
}

fn cargo_pins() -> Result<Pins> {
    let manifest = "pins/cargo/Cargo.toml";
    // `cargo package` leaves out a folder that has a Cargo.toml, and puts the file in the place of
    // the link to it.
    let text = fs::read_to_string(manifest).or_else(|_| fs::read_to_string("pins/crates.toml"))?;
    let mut table: toml::Table = text.parse()?;
    let crates = table.remove("dependencies").ok_or("no crate is pinned")?;
    Ok(Pins {
        registry: "cargo",
        manifest,
        versions: crates.try_into()?,
    })
}

/// A tool's file, with the version of its package, which is taken out of `pins`.
fn with_version(text: &str, pins: &mut [Pins]) -> Result<String> {
    let tool: toml::Table = text.parse()?;
    let Some(package) = tool.get("package") else {
        return Ok(text.to_owned());
    };
    for pinned in pins {
        let Some(name) = package.get(pinned.registry).and_then(toml::Value::as_str) else {
            continue;
        };
        if tool.contains_key("version") {
            return Err(format!("its version belongs in {} alone", pinned.manifest).into());
        }
        return Ok(format!("version = {:?}\n{text}", pinned.claim(name)?));
    }
    Err("its package is in no known registry".into())
}

impl Pins {
    fn claim(&mut self, name: &str) -> Result<String> {
        let manifest = self.manifest;
        let Some(version) = self.versions.remove(name) else {
            return Err(format!("pin {name} in {manifest}").into());
        };
        let version = version.trim_start_matches('=');
        let is_number = version.starts_with(|first: char| first.is_ascii_digit());
        if !is_number || version.contains([' ', '*']) {
            let fault = format!("{manifest} must pin one exact version of {name}, not {version}");
            return Err(fault.into());
        }
        Ok(version.to_owned())
    }
}
