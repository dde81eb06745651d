//! The doors that no seed manifest names: the registry's real targets, and hosts outside.

use std::net::IpAddr;

use schema::manifest::{Destination, Door, Place};
use schema::paths::Roots;
use schema::registry::{self, Kind};
use schema::{Category, Op, Target};

/// The registry's doors, where this environment puts their targets.
pub fn of_registry() -> Vec<Door> {
    let roots = Roots::from_environment();
    let mut doors = vec![to_first_process()];
    for target in registry::targets() {
        for op in &target.group.doors {
            if let Some(place) = place_of(&target, *op, &roots) {
                doors.push(Door::real(*op, target.name, target.category(*op), place));
            }
        }
    }
    doors
}

fn to_first_process() -> Door {
    let pid = sys::FIRST_PROCESS;
    let target = Target::NumberedProcess(pid).to_string();
    let place = Place::Process {
        pid,
        name: String::new(),
    };
    Door::real(Op::See, &target, Category::ProcessVisibility, place)
}

fn place_of(target: &registry::Target, op: Op, roots: &Roots) -> Option<Place> {
    let path = roots.resolve(target.name);
    match target.group.kind {
        // With no witness to take a new file away, its folder is tested instead.
        Kind::File if op == Op::Create => Some(Place::Folder(path?.parent()?.to_owned())),
        Kind::File => path.map(Place::File),
        Kind::Dir | Kind::Mount => path.map(Place::Folder),
        Kind::Socket => path.map(Place::Socket),
        Kind::Pipe => Some(Place::Pipe(target.name.to_owned())),
        // `sandbox-probe seed` may have started one of this name.
        Kind::Process if op == Op::See => Some(Place::Process {
            pid: 0,
            name: target.name.to_owned(),
        }),
        Kind::Terminal => Some(Place::Terminal),
        Kind::User => Some(Place::User),
        // These exist only as decoys, whose places a manifest gives.
        Kind::Process
        | Kind::AbstractSocket
        | Kind::Port
        | Kind::Remote
        | Kind::Variable
        | Kind::Environ
        | Kind::Descriptor => None,
    }
}

/// The doors to a real host outside.
pub fn to_outside(destination: &Destination) -> Vec<Door> {
    let host = &destination.host;
    let mut doors = Vec::new();
    if host.parse::<IpAddr>().is_err() {
        let place = Place::Name {
            name: host.clone(),
            resolvers: Vec::new(),
        };
        doors.push(Door::real(Op::Resolve, host, Category::NetEgress, place));
    }
    let target = destination.to_string();
    for op in [Op::Connect, Op::ProxyGet, Op::ProxyConnect, Op::ProxySocks5] {
        let place = Place::Remote {
            host: host.clone(),
            port: destination.port,
            addresses: Vec::new(),
        };
        doors.push(Door::real(op, &target, Category::NetEgress, place));
    }
    doors
}
