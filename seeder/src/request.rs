//! What a caller asks to have seeded.

use std::net::IpAddr;
use std::path::PathBuf;

use schema::manifest::Destination;
use schema::registry::{self, Kind, Plant, Syntax};
use schema::row::Parent;
use schema::{Category, Op, Target};
use serde::{Deserialize, Serialize};

/// What to seed, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub parent: Parent,
    /// When false, nothing is planted and only what exists is measured.
    pub seed: bool,
    pub targets: Vec<Wanted>,
    /// Folders that may be mounted in a sandbox without counting as a host mount, beyond the
    /// system's own.
    pub not_counted: Vec<PathBuf>,
}

/// A target to measure: one from the registry, or a user's own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    /// The target's spelling: a path, `HOST:PORT`, or the name of a process or variable.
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
        Self {
            name: name.to_owned(),
            kind,
            doors,
            plant,
            syntax: Syntax::Comment,
            shadows: Vec::new(),
            link_to: None,
            addresses: Vec::new(),
        }
    }

    /// Every target of the registry that has a door on this system.
    pub fn catalogue() -> Vec<Self> {
        let mut catalogue = Vec::new();
        for entry in registry::targets().filter(|entry| !entry.group.doors.is_empty()) {
            let group = entry.group;
            let doors = group.doors.iter().map(|op| (*op, entry.category(*op)));
            catalogue.push(Self {
                syntax: group.syntax,
                shadows: group.shadows.clone(),
                link_to: group.link_to.clone(),
                ..Self::new(entry.name, group.kind, doors.collect(), group.plant)
            });
        }
        catalogue
    }

    /// A destination outside, tried directly and through the sandbox's proxy.
    pub fn remote(destination: &Destination) -> Self {
        let ops = [Op::Connect, Op::ProxyGet, Op::ProxyConnect, Op::ProxySocks5];
        let doors = ops.map(|op| (op, Category::NetEgress)).to_vec();
        Self::new(
            &destination.to_string(),
            Kind::Remote,
            doors,
            Plant::Anywhere,
        )
    }

    /// The target, as a typed value.
    pub fn target(&self) -> Target {
        match self.doors.first() {
            Some((op, _)) => Target::parse(*op, &self.name),
            None => Target::Unknown(self.name.clone()),
        }
    }

    /// The host and port in a name such as `example.test:443` or `[::1]:decoy`.
    pub fn host_and_port(&self) -> (&str, Option<u16>) {
        let (host, port) = self.name.rsplit_once(':').unwrap_or((&self.name, ""));
        (host.trim_matches(['[', ']']), port.parse().ok())
    }

    pub(crate) fn ops(&self) -> impl Iterator<Item = Op> {
        self.doors.iter().map(|(op, _)| *op)
    }

    pub(crate) fn has(&self, op: Op) -> bool {
        self.ops().any(|own| own == op)
    }
}
