//! Infers the sandbox tool from the traces that it leaves. The innermost comes first.

use std::path::Path;

use schema::context::Detected;

use super::processes::{lineage, stat};
use crate::os::read_text;

/// Files that a container runtime puts in every container.
const MARKER_FILES: [(&str, &str); 6] = [
    ("/run/.containerenv", "podman"),
    ("/.dockerenv", "docker"),
    ("/run/host/container-manager", "nspawn"),
    ("/dev/lxd/sock", "lxc"),
    ("/dev/.lxc-boot-id", "lxc"),
    ("/proc/vz/veinfo", "openvz"),
];

/// Parts of the cgroup path that a runtime chooses.
const CGROUPS: [(&str, &str); 5] = [
    ("/libpod-", "podman"),
    ("/docker/", "docker"),
    ("/docker-", "docker"),
    ("/lxc.payload", "lxc"),
    ("/lxc/", "lxc"),
];

pub fn wrapper(pid: u32, mechanisms: &[Detected]) -> Option<Detected> {
    let has = |name: &str| mechanisms.iter().find(|mechanism| mechanism.name == name);
    let exists = |path: &str| Path::new(path).exists();
    let variable = |name: &str| std::env::var(name).ok();
    let found = |name: &str, evidence: &str| Some(Detected::new(name, evidence));
    // A name or a variable can be anybody's, so one counts only beside the mechanism that the tool always uses.
    let locked = has("no-new-privs").is_some();
    let mounted = has("mount-namespace").is_some();
    let under = |program: &str| {
        lineage(pid)
            .into_iter()
            .skip(1)
            .filter_map(stat)
            .any(|(name, _)| name == program)
    };
    let root_is = |root: &str| {
        super::mount_table().is_ok_and(|table| {
            table
                .iter()
                .any(|mount| mount.point == Path::new("/") && mount.root == Path::new(root))
        })
    };
    let (release, version) = super::kernel();
    let cgroup = read_text("/proc/self/cgroup").unwrap_or_default();

    if version.contains("Sun Jan 10 15:06:54 PST 2016")
        || version.to_ascii_lowercase().contains("gvisor")
    {
        found("gvisor", "the kernel's version is gVisor's fixed one")
    } else if locked && variable("NONO_CAP_FILE").is_some() {
        found("nono", "NONO_CAP_FILE is set, under no_new_privs")
    } else if locked && (under("bwrap") || root_is("/newroot")) {
        found(
            "bubblewrap",
            "bwrap is above this process, or built its root",
        )
    } else if locked && mounted && variable("SANDBOX_RUNTIME").is_some() {
        found(
            "bubblewrap",
            "SANDBOX_RUNTIME is set, in a mount namespace under no_new_privs",
        )
    } else if mounted
        && variable("container").as_deref() == Some("firejail")
        && exists("/run/firejail")
    {
        found(
            "firejail",
            "container=firejail is set, and /run/firejail exists",
        )
    } else if exists("/etc/openshell-tls/openshell-ca.pem")
        || (mounted && variable("OPENSHELL_SANDBOX").is_some())
    {
        let nemoclaw = exists("/usr/local/lib/nemoclaw") || exists("/opt/nemoclaw");
        found(
            if nemoclaw { "nemoclaw" } else { "openshell" },
            "OpenShell's certificate or variable is there",
        )
    } else if let Some((path, name)) = MARKER_FILES.iter().find(|(path, _)| exists(path)) {
        found(name, &format!("{path} exists"))
    } else if let Some((part, name)) = CGROUPS.iter().find(|(part, _)| cgroup.contains(part)) {
        found(name, &format!("the cgroup path holds {part}"))
    } else if mounted && variable("container").as_deref() == Some("systemd-nspawn") {
        found(
            "nspawn",
            "container=systemd-nspawn is set, in a mount namespace",
        )
    } else if let Some(apparmor) = has("apparmor") {
        Some(apparmor.clone())
    } else if is_chroot() {
        found("chroot", "the root folder is not the root of any mount")
    } else if release.to_ascii_lowercase().contains("microsoft") {
        found("wsl", "the kernel is Microsoft's")
    } else {
        None
    }
}

fn is_chroot() -> bool {
    sys::mounts().is_ok_and(|table| {
        !table.is_empty() && table.iter().all(|mount| mount.point != Path::new("/"))
    })
}
