//! Links the probe statically against glibc, however it is installed. adr/0004-static-probe.md has the reasons.
//!
//! The standard library asks for `-lc`, `-lgcc_s` and a few others. A linker script of each name, found first,
//! answers with the static archives: the same link that `-C target-feature=+crt-static` makes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let compiler = Command::new(setting("RUSTC")).arg("--version").output()?.stdout;
    let compiler = String::from_utf8_lossy(&compiler);
    println!("cargo::rustc-env=PROBE_COMPILER=rustc{}", compiler.split(' ').nth(1).unwrap_or_default());

    let glibc = setting("CARGO_CFG_TARGET_OS") == "linux" && setting("CARGO_CFG_TARGET_ENV") == "gnu";
    if !glibc || setting("CARGO_CFG_TARGET_FEATURE").split(',').any(|feature| feature == "crt-static") {
        return Ok(());
    }
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let found = Command::new(linker).arg("-print-file-name=libc.a").output().map(|output| output.stdout);
    if !Path::new(String::from_utf8_lossy(&found.unwrap_or_default()).trim()).is_absolute() {
        println!(
            "cargo::warning=libc.a is missing, so this probe cannot start in an empty root; install glibc-static"
        );
        return Ok(());
    }
    let scripts = PathBuf::from(setting("OUT_DIR"));
    for library in ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"] {
        fs::write(scripts.join(format!("lib{library}.so")), "GROUP(-l:libgcc_eh.a -l:libgcc.a -l:libc.a)\n")?;
    }
    fs::write(scripts.join("libm.so"), "INPUT(-l:libm.a)\n")?;
    println!("cargo::rustc-link-arg-bins=-L{}", scripts.display());
    println!("cargo::rustc-link-arg-bins=-static-pie");
    Ok(())
}
