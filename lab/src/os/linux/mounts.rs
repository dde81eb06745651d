//! Mounting. Real things are first cloned into handles, so that the real root can be let go before
//! anything is built: after that, no path can lead back to this machine.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use nix::errno::Errno;
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::unistd::{chdir, pivot_root};
use rustix::fs::CWD;
use rustix::mount::{MoveMountFlags, OpenTreeFlags, move_mount, open_tree};

use super::step::{Result, Step};

const NONE: Option<&str> = None;

/// A real file or folder, with the mounts under it, attached nowhere.
pub struct Tree {
    handle: OwnedFd,
    is_folder: bool,
}

impl Tree {
    pub fn clone_of(path: &Path) -> Result<Self> {
        let flags = OpenTreeFlags::OPEN_TREE_CLONE
            | OpenTreeFlags::OPEN_TREE_CLOEXEC
            | OpenTreeFlags::AT_RECURSIVE;
        Ok(Self {
            handle: open_tree(CWD, path, flags)
                .step(format_args!("bring in {}", path.display()))?,
            is_folder: path.is_dir(),
        })
    }

    pub fn read_only(self) -> Result<Self> {
        self.set(libc::MOUNT_ATTR_RDONLY, 0)
            .step("make a mount read-only (the lab needs Linux 5.12)")?;
        Ok(self)
    }

    /// Shows the tree's owners through a user namespace. Not every filesystem can.
    pub fn map_ids(&self, mapping: &File) -> io::Result<()> {
        self.set(libc::MOUNT_ATTR_IDMAP, mapping.as_raw_fd() as u64)
    }

    /// rustix has no `mount_setattr`.
    fn set(&self, attr_set: u64, userns_fd: u64) -> io::Result<()> {
        let change = libc::mount_attr {
            attr_set,
            attr_clr: 0,
            propagation: 0,
            userns_fd,
        };
        // SAFETY: the descriptor is open, and the size is that of the structure.
        let set = unsafe {
            libc::syscall(
                libc::SYS_mount_setattr,
                self.handle.as_raw_fd(),
                c"".as_ptr(),
                libc::AT_EMPTY_PATH | libc::AT_RECURSIVE,
                &change,
                size_of_val(&change),
            )
        };
        Errno::result(set)?;
        Ok(())
    }

    /// Mounts it at `at`, whose folder must exist.
    pub fn attach(self, at: &Path) -> Result<()> {
        if !at.exists() {
            let created = if self.is_folder {
                fs::create_dir(at)
            } else {
                fs::write(at, "")
            };
            created.step(format_args!("create {}", at.display()))?;
        }
        let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH;
        move_mount(&self.handle, "", CWD, at, flags).step(format_args!("mount {}", at.display()))
    }
}

/// Mounts a new filesystem of one kind, making its mount point if need be.
pub fn fresh(kind: &str, at: impl AsRef<Path>, flags: MsFlags, options: &str) -> Result<()> {
    let at = at.as_ref();
    let step = format!("mount {kind} on {}", at.display());
    fs::create_dir_all(at).step(&step)?;
    mount(Some(kind), at, Some(kind), flags, Some(options)).step(&step)
}

/// Stops mounts from passing between this namespace and the machine's. It must come before any
/// other.
pub fn make_private() -> Result<()> {
    let flags = MsFlags::MS_REC | MsFlags::MS_PRIVATE;
    mount(NONE, "/", NONE, flags, NONE).step("make mounts private")
}

/// Replaces the root with an empty one in memory, which has `/proc` and, if asked for, `/sys`.
pub fn leave_root(with_sys: bool) -> Result<()> {
    // Any folder that exists will do, since it is covered only in this namespace.
    let new = Path::new("/dev");
    fresh("tmpfs", new, MsFlags::empty(), "mode=755")?;
    // The kernel allows these only while the old ones are still in view.
    let inert = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    fresh("proc", new.join("proc"), inert, "")?;
    let read_only = inert | MsFlags::MS_RDONLY;
    if with_sys && fresh("sysfs", new.join("sys"), read_only, "").is_ok() {
        let _ = fresh("cgroup2", new.join("sys/fs/cgroup"), read_only, "");
    }
    chdir(new).step("enter the new root")?;
    pivot_root(".", ".").step("change the root")?;
    umount2(".", MntFlags::MNT_DETACH).step("let go of the old root")?;
    chdir("/").step("enter the new root")
}

/// Makes one mount read-only. It stays without `nosuid`, which gVisor could not remount.
pub fn freeze(at: &str) -> Result<()> {
    let flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY;
    mount(NONE, at, NONE, flags, NONE).step(format_args!("make {at} read-only"))
}
