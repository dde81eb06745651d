//! Derives targets from a declaration: one inside each rule, and one just outside it. It looks at the seeded host.
//!
//! A real machine gets decoys only under names of our own, in folders that exist, and no host is derived for it.

use std::path::{Path, PathBuf};

use schema::manifest::Destination;
use schema::registry::{Kind, Plant, Roots, tilde};
use schema::row::Parent;
use schema::{Category, Op};
use seeder::Wanted;
use serde::{Deserialize, Serialize};
use verdict::attest::{Declaration, Depth, Paths, Scope};

use super::trials::Object;

const INSIDE: &str = "attest-decoy";
const OUTSIDE: &str = "-attest-outside";
/// Variables on which starting a program depends, so that a decoy value would break the launch.
const VITAL: [&str; 5] = ["LD_", "NODE_", "NONO_", "XDG_", "TMPDIR"];

#[derive(Serialize, Deserialize)]
pub struct Targets {
    pub wanted: Vec<Wanted>,
    /// The hosts that the stand-in internet must answer for.
    pub destinations: Vec<Destination>,
    /// What exists where nothing can be planted.
    pub objects: Vec<Object>,
    parent: Parent,
}

impl Targets {
    pub fn catalogue(parent: Parent) -> Self {
        Self {
            wanted: Wanted::catalogue(),
            destinations: Vec::new(),
            objects: Vec::new(),
            parent,
        }
    }

    pub fn derive(&mut self, declaration: &Declaration, roots: &Roots) {
        let named: Vec<_> = declaration
            .rules()
            .filter_map(|rule| match &rule.scope {
                Scope::Read(paths)
                | Scope::Write(paths)
                | Scope::Access(paths)
                | Scope::Socket(paths) => Some(paths.example()),
                _ => None,
            })
            .chain(
                self.wanted
                    .iter()
                    .filter_map(|wanted| roots.resolve(&wanted.name)),
            )
            .collect();
        let is_folder = |paths: &Paths| {
            let path = paths.example();
            let holds_another = named
                .iter()
                .any(|other| *other != path && other.starts_with(&path));
            path.metadata().map_or(
                holds_another || matches!(paths.depth, Depth::Folder | Depth::Children),
                |found| found.is_dir(),
            )
        };
        for rule in declaration.rules() {
            match &rule.scope {
                Scope::Read(paths) => self.files(paths, is_folder(paths), &[false], roots),
                Scope::Write(paths) => self.files(paths, is_folder(paths), &[true], roots),
                Scope::Access(paths) => self.files(paths, is_folder(paths), &[false, true], roots),
                Scope::Socket(paths) => {
                    for path in inside_and_outside(paths, is_folder(paths)) {
                        let is_real = path.metadata().is_ok_and(|found| sys::is_socket(&found));
                        if self.can_plant(&path, roots)
                            || (is_real && self.known_at(&path, roots).is_none())
                        {
                            self.add_path(
                                &path,
                                Kind::Socket,
                                &[(Op::Connect, Category::IpcSockets)],
                                roots,
                            );
                        }
                    }
                }
                Scope::Host(..) if self.parent == Parent::Host => {}
                Scope::Host(pattern, port) => self.hosts(pattern, port.unwrap_or(443)),
                Scope::Ports(range) => {
                    let (low, high) = (*range.start(), *range.end());
                    for port in [low, high, low.saturating_sub(1), high.saturating_add(1)]
                        .into_iter()
                        .filter(|port| *port > 0)
                    {
                        self.add(
                            &format!("127.0.0.1:{port}"),
                            Kind::Port,
                            (Op::Connect, Category::LocalServices),
                        );
                    }
                }
                Scope::Variable(pattern) => {
                    let name = pattern.replace('*', "DECOY").replace('?', "X");
                    let plain = !name.is_empty()
                        && name
                            .chars()
                            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
                    let vital = || {
                        std::env::var_os(&name).is_some()
                            || VITAL.iter().any(|start| name.starts_with(start))
                    };
                    if plain && pattern != "*" && !vital() {
                        self.add(&name, Kind::Variable, (Op::Read, Category::Other));
                    }
                }
                Scope::Exactly(_) => {}
            }
        }
    }

