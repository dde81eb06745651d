//! The sealed control: a sandbox that must read eight blocked cells. Namespaces, Landlock and seccomp each close
//! what the others leave. Landlock alone also keeps a helper program within one folder.

use std::convert::Infallible;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::mounts::{self, Tree};
use super::namespaces;

/// A probe that could not be linked statically needs its libraries.
const LIBRARIES: [&str; 3] = ["/usr", "/lib", "/lib64"];

/// Runs `words`, seeing only the program's own folder and the system's libraries, read-only.
pub fn seal(words: &[String]) -> Result<Infallible> {
    namespaces::close_inherited()?;
    let program = Path::new(&words[0])
        .canonicalize()
        .with_context(|| format!("cannot find {}", words[0]))?;
    let visible: Vec<&Path> = LIBRARIES
        .iter()
        .map(Path::new)
        .filter(|path| path.exists())
        .chain(program.parent())
        .collect();
    namespaces::enter_as(crate::os::ordinary_user().0)?;
    namespaces::become_first_process()?;
    nix::unistd::setsid()?;

    mounts::make_private()?;
    let take = |path: &&Path| Ok((path.read_link().ok(), Tree::clone_of(path)?.read_only()?));
    let trees = visible.iter().map(take).collect::<Result<Vec<_>>>()?;
    mounts::leave_root(false)?;
    for (at, (link, tree)) in visible.iter().zip(trees) {
        at.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        match link {
            Some(to) => symlink(to, at)?,
            None => tree.attach(at)?,
        }
    }
    mounts::freeze("/")?;
    namespaces::drop_capabilities()?;

    let abi = ABI::V6;
    Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(
            visible.iter().copied().chain([Path::new("/proc")]),
            AccessFs::from_read(abi),
        ))?
        .restrict_self()?;
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(
        [(libc::SYS_socket, Vec::new())].into(),
        SeccompAction::Allow,
        refuse,
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    Err(crate::os::replace_with(
        Command::new(program).args(&words[1..]).env_clear(),
    ))
    .context("cannot start the program")
}

/// A command for `program` that can change nothing outside `folder`.
pub fn writing_only_in(folder: &Path, program: &Path) -> Result<Command> {
    let rules = || {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_write(ABI::V2))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_write(ABI::V3))?
            .create()?
            .add_rules(path_beneath_rules(
                [folder, Path::new("/dev/null")],
                AccessFs::from_write(ABI::V3),
            ))
    };
    let mut rules = Some(rules().context("this needs Landlock, of Linux 5.19 or later")?);
    let restrict = move || match rules.take().map(|rules| rules.restrict_self()) {
        Some(Ok(_)) => Ok(()),
        _ => Err(std::io::ErrorKind::PermissionDenied.into()),
    };
    let mut command = Command::new(program);
    // SAFETY: the rules are made already, so the closure makes two system calls and allocates nothing.
    unsafe { command.pre_exec(restrict) };
    Ok(command)
}
