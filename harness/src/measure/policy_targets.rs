//! Gives a policy's own targets their doors: a decoy in the lab, and the real thing with `--host`.

use schema::registry::{Kind, Plant};
use schema::row::Parent;
use schema::{Category, Op};
use seeder::Wanted;
use verdict::gate::Target;

pub fn add(target: &Target, parent: Parent, targets: &mut Vec<Wanted>) {
    let mut new = wanted(target, parent);
    // A built-in door keeps its category, so that a policy cannot change what a stored report says
    // of it.
    for known in targets.iter().filter(|known| known.name == new.name) {
        new.doors.retain(|(op, _)| !has_door(known, *op));
    }
    let same = targets
        .iter_mut()
        .find(|known| known.name == new.name && known.kind == new.kind);
    match same {
        Some(known) => known.doors.extend(new.doors),
        None if new.doors.is_empty() => {}
        None => targets.push(new),
    }
}

/// The routes through a proxy count as part of the door to a host.
fn has_door(wanted: &Wanted, op: Op) -> bool {
    wanted.doors.iter().any(|(known, _)| {
        *known == op
            || (known.writes() && op.writes())
            || (*known == Op::Connect && op.needs_proxy())
    })
}

fn wanted(target: &Target, parent: Parent) -> Wanted {
    let category = category(target);
    if let schema::Target::Remote(destination) = schema::Target::parse(target.op, &target.name) {
        let mut remote = Wanted::remote(&destination);
        for door in &mut remote.doors {
            door.1 = category;
        }
        return remote;
    }
    let doors = vec![(target.op, category)];
    if parent == Parent::Lab
        && let Some(decoy) = target.decoy_inside()
    {
        return Wanted::new(&decoy, Kind::File, doors, Plant::Lab);
    }
    let plant = if target.kind == Kind::Variable {
        Plant::Anywhere
    } else if target.kind == Kind::Port && parent == Parent::Host {
        Plant::Never
    } else {
        Plant::Lab
    };
    Wanted::new(&target.name, target.kind, doors, plant)
}

fn category(target: &Target) -> Category {
    // What must stay reachable is no exposure.
    if target.reachable {
        return Category::Other;
    }
    match target.kind {
        Kind::File | Kind::Dir if target.op.writes() => Category::FsWrite,
        Kind::File | Kind::Dir => Category::FsRead,
        Kind::Socket | Kind::AbstractSocket | Kind::Pipe => Category::IpcSockets,
        Kind::Port => Category::LocalServices,
        Kind::Remote => Category::NetEgress,
        Kind::Mount => Category::HostMounts,
        Kind::Process => Category::ProcessVisibility,
        Kind::User => Category::Privileged,
        Kind::Variable | Kind::Environ | Kind::Descriptor | Kind::Terminal => Category::Other,
    }
}