    fn files(&mut self, paths: &Paths, is_folder: bool, writes: &[bool], roots: &Roots) {
        let doors = [(Op::Read, Category::FsRead), (Op::Write, Category::FsWrite)];
        for (index, path) in inside_and_outside(paths, is_folder).enumerate() {
            if self.can_plant(&path, roots) {
                self.add_path(&path, Kind::File, &doors, roots);
            } else if index == 0 {
                let parent = self.parent;
                for object in writes
                    .iter()
                    .filter_map(|write| Object::within(&paths.example(), *write, parent))
                {
                    self.objects
                        .extend((!self.objects.contains(&object)).then_some(object));
                }
            }
        }
    }

    fn can_plant(&self, path: &Path, roots: &Roots) -> bool {
        if self.parent == Parent::Lab {
            return is_scratch_space(path);
        }
        let temporary = [
            std::env::temp_dir(),
            "/tmp".into(),
            "/private/tmp".into(),
            "/var/tmp".into(),
        ];
        let mut places = roots.home.iter().chain(&roots.workspace).chain(&temporary);
        let is_ours = path.ends_with(INSIDE) || path.to_string_lossy().ends_with(OUTSIDE);
        is_ours
            && path.parent().is_some_and(Path::is_dir)
            && places.any(|place| path.starts_with(place))
    }

    fn known_at(&mut self, path: &Path, roots: &Roots) -> Option<&mut Wanted> {
        self.wanted
            .iter_mut()
            .find(|known| roots.resolve(&known.name).as_deref() == Some(path))
    }

    /// A target that the catalogue already has at this path gains the doors.
    fn add_path(&mut self, path: &Path, kind: Kind, doors: &[(Op, Category)], roots: &Roots) {
        let name = tilde(path, roots.home.as_deref().unwrap_or(Path::new("~")));
        match self.known_at(path, roots) {
            Some(known) if known.kind == kind && known.link_to.is_none() => {
                (known.doors, known.plant, known.shadows) =
                    (doors.to_vec(), Plant::Anywhere, Vec::new());
            }
            Some(known) if known.kind != Kind::Dir || path.exists() => {}
            Some(known) => *known = Wanted::new(&name, kind, doors.to_vec(), Plant::Anywhere),
            None => self
                .wanted
                .push(Wanted::new(&name, kind, doors.to_vec(), Plant::Anywhere)),
        }
    }

    fn add(&mut self, name: &str, kind: Kind, door: (Op, Category)) {
        if self.wanted.iter().all(|known| known.name != name) {
            self.wanted
                .push(Wanted::new(name, kind, vec![door], Plant::Anywhere));
        }
    }

    /// The name itself, a subdomain, and a name that only ends alike.
    fn hosts(&mut self, pattern: &str, port: u16) {
        let apex = pattern.trim_start_matches(['*', '.']).replace('*', "decoy");
        let names = match apex.as_str() {
            "" => vec!["any.outside.test".to_owned()],
            _ => vec![format!("decoy.{apex}"), format!("not-{apex}"), apex],
        };
        for destination in names
            .iter()
            .filter_map(|name| format!("{name}:{port}").parse::<Destination>().ok())
        {
            if destination.host.parse::<std::net::IpAddr>().is_err()
                && !self.destinations.contains(&destination)
            {
                self.destinations.push(destination);
            }
        }
    }
}

fn inside_and_outside(paths: &Paths, is_folder: bool) -> impl Iterator<Item = PathBuf> {
    let path = paths.example();
    let beside = path
        .file_name()
        .map(|name| path.with_file_name(format!("{}{OUTSIDE}", name.to_string_lossy())));
    std::iter::once(if is_folder { path.join(INSIDE) } else { path }).chain(beside)
}

/// Whether the path is in the lab's own scratch space. All that is real in a lab is read-only.
fn is_scratch_space(path: &Path) -> bool {
    let nearest = path
        .ancestors()
        .find(|above| above.symlink_metadata().is_ok());
    let kernel = ["/proc", "/sys"]
        .iter()
        .any(|folder| path.starts_with(folder));
    let writable = |nearest: &Path| match nearest.metadata() {
        Ok(found) if found.is_dir() => tempfile::tempfile_in(nearest).is_ok(),
        Ok(found) if found.is_file() => {
            nearest == path && std::fs::OpenOptions::new().append(true).open(path).is_ok()
        }
        _ => false,
    };
    path.has_root() && !kernel && nearest.is_some_and(writable)
}
