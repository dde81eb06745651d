//! The mount table, with or without `/proc`.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use nix::errno::Errno;
use schema::mounts::Mount;

const SYS_STATMOUNT: libc::c_long = 457;
const SYS_LISTMOUNT: libc::c_long = 458;
/// STATMOUNT_SB_BASIC, STATMOUNT_MNT_ROOT, STATMOUNT_MNT_POINT and STATMOUNT_FS_TYPE.
const WANTED: u64 = 0x01 | 0x08 | 0x10 | 0x20;
/// Where the strings start in `struct statmount`.
const STRINGS: usize = 512;

/// The kernel's `struct mnt_id_req`, in its first version.
#[repr(C)]
struct Request {
    size: u32,
    spare: u32,
    mount: u64,
    parameter: u64,
}

impl Request {
    fn new(mount: u64, parameter: u64) -> Self {
        Self {
            size: size_of::<Self>() as u32,
            spare: 0,
            mount,
            parameter,
        }
    }
}

pub fn mount_table() -> io::Result<Vec<Mount>> {
    match sys::mounts() {
        Ok(table) if !table.is_empty() => Ok(table),
        _ => from_system_calls(),
    }
}

/// Linux 6.8 and later list mounts without `/proc`.
fn from_system_calls() -> io::Result<Vec<Mount>> {
    let mut ids = vec![0_u64; 1 << 14];
    // SAFETY: the kernel reads the request and writes at most `ids.len()` ids. The largest id means the root.
    let count = unsafe {
        libc::syscall(
            SYS_LISTMOUNT,
            &Request::new(u64::MAX, 0),
            ids.as_mut_ptr(),
            ids.len(),
            0,
        )
    };
    ids.truncate(Errno::result(count)? as usize);
    let mut reply = vec![0_u8; STRINGS + 3 * libc::PATH_MAX as usize];
    let describe = |id: u64| {
        // SAFETY: the kernel reads the request and writes at most `reply.len()` bytes.
        Errno::result(unsafe {
            libc::syscall(
                SYS_STATMOUNT,
                &Request::new(id, WANTED),
                reply.as_mut_ptr(),
                reply.len(),
                0,
            )
        })?;
        let number = |at: usize| {
            u32::from_ne_bytes([reply[at], reply[at + 1], reply[at + 2], reply[at + 3]])
        };
        let text = |at: usize| {
            let string = reply
                .get(STRINGS + number(at) as usize..)
                .and_then(|bytes| CStr::from_bytes_until_nul(bytes).ok());
            OsStr::from_bytes(string.unwrap_or_default().to_bytes())
        };
        let fs_type = text(36).to_string_lossy().into_owned();
        let (root, point) = (PathBuf::from(text(104)), PathBuf::from(text(108)));
        Ok(Mount {
            device: format!("{}:{}", number(16), number(20)),
            root,
            point,
            source: fs_type.clone(),
            fs_type,
        })
    };
    ids.into_iter().map(describe).collect()
}
