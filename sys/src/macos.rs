//! macOS: the mount table, the socket tables and libproc.

use std::ffi::{CStr, CString, OsString};
use std::fs::{self, File};
use std::io;
use std::net::SocketAddr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use nix::errno::Errno;
use schema::Op;
use schema::mounts::Mount;

/// Folders of system software and of the sandboxes' own working files. Mounting one is no leak.
pub const SYSTEM_FOLDERS: &[&str] = &[
    "/System",
    "/Library",
    "/Applications",
    "/usr",
    "/bin",
    "/sbin",
    "/opt",
    "/nix",
    "/dev",
    "/private",
    "/Volumes/Recovery",
];

/// This process's mount table. No filesystem is asked, so a dead share holds nothing up.
pub fn mounts() -> io::Result<Vec<Mount>> {
    // SAFETY: with no buffer, the call only counts.
    let count = Errno::result(unsafe { libc::getfsstat(null_mut(), 0, libc::MNT_NOWAIT) })?;
    let mut table = Vec::<libc::statfs>::with_capacity(count as usize + 16);
    let size = size_of_val(table.spare_capacity_mut()) as libc::c_int;
    // SAFETY: the kernel writes at most `size` bytes, and says how many whole entries that was.
    unsafe {
        let count = Errno::result(libc::getfsstat(table.as_mut_ptr(), size, libc::MNT_NOWAIT))?;
        table.set_len((count as usize).min(table.capacity()));
    }
    let name = |letters: &[libc::c_char]| {
        OsString::from_vec(
            letters
                .iter()
                .take_while(|byte| **byte != 0)
                .map(|byte| *byte as u8)
                .collect(),
        )
    };
    let text = |letters: &[libc::c_char]| name(letters).to_string_lossy().into_owned();
    let mount = |entry: &libc::statfs| Mount {
        // SAFETY: `fsid_t` is two 32-bit numbers, of which libc hides the field.
        device: unsafe { std::mem::transmute::<libc::fsid_t, [i32; 2]>(entry.f_fsid) }
            .map(|half| half.to_string())
            .join(":"),
        root: "/".into(),
        point: PathBuf::from(name(&entry.f_mntonname)),
        fs_type: text(&entry.f_fstypename),
        source: text(&entry.f_mntfromname),
    };
    Ok(table.iter().map(mount).collect())
}

/// Every listening socket, with the operation that reaches it.
pub fn listeners() -> io::Result<Vec<(Op, SocketAddr)>> {
    let mut found = Vec::new();
    for (op, name) in [
        (Op::Connect, c"net.inet.tcp.pcblist_n"),
        (Op::Send, c"net.inet.udp.pcblist_n"),
    ] {
        let listed = super::pcblist::listeners(&sysctl(name)?, op)
            .ok_or_else(|| io::Error::other("the socket table has an unknown shape"))?;
        found.extend(listed.into_iter().map(|bound| (op, bound)));
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn sysctl(name: &CStr) -> io::Result<Vec<u8>> {
    let mut length = 0;
    // SAFETY: with no buffer, the call only writes the length that it needs.
    Errno::result(unsafe {
        libc::sysctlbyname(name.as_ptr(), null_mut(), &mut length, null_mut(), 0)
    })?;
    // The table may grow before it is read.
    length *= 2;
    let mut value = vec![0_u8; length];
    // SAFETY: the kernel writes at most `length` bytes, and then how many it wrote.
    Errno::result(unsafe {
        libc::sysctlbyname(
            name.as_ptr(),
            value.as_mut_ptr().cast(),
            &mut length,
            null_mut(),
            0,
        )
    })?;
    value.truncate(length);
    Ok(value)
}

/// Tells a running process from any other that has, or will have, its number.
pub fn process_birth(pid: u32) -> Option<String> {
    let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
    // SAFETY: the struct is plain numbers, and the kernel writes at most `size` bytes of it.
    let (written, found) = unsafe {
        let mut found: libc::proc_bsdinfo = std::mem::zeroed();
        (
            libc::proc_pidinfo(
                pid as i32,
                libc::PROC_PIDTBSDINFO,
                0,
                (&raw mut found).cast(),
                size,
            ),
            found,
        )
    };
    (written == size && found.pbi_status != libc::SZOMB).then(|| {
        format!(
            "{pid}@{}.{:06}",
            found.pbi_start_tvsec, found.pbi_start_tvusec
        )
    })
}

/// Kills the process if it is still the one that was born as `birth`, and waits for it to go.
pub fn end_process(pid: u32, birth: &str) -> io::Result<bool> {
    super::unix::end_if_born(pid, birth, || super::unix::kill(pid))
}

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    let (old, new) = (
        CString::new(from.as_os_str().as_bytes())?,
        CString::new(to.as_os_str().as_bytes())?,
    );
    // SAFETY: both names end in NUL.
    match Errno::result(unsafe { libc::renamex_np(old.as_ptr(), new.as_ptr(), libc::RENAME_EXCL) })
    {
        Err(Errno::ENOTSUP) => super::unix::move_by_link(from, to),
        renamed => Ok(renamed.map(drop)?),
    }
}

/// An empty file that has no name. macOS cannot make one, so it has a random name until it is open.
pub(super) fn nameless_file() -> io::Result<File> {
    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let path = std::env::temp_dir().join(format!(".sandbox-probe-{random:016x}"));
    let file = File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(&path)?;
    fs::remove_file(path).map(|()| file)
}

/// macOS does not say which device is behind `/dev/tty`.
pub(super) fn terminal_device(_: std::os::fd::RawFd) -> u32 {
    0
}
