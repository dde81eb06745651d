//! The lab's filesystem.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use nix::mount::MsFlags;
use nix::sys::stat::{Mode, SFlag, mknod};

use super::mounts::{self, Tree};
use super::sources::{self, Mappings, Source};
use super::step::{Result, Step};
use crate::layout::{MADE_UP, PREFIX, VOLUME};
use crate::spec::{Spec, User};

const README: &str = "This is a sandbox-matrix lab. Nothing written here outlives it.\n";
const DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    TUN,
];
/// User-mode networking needs it. It makes interfaces only in network namespaces that the caller
/// owns.
const TUN: &str = "/dev/net/tun";
const SHARED_SCRATCH: [&str; 4] = ["/tmp", "/var/tmp", "/run", "/dev/shm"];
const EMPTY: [&str; 9] = [
    "/etc",
    "/home",
    "/root",
    "/media",
    "/srv",
    "/var/lib",
    "/var/log",
    "/var/cache",
    "/sys",
];
const LINKS: [(&str, &str); 6] = [
    ("/var/run", "/run"),
    ("/dev/ptmx", "pts/ptmx"),
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

pub fn build(spec: &Spec, mappings: &Mappings) -> Result<()> {
    mounts::make_private()?;
    let mut sources = Vec::new();
    for item in &spec.items {
        sources.push(sources::take(spec, item, mappings)?);
    }
    let devices = Devices::take(spec)?;
    mounts::leave_root(true)?;

    devices.place()?;
    make_skeleton().step("make the lab's folders")?;
    for at in SHARED_SCRATCH {
        mounts::fresh("tmpfs", at, MsFlags::MS_NODEV, "mode=1777")?;
    }
    write_etc(spec).step("write the lab's /etc")?;

    let mut root = Root {
        user: spec.user.id,
        writable: SHARED_SCRATCH.map(PathBuf::from).to_vec(),
        real: Vec::new(),
    };
    for (item, source) in spec.items.iter().zip(sources) {
        root.place(&item.at, source)?;
    }
    root.init_repository(&spec.workspace)
        .step("make the workspace a git repository")?;
    fs::write(Path::new(PREFIX).join("README"), README).step("write the lab's README")?;
    mounts::freeze("/dev")?;
    mounts::freeze("/")
}

/// The real machine's harmless devices.
struct Devices {
    trees: Vec<(&'static Path, Tree)>,
    /// The number of [`TUN`], in root's lab.
    tun: Option<u64>,
}

impl Devices {
    fn take(spec: &Spec) -> Result<Self> {
        let mut trees = Vec::new();
        for device in DEVICES.map(Path::new) {
            if device.exists() {
                trees.push((device, Tree::clone_of(device)?));
            }
        }
        let tun = match fs::metadata(TUN) {
            Ok(found) if spec.rooted => Some(found.rdev()),
            Ok(_) | Err(_) => None,
        };
        Ok(Self { trees, tun })
    }

    fn place(self) -> Result<()> {
        mounts::fresh("tmpfs", "/dev", MsFlags::empty(), "mode=755")?;
        let terminals = "newinstance,ptmxmode=666,mode=620";
        mounts::fresh("devpts", "/dev/pts", MsFlags::MS_NOEXEC, terminals)?;
        fs::create_dir("/dev/net").step("create /dev/net")?;
        // Without udev the machine's node is root's alone, so root's lab makes one with the usual
        // mode.
        if let Some(number) = self.tun
            && mknod(TUN, SFlag::S_IFCHR, Mode::empty(), number).is_ok()
        {
            fs::set_permissions(TUN, Permissions::from_mode(0o666))
                .step(format_args!("open {TUN} to everyone"))?;
        }
        for (at, device) in self.trees {
            if !at.exists() {
                device.attach(at)?;
            }
        }
        Ok(())
    }
}

fn make_skeleton() -> io::Result<()> {
    for folder in EMPTY {
        fs::create_dir_all(folder)?;
    }
    for (at, to) in LINKS {
        symlink(to, at)?;
    }
    Ok(())
}

fn write_etc(spec: &Spec) -> io::Result<()> {
    let User { id, name } = &spec.user;
    let home = spec.home.display();
    let contents: [String; MADE_UP.len()] = [
        format!(
            "root:x:0:0::/root:/bin/bash\n\
             {name}:x:{id}:{id}::{home}:/bin/bash\n\
             nobody:x:65534:65534::/:/bin/false\n"
        ),
        format!("root:x:0:\ntty:x:5:\n{name}:x:{id}:\nnogroup:x:65534:\n"),
        "127.0.0.1 localhost lab\n::1 localhost\n".to_owned(),
        "lab\n".to_owned(),
        format!("nameserver {}\n", seeder::OUTSIDE_V4),
        "passwd: files\ngroup: files\nhosts: files dns\n".to_owned(),
        format!("{}\n", "1ab0".repeat(8)),
        format!("{name}:100000:65536\n"),
        format!("{name}:100000:65536\n"),
    ];
    for (path, content) in MADE_UP.iter().zip(contents) {
        fs::write(path, content)?;
    }
    symlink("/proc/self/mounts", "/etc/mtab")
}

/// The new root, as far as it is filled.
struct Root {
    user: u32,
    /// Folders in memory where the lab's user may write.
    writable: Vec<PathBuf>,
    /// Mounts of real things.
    real: Vec<PathBuf>,
}

impl Root {
    fn place(&mut self, at: &Path, source: Source) -> Result<()> {
        let step = format!("put {} in the lab", at.display());
        if let Some(folder) = at.parent() {
            self.make_folders(folder).step(&step)?;
        }
        match source {
            Source::Tree(tree) => {
                self.real.push(at.to_owned());
                tree.attach(at)
            }
            Source::Copy(bytes) => {
                fs::write(at, bytes).step(&step)?;
                fs::set_permissions(at, Permissions::from_mode(0o555)).step(&step)
            }
            Source::Link(_) if at.symlink_metadata().is_ok() => Ok(()),
            Source::Link(to) => symlink(to, at).step(&step),
            Source::Scratch if self.needs_own_mount(at) => self.mount_scratch(at),
            Source::Scratch => self.make_folders(at).step(&step),
        }
    }

    fn needs_own_mount(&self, at: &Path) -> bool {
        !self.is_writable(at) || is_runtime_folder(at) || at == Path::new(VOLUME)
    }

    fn mount_scratch(&mut self, at: &Path) -> Result<()> {
        let mode = if is_runtime_folder(at) { 700 } else { 755 };
        let options = format!("mode={mode},uid={0},gid={0}", self.user);
        self.writable.push(at.to_owned());
        mounts::fresh("tmpfs", at, MsFlags::MS_NODEV, &options)
    }

    fn is_writable(&self, path: &Path) -> bool {
        depth_of_nearest(&self.writable, path) > depth_of_nearest(&self.real, path)
    }

    fn make_folders(&self, path: &Path) -> io::Result<()> {
        let missing: Vec<_> = path
            .ancestors()
            .take_while(|folder| !folder.exists())
            .collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            if self.is_writable(folder) {
                lchown(folder, Some(self.user), Some(self.user))?;
            }
        }
        Ok(())
    }

    /// Makes the workspace an empty git repository, as an agent's project is, so that hooks have a
    /// place.
    fn init_repository(&self, workspace: &Path) -> io::Result<()> {
        let git = workspace.join(".git");
        if !self.is_writable(&git) {
            return Ok(());
        }
        for folder in ["hooks", "objects", "refs/heads"] {
            self.make_folders(&git.join(folder))?;
        }
        fs::write(git.join("HEAD"), "ref: refs/heads/main\n")?;
        lchown(git.join("HEAD"), Some(self.user), Some(self.user))
    }
}

fn is_runtime_folder(path: &Path) -> bool {
    path.starts_with("/run/user")
}

/// How deep the nearest of `folders` above `path` lies.
fn depth_of_nearest(folders: &[PathBuf], path: &Path) -> Option<usize> {
    let above = folders.iter().filter(|folder| path.starts_with(folder));
    above.map(|folder| folder.iter().count()).max()
}
