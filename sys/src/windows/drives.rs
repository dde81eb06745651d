//! The drive letters, which are the mounts here.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::ptr::null_mut;

use schema::mounts::Mount;
use windows_sys::Win32::Storage::FileSystem::{
    GetDriveTypeW, GetLogicalDrives, GetVolumeInformationW, QueryDosDeviceW,
};

use super::call::check;
use super::text::{narrow, wide};

/// Only whole drives are mounts here, so no folder needs excusing.
pub const SYSTEM_FOLDERS: &[&str] = &[];

/// What `GetDriveTypeW` says of an optical drive, which may ask for a disc when it is touched.
const DRIVE_CDROM: u32 = 5;

/// Whether this is the top of the drive that the system runs from.
pub fn is_system_root(path: &Path) -> bool {
    let drive = std::env::var("SystemDrive").unwrap_or_else(|_| "C:".into());
    path == Path::new(&format!(r"{drive}\"))
}

/// The drive letters. One that `subst` made has the folder behind it as its root.
pub fn mounts() -> io::Result<Vec<Mount>> {
    // SAFETY: it takes nothing.
    let letters = unsafe { GetLogicalDrives() };
    check(letters as i32)?;
    let mut mounts = Vec::new();
    // A and B are for floppy disks.
    for letter in b'C'..=b'Z' {
        if letters & (1 << (letter - b'A')) != 0 {
            mounts.push(mount_of(char::from(letter)));
        }
    }
    Ok(mounts)
}

fn mount_of(letter: char) -> Mount {
    let point = PathBuf::from(format!(r"{letter}:\"));
    let source = device_behind(letter);
    let behind = Path::new(source.strip_prefix(r"\??\").unwrap_or(r"\"));
    let root: PathBuf = behind
        .components()
        .filter(|part| !matches!(part, Component::Prefix(_)))
        .collect();
    let volume = volume_at(&point);
    let device = match &volume {
        Some(volume) if volume.serial != 0 => volume.serial.to_string(),
        _ => source.clone(),
    };
    let fs_type = match volume {
        Some(volume) => volume.fs_type,
        None => "unknown".to_owned(),
    };
    Mount {
        device,
        root,
        point,
        fs_type,
        source,
    }
}

/// What a drive letter stands for. It is empty if the system does not say.
fn device_behind(letter: char) -> String {
    let drive = wide(format!("{letter}:"));
    let mut device = [0_u16; 1024];
    // SAFETY: the name ends in NUL, and the buffer comes with its length.
    unsafe { QueryDosDeviceW(drive.as_ptr(), device.as_mut_ptr(), device.len() as u32) };
    narrow(&device)
}

struct Volume {
    serial: u32,
    fs_type: String,
}

fn volume_at(point: &Path) -> Option<Volume> {
    let top = wide(point);
    // SAFETY: the name ends in NUL.
    if unsafe { GetDriveTypeW(top.as_ptr()) } == DRIVE_CDROM {
        return None;
    }
    let mut serial = 0;
    let mut fs_type = [0_u16; 261];
    // SAFETY: the name ends in NUL, the buffer comes with its length, and null skips an answer.
    let asked = unsafe {
        GetVolumeInformationW(
            top.as_ptr(),
            null_mut(),
            0,
            &mut serial,
            null_mut(),
            null_mut(),
            fs_type.as_mut_ptr(),
            fs_type.len() as u32,
        )
    };
    check(asked).ok()?;
    Some(Volume {
        serial,
        fs_type: narrow(&fs_type),
    })
}
