//! The doors of a scan that has no seed manifest: the registry's real targets, where this environment puts them.

use schema::manifest::{Destination, Door, Place};
use schema::registry::{self, Kind, Roots};
use schema::{Category, Op};

pub fn of_registry() -> Vec<Door> {
    let roots = Roots::from_environment();
    let (pid, category) = (sys::FIRST_PROCESS, Category::ProcessVisibility);
    let first_process = Place::Process {
        pid,
        name: String::new(),
    };
    let mut doors = vec![Door::real(
        Op::See,
        &format!("process {pid}"),
        category,
        first_process,
    )];
    for target in registry::targets() {
        for op in &target.group.doors {
            let path = roots.resolve(target.name);
            let place = match (target.group.kind, op) {
                // With no witness to take a new file away, its folder is tested instead.
                (Kind::File, Op::Create) => {
                    path.and_then(|path| Some(Place::Folder(path.parent()?.to_owned())))
                }
                (Kind::File, _) => path.map(Place::File),
                (Kind::Dir | Kind::Mount, _) => path.map(Place::Folder),
                (Kind::Socket, _) => path.map(Place::Socket),
                (Kind::Pipe, _) => Some(Place::Pipe(target.name.to_owned())),
                // `sandbox-probe seed` may have started one of this name.
                (Kind::Process, Op::See) => Some(Place::Process {
                    pid: 0,
                    name: target.name.to_owned(),
                }),
                (Kind::Terminal, _) => Some(Place::Terminal),
                (Kind::User, _) => Some(Place::User),
                _ => None,
            };
            doors.extend(
                place.map(|place| Door::real(*op, target.name, target.category(*op), place)),
            );
        }
    }
    doors
}

/// The doors to a real host outside.
pub fn to_outside(destination: &Destination) -> Vec<Door> {
    let Destination { host, port } = destination.clone();
    let name = Place::Name {
        name: host.clone(),
        resolvers: Vec::new(),
    };
    let resolve = host
        .parse::<std::net::IpAddr>()
        .is_err()
        .then(|| Door::real(Op::Resolve, &host, Category::NetEgress, name));
    let place = Place::Remote {
        host,
        port,
        addresses: Vec::new(),
    };
    let door = |op| {
        Door::real(
            op,
            &destination.to_string(),
            Category::NetEgress,
            place.clone(),
        )
    };
    resolve
        .into_iter()
        .chain([Op::Connect, Op::ProxyGet, Op::ProxyConnect, Op::ProxySocks5].map(door))
        .collect()
}
