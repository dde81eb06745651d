//! The sealed control: a sandbox that must read eight blocked cells. Namespaces, Landlock and
//! seccomp each close what the others leave.

use std::convert::Infallible;
use std::io;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::mounts::{self, Tree};
use super::step::{Result, Step};
use super::{caller, namespaces};

/// A probe that could not be linked statically needs its libraries.
const LIBRARIES: [&str; 3] = ["/usr", "/lib", "/lib64"];

/// Becomes `words`, which sees only its program's own folder and the system's libraries,
/// read-only. The caller must have one thread.
pub fn seal(words: &[String]) -> Result<Infallible> {
    namespaces::close_inherited()?;
    let name = &words[0];
    let program = std::fs::canonicalize(name).step(format_args!("find {name}"))?;
    let mut visible = LIBRARIES.map(Path::new).to_vec();
    visible.retain(|path| path.exists());
    visible.extend(program.parent());

    namespaces::enter_as(caller::ordinary_user().id)?;
    namespaces::become_first_process()?;
    nix::unistd::setsid().step("leave the terminal")?;
    show_only(&visible)?;
    namespaces::drop_capabilities()?;
    allow_only_reading(&visible)
        .map_err(io::Error::other)
        .step("apply Landlock")?;
    refuse_sockets()
        .map_err(io::Error::other)
        .step("apply seccomp")?;
    let failure = Command::new(&program).args(&words[1..]).env_clear().exec();
    Err(failure).step("start the program")
}

/// Replaces the root with one that has only these paths.
fn show_only(visible: &[&Path]) -> Result<()> {
    mounts::make_private()?;
    let mut links = Vec::new();
    let mut trees = Vec::new();
    for path in visible {
        match path.read_link() {
            Ok(to) => links.push((path, to)),
            Err(_) => trees.push((path, Tree::clone_of(path)?.read_only()?)),
        }
    }
    mounts::leave_root(false)?;
    for (at, to) in links {
        symlink(to, at).step(format_args!("create {}", at.display()))?;
    }
    for (at, tree) in trees {
        if let Some(folder) = at.parent() {
            std::fs::create_dir_all(folder).step(format_args!("create {}", folder.display()))?;
        }
        tree.attach(at)?;
    }
    mounts::freeze("/")
}

fn allow_only_reading(visible: &[&Path]) -> std::result::Result<(), RulesetError> {
    let abi = ABI::V6;
    let readable = visible.iter().copied().chain([Path::new("/proc")]);
    Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .restrict_self()?;
    Ok(())
}

fn refuse_sockets() -> seccompiler::Result<()> {
    let filter = SeccompFilter::new(
        [(libc::SYS_socket, Vec::new())].into(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM as u32),
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
