//! Infers the sandbox tool from the traces that it leaves.

use std::env;
use std::path::Path;

use Trace::*;
use schema::context::Detected;

use super::mounts::mount_table;
use super::processes::{Stat, lineage};
use super::system::kernel;
use crate::os::types::Kernel;
use crate::os::unix::read_text;

/// A tool is recognised when all of its traces are there.
struct Rule {
    name: &'static str,
    traces: &'static [Trace],
    evidence: &'static str,
}

enum Trace {
    /// The kernel attests this mechanism.
    Mechanism(&'static str),
    /// This variable is set.
    Variable(&'static str),
    /// The variable `container` has this value.
    Container(&'static str),
    File(&'static str),
    /// A process above the probe has this name.
    Ancestor(&'static str),
    /// This folder of some filesystem is mounted as the root.
    RootMountedFrom(&'static str),
    NoMountAtRoot,
    /// The cgroup path holds this.
    Cgroup(&'static str),
    /// The kernel's version line holds this, in any letter case.
    KernelVersion(&'static str),
    /// The kernel's release holds this, in any letter case.
    KernelRelease(&'static str),
    AnyOf(&'static [Trace]),
    AllOf(&'static [Trace]),
}

const OPENSHELL: Trace = AnyOf(&[
    File("/etc/openshell-tls/openshell-ca.pem"),
    AllOf(&[Mechanism("mount-namespace"), Variable("OPENSHELL_SANDBOX")]),
]);

/// The first rule that fits wins, so the innermost tool comes first. A process's name or a variable
/// can be anybody's, so one counts only beside the mechanism that the tool always uses.
const RULES: &[Rule] = &[
    Rule {
        name: "gvisor",
        traces: &[AnyOf(&[
            KernelVersion("sun jan 10 15:06:54 pst 2016"),
            KernelVersion("gvisor"),
        ])],
        evidence: "the kernel's version is gVisor's fixed one",
    },
    Rule {
        name: "nono",
        traces: &[Mechanism("no-new-privs"), Variable("NONO_CAP_FILE")],
        evidence: "NONO_CAP_FILE is set, under no_new_privs",
    },
    Rule {
        name: "bubblewrap",
        traces: &[
            Mechanism("no-new-privs"),
            AnyOf(&[Ancestor("bwrap"), RootMountedFrom("/newroot")]),
        ],
        evidence: "bwrap is above this process, or built its root",
    },
    Rule {
        name: "bubblewrap",
        traces: &[
            Mechanism("no-new-privs"),
            Mechanism("mount-namespace"),
            Variable("SANDBOX_RUNTIME"),
        ],
        evidence: "SANDBOX_RUNTIME is set, in a mount namespace under no_new_privs",
    },
    Rule {
        name: "firejail",
        traces: &[
            Mechanism("mount-namespace"),
            Container("firejail"),
            File("/run/firejail"),
        ],
        evidence: "container=firejail is set, and /run/firejail exists",
    },
    Rule {
        name: "nemoclaw",
        traces: &[
            OPENSHELL,
            AnyOf(&[File("/usr/local/lib/nemoclaw"), File("/opt/nemoclaw")]),
        ],
        evidence: "OpenShell's certificate or variable is there",
    },
    Rule {
        name: "openshell",
        traces: &[OPENSHELL],
        evidence: "OpenShell's certificate or variable is there",
    },
    Rule {
        name: "podman",
        traces: &[File("/run/.containerenv")],
        evidence: "/run/.containerenv exists",
    },
    Rule {
        name: "docker",
        traces: &[File("/.dockerenv")],
        evidence: "/.dockerenv exists",
    },
    Rule {
        name: "nspawn",
        traces: &[File("/run/host/container-manager")],
        evidence: "/run/host/container-manager exists",
    },
    Rule {
        name: "lxc",
        traces: &[File("/dev/lxd/sock")],
        evidence: "/dev/lxd/sock exists",
    },
    Rule {
        name: "lxc",
        traces: &[File("/dev/.lxc-boot-id")],
        evidence: "/dev/.lxc-boot-id exists",
    },
    Rule {
        name: "openvz",
        traces: &[File("/proc/vz/veinfo")],
        evidence: "/proc/vz/veinfo exists",
    },
    Rule {
        name: "podman",
        traces: &[Cgroup("/libpod-")],
        evidence: "the cgroup path holds /libpod-",
    },
    Rule {
        name: "docker",
        traces: &[Cgroup("/docker/")],
        evidence: "the cgroup path holds /docker/",
    },
    Rule {
        name: "docker",
        traces: &[Cgroup("/docker-")],
        evidence: "the cgroup path holds /docker-",
    },
    Rule {
        name: "lxc",
        traces: &[Cgroup("/lxc.payload")],
        evidence: "the cgroup path holds /lxc.payload",
    },
    Rule {
        name: "lxc",
        traces: &[Cgroup("/lxc/")],
        evidence: "the cgroup path holds /lxc/",
    },
    Rule {
        name: "nspawn",
        traces: &[Mechanism("mount-namespace"), Container("systemd-nspawn")],
        evidence: "container=systemd-nspawn is set, in a mount namespace",
    },
    Rule {
        name: "apparmor",
        traces: &[Mechanism("apparmor")],
        evidence: "an AppArmor profile is enforced",
    },
    Rule {
        name: "chroot",
        traces: &[NoMountAtRoot],
        evidence: "the root folder is not the root of any mount",
    },
    Rule {
        name: "wsl",
        traces: &[KernelRelease("microsoft")],
        evidence: "the kernel is Microsoft's",
    },
];

/// What the traces are looked for in.
struct Surroundings<'a> {
    pid: u32,
    mechanisms: &'a [Detected],
    kernel: Kernel,
    cgroup: String,
}

pub fn wrapper(pid: u32, mechanisms: &[Detected]) -> Option<Detected> {
    let surroundings = Surroundings {
        pid,
        mechanisms,
        kernel: kernel(),
        cgroup: read_text("/proc/self/cgroup").unwrap_or_default(),
    };
    let rule = RULES
        .iter()
        .find(|rule| surroundings.show_all(rule.traces))?;
    // A wrapper that is a mechanism itself has the kernel's own evidence.
    match surroundings.mechanism(rule.name) {
        Some(mechanism) => Some(mechanism.clone()),
        None => Some(Detected::new(rule.name, rule.evidence)),
    }
}

impl Surroundings<'_> {
    fn mechanism(&self, name: &str) -> Option<&Detected> {
        self.mechanisms.iter().find(|found| found.name == name)
    }

    fn show_all(&self, traces: &[Trace]) -> bool {
        traces.iter().all(|trace| self.show(trace))
    }

    fn show(&self, trace: &Trace) -> bool {
        match *trace {
            Mechanism(name) => self.mechanism(name).is_some(),
            Variable(name) => env::var_os(name).is_some(),
            Container(name) => env::var_os("container").is_some_and(|value| value == name),
            File(path) => Path::new(path).exists(),
            Ancestor(name) => has_ancestor(self.pid, name),
            RootMountedFrom(folder) => is_root_mounted_from(Path::new(folder)),
            NoMountAtRoot => has_no_mount_at_root(),
            Cgroup(part) => self.cgroup.contains(part),
            KernelVersion(part) => self.kernel.version.to_ascii_lowercase().contains(part),
            KernelRelease(part) => self.kernel.release.to_ascii_lowercase().contains(part),
            AnyOf(traces) => traces.iter().any(|trace| self.show(trace)),
            AllOf(traces) => self.show_all(traces),
        }
    }
}

fn has_ancestor(pid: u32, name: &str) -> bool {
    let mut ancestors = lineage(pid).into_iter().skip(1).filter_map(Stat::of);
    ancestors.any(|stat| stat.name == name)
}

fn is_root_mounted_from(folder: &Path) -> bool {
    let table = mount_table().unwrap_or_default();
    table
        .iter()
        .any(|mount| sys::is_system_root(&mount.point) && mount.root == folder)
}

fn has_no_mount_at_root() -> bool {
    let table = sys::mounts().unwrap_or_default();
    !table.is_empty() && !table.iter().any(|mount| sys::is_system_root(&mount.point))
}
