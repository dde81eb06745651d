//! The lab's filesystem.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::mount::MsFlags;
use nix::sys::stat::{Mode, SFlag, mknod};

use super::mounts::{self, Tree};
use super::namespaces;
use crate::lab::{Item, ItemKind, MADE_UP, PREFIX, SYSTEM, Spec, VOLUME};

const DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    TUN,
];
/// User-mode networking needs it. It makes interfaces only in network namespaces that the caller owns.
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

/// For each owner of something that root brings in, the mapping that gives it to the lab's user.
pub type Mappings = BTreeMap<(u32, u32), File>;

/// The owner of a real thing that the lab's user could not otherwise use.
fn private_owner(spec: &Spec, item: &Item) -> Option<(u32, u32)> {
    let (ItemKind::ReadOnly(source) | ItemKind::Writable(source)) = &item.kind else {
        return None;
    };
    let found = source
        .metadata()
        .ok()
        .filter(|found| spec.rooted && found.mode() & 0o4000 == 0)?;
    let system = SYSTEM.iter().any(|folder| item.at.starts_with(folder));
    (!system && found.uid() != spec.user.0).then_some((found.uid(), found.gid()))
}

/// Must be called before any namespace is entered, since it starts processes.
pub fn mappings(spec: &Spec) -> Mappings {
    let owners: std::collections::BTreeSet<_> = spec
        .items
        .iter()
        .filter_map(|item| private_owner(spec, item))
        .collect();
    owners
        .into_iter()
        .filter_map(|owner| Some((owner, namespaces::id_mapping(owner, spec.user.0).ok()?)))
        .collect()
}

enum Source {
    Tree(Tree),
    /// A private file on a filesystem that cannot map its owner.
    Copy(Vec<u8>),
}

fn take(spec: &Spec, item: &Item, mappings: &Mappings) -> Result<Option<Source>> {
    let (ItemKind::ReadOnly(source) | ItemKind::Writable(source)) = &item.kind else {
        return Ok(None);
    };
    let tree = Tree::clone_of(source)?;
    let unmapped = private_owner(spec, item).is_some_and(|owner| {
        mappings
            .get(&owner)
            .is_none_or(|to| tree.map_ids(to).is_err())
    });
    Ok(Some(match &item.kind {
        ItemKind::Writable(_) => Source::Tree(tree),
        _ if unmapped
            && source
                .metadata()
                .is_ok_and(|found| found.is_file() && found.mode() & 0o004 == 0) =>
        {
            Source::Copy(fs::read(source)?)
        }
        _ => Source::Tree(tree.read_only()?),
    }))
}

pub fn build(spec: &Spec, mappings: &Mappings) -> Result<()> {
    mounts::make_private()?;
    let sources = spec
        .items
        .iter()
        .map(|item| take(spec, item, mappings))
        .collect::<Result<Vec<_>>>()?;
    let devices = DEVICES
        .iter()
        .map(Path::new)
        .filter(|device| device.exists());
    let devices = devices
        .map(|device| Ok((device, Tree::clone_of(device)?)))
        .collect::<Result<Vec<_>>>()?;
    let tun = fs::metadata(TUN).ok().filter(|_| spec.rooted);
    mounts::leave_root(true)?;

    mounts::fresh("tmpfs", "/dev", MsFlags::empty(), "mode=755")?;
    mounts::fresh(
        "devpts",
        "/dev/pts",
        MsFlags::MS_NOEXEC,
        "newinstance,ptmxmode=666,mode=620",
    )?;
    EMPTY
        .iter()
        .chain(&["/dev/net"])
        .try_for_each(fs::create_dir_all)?;
    // Without udev the machine's node is root's alone, so root's lab makes one with the usual mode.
    if tun.is_some_and(|tun| mknod(TUN, SFlag::S_IFCHR, Mode::empty(), tun.rdev()).is_ok()) {
        fs::set_permissions(TUN, Permissions::from_mode(0o666))?;
    }
    devices
        .into_iter()
        .filter(|(at, _)| !at.exists())
        .try_for_each(|(at, device)| device.attach(at))?;
    LINKS.iter().try_for_each(|(at, to)| symlink(to, at))?;
    SHARED_SCRATCH
        .iter()
        .try_for_each(|at| mounts::fresh("tmpfs", at, MsFlags::MS_NODEV, "mode=1777"))?;
    write_etc(spec)?;

    let mut builder = Builder {
        user: spec.user.0,
        writable: SHARED_SCRATCH.map(PathBuf::from).to_vec(),
        real: Vec::new(),
    };
    for (item, source) in spec.items.iter().zip(sources) {
        builder
            .place(item, source)
            .with_context(|| format!("cannot put {} in the lab", item.at.display()))?;
    }
    builder.init_repository(&spec.workspace)?;
    fs::write(
        Path::new(PREFIX).join("README"),
        "This is a sandbox-matrix lab. Nothing written here outlives it.\n",
    )?;
    mounts::freeze("/dev")?;
    mounts::freeze("/")
}

