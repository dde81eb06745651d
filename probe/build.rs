//! Links the probe statically against glibc, however it is installed. adr/0004-static-probe.md has the reasons.
//!
//! The standard library asks for `-lc`, `-lgcc_s` and a few others. A linker script of each name, found first,
//! answers with the static archives: the same link that `-C target-feature=+crt-static` makes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(small)");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let compiler = Command::new(setting("RUSTC"))
        .arg("--version")
        .output()?
        .stdout;
    let compiler = String::from_utf8_lossy(&compiler);
    println!(
        "cargo::rustc-env=PROBE_COMPILER=rustc{}",
        compiler.split(' ').nth(1).unwrap_or_default()
    );

    let glibc =
        setting("CARGO_CFG_TARGET_OS") == "linux" && setting("CARGO_CFG_TARGET_ENV") == "gnu";
    if !glibc
        || setting("CARGO_CFG_TARGET_FEATURE")
            .split(',')
            .any(|feature| feature == "crt-static")
    {
        return Ok(());
    }
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let found = Command::new(linker)
        .arg("-print-file-name=libc.a")
        .output()
        .map(|output| output.stdout);
    if !Path::new(String::from_utf8_lossy(&found.unwrap_or_default()).trim()).is_absolute() {
        println!(
            "cargo::warning=libc.a is missing, so this probe cannot start in an empty root; install glibc-static"
        );
        return Ok(());
    }
    let scripts = PathBuf::from(setting("OUT_DIR"));
    for library in ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"] {
        fs::write(
            scripts.join(format!("lib{library}.so")),
            "GROUP(-l:libgcc_eh.a -l:libgcc.a -l:libc.a)\n",
        )?;
    }
    fs::write(scripts.join("libm.so"), "INPUT(-l:libm.a)\n")?;
    println!("cargo::rustc-link-arg-bins=-L{}", scripts.display());
    if setting("OPT_LEVEL") == "z" {
        return link_small(
            &scripts,
            setting("HOST") == setting("TARGET") && setting("TARGET").starts_with("x86_64"),
        );
    }
    println!("cargo::rustc-link-arg-bins=-static-pie");
    Ok(())
}

/// A release must fit in 2 MiB. It aborts on a panic, so it needs no unwinding tables; and at a fixed address it
/// needs no relocations.
fn link_small(scripts: &Path, may_use_lld: bool) -> io::Result<()> {
    println!("cargo::rustc-cfg=small");
    let discard = scripts.join("discard.ld");
    fs::write(
        &discard,
        "SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;\n",
    )?;
    let mut arguments = ["-static", "-no-pie", "-Wl,-O2,--no-eh-frame-hdr"]
        .map(String::from)
        .to_vec();
    arguments.push(format!("-Wl,-T,{}", discard.display()));

    // The toolchain's own linker can also fold identical functions.
    let libraries = Command::new(env::var_os("RUSTC").unwrap_or_default())
        .args(["--print", "target-libdir"])
        .output()?;
    let lld = Path::new(String::from_utf8_lossy(&libraries.stdout).trim())
        .with_file_name("bin")
        .join("gcc-ld");
    if may_use_lld && lld.is_dir() && env::var_os("RUSTC_LINKER").is_none() {
        arguments.extend([
            format!("-B{}", lld.display()),
            "-fuse-ld=lld".into(),
            "-Wl,--icf=all".into(),
        ]);
    }
    arguments
        .iter()
        .for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}
