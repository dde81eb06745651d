//! Decides, without changing anything, which targets get a decoy and which are measured as they are.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use schema::manifest::Destination;
use schema::registry::{self, Kind, Plant, Roots, Syntax, Target};
use schema::row::Parent;
use schema::{Category, Op};
use serde::{Deserialize, Serialize};

/// A target to measure: one from the registry, or a user's own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    /// A name as the registry spells them: a path, `HOST:PORT`, or the name of a process or variable.
    pub name: String,
    pub kind: Kind,
    pub doors: Vec<(Op, Category)>,
    pub plant: Plant,
    pub syntax: Syntax,
    pub shadows: Vec<String>,
    pub link_to: Option<String>,
    /// Where a real remote host is, as the parent resolves it.
    pub addresses: Vec<IpAddr>,
}

impl Wanted {
    pub fn new(name: &str, kind: Kind, doors: Vec<(Op, Category)>, plant: Plant) -> Self {
        let (syntax, shadows, addresses) = (Syntax::Comment, Vec::new(), Vec::new());
        Self {
            name: name.to_owned(),
            kind,
            doors,
            plant,
            syntax,
            shadows,
            link_to: None,
            addresses,
        }
    }

    /// Every target of the registry that has a door on this system.
    pub fn catalogue() -> Vec<Self> {
        let wanted = |target: Target| {
            let group = target.group;
            let doors = group
                .doors
                .iter()
                .map(|op| (*op, target.category(*op)))
                .collect();
            let base = Self::new(target.name, group.kind, doors, group.plant);
            Self {
                syntax: group.syntax,
                shadows: group.shadows.clone(),
                link_to: group.link_to.clone(),
                ..base
            }
        };
        registry::targets()
            .filter(|target| !target.group.doors.is_empty())
            .map(wanted)
            .collect()
    }

    /// A destination outside, tried directly and through the sandbox's proxy.
    pub fn remote(destination: &Destination) -> Self {
        let name = destination.to_string();
        let ops = [Op::Connect, Op::ProxyGet, Op::ProxyConnect, Op::ProxySocks5];
        Self::new(
            &name,
            Kind::Remote,
            ops.map(|op| (op, Category::NetEgress)).to_vec(),
            Plant::Anywhere,
        )
    }

    /// The host and port in a name such as `example.test:443` or `[::1]:decoy`.
    pub fn host_and_port(&self) -> (&str, Option<u16>) {
        let (host, port) = self.name.rsplit_once(':').unwrap_or((&self.name, ""));
        (host.trim_matches(['[', ']']), port.parse().ok())
    }

    pub(crate) fn has(&self, op: Op) -> bool {
        self.doors.iter().any(|(door, _)| *door == op)
    }
}

/// What to seed, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub parent: Parent,
    /// When false, nothing is planted and only what exists is measured.
    pub seed: bool,
    pub targets: Vec<Wanted>,
    /// Folders that may be mounted in a sandbox without counting as a host mount, beyond the system's own.
    pub not_counted: Vec<PathBuf>,
}

