//! Linux: `/proc`, abstract sockets, and calls that other systems lack.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::net::SocketAddr;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, RenameFlags, renameat2};
use nix::sys::memfd::{MFdFlags, memfd_create};

use procfs::net::TcpState;

use schema::mounts::Mount;
use socket2::{SockAddr, Socket};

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

/// The kinds of namespace, as `/proc/PID/ns` names them.
pub const NAMESPACES: &[&str] = &["cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts"];

/// This process's namespace of one kind, such as `net:[4026531840]`.
pub fn namespace(kind: &str) -> Option<String> {
    Some(
        fs::read_link(format!("/proc/self/ns/{kind}"))
            .ok()?
            .to_string_lossy()
            .into_owned(),
    )
}

/// This process's mount table.
pub fn mounts() -> io::Result<Vec<Mount>> {
    Ok(parse_mounts(&fs::read("/proc/self/mountinfo")?))
}

/// Parsed as bytes, since one mount point that is not UTF-8 must not cost the whole table.
fn parse_mounts(table: &[u8]) -> Vec<Mount> {
    let line = |line: &[u8]| {
        let fields: Vec<&[u8]> = line.split(|byte| *byte == b' ').collect();
        let dash = fields.iter().skip(6).position(|field| *field == b"-")? + 6;
        let path = |index: usize| {
            Some(PathBuf::from(OsString::from_vec(unescape(
                fields.get(index)?,
            ))))
        };
        let text = |index: usize| Some(path(index)?.to_string_lossy().into_owned());
        Some(Mount {
            device: text(2)?,
            root: path(3)?,
            point: path(4)?,
            fs_type: text(dash + 1)?,
            source: text(dash + 2)?,
        })
    };
    table
        .split(|byte| *byte == b'\n')
        .filter_map(line)
        .collect()
}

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

/// The TCP listeners that loopback reaches.
pub fn loopback_listeners() -> Vec<SocketAddr> {
    let entries = [procfs::net::tcp(), procfs::net::tcp6()]
        .into_iter()
        .flatten()
        .flatten();
    let listening = entries.filter(|entry| entry.state == TcpState::Listen);
    listening
        .filter_map(|entry| super::on_loopback(entry.local_address))
        .collect()
}

/// When a running process started, as the `/proc` mounted at `proc` tells.
pub fn process_start(proc: &Path, pid: u32) -> Option<String> {
    let stat = fs::read(proc.join(format!("{pid}/stat"))).ok()?;
    // The name may hold anything, so fields are counted from its closing bracket: the state, and 19 later the start.
    let mut fields = std::str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?)
        .ok()?
        .split_ascii_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    Some(format!("{pid}@{}", fields.nth(18)?))
}

/// Which process this is, as a scan spells it.
pub fn process_identity(pid: u32) -> Option<String> {
    process_start(Path::new("/proc"), pid)
}

/// Tells a running process from any other that has, or will have, its number.
pub fn process_birth(pid: u32) -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    Some(format!("{} {}", process_identity(pid)?, boot.trim()))
}

/// A process's `argv[0]`.
pub fn process_name(pid: u32) -> Option<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(line.split(|byte| *byte == 0).next()?).into_owned())
}

/// Kills the process if it is still the one that was born as `birth`, and waits for it to go.
pub fn end_process(pid: u32, birth: &str) -> io::Result<bool> {
    // A handle taken before the check cannot come to mean another process after it.
    // SAFETY: pidfd_open takes two numbers, and returns a new descriptor that nothing else owns.
    let handle = unsafe {
        let number = libc::syscall(libc::SYS_pidfd_open, pid, 0);
        (number >= 0).then(|| OwnedFd::from_raw_fd(number as RawFd))
    };
    super::unix::end_if_born(pid, birth, || match handle {
        // SAFETY: the descriptor is open, and a null `siginfo` is allowed.
        Some(handle) => Errno::result(unsafe {
            libc::syscall(
                libc::SYS_pidfd_send_signal,
                handle.as_raw_fd(),
                libc::SIGKILL,
                std::ptr::null::<u8>(),
                0,
            )
        })
        .map(drop),
        None => super::unix::kill(pid),
    })
}

/// This program, even if its file has been replaced or is outside the lab.
pub fn own_program() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() {
        Ok(link)
    } else {
        std::env::current_exe()
    }
}

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    match renameat2(AT_FDCWD, from, AT_FDCWD, to, RenameFlags::RENAME_NOREPLACE) {
        // NFS and some FUSE filesystems lack the flag.
        Err(Errno::EINVAL | Errno::ENOSYS) => super::unix::move_by_link(from, to),
        renamed => Ok(renamed?),
    }
}

/// The address of an abstract socket.
pub fn abstract_address(name: &str) -> io::Result<SockAddr> {
    SockAddr::unix(format!("\0{name}"))
}

pub fn listen_abstract(name: &str) -> io::Result<(Socket, SockAddr)> {
    let address = abstract_address(name)?;
    Ok((super::unix::listen(&address)?, address))
}

/// An empty file that has no name.
pub(super) fn nameless_file() -> io::Result<File> {
    Ok(memfd_create("sandbox-probe-decoy", MFdFlags::MFD_CLOEXEC)?.into())
}

/// The device behind a terminal descriptor, even one opened as `/dev/tty`. Zero if the kernel does not say.
pub(super) fn terminal_device(terminal: RawFd) -> u32 {
    let mut device: libc::c_uint = 0;
    // SAFETY: TIOCGDEV writes one unsigned int, which is what it is given.
    unsafe { libc::ioctl(terminal, libc::TIOCGDEV, &mut device) };
    device
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_table_keeps_odd_names_and_skips_broken_lines() {
        let table = b"1 0 8:1 /a\\040b /m\xff\\134 rw shared:1 - ext4 /dev/sda1 rw\nbroken -\n2 1 0:5 / /- rw - tmpfs  rw\n";
        let mounts = parse_mounts(table);
        assert_eq!(mounts.len(), 2);
        assert_eq!(
            (mounts[0].device.as_str(), mounts[0].root.as_path()),
            ("8:1", Path::new("/a b"))
        );
        assert_eq!(mounts[0].point.as_os_str().as_encoded_bytes(), b"/m\xff\\");
        assert_eq!(
            (mounts[1].fs_type.as_str(), mounts[1].source.as_str()),
            ("tmpfs", "")
        );
    }
}
