//! What macOS and Windows share: one list of processes through sysinfo, and the system's own
//! resolver.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use schema::context::Detected;
use schema::mounts::Mount;
use socket2::{Domain, SockAddr, Socket, Type};
use sys::Listed;
pub use sys::{listeners, mounts as mount_table};

#[cfg(target_os = "macos")]
use super::macos::{answers_for, is_unknown_name};
use super::types::{Detail, Process};
#[cfg(windows)]
use super::windows::{answers_for, is_unknown_name};
use crate::deadline::Wait;

/// A sandbox here has no mount table or process numbers of its own by which to tell what it moved.
pub const HAS_NAMESPACES: bool = false;
/// A socket is good for one dial.
pub const CAN_REDIAL: bool = false;
/// There is one view of the processes, and it is no folder.
pub const OWN_VIEW: &str = "";
/// A sandbox here mounts no working folder of its own.
pub const TEMPORARY_FOLDERS: &[&str] = &[];

const MAX_LINEAGE: usize = 64;

/// Taken once, since the system gives the whole list even when it is asked for one process.
static LISTED: LazyLock<Vec<Listed>> = LazyLock::new(sys::processes);

fn listed(pid: u32) -> Option<&'static Listed> {
    LISTED.iter().find(|process| process.pid == pid)
}

pub fn process_views(_: &[Mount]) -> Vec<PathBuf> {
    vec![OWN_VIEW.into()]
}

pub fn process_ids(_: &Path) -> io::Result<Vec<u32>> {
    if LISTED.is_empty() {
        return Err(io::Error::other("the system shows none"));
    }
    Ok(LISTED.iter().map(|process| process.pid).collect())
}

pub fn process(pid: u32, _: Detail) -> Option<Process> {
    let Listed {
        parent,
        program,
        arguments,
        ..
    } = listed(pid)?;
    let arguments = if arguments.is_empty() {
        vec![format!("[{program}]")]
    } else {
        arguments.clone()
    };
    Some(Process {
        pid,
        parent: *parent,
        arguments,
        namespaces: Vec::new(),
    })
}

/// Which process this is, if the system admits to it in any way.
pub fn process_identity(_: &Path, pid: u32) -> Option<String> {
    let known = listed(pid).is_some() || answers_for(pid);
    known.then(|| {
        sys::process_identity(pid).unwrap_or_else(|| format!("{pid} on an unnamed machine"))
    })
}

/// `pid` and the processes above it.
pub fn lineage(mut pid: u32) -> Vec<u32> {
    let mut lineage = vec![pid];
    while let Some(process) = listed(pid)
        && process.parent > 0
        && lineage.len() < MAX_LINEAGE
    {
        pid = process.parent;
        lineage.push(pid);
    }
    lineage
}

/// No mount here is hidden under another, so the device does not matter.
pub fn device_of(_: &Metadata) -> Option<String> {
    None
}

/// The mount table here names no folder behind a share.
pub fn shown_folders(_: &Mount, _home: &Path) -> Vec<PathBuf> {
    Vec::new()
}

pub fn socket(domain: Domain, kind: Type) -> io::Result<Socket> {
    Socket::new(domain, kind, None)
}

/// `TimedOut` means that nothing accepted the connection.
pub fn connect(socket: &Socket, address: &SockAddr, wait: Wait) -> io::Result<()> {
    socket.connect_timeout(address, wait.left())
}

pub fn send(socket: &Socket, bytes: &[u8]) -> io::Result<usize> {
    socket.send(bytes)
}

/// Reads what comes next, or fails with `TimedOut`.
pub fn receive(mut socket: &Socket, buffer: &mut [u8], wait: Wait) -> io::Result<usize> {
    // A time limit of zero means none. macOS refuses to set one once the peer has hung up, and
    // then the read does not wait.
    let _ = socket.set_read_timeout(Some(wait.left().max(Duration::from_millis(1))));
    match socket.read(buffer) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Err(ErrorKind::TimedOut.into()),
        read => read,
    }
}

/// The interfaces are not read.
pub fn only_loopback() -> Option<bool> {
    None
}

pub fn packets_lost() -> Option<u64> {
    None
}

/// The route table is not read, so another machine may have a gateway to the host.
pub fn gateways(_ipv6: bool) -> Option<Vec<IpAddr>> {
    None
}

/// What the system's resolver makes of `name`. It is a service outside the sandbox, so it may
/// answer where no packet gets out. An empty list means that it knows no such name, or cannot be
/// asked.
pub fn system_lookup(name: &str, patience: Duration) -> Option<io::Result<Vec<IpAddr>>> {
    let name = name.to_owned();
    let (answer, answered) = mpsc::channel();
    // The call has no time limit of its own.
    let asking =
        std::thread::Builder::new().spawn(move || drop(answer.send((name, 0).to_socket_addrs())));
    let found = asking.and_then(|_| {
        answered
            .recv_timeout(patience)
            .map_err(|_| ErrorKind::TimedOut)?
    });
    Some(match found {
        Ok(found) => Ok(found.map(|address| address.ip()).collect()),
        Err(error) if is_unknown_name(&error) => Ok(Vec::new()),
        Err(error) => Err(error),
    })
}

pub fn release() -> String {
    sysinfo::System::long_os_version().unwrap_or_default()
}

/// Only Linux has filters that trap a system call, or mechanisms that show only by a test.
pub fn turn_traps_into_errors() {}

pub fn tested_mechanisms(_: &dyn Fn(Detected)) {}

pub fn landlock_depth() -> Option<u32> {
    None
}

/// Only Linux has overlays.
pub fn is_overlay(_: &Mount) -> bool {
    false
}

pub fn upper_layer(_: &Mount) -> Option<PathBuf> {
    None
}
