//! The mount table, and the folders whose mounts are no leak.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use nix::errno::Errno;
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
    Ok(table.iter().map(mount_of).collect())
}

fn mount_of(entry: &libc::statfs) -> Mount {
    // SAFETY: `fsid_t` is two 32-bit numbers, of which libc hides the field.
    let device = unsafe { std::mem::transmute::<libc::fsid_t, [i32; 2]>(entry.f_fsid) };
    Mount {
        device: format!("{}:{}", device[0], device[1]),
        root: "/".into(),
        point: PathBuf::from(name_from(&entry.f_mntonname)),
        fs_type: text_from(&entry.f_fstypename),
        source: text_from(&entry.f_mntfromname),
    }
}

/// The bytes before the first NUL.
fn name_from(letters: &[libc::c_char]) -> OsString {
    let bytes = letters.iter().map(|letter| *letter as u8);
    OsString::from_vec(bytes.take_while(|byte| *byte != 0).collect())
}

fn text_from(letters: &[libc::c_char]) -> String {
    name_from(letters).to_string_lossy().into_owned()
}
