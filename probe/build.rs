//! Links the probe statically against glibc, however it is installed. adr/0004-static-probe.md has
//! the reasons.
//!
//! The standard library asks for `-lc`, `-lgcc_s` and a few others. A linker script of each name,
//! found first, answers with the static archives: the link that `-C target-feature=+crt-static`
//! makes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=PROBE_COMPILER=rustc{}", rustc_version()?);
    if !links_glibc_dynamically() {
        return Ok(());
    }
    if !has_static_glibc() {
        println!(
            "cargo::warning=libc.a is missing, so this probe cannot start in an empty root; \
             install glibc-static"
        );
        return Ok(());
    }
    let scripts = PathBuf::from(setting("OUT_DIR"));
    for library in ["c", "dl", "rt", "util", "pthread", "gcc_s"] {
        let script = "GROUP(-l:libgcc_eh.a -l:libgcc.a -l:libc.a)\n";
        fs::write(scripts.join(format!("lib{library}.so")), script)?;
    }
    fs::write(scripts.join("libm.so"), "INPUT(-l:libm.a)\n")?;
    println!("cargo::rustc-link-arg-bins=-L{}", scripts.display());
    println!("cargo::rustc-link-arg-bins=-static-pie");
    Ok(())
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn output_of(program: &str, argument: &str) -> io::Result<String> {
    let output = Command::new(program).arg(argument).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn rustc_version() -> io::Result<String> {
    let line = output_of(&setting("RUSTC"), "--version")?;
    Ok(line.split(' ').nth(1).unwrap_or_default().to_owned())
}

fn links_glibc_dynamically() -> bool {
    let features = setting("CARGO_CFG_TARGET_FEATURE");
    setting("CARGO_CFG_TARGET_OS") == "linux"
        && setting("CARGO_CFG_TARGET_ENV") == "gnu"
        && !features.split(',').any(|feature| feature == "crt-static")
}

/// The compiler prints the bare name of a file that it does not have.
fn has_static_glibc() -> bool {
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    output_of(&linker, "-print-file-name=libc.a").is_ok_and(|path| Path::new(&path).is_absolute())
}
