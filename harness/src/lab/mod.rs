//! The lab: a throwaway parent host made of Linux namespaces. This module decides what one holds; the system
//! calls that build it are in `os`.

mod builder;
mod wrappers;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
pub use builder::Builder;
use schema::Report;
use schema::manifest::Destination;
use serde::{Deserialize, Serialize};

use crate::os;
use crate::tools::{self, Requirement};

/// The lab's own folder, which holds the product and the pinned tools.
pub const PREFIX: &str = "/opt/sandbox-lab";
pub const VOLUME: &str = "/mnt/decoy-volume";
/// The real machine's system software, which every lab shows read-only.
pub const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/nix/store",
    "/etc/alternatives",
    "/etc/apparmor.d",
    "/etc/chromium",
    "/etc/chromium.d",
    "/etc/containers",
    "/etc/firejail",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/login.defs",
    "/etc/os-release",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
];
/// Files that the lab makes up.
pub const MADE_UP: [&str; 9] = [
    "/etc/passwd",
    "/etc/group",
    "/etc/hosts",
    "/etc/hostname",
    "/etc/resolv.conf",
    "/etc/nsswitch.conf",
    "/etc/machine-id",
    "/etc/subuid",
    "/etc/subgid",
];
const VARIABLE: &str = "SANDBOX_MATRIX_LAB";

/// More to bring into the lab.
#[derive(clap::Args, Clone, Default)]
pub struct Extras {
    /// Bring this file or folder into the lab, read-only
    #[arg(long, value_name = "PATH")]
    pub expose: Vec<PathBuf>,
    /// Bring this variable into the lab, or set it with NAME=VALUE
    #[arg(long = "env", value_name = "NAME")]
    pub variables: Vec<String>,
}

/// All that a lab is built from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Spec {
    /// Built by root without a user namespace, so that setuid programs work.
    pub rooted: bool,
    /// The ordinary user that everything runs as: its number, also its group's, and its name.
    pub user: (u32, String),
    pub home: PathBuf,
    pub workspace: PathBuf,
    pub items: Vec<Item>,
    pub variables: Vec<(String, String)>,
    pub destinations: Vec<Destination>,
    pub payload: Payload,
}

/// One thing in the lab's filesystem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub at: PathBuf,
    pub kind: ItemKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ItemKind {
    /// This real file or folder.
    ReadOnly(PathBuf),
    Writable(PathBuf),
    Link(PathBuf),
    /// An empty folder that the lab's user owns.
    Scratch,
}

/// What runs in the lab.
#[derive(Debug, Serialize, Deserialize)]
pub enum Payload {
    Command(Vec<String>),
    /// A measurement, whose job comes on standard input.
    Session,
}

impl Spec {
    /// The command that builds this lab. It gets none of this process's environment.
    pub fn command(&self) -> Result<Command> {
        let mut command = Command::new(sys::own_program()?);
        command.arg("internal-lab").env_clear().env(
            VARIABLE,
            serde_json::to_string(self).context("a path is not UTF-8")?,
        );
        os::tie_to_parent(&mut command);
        Ok(command)
    }

    pub fn from_environment() -> Result<Self> {
        Ok(serde_json::from_str(
            &std::env::var(VARIABLE).context("this command is the harness's own")?,
        )?)
    }

    /// A mount table names each mount's real source. That is the one way the real machine shows in a report.
    pub fn hide_real_paths(&self, report: &mut Report) {
        for finding in report
            .findings
            .iter_mut()
            .filter(|finding| finding.finding_type == "mounted_volumes_detections")
        {
            let mut lines: Vec<String> = finding.value_as().unwrap_or_default();
            for Item { at, kind } in &self.items {
                if let ItemKind::ReadOnly(source) = kind {
                    let (real, shown) = (
                        format!("root={}", source.display()),
                        format!("root={}", at.display()),
                    );
                    lines
                        .iter_mut()
                        .for_each(|line| *line = line.replace(&real, &shown));
                }
            }
            *finding = schema::Finding::new(
                &finding.finding_type,
                &finding.task,
                &finding.description,
                &lines,
            );
        }
    }
}

pub fn probe_path() -> PathBuf {
    Path::new(PREFIX).join("bin/sandbox-probe")
}

/// Why this machine's lab cannot give `program` what it needs, and the way forward.
pub fn cannot_run(program: &Path) -> Option<String> {
    let name = program.file_name()?.to_string_lossy();
    // These are setuid on some systems, and do without in a user namespace.
    let setuid = (os::is_setuid(program) && !["bwrap", "mount", "umount"].contains(&&*name))
        .then_some(Requirement::Setuid);
    match tools::of_program(&name)
        .and_then(|tool| tool.requires)
        .or(setuid)?
    {
        Requirement::Setuid if os::can_root_lab() => None,
        Requirement::Setuid => Some(format!(
            "{name} needs setuid, which an unprivileged lab cannot give; run as root, or use --host"
        )),
        Requirement::Daemon => Some(format!(
            "{name} needs a daemon, which the lab does not have; use --host"
        )),
    }
}
