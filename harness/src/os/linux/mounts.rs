//! Mounting. Real things are first cloned into handles, so that the real root can be let go before anything is
//! built: after that, no path can lead back to this machine.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use nix::NixPath;
use nix::errno::Errno;
use nix::mount::{MntFlags, MsFlags, mount, umount2};

const OPEN_TREE_CLONE: u32 = 1;
const MOVE_MOUNT_F_EMPTY_PATH: u32 = 4;
const RECURSIVE: u32 = libc::AT_RECURSIVE as u32;
const NONE: Option<&str> = None;

/// A real file or folder, with the mounts under it, attached nowhere.
pub struct Tree {
    handle: OwnedFd,
    is_folder: bool,
}

impl Tree {
    pub fn clone_of(path: &Path) -> Result<Self> {
        let flags = OPEN_TREE_CLONE | RECURSIVE | libc::O_CLOEXEC as u32;
        // SAFETY: the path ends in NUL, and the result is a new descriptor that nothing else owns.
        let handle = path.with_nix_path(|path| unsafe {
            Errno::result(libc::syscall(
                libc::SYS_open_tree,
                libc::AT_FDCWD,
                path.as_ptr(),
                flags,
            ))
            .map(|number| OwnedFd::from_raw_fd(number as i32))
        });
        Ok(Self {
            handle: handle?.with_context(|| format!("cannot bring in {}", path.display()))?,
            is_folder: path.is_dir(),
        })
    }

    pub fn read_only(self) -> Result<Self> {
        self.set(libc::MOUNT_ATTR_RDONLY, 0)
            .context("cannot make a mount read-only (the lab needs Linux 5.12)")?;
        Ok(self)
    }

    /// Shows the tree's owners through a user namespace. Not every filesystem can.
    pub fn map_ids(&self, mapping: &File) -> io::Result<()> {
        self.set(libc::MOUNT_ATTR_IDMAP, mapping.as_raw_fd() as u64)
    }

    fn set(&self, attr_set: u64, userns_fd: u64) -> io::Result<()> {
        let change = libc::mount_attr {
            attr_set,
            attr_clr: 0,
            propagation: 0,
            userns_fd,
        };
        let flags = libc::AT_EMPTY_PATH as u32 | RECURSIVE;
        // SAFETY: the descriptor is open, and the size is that of the structure.
        let set = unsafe {
            libc::syscall(
                libc::SYS_mount_setattr,
                self.handle.as_raw_fd(),
                c"".as_ptr(),
                flags,
                &change,
                size_of_val(&change),
            )
        };
        Ok(Errno::result(set).map(drop)?)
    }

    /// Mounts it at `at`, whose folder must exist.
    pub fn attach(self, at: &Path) -> Result<()> {
        if !at.exists() {
            if self.is_folder {
                fs::create_dir(at)
            } else {
                fs::write(at, "")
            }
            .with_context(|| format!("cannot create {}", at.display()))?;
        }
        // SAFETY: the descriptor is open, and both paths end in NUL.
        let moved = at.with_nix_path(|at| unsafe {
            libc::syscall(
                libc::SYS_move_mount,
                self.handle.as_raw_fd(),
                c"".as_ptr(),
                libc::AT_FDCWD,
                at.as_ptr(),
                MOVE_MOUNT_F_EMPTY_PATH,
            )
        });
        Errno::result(moved?)
            .map(drop)
            .with_context(|| format!("cannot mount {}", at.display()))
    }
}

/// Mounts a new filesystem of one kind, making its mount point if need be.
pub fn fresh(kind: &str, at: impl AsRef<Path>, flags: MsFlags, options: &str) -> Result<()> {
    let at = at.as_ref();
    let mounted = fs::create_dir_all(at)
        .and_then(|()| Ok(mount(Some(kind), at, Some(kind), flags, Some(options))?));
    mounted.with_context(|| format!("cannot mount {kind} on {}", at.display()))
}

/// Stops mounts from passing between this namespace and the machine's. It must come before any other.
pub fn make_private() -> Result<()> {
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)
        .context("cannot make mounts private")
}

/// Replaces the root with an empty one in memory, which has `/proc` and, if asked for, `/sys`.
pub fn leave_root(with_sys: bool) -> Result<()> {
    // Any folder that exists will do, since it is covered only in this namespace.
    let new = Path::new("/dev");
    fresh("tmpfs", new, MsFlags::empty(), "mode=755")?;
    // The kernel allows these only while the old ones are still in view.
    fresh(
        "proc",
        new.join("proc"),
        MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC,
        "",
    )?;
    let hardened = MsFlags::MS_NOSUID | MsFlags::MS_RDONLY | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    if with_sys && fresh("sysfs", new.join("sys"), hardened, "").is_ok() {
        let _ = fresh("cgroup2", new.join("sys/fs/cgroup"), hardened, "");
    }
    nix::unistd::chdir(new)?;
    nix::unistd::pivot_root(".", ".").context("cannot change the root")?;
    umount2(".", MntFlags::MNT_DETACH).context("cannot let go of the old root")?;
    Ok(nix::unistd::chdir("/")?)
}

/// Makes one mount read-only. It stays without `nosuid`, which gVisor could not remount.
pub fn freeze(at: &str) -> Result<()> {
    let flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY;
    mount(NONE, at, NONE, flags, NONE).with_context(|| format!("cannot make {at} read-only"))
}
