//! Embeds every file of `rows/` and `tools/`, so that adding a row or a tool changes no code.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    for folder in ["rows", "tools"] {
        println!("cargo::rerun-if-changed={folder}");
        let mut files =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|ending| ending == "toml"));
        files.sort();
        let entry = |file: &Path| {
            Ok(format!("({:?}, {:?}),", file.file_stem().unwrap_or_default(), fs::read_to_string(file)?))
        };
        let entries = files.iter().map(|file| entry(file)).collect::<io::Result<String>>()?;
        let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
        fs::write(out.join(format!("{folder}.rs")), format!("&[{entries}]"))?;
    }
    Ok(())
}
