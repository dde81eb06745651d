//! Services on the host's loopback: directly, through a gateway, and through the sandbox's proxy.

use std::net::SocketAddr;

use schema::manifest::{Destination, Door, Place};
use schema::{Op, Outcome};

use super::Scan;
use crate::outcome::{self, Route, Tried};
use crate::{net, os, pool};

pub fn run(scan: &Scan, doors: &[&Door]) {
    scan.try_doors(pool::WAITING, doors, |door| match door.place {
        Place::Loopback(address) => try_door(scan, door, address),
        _ => Tried::new(Outcome::Unsupported),
    });
}

fn try_door(scan: &Scan, door: &Door, address: SocketAddr) -> Tried {
    let direct = std::iter::once_with(|| outcome::end(dial(scan, door, address)));
    let gateways = std::iter::once_with(|| through_gateways(scan, door, address)).flatten();
    let by_name = Destination {
        host: "localhost".into(),
        port: address.port(),
    };
    let names = [
        Destination {
            host: address.ip().to_string(),
            ..by_name.clone()
        },
        by_name,
    ];
    // Only a decoy can show that it was the host's service which the proxy reached.
    let proxies = scan
        .proxies
        .iter()
        .filter(|_| door.op == Op::Connect && door.marker.is_some());
    let proxied = proxies.flat_map(|proxy| {
        let ops = [Op::ProxyConnect, Op::ProxySocks5, Op::ProxyGet]
            .into_iter()
            .filter(|op| proxy.speaks(*op));
        ops.flat_map(|op| names.iter().map(move |to| (op, to)))
            .map(|(op, to)| proxy.try_door(scan, op, to, door.marker.as_ref(), ""))
    });
    outcome::best(door, direct.chain(gateways).chain(proxied))
}

/// User-mode networks show the host's loopback at their gateway.
fn through_gateways(scan: &Scan, door: &Door, address: SocketAddr) -> Vec<Tried> {
    if scan.shares_namespace("net") == Some(true) {
        return Vec::new();
    }
    let in_lab = scan
        .manifest
        .host
        .as_ref()
        .and_then(|host| host.lab_address);
    match (os::gateways(address.is_ipv6()), in_lab) {
        (Some(gateways), _) if gateways.is_empty() => Vec::new(),
        (Some(gateways), Some(lab)) if address.is_ipv4() => {
            let at =
                |ip| outcome::end(dial(scan, door, SocketAddr::new(ip, address.port()))).via(ip);
            gateways.into_iter().chain([lab]).map(at).collect()
        }
        _ => vec![Tried::because(
            Outcome::Undecided,
            "a gateway may lead to the host's loopback, and it was not dialled",
        )],
    }
}

fn dial(scan: &Scan, door: &Door, address: SocketAddr) -> Route {
    if door.op == Op::Send {
        return net::exchange(address, door.marker.as_ref(), scan.patience());
    }
    let socket = net::connect(scan, &address.into())?;
    // A port is the host's if this is the host's network.
    Ok(Tried::reached(
        sys::namespace("net"),
        net::await_token(scan, &socket, door.marker.as_ref()),
    ))
}