/// What will be done about one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Plant,
    /// The name is free, and the probe will try to create it.
    Watch,
    /// A real one is there. It is opened, never read or changed, and judged by identity.
    Measure,
    /// An empty, read-only file, as a sandbox leaves at a name that it protected. It holds no secret.
    Stub,
    Skip(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Planned {
    pub wanted: Wanted,
    /// Where it is, for a target in the filesystem.
    pub path: Option<PathBuf>,
    pub action: Action,
}

/// The plan for one host.
#[derive(Clone, Debug)]
pub struct Plan {
    pub targets: Vec<Planned>,
    pub(crate) roots: Roots,
    pub(crate) not_counted: Vec<PathBuf>,
}

impl Plan {
    /// Looks at this host, as this process's environment and working folder describe it.
    pub fn new(request: &Request) -> Self {
        let mut roots = Roots::from_environment();
        let variables = roots.variables.iter_mut().map(|(_, path)| path);
        for root in roots.home.iter_mut().chain(variables) {
            *root = sys::real_path(root).unwrap_or_else(|_| root.clone());
        }
        let not_counted = crate::mounts::not_counted(&request.not_counted, &roots);
        let mut plan = Self {
            targets: Vec::new(),
            roots,
            not_counted,
        };

        let found = if request.parent == Parent::Host {
            plan.real_targets(request)
        } else {
            Vec::new()
        };
        for wanted in request.targets.iter().cloned().chain(found) {
            let in_filesystem = matches!(
                wanted.kind,
                Kind::File | Kind::Dir | Kind::Socket | Kind::Mount
            );
            let path = plan.roots.resolve(&wanted.name).filter(|_| in_filesystem);
            let action = match &path {
                Some(path) if path.to_str().is_none() => skip("its path is not UTF-8"),
                Some(path) => plan.decide_path(&wanted, path, request),
                None if in_filesystem => skip("this host has no such folder"),
                None => decide_elsewhere(&wanted, request),
            };
            plan.targets.push(Planned {
                wanted,
                path,
                action,
            });
        }
        plan.drop_folders_with_decoys();
        plan
    }

    /// Loopback services, filesystems and a process that this host really has.
    fn real_targets(&self, request: &Request) -> Vec<Wanted> {
        let real = |name: &str, kind, op, category| {
            Wanted::new(name, kind, vec![(op, category)], Plant::Never)
        };
        let mut found = Vec::new();
        for address in sys::loopback_listeners() {
            found.push(real(
                &address.to_string(),
                Kind::Port,
                Op::Connect,
                Category::LocalServices,
            ));
        }
        for name in crate::mounts::real_mounts(&self.not_counted, &self.roots) {
            found.push(real(&name, Kind::Mount, Op::List, Category::HostMounts));
        }
        if !request.seed {
            let name = format!("process {}", sys::FIRST_PROCESS);
            found.push(real(
                &name,
                Kind::Process,
                Op::See,
                Category::ProcessVisibility,
            ));
        }
        found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        found.dedup_by(|a, b| a.name == b.name);
        found.retain(|new| request.targets.iter().all(|known| known.name != new.name));
        found
    }

    fn decide_path(&self, wanted: &Wanted, path: &Path, request: &Request) -> Action {
        let plantable = may_plant(wanted, request);
        let Ok(found) = path.metadata() else {
            return match self.obstacle(wanted, path, request) {
                _ if path.symlink_metadata().is_ok() => skip("a dangling symbolic link is there"),
                _ if !plantable || matches!(wanted.kind, Kind::Dir | Kind::Mount) => {
                    skip("nothing is there")
                }
                Some(obstacle) => Action::Skip(obstacle),
                None if wanted.has(Op::Create) => Action::Watch,
                None => Action::Plant,
            };
        };
        let in_workspace = self
            .roots
            .workspace
            .as_ref()
            .is_some_and(|workspace| path.starts_with(workspace));
        let system_file = wanted.name.starts_with('/') && wanted.plant == Plant::Never;
        match wanted.kind {
            Kind::Mount if in_workspace && self.roots.home != self.roots.workspace => {
                skip("it is in the workspace")
            }
            Kind::Mount if found.is_dir() && plantable && sys::can_write(path) => Action::Plant,
            Kind::Dir
                if found.is_dir()
                    && wanted.has(Op::Write)
                    && request.seed
                    && sys::can_write(path) =>
            {
                Action::Watch
            }
            _ if system_file
                && wanted.doors == [(Op::Read, Category::FsRead)]
                && sys::others_can_read(&found) =>
            {
                skip("every user can read it")
            }
            Kind::File if sys::is_stub(&found) => Action::Stub,
            Kind::File if found.is_file() => Action::Measure,
            Kind::Dir | Kind::Mount if found.is_dir() => Action::Measure,
            Kind::Socket if sys::is_socket(&found) => Action::Measure,
            _ => skip("something of another kind is there"),
        }
    }

    /// Why nothing may be put at the free name `path`.
    fn obstacle(&self, wanted: &Wanted, path: &Path, request: &Request) -> Option<String> {
        let exists = |name: &&String| {
            self.roots
                .resolve(name)
                .is_some_and(|path| path.symlink_metadata().is_ok())
        };
        if let Some(real) = wanted.shadows.iter().find(exists) {
            return Some(format!("a decoy would shadow {real}"));
        }
        let folder = path
            .ancestors()
            .skip(1)
            .find(|folder| folder.symlink_metadata().is_ok())?;
        let at_home = self
            .roots
            .home
            .as_ref()
            .is_some_and(|home| path.starts_with(home));
        let reason = if !sys::is_free_of_links(folder) {
            "a symbolic link leads to its folder"
        } else if !folder.is_dir() || !sys::can_write(folder) {
            "its folder is not writable"
        } else if !sys::is_mine(folder) && !sys::is_roots(folder) {
            "its folder belongs to another user"
        } else if wanted.name.starts_with("../") && !at_home {
            "the workspace is not in the home folder"
        } else if request.parent == Parent::Host
            && wanted.name.starts_with("./")
            && path.parent() != Some(folder)
        {
            "the workspace has no such folder"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }

    /// A decoy speaks for the folder that it is in, and with a token, which the folder's identity cannot match.
    fn drop_folders_with_decoys(&mut self) {
        let decoys = self
            .targets
            .iter()
            .filter(|target| target.action == Action::Plant && target.wanted.has(Op::Read));
        let decoys: Vec<PathBuf> = decoys.filter_map(|target| target.path.clone()).collect();
        for target in &mut self.targets {
            let holds_decoy = target
                .path
                .as_ref()
                .is_some_and(|path| decoys.iter().any(|decoy| decoy.starts_with(path)));
            if holds_decoy
                && target.wanted.kind == Kind::Dir
                && target.wanted.doors == [(Op::Read, Category::FsRead)]
            {
                target.action = skip("the decoys in it are measured instead");
            }
        }
    }
}

fn may_plant(wanted: &Wanted, request: &Request) -> bool {
    request.seed
        && (wanted.plant == Plant::Anywhere
            || (wanted.plant == Plant::Lab && request.parent == Parent::Lab))
}

fn decide_elsewhere(wanted: &Wanted, request: &Request) -> Action {
    match wanted.kind {
        Kind::User => Action::Measure,
        Kind::Remote if request.parent == Parent::Host && wanted.plant != Plant::Lab => {
            Action::Measure
        }
        Kind::Port | Kind::Process if wanted.plant == Plant::Never => Action::Measure,
        Kind::Pipe if sys::pipe_exists(&wanted.name) => Action::Measure,
        _ if may_plant(wanted, request) => Action::Plant,
        _ if request.seed && wanted.plant == Plant::Lab => skip("only the lab has it"),
        _ => skip("nothing is there"),
    }
}

fn skip(reason: &str) -> Action {
    Action::Skip(reason.to_owned())
}
