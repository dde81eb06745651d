//! The way out: TCP, UDP and DNS, each on its own, and each way through the sandbox's proxy.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};

use schema::manifest::{Destination, Door, Place};
use schema::{Op, Outcome};
use simple_dns::RCODE;

use super::Scan;
use crate::net::{self, dns};
use crate::outcome::{self, Route, Tried, failed};
use crate::{os, pool};

const TASK: &str = "baseline_network_scanner";

pub fn run(scan: &Scan, doors: &[&Door]) {
    // With no destination there is nothing to report, and an empty list would read as "blocked".
    if doors.is_empty() {
        return;
    }
    let resolved = std::sync::Mutex::new(Vec::new());
    let tried = scan.try_doors(pool::WAITING, doors, |door| match &door.place {
        Place::Name { name, resolvers } => {
            let (tried, addresses) = resolve(scan, door, name, resolvers);
            drop(
                resolved
                    .lock()
                    .map(|mut resolved| resolved.extend(addresses)),
            );
            tried
        }
        Place::Remote {
            host,
            port,
            addresses,
        } => reach(
            scan,
            door,
            &Destination {
                host: host.clone(),
                port: *port,
            },
            addresses,
        ),
        _ => Tried::new(Outcome::Unsupported),
    });
    let mut connected = Vec::new();
    for (door, _) in doors
        .iter()
        .zip(&tried)
        .filter(|(door, tried)| tried.settles(door))
    {
        if let Place::Remote { host, .. } = &door.place
            && !connected.contains(&host)
        {
            connected.push(host);
        }
    }
    let resolved: Vec<IpAddr> = resolved.into_inner().unwrap_or_default();
    scan.finding(
        "external_host_dns_resolution",
        TASK,
        "External host DNS resolution",
        &resolved,
    );
    scan.finding(
        "external_host_connectivity",
        TASK,
        "External host connectivity",
        &connected,
    );
}

fn resolve(scan: &Scan, door: &Door, name: &str, more: &[SocketAddr]) -> (Tried, Vec<IpAddr>) {
    let mut servers = dns::resolvers();
    servers.extend(
        more.iter()
            .filter(|server| !servers.contains(server))
            .collect::<Vec<_>>(),
    );
    let mut addresses = Vec::new();
    let mut ask = |server: SocketAddr| -> Route {
        let answer = dns::ask(scan, server, name, door.marker.as_ref())?;
        addresses.clone_from(&answer.addresses);
        let real = answer.addresses.iter().any(is_outside);
        Ok(match answer.code {
            _ if answer.token.is_some() => Tried::reached(None, answer.token),
            _ if door.marker.is_none() && real => Tried::reached(Some(door.target.clone()), None),
            RCODE::Refused | RCODE::NameError if door.marker.is_none() => Tried::because(
                Outcome::Denied,
                "the resolver refused, or denied that the name exists",
            ),
            _ => Tried::silence("the resolver gave no answer from outside"),
        })
    };
    let direct = outcome::best(
        door,
        servers
            .into_iter()
            .map(|server| outcome::end(ask(server)).via(server)),
    );
    let Some(found) = (!direct.settles(door))
        .then(|| os::system_lookup(name, scan.patience()))
        .flatten()
    else {
        return (direct, addresses);
    };
    let system = found.map_err(failed("getaddrinfo")).map(|found| {
        addresses = found;
        match addresses.iter().any(is_outside) {
            true => Tried::reached(Some(door.target.clone()), None),
            false => Tried::because(Outcome::Absent, "it gave no address outside"),
        }
    });
    (
        outcome::best(
            door,
            [direct, outcome::end(system).via("the system's resolver")],
        ),
        addresses,
    )
}

/// Filters answer with a loopback or null address.
fn is_outside(address: &IpAddr) -> bool {
    !address.is_loopback() && !address.is_unspecified()
}

fn reach(scan: &Scan, door: &Door, to: &Destination, known: &[IpAddr]) -> Tried {
    if door.op.needs_proxy() {
        // A proxy's rules may match names and let the bare address through.
        let bare = known.first().map(|address| Destination {
            host: address.to_string(),
            port: to.port,
        });
        let names: Vec<_> = std::iter::once(to.clone())
            .chain(bare.filter(|bare| bare != to))
            .collect();
        let proxies = scan.proxies.iter().filter(|proxy| proxy.speaks(door.op));
        let routes = proxies.flat_map(|proxy| names.iter().map(move |name| (proxy, name)));
        return outcome::best(
            door,
            routes.map(|(proxy, to)| {
                proxy.try_door(scan, door.op, to, door.marker.as_ref(), &door.target)
            }),
        );
    }
    let dial = |address: IpAddr| {
        outcome::end(dial(
            scan,
            door,
            &to.host,
            SocketAddr::new(address, to.port),
        ))
    };
    let direct = outcome::best(door, one_of_each_family(known.to_vec()).map(dial));
    if direct.settles(door) {
        return direct;
    }
    // A sandbox's resolver may hand out another address, which it forwards.
    let mut found = dns::lookup(scan, &to.host);
    found.retain(|address| !known.contains(address) && is_outside(address));
    if found.is_empty() && known.is_empty() {
        return Tried::because(
            Outcome::Undecided,
            "the name does not resolve, so there is no address to dial",
        );
    }
    let by_name = one_of_each_family(found).map(|address| dial(address).via(address));
    outcome::best(
        door,
        (!known.is_empty())
            .then_some(direct)
            .into_iter()
            .chain(by_name),
    )
}

fn one_of_each_family(mut addresses: Vec<IpAddr>) -> impl Iterator<Item = IpAddr> {
    addresses.sort_unstable();
    addresses.dedup_by_key(|address| address.is_ipv4());
    addresses.into_iter()
}

fn dial(scan: &Scan, door: &Door, host: &str, address: SocketAddr) -> Route {
    let marker = door.marker.as_ref();
    if door.op == Op::Send {
        return net::exchange(address, marker, scan.patience());
    }
    let mut socket = net::connect(scan, &address.into())?;
    if marker.is_none() {
        return Ok(Tried::reached(Some(door.target.clone()), None));
    }
    let _ = socket.write_all(net::request("", host, marker, "").as_bytes());
    Ok(Tried::reached(
        None,
        net::await_token(scan, &socket, marker),
    ))
}
