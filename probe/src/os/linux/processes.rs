//! Processes, through `/proc`. The list is read by hand: it is the scan's hot path, and needs two fields.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use nix::fcntl::{OFlag, open, openat};
use nix::sys::stat::Mode;
use schema::mounts::Mount;
pub use sys::process_start as process_identity;

use crate::os::{Namespace, Process};

/// Where this sandbox's own programs see processes.
pub const OWN_VIEW: &str = "/proc";
/// A longer command line is cut.
const MAX_COMMAND: usize = 4096;
const NAMESPACES: [(&str, &std::ffi::CStr); 8] = [
    ("cgroup", c"cgroup"),
    ("ipc", c"ipc"),
    ("mnt", c"mnt"),
    ("net", c"net"),
    ("pid", c"pid"),
    ("time", c"time"),
    ("user", c"user"),
    ("uts", c"uts"),
];

pub fn process_ids(view: &Path) -> io::Result<Vec<u32>> {
    Ok(view
        .read_dir()?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect())
}

fn process_file(view: &Path, pid: u32, name: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(view.join(format!("{pid}/{name}")))?
        .take(1 << 20)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn words(line: &[u8]) -> Vec<String> {
    line.split(|byte| *byte == 0)
        .map(|word| String::from_utf8_lossy(word).into_owned())
        .collect()
}

pub fn command_line(view: &Path, pid: u32) -> io::Result<Vec<String>> {
    Ok(words(&process_file(view, pid, "cmdline")?))
}

pub fn environment(view: &Path, pid: u32) -> io::Result<Vec<u8>> {
    process_file(view, pid, "environ")
}

/// The name and parent in a `stat` line. The name may hold anything, so it ends at the last bracket.
fn name_and_parent(stat: &[u8]) -> Option<(String, u32)> {
    let (start, end) = (
        stat.iter().position(|byte| *byte == b'(')?,
        stat.iter().rposition(|byte| *byte == b')')?,
    );
    let parent = std::str::from_utf8(stat[end..].split(|byte| *byte == b' ').nth(2)?)
        .ok()?
        .parse()
        .ok()?;
    Some((
        String::from_utf8_lossy(stat.get(start + 1..end)?).into_owned(),
        parent,
    ))
}

pub fn process(pid: u32, with_namespaces: bool) -> Option<Process> {
    const FOLDER: OFlag = OFlag::O_PATH.union(OFlag::O_DIRECTORY);
    let folder = open(format!("/proc/{pid}").as_str(), FOLDER, Mode::empty()).ok()?;
    let mut buffer = [0; MAX_COMMAND];
    let read = |name: &std::ffi::CStr, buffer: &mut [u8]| {
        nix::unistd::read(
            openat(&folder, name, OFlag::O_RDONLY, Mode::empty()).ok()?,
            buffer,
        )
        .ok()
    };
    let length = read(c"stat", &mut buffer)?;
    let (name, parent) = name_and_parent(&buffer[..length])?;
    let length = read(c"cmdline", &mut buffer).unwrap_or(0);
    let line = &buffer[..buffer[..length]
        .iter()
        .rposition(|byte| *byte != 0)
        .map_or(0, |last| last + 1)];
    let mut arguments = words(line);
    if line.is_empty() {
        arguments = vec![format!("[{name}]")];
    } else if let Some(last) = arguments.last_mut().filter(|_| length == MAX_COMMAND) {
        // Half a secret may have lost the shape by which it is recognised.
        last.truncate(last.rfind(' ').unwrap_or(0));
        last.push('…');
    }
    let links = with_namespaces
        .then(|| openat(&folder, c"ns", FOLDER, Mode::empty()).ok())
        .flatten();
    Some(Process {
        pid,
        parent,
        arguments,
        namespaces: links.as_ref().map(namespaces).unwrap_or_default(),
    })
}

fn namespaces(links: &OwnedFd) -> Vec<Namespace> {
    let mut found = Vec::with_capacity(NAMESPACES.len());
    for (kind, name) in NAMESPACES {
        let mut link = [0_u8; 32];
        // SAFETY: the name ends in NUL, and the kernel writes at most `link.len()` bytes.
        let length = unsafe {
            libc::readlinkat(
                links.as_raw_fd(),
                name.as_ptr(),
                link.as_mut_ptr().cast(),
                link.len(),
            )
        };
        if length < 0 && nix::errno::Errno::last() == nix::errno::Errno::EACCES {
            break;
        }
        let digits = link
            .get(kind.len() + 2..(length.max(1) - 1) as usize)
            .and_then(|digits| std::str::from_utf8(digits).ok());
        found.extend(
            digits
                .and_then(|digits| digits.parse().ok())
                .map(|inode| Namespace { inode, kind }),
        );
    }
    found
}

/// The name and parent of a process.
pub(super) fn stat(pid: u32) -> Option<(String, u32)> {
    name_and_parent(&process_file(Path::new("/proc"), pid, "stat").ok()?)
}

/// This process and its parent, as `/proc` numbers them. It may be the `/proc` of an outer namespace.
pub fn own_ids() -> (u32, u32) {
    let shown = Path::new("/proc/self")
        .read_link()
        .ok()
        .and_then(|link| link.to_str()?.parse().ok());
    let shown = shown.and_then(|pid| Some((pid, stat(pid)?.1)));
    shown.unwrap_or_else(|| (std::process::id(), std::os::unix::process::parent_id()))
}

/// `pid` and the processes above it.
pub fn lineage(pid: u32) -> Vec<u32> {
    std::iter::successors(Some(pid), |pid| {
        Some(stat(*pid)?.1).filter(|parent| *parent > 0)
    })
    .take(64)
    .collect()
}

/// Every place where processes are shown, `/proc` first.
pub fn process_views(table: &[Mount]) -> Vec<PathBuf> {
    let others = table
        .iter()
        .filter(|mount| mount.fs_type == "proc" && mount.root == Path::new("/"));
    let others = others
        .map(|mount| mount.point.clone())
        .filter(|point| point != Path::new("/proc"));
    std::iter::once("/proc".into()).chain(others).collect()
}

/// Root folders of other processes that differ from ours and that we may enter.
pub fn other_roots(table: &[Mount]) -> Vec<PathBuf> {
    let key = |folder: &Path| {
        let root = sys::identity_at(&folder.join("root")).ok()?;
        Some((root, folder.join("ns/mnt").read_link().ok()))
    };
    let mut seen: HashSet<_> = key(Path::new("/proc/self")).into_iter().collect();
    let mut roots = Vec::new();
    for view in process_views(table) {
        for folder in process_ids(&view)
            .unwrap_or_default()
            .into_iter()
            .map(|pid| view.join(pid.to_string()))
        {
            roots.extend(
                key(&folder)
                    .is_some_and(|key| seen.insert(key))
                    .then(|| folder.join("root")),
            );
        }
    }
    roots
}

/// Whether this session has a controlling terminal, if that can be told.
pub fn has_terminal() -> Option<bool> {
    let stat = crate::os::read_text("/proc/self/stat").ok()?;
    Some(stat.rsplit(')').next()?.split_ascii_whitespace().nth(4)? != "0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_process_name_confuses_the_parent() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let name: String = (0..rng.usize(..15))
                .map(|_| rng.choice(['(', ')', ' ', 'S', '1', '\n']).unwrap())
                .collect();
            assert_eq!(
                name_and_parent(format!("7 ({name}) S 42 7 7").as_bytes()),
                Some((name, 42))
            );
        }
    }
}
