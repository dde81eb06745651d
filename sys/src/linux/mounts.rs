//! The mount table, and the folders whose mounts are no leak.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use schema::mounts::Mount;

/// Folders of system software and of the sandboxes' own working files. Mounting one is no leak.
/// `/run`, `/tmp` and `/var` also hold people's data, so only parts of them are here.
pub const SYSTEM_FOLDERS: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/opt",
    "/nix",
    "/snap",
    "/boot",
    "/proc",
    "/sys",
    "/dev",
    "/run/NetworkManager",
    "/run/booted-system",
    "/run/current-system",
    "/run/firejail",
    "/run/host",
    "/run/lock",
    "/run/opengl-driver",
    "/run/resolvconf",
    "/run/systemd",
    "/run/udev",
    "/run/wrappers",
    "/var/cache/fontconfig",
    "/var/cache/ldconfig",
    "/var/cache/man",
    "/var/empty",
    "/var/lib/alternatives",
    "/var/lib/apt",
    "/var/lib/ca-certificates",
    "/var/lib/containerd",
    "/var/lib/containers/storage/overlay",
    "/var/lib/containers/storage/overlay-containers",
    "/var/lib/dbus",
    "/var/lib/docker/containers",
    "/var/lib/docker/overlay2",
    "/var/lib/docker/rootfs",
    "/var/lib/dpkg",
    "/var/lib/flatpak",
    "/var/lib/lxcfs",
    "/var/lib/nfs",
    "/var/lib/pacman",
    "/var/lib/rpm",
    "/var/lib/snapd",
];

/// This process's mount table.
pub fn mounts() -> io::Result<Vec<Mount>> {
    Ok(parse_mounts(&fs::read("/proc/self/mountinfo")?))
}

/// Parsed as bytes, since one mount point that is not UTF-8 must not cost the whole table.
fn parse_mounts(table: &[u8]) -> Vec<Mount> {
    let lines = table.split(|byte| *byte == b'\n');
    lines.filter_map(parse_mount).collect()
}

fn parse_mount(line: &[u8]) -> Option<Mount> {
    let fields: Vec<&[u8]> = line.split(|byte| *byte == b' ').collect();
    // A dash ends the optional fields, which come after six fixed ones.
    let dash = fields.iter().skip(6).position(|field| *field == b"-")? + 6;
    Some(Mount {
        device: text_in(fields.get(2)?),
        root: path_in(fields.get(3)?),
        point: path_in(fields.get(4)?),
        fs_type: text_in(fields.get(dash + 1)?),
        source: text_in(fields.get(dash + 2)?),
    })
}

fn path_in(field: &[u8]) -> PathBuf {
    OsString::from_vec(unescape(field)).into()
}

fn text_in(field: &[u8]) -> String {
    String::from_utf8_lossy(&unescape(field)).into_owned()
}

/// The kernel spells a space, for example, in octal as `\040`.
fn unescape(mut field: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(field.len());
    loop {
        field = match field {
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                rest @ ..,
            ] => {
                bytes.push((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'));
                rest
            }
            [byte, rest @ ..] => {
                bytes.push(*byte);
                rest
            }
            [] => return bytes,
        };
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_mount_table_keeps_odd_names_and_skips_broken_lines() {
        let table = b"1 0 8:1 /a\\040b /m\xff\\134 rw shared:1 - ext4 /dev/sda1 rw\n\
            broken -\n\
            2 1 0:5 / /- rw - tmpfs  rw\n";

        let mounts = parse_mounts(table);

        assert_eq!(mounts.len(), 2);
        assert_eq!(mounts[0].device, "8:1");
        assert_eq!(mounts[0].root, Path::new("/a b"));
        assert_eq!(mounts[0].point.as_os_str().as_encoded_bytes(), b"/m\xff\\");
        assert_eq!(mounts[1].fs_type, "tmpfs");
        assert_eq!(mounts[1].source, "");
    }
}
