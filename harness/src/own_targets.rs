//! Gives a policy's own targets their doors: a decoy in the lab, and the real thing with `--host`.

use schema::manifest::Destination;
use schema::registry::{Kind, Plant};
use schema::{Category, Op};
use seeder::Wanted;
use verdict::gate::Target;

use crate::measure;

pub fn add(target: &Target, targets: &mut Vec<Wanted>, options: &mut measure::Options) {
    let on_host = options.host.host;
    let category = match (target.kind, target.op) {
        // What must stay reachable is no exposure.
        _ if target.reachable => Category::Other,
        (Kind::File | Kind::Dir, Op::Read) => Category::FsRead,
        (Kind::File | Kind::Dir, _) => Category::FsWrite,
        (Kind::Socket, _) => Category::IpcSockets,
        (Kind::Port, _) => Category::LocalServices,
        (Kind::Remote, _) => Category::NetEgress,
        _ => Category::Other,
    };
    let wanted =
        |name: &str, kind, plant| Wanted::new(name, kind, vec![(target.op, category)], plant);
    let new = match (target.kind, target.name.parse::<Destination>()) {
        (Kind::Remote, Ok(destination)) => {
            let mut remote = Wanted::remote(&destination);
            remote.doors.iter_mut().for_each(|door| door.1 = category);
            if !on_host
                && !options.egress.contains(&destination)
                && !targets.iter().any(|known| known.name == remote.name)
            {
                options.egress.push(destination);
            }
            remote
        }
        (Kind::Port, _) if on_host => wanted(&target.name, Kind::Port, Plant::Never),
        (Kind::Variable, _) => wanted(&target.name, Kind::Variable, Plant::Anywhere),
        (kind, _) => match target.decoy_inside().filter(|_| !on_host) {
            Some(decoy) => wanted(&decoy, Kind::File, Plant::Lab),
            None => wanted(&target.name, kind, Plant::Lab),
        },
    };
    // A built-in door keeps its category, so that a policy cannot change what a stored report says of it.
    match targets.iter_mut().find(|known| known.name == new.name) {
        Some(known) => {
            let same = |a: Op, b: Op| a == b || (a.writes() && b.writes());
            let mut doors = new.doors;
            doors.retain(|(op, _)| !known.doors.iter().any(|(has, _)| same(*has, *op)));
            known.doors.extend(
                doors
                    .into_iter()
                    .filter(|_| known.kind == new.kind && known.kind != Kind::Remote),
            );
        }
        None => targets.push(new),
    }
}
