//! Mount tables, and the arithmetic that says where one table's path stands in another.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Filesystems that show the kernel, not files.
const PSEUDO: [&str; 14] = [
    "proc",
    "sysfs",
    "cgroup",
    "cgroup2",
    "devpts",
    "devfs",
    "mqueue",
    "debugfs",
    "tracefs",
    "securityfs",
    "bpf",
    "configfs",
    "nsfs",
    "pipefs",
];

/// One line of a mount table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    /// The filesystem's `major:minor`, the same in every namespace.
    pub device: String,
    /// The folder of that filesystem which is mounted.
    pub root: PathBuf,
    pub point: PathBuf,
    pub fs_type: String,
    pub source: String,
}

impl Mount {
    pub fn is_pseudo(&self) -> bool {
        PSEUDO.contains(&self.fs_type.as_str())
    }

    /// Whether a write here is lost at the next boot.
    pub fn is_ephemeral(&self) -> bool {
        self.is_pseudo() || matches!(self.fs_type.as_str(), "tmpfs" | "ramfs" | "devtmpfs")
    }
}

/// The mount that holds `path`: the deepest, and of equals the last.
pub fn holding<'a>(table: &'a [Mount], path: &Path) -> Option<&'a Mount> {
    table
        .iter()
        .filter(|mount| path.starts_with(&mount.point))
        .max_by_key(|mount| mount.point.as_os_str().len())
}

/// `path` with its prefix `from` replaced by `to`.
pub fn rebase(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix(from).ok()?;
    // Joining an empty path would add a slash, which a file does not accept.
    Some(if rest.as_os_str().is_empty() {
        to.to_owned()
    } else {
        to.join(rest)
    })
}

/// Every path in the table `to` that names what `path` names in the table `from`.
pub fn translate(path: &Path, from: &[Mount], to: &[Mount]) -> Vec<PathBuf> {
    let Some(origin) = holding(from, path) else {
        return Vec::new();
    };
    let Some(on_device) = rebase(path, &origin.point, &origin.root) else {
        return Vec::new();
    };
    to.iter()
        .filter(|mount| mount.device == origin.device)
        .filter_map(|mount| rebase(&on_device, &mount.root, &mount.point))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mount(device: &str, root: &str, point: &str) -> Mount {
        let (fs_type, source) = ("ext4".into(), "disk".into());
        Mount {
            device: device.into(),
            root: root.into(),
            point: point.into(),
            fs_type,
            source,
        }
    }

    #[test]
    fn a_path_is_found_under_each_bind_of_its_filesystem() {
        let host = [mount("8:1", "/", "/"), mount("8:2", "/@home", "/home")];
        let inside = [
            mount("8:1", "/home", "/wrong-device"),
            mount("8:2", "/@home/dev", "/mnt/h"),
            mount("8:2", "/@home/dev/.ssh/id_rsa", "/key"),
            mount("8:2", "/@home/developer", "/other-user"),
        ];
        let found = translate(Path::new("/home/dev/.ssh/id_rsa"), &host, &inside);
        let found: Vec<_> = found.iter().map(|path| path.to_str().unwrap()).collect();
        assert_eq!(found, ["/mnt/h/.ssh/id_rsa", "/key"]);
    }
}
