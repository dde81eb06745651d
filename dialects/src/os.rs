//! Keeps a helper program's writes within one folder.
#![allow(unsafe_code)]

use std::io;
use std::path::Path;
use std::process::Command;

/// A command for `program` that can change nothing outside `folder`.
#[cfg(target_os = "linux")]
pub fn writing_only_in(folder: &Path, program: &Path) -> io::Result<Command> {
    use std::os::unix::process::CommandExt;

    let rules = write_rules(folder).map_err(|cause| {
        io::Error::other(format!(
            "this needs Landlock, of Linux 5.19 or later: {cause}"
        ))
    })?;
    let mut rules = Some(rules);
    let mut command = Command::new(program);
    // SAFETY: the rules are made already, so this makes two system calls and allocates nothing.
    unsafe {
        command.pre_exec(
            move || match rules.take().map(|rules| rules.restrict_self()) {
                Some(Ok(_)) => Ok(()),
                Some(Err(_)) | None => Err(io::ErrorKind::PermissionDenied.into()),
            },
        )
    };
    Ok(command)
}

#[cfg(target_os = "linux")]
fn write_rules(folder: &Path) -> Result<landlock::RulesetCreated, landlock::RulesetError> {
    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        path_beneath_rules,
    };

    let writable = [folder, Path::new("/dev/null")];
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_write(ABI::V3))?
        .create()?
        .add_rules(path_beneath_rules(writable, AccessFs::from_write(ABI::V3)))
}

/// A command for `program` that can change nothing outside `folder`, which must be free of links.
#[cfg(target_os = "macos")]
pub fn writing_only_in(folder: &Path, program: &Path) -> io::Result<Command> {
    const PROFILE: &str = r#"(version 1) (allow default) (deny file-write*)
        (allow file-write* (subpath (param "FOLDER")) (literal "/dev/null"))"#;
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command
        .args(["-p", PROFILE, "-D", &format!("FOLDER={}", folder.display())])
        .arg(program);
    Ok(command)
}

#[cfg(windows)]
pub fn writing_only_in(_folder: &Path, _program: &Path) -> io::Result<Command> {
    let reason = "packs need Linux or macOS";
    Err(io::Error::new(io::ErrorKind::Unsupported, reason))
}
