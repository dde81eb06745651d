//! Embeds every file of `rows/` and `tools/`, so that adding a row or a tool changes no code. A tool's version
//! comes from the manifests in `pins/`, where Dependabot can see it.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each registry's manifest, with the version of each package in it.
type Pins = BTreeMap<&'static str, (&'static str, BTreeMap<String, String>)>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=pins");
    let mut pins = pins()?;
    embed("rows", |text| Ok(text.to_owned()))?;
    embed("tools", |text| pinned(text, &mut pins))?;
    match pins
        .values()
        .find_map(|(manifest, unused)| Some((manifest, unused.keys().next()?)))
    {
        Some((manifest, package)) => {
            Err(format!("{manifest} pins {package}, which no tool uses").into())
        }
        None => Ok(()),
    }
}

fn embed(folder: &str, mut complete: impl FnMut(&str) -> Result<String>) -> Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|ending| ending == "toml"));
    files.sort();
    let mut entries = String::new();
    for file in files {
        let text = complete(&fs::read_to_string(&file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        entries += &format!("({:?}, {text:?}),", file.file_stem().unwrap_or_default());
    }
    Ok(fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join(format!("{folder}.rs")),
        format!("&[{entries}]"),
    )?)
}

fn pins() -> Result<Pins> {
    let (npm, pypi, cargo) = (
        "pins/package.json",
        "pins/requirements.txt",
        "pins/cargo/Cargo.toml",
    );
    let mut package: serde_json::Value = serde_json::from_str(&fs::read_to_string(npm)?)?;
    let requirements = fs::read_to_string(pypi)?;
    let lines = requirements
        .lines()
        .filter_map(|line| line.split('#').next()?.trim().split_once("=="));
    // `cargo package` leaves out a folder that has a Cargo.toml, and puts the file in the place of the link to it.
    let crates = fs::read_to_string(cargo).or_else(|_| fs::read_to_string("pins/crates.toml"))?;
    let crates = crates
        .parse::<toml::Table>()?
        .remove("dependencies")
        .ok_or("no crate is pinned")?;
    Ok(Pins::from([
        (
            "npm",
            (npm, serde_json::from_value(package["dependencies"].take())?),
        ),
        (
            "pypi",
            (
                pypi,
                lines
                    .map(|(name, version)| (name.to_owned(), version.to_owned()))
                    .collect(),
            ),
        ),
        ("cargo", (cargo, crates.try_into()?)),
    ]))
}

/// A tool's file, with the version of its package, which is taken out of `pins`.
fn pinned(text: &str, pins: &mut Pins) -> Result<String> {
    let tool: toml::Table = text.parse()?;
    let package = tool
        .get("package")
        .and_then(|package| package.as_table()?.iter().next());
    let Some((name, (manifest, versions))) =
        package.and_then(|(registry, name)| name.as_str().zip(pins.get_mut(registry.as_str())))
    else {
        return Ok(text.to_owned());
    };
    let version = versions
        .remove(name)
        .ok_or(format!("pin {name} in {manifest}"))?;
    let version = version.trim_start_matches('=');
    if !version.starts_with(|first: char| first.is_ascii_digit()) || version.contains([' ', '*']) {
        return Err(
            format!("{manifest} must pin one exact version of {name}, not {version}").into(),
        );
    }
    if tool.contains_key("version") {
        return Err(format!("its version belongs in {manifest} alone").into());
    }
    Ok(format!("version = {version:?}\n{text}"))
}
