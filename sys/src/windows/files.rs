//! Files and drives.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf, Prefix};
use std::ptr::null_mut;

use schema::mounts::Mount;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ADD_FILE, FILE_ATTRIBUTE_TEMPORARY,
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_ID_INFO, FileIdInfo,
    GetDriveTypeW, GetFileInformationByHandle, GetFileInformationByHandleEx, GetLogicalDrives,
    GetVolumeInformationW, MoveFileExW, QueryDosDeviceW,
};

use super::{check, narrow, wide};

/// Only whole drives are mounts here, so no folder needs excusing.
pub const SYSTEM_FOLDERS: &[&str] = &[];

/// The attribute with which the probe creates a protected name, so that a file which it was killed before writing
/// is still known as ours.
pub const CREATED_ATTRIBUTE: u32 = FILE_ATTRIBUTE_TEMPORARY;

/// What `GetDriveTypeW` says of an optical drive, which may ask for a disc when it is touched.
const DRIVE_CDROM: u32 = 5;

/// Opens a file or a folder with only the rights in `access`.
fn handle(path: &Path, access: u32, flags: u32) -> io::Result<File> {
    File::options()
        .access_mode(access)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags)
        .open(path)
}

/// Which object this is: its volume's serial number, and its own.
pub fn identity_of(file: &File) -> io::Result<String> {
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call fills in the struct that it is given.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) })?;
    let index = u128::from(found.nFileIndexHigh) << 32 | u128::from(found.nFileIndexLow);
    // On ReFS only the long form is unique. Other filesystems widen the index, give zero, or refuse.
    let mut long = FILE_ID_INFO::default();
    let size = size_of_val(&long) as u32;
    // SAFETY: as above, and the size is the struct's.
    let asked = unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            FileIdInfo,
            (&raw mut long).cast(),
            size,
        )
    };
    let id = check(asked)
        .ok()
        .map(|_| u128::from_le_bytes(long.FileId.Identifier))
        .filter(|id| *id != 0);
    Ok(format!(
        "{}:{}",
        found.dwVolumeSerialNumber,
        id.unwrap_or(index)
    ))
}

/// Which object `path` leads to.
pub fn identity_at(path: &Path) -> io::Result<String> {
    identity_of(&handle(path, 0, 0)?)
}

/// Tells an object from a later one at its name. NTFS counts each reuse of a file's number within that number. The
/// creation time is no help, since a file that is moved to a name may take on that of the last one there.
pub fn birth(path: &Path) -> io::Result<String> {
    identity_of(&handle(path, 0, FILE_FLAG_OPEN_REPARSE_POINT)?)
}

/// Seconds from the epoch to the last change.
pub fn modified(found: &Metadata) -> i64 {
    const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
    (found.last_write_time() / 10_000_000) as i64 - SECONDS_FROM_1601_TO_1970
}

/// `path` with its links followed, spelled without the `\\?\` that other programs do not expect.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let on_drive = matches!(real.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::VerbatimDisk(_)));
    let plain = real
        .to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|_| on_drive);
    Ok(plain.map_or_else(|| real.clone(), PathBuf::from))
}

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
    let mount = |letter: char| {
        let point = PathBuf::from(format!(r"{letter}:\"));
        let (top, mut serial, mut kind, mut source) = (wide(&point), 0, [0; 261], [0; 1024]);
        // SAFETY: the names end in NUL, and each buffer comes with its length.
        let known = unsafe {
            QueryDosDeviceW(
                wide(format!("{letter}:")).as_ptr(),
                source.as_mut_ptr(),
                source.len() as u32,
            );
            let (kind, length, no) = (kind.as_mut_ptr(), kind.len() as u32, null_mut());
            GetDriveTypeW(top.as_ptr()) != DRIVE_CDROM
                && GetVolumeInformationW(
                    top.as_ptr(),
                    null_mut(),
                    0,
                    &mut serial,
                    no,
                    no,
                    kind,
                    length,
                ) != 0
        };
        let source = narrow(&source);
        let behind = Path::new(source.strip_prefix(r"\??\").unwrap_or(r"\"));
        Mount {
            device: if known && serial != 0 {
                serial.to_string()
            } else {
                source.clone()
            },
            root: behind
                .components()
                .filter(|part| !matches!(part, Component::Prefix(_)))
                .collect(),
            fs_type: if known {
                narrow(&kind)
            } else {
                "unknown".into()
            },
            point,
            source,
        }
    };
    // A and B are for floppy disks.
    Ok((2..26)
        .filter(|bit| letters >> bit & 1 == 1)
        .map(|bit| mount(char::from(b'A' + bit)))
        .collect())
}

/// The catalogue has no socket file here.
pub fn is_socket(_: &Metadata) -> bool {
    false
}

/// Asked only of Unix's system files.
pub fn others_can_read(_: &Metadata) -> bool {
    false
}

/// Asked only of the seed record, which is in the user's own temporary folder and takes on its access list.
pub fn others_can_write(_: &Metadata) -> bool {
    false
}

/// Whether this looks like what a sandbox leaves at a name that it protected.
pub fn is_stub(found: &Metadata) -> bool {
    found.is_file() && found.len() == 0 && found.permissions().readonly()
}

pub fn is_half_created(found: &Metadata) -> bool {
    found.is_file() && found.len() == 0 && found.file_attributes() & CREATED_ATTRIBUTE != 0
}

/// A junction counts as a link.
pub fn is_free_of_links(folder: &Path) -> bool {
    folder.ancestors().all(|above| {
        above
            .symlink_metadata()
            .is_ok_and(|found| !found.is_symlink())
    })
}

/// Asks for the right to add a file, and does not use it.
pub fn can_write(folder: &Path) -> bool {
    handle(folder, FILE_ADD_FILE, 0).is_ok()
}

pub fn can_append(file: &Path) -> bool {
    file.metadata()
        .is_ok_and(|found| !found.permissions().readonly())
}

/// There are no modes: a new file takes on its folder's access list, as a real secret there would.
pub fn create_new(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

pub fn open_no_follow(path: &Path, write: bool) -> io::Result<File> {
    File::options()
        .read(true)
        .write(write)
        .custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
        .open(path)
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn mode(found: &Metadata) -> u32 {
    if found.permissions().readonly() {
        0o444
    } else {
        0o666
    }
}

pub fn flush(path: &Path) -> io::Result<()> {
    // Flushing needs the right to write, which a read-only file does not give.
    File::options()
        .write(true)
        .open(path)
        .map_or(Ok(()), |file| file.sync_all())
}

pub fn make_link(to: &Path, at: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(to, at)
}

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    // SAFETY: both names end in NUL. Without MOVEFILE_REPLACE_EXISTING, it fails if the new one is taken.
    check(unsafe { MoveFileExW(wide(from).as_ptr(), wide(to).as_ptr(), 0) })
}