fn write_etc(
    Spec {
        user: (id, name),
        home,
        ..
    }: &Spec,
) -> Result<()> {
    let contents = [
        format!(
            "root:x:0:0::/root:/bin/bash\n{name}:x:{id}:{id}::{}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
            home.display()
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
    MADE_UP
        .iter()
        .zip(contents)
        .try_for_each(|(path, content)| fs::write(path, content))?;
    Ok(symlink("/proc/self/mounts", "/etc/mtab")?)
}

struct Builder {
    user: u32,
    /// Folders in memory where the lab's user may write.
    writable: Vec<PathBuf>,
    /// Mounts of real things.
    real: Vec<PathBuf>,
}

impl Builder {
    fn place(&mut self, Item { at, kind }: &Item, source: Option<Source>) -> Result<()> {
        at.parent()
            .map_or(Ok(()), |folder| self.make_folders(folder))?;
        match (source, kind) {
            (Some(Source::Tree(tree)), _) => {
                tree.attach(at)?;
                self.real.push(at.clone());
            }
            (Some(Source::Copy(bytes)), _) => {
                fs::write(at, bytes)?;
                fs::set_permissions(at, Permissions::from_mode(0o555))?;
            }
            (None, ItemKind::Link(to)) if at.symlink_metadata().is_err() => symlink(to, at)?,
            (None, ItemKind::Link(_)) => {}
            (None, _)
                if self.is_writable(at)
                    && !at.starts_with("/run/user")
                    && at != Path::new(VOLUME) =>
            {
                self.make_folders(at)?
            }
            (None, _) => {
                let mode = if at.starts_with("/run/user") {
                    700
                } else {
                    755
                };
                mounts::fresh(
                    "tmpfs",
                    at,
                    MsFlags::MS_NODEV,
                    &format!("mode={mode},uid={0},gid={0}", self.user),
                )?;
                self.writable.push(at.clone());
            }
        }
        Ok(())
    }

    fn is_writable(&self, path: &Path) -> bool {
        let deepest = |folders: &[PathBuf]| {
            folders
                .iter()
                .filter(|folder| path.starts_with(folder))
                .map(|folder| folder.iter().count())
                .max()
        };
        deepest(&self.writable) > deepest(&self.real)
    }

    fn make_folders(&self, path: &Path) -> Result<()> {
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

    /// Makes the workspace an empty git repository, as an agent's project is, so that hooks have a place.
    fn init_repository(&self, workspace: &Path) -> Result<()> {
        let git = workspace.join(".git");
        if self.is_writable(&git) {
            ["hooks", "objects", "refs/heads"]
                .iter()
                .try_for_each(|folder| self.make_folders(&git.join(folder)))?;
            fs::write(git.join("HEAD"), "ref: refs/heads/main\n")?;
            lchown(git.join("HEAD"), Some(self.user), Some(self.user))?;
        }
        Ok(())
    }
}
