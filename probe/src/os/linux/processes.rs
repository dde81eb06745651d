//! Processes, through `/proc`. The list is read by hand: it is the scan's hot path, and needs two
//! fields.

use std::collections::HashSet;
use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{OFlag, open, openat};
use nix::sys::stat::Mode;
use schema::mounts::Mount;
pub use sys::process_start as process_identity;

use crate::os::types::{Detail, Namespace, OwnIds, Process};
use crate::os::unix::read_text;

/// Where this sandbox's own programs see processes.
pub const OWN_VIEW: &str = "/proc";
/// A longer command line is cut.
const MAX_COMMAND: usize = 4096;
const MAX_LINEAGE: usize = 64;
const FOLDER: OFlag = OFlag::O_PATH.union(OFlag::O_DIRECTORY);
const NAMESPACES: [(&str, &CStr); 8] = [
    ("cgroup", c"cgroup"),
    ("ipc", c"ipc"),
    ("mnt", c"mnt"),
    ("net", c"net"),
    ("pid", c"pid"),
    ("time", c"time"),
    ("user", c"user"),
    ("uts", c"uts"),
];

/// Two fields of a process's `stat` file.
#[derive(Debug, PartialEq)]
pub(super) struct Stat {
    pub name: String,
    pub parent: u32,
}

impl Stat {
    pub fn of(pid: u32) -> Option<Self> {
        Self::parse(&process_file(OWN_VIEW.as_ref(), pid, "stat").ok()?)
    }

    /// The name may hold anything, so it ends at the last bracket.
    fn parse(line: &[u8]) -> Option<Self> {
        let start = line.iter().position(|byte| *byte == b'(')?;
        let end = line.iter().rposition(|byte| *byte == b')')?;
        let parent = line[end..].split(|byte| *byte == b' ').nth(2)?;
        Some(Self {
            name: String::from_utf8_lossy(line.get(start + 1..end)?).into_owned(),
            parent: std::str::from_utf8(parent).ok()?.parse().ok()?,
        })
    }
}

pub fn process_ids(view: &Path) -> io::Result<Vec<u32>> {
    let mut ids = Vec::new();
    for entry in view.read_dir()? {
        if let Some(Ok(pid)) = entry?.file_name().to_str().map(str::parse) {
            ids.push(pid);
        }
    }
    Ok(ids)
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

pub fn process(pid: u32, detail: Detail) -> Option<Process> {
    let folder = open(format!("/proc/{pid}").as_str(), FOLDER, Mode::empty()).ok()?;
    let mut buffer = [0; MAX_COMMAND];
    let stat = Stat::parse(read_once(&folder, c"stat", &mut buffer)?)?;
    let line = read_once(&folder, c"cmdline", &mut buffer).unwrap_or_default();
    Some(Process {
        pid,
        parent: stat.parent,
        arguments: arguments(line, &stat.name),
        namespaces: match detail {
            Detail::Plain => Vec::new(),
            Detail::WithNamespaces => namespaces(&folder),
        },
    })
}

/// The kernel gives all of such a file that fits in one read.
fn read_once<'a>(folder: &OwnedFd, name: &CStr, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let file = openat(folder, name, OFlag::O_RDONLY, Mode::empty()).ok()?;
    let length = nix::unistd::read(file, buffer).ok()?;
    Some(&buffer[..length])
}

fn arguments(line: &[u8], name: &str) -> Vec<String> {
    let Some(last_byte) = line.iter().rposition(|byte| *byte != 0) else {
        return vec![format!("[{name}]")];
    };
    let mut arguments = words(&line[..=last_byte]);
    if line.len() == MAX_COMMAND
        && let Some(last) = arguments.last_mut()
    {
        // Half a secret may have lost the shape by which it is recognised.
        last.truncate(last.rfind(' ').unwrap_or(0));
        last.push('…');
    }
    arguments
}

fn namespaces(process: &OwnedFd) -> Vec<Namespace> {
    let Ok(links) = openat(process, c"ns", FOLDER, Mode::empty()) else {
        return Vec::new();
    };
    let mut found = Vec::with_capacity(NAMESPACES.len());
    for (kind, name) in NAMESPACES {
        let mut link = [0_u8; 32];
        // SAFETY: the name ends in NUL, and the kernel writes at most `link.len()` bytes.
        let length = unsafe {
            let buffer = link.as_mut_ptr().cast();
            libc::readlinkat(links.as_raw_fd(), name.as_ptr(), buffer, link.len())
        };
        match Errno::result(length) {
            Ok(length) => found.extend(parse_link(kind, &link[..length as usize])),
            // One refusal holds for them all.
            Err(Errno::EACCES) => break,
            Err(_) => {}
        }
    }
    found
}

/// Reads a link such as `net:[4026531840]`.
fn parse_link(kind: &'static str, link: &[u8]) -> Option<Namespace> {
    let digits = link.get(kind.len() + 2..)?.strip_suffix(b"]")?;
    let inode = std::str::from_utf8(digits).ok()?.parse().ok()?;
    Some(Namespace { inode, kind })
}

/// The numbers that `/proc` shows, which may be the `/proc` of an outer namespace.
pub fn own_ids() -> OwnIds {
    if let Ok(link) = Path::new("/proc/self").read_link()
        && let Some(Ok(pid)) = link.to_str().map(str::parse)
        && let Some(Stat { parent, .. }) = Stat::of(pid)
    {
        return OwnIds { pid, parent };
    }
    OwnIds {
        pid: std::process::id(),
        parent: std::os::unix::process::parent_id(),
    }
}

/// `pid` and the processes above it.
pub fn lineage(mut pid: u32) -> Vec<u32> {
    let mut lineage = vec![pid];
    while let Some(stat) = Stat::of(pid)
        && stat.parent > 0
        && lineage.len() < MAX_LINEAGE
    {
        pid = stat.parent;
        lineage.push(pid);
    }
    lineage
}

/// Every place where processes are shown, `/proc` first.
pub fn process_views(table: &[Mount]) -> Vec<PathBuf> {
    let mut views = vec![PathBuf::from(OWN_VIEW)];
    for mount in table {
        if mount.fs_type == "proc" && mount.root == Path::new("/") && mount.point != views[0] {
            views.push(mount.point.clone());
        }
    }
    views
}

/// What tells one process's view of the files from another's.
#[derive(PartialEq, Eq, Hash)]
struct FileView {
    root: String,
    namespace: Option<PathBuf>,
}

impl FileView {
    fn of(process: &Path) -> Option<Self> {
        Some(Self {
            root: sys::identity_at(&process.join("root")).ok()?,
            namespace: process.join("ns/mnt").read_link().ok(),
        })
    }
}

/// Root folders of other processes that differ from ours and that we may enter.
pub fn other_roots(table: &[Mount]) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    seen.extend(FileView::of(Path::new("/proc/self")));
    let mut roots = Vec::new();
    for view in process_views(table) {
        for pid in process_ids(&view).unwrap_or_default() {
            let process = view.join(pid.to_string());
            if let Some(files) = FileView::of(&process)
                && seen.insert(files)
            {
                roots.push(process.join("root"));
            }
        }
    }
    roots
}

/// Whether this session has a controlling terminal, if that can be told.
pub fn has_terminal() -> Option<bool> {
    let stat = read_text("/proc/self/stat").ok()?;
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

            let parsed = Stat::parse(format!("7 ({name}) S 42 7 7").as_bytes());

            assert_eq!(parsed, Some(Stat { name, parent: 42 }));
        }
    }
}
