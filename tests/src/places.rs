//! Where the programs, the tools and the repository's files are.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// The folder of the two programs: `SANDBOX_PROBE_BINARIES`, or else a fresh build.
pub fn binaries() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| match env::var_os("SANDBOX_PROBE_BINARIES") {
        Some(folder) => folder.into(),
        None => build(),
    })
}

/// Builds the programs in this test's own profile.
fn build() -> PathBuf {
    let this_test = env::current_exe().unwrap();
    let folder = this_test.ancestors().nth(2).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--workspace", "--bins"]);
    if folder.ends_with("release") {
        cargo.arg("--release");
    } else {
        // With a test named, dependencies have the features of `cargo test`, and are not rebuilt.
        cargo.arg("--test=generated");
    }
    let status = cargo.current_dir(checkout()).status().unwrap();
    assert!(status.success(), "the programs do not build");
    folder.to_owned()
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The text of a file in `tests/scripts`.
pub fn script(name: &str) -> String {
    std::fs::read_to_string(checkout().join("tests/scripts").join(name)).unwrap()
}

/// The cache folder into which `scripts/test` installs tools.
pub fn tools() -> PathBuf {
    if let Some(folder) = env::var_os("SANDBOX_MATRIX_TOOLS") {
        return folder.into();
    }
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(folder) => folder.into(),
        None => env::home_dir().unwrap().join(".cache"),
    };
    cache.join("sandbox-matrix/tools")
}

/// The system's programs and the unpacked ones. Nothing of the contributor's own is on it.
pub fn search_path() -> String {
    let unpacked = tools().join("system/bin");
    format!(
        "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:{}",
        unpacked.display()
    )
}

/// Every file under a folder, in order.
pub fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    files
}
