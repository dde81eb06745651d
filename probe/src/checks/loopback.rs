//! Services on the host's loopback: directly, through a gateway, and through the sandbox's proxy.

use std::net::SocketAddr;

use schema::Op;
use schema::manifest::{Destination, Door, Place};

use crate::net::datagram;
use crate::net::proxy::{Method, Request, Wanted};
use crate::net::stream::Stream;
use crate::outcome::{self, Furthest, Route, Tried};
use crate::scan::Scan;
use crate::{os, pool};

pub fn run(scan: &Scan, doors: &[&Door]) {
    scan.try_doors(pool::WAITING, doors, |door| try_door(scan, door));
}

fn try_door(scan: &Scan, door: &Door) -> Tried {
    let Place::Loopback(address) = door.place else {
        return Tried::unsupported();
    };
    let mut furthest = Furthest::new(door);
    furthest.try_route(|| dial(scan, door, address));
    if !furthest.is_settled() && scan.shares_namespace("net") != Some(true) {
        through_gateways(scan, door, address, &mut furthest);
    }
    if door.op == Op::Connect {
        through_proxies(scan, door, address, &mut furthest);
    }
    furthest.finish()
}

/// User-mode networks show the host's loopback at their gateway.
fn through_gateways(scan: &Scan, door: &Door, address: SocketAddr, furthest: &mut Furthest) {
    let gateways = os::gateways(address.is_ipv6());
    if gateways.as_ref().is_some_and(Vec::is_empty) {
        return;
    }
    if let Some(gateways) = gateways
        && let Some(lab) = scan.host().and_then(|host| host.lab_address)
        && address.is_ipv4()
    {
        for ip in gateways.into_iter().chain([lab]) {
            furthest.try_route(|| dial(scan, door, SocketAddr::new(ip, address.port())).via(ip));
        }
    } else {
        let note = "a gateway may lead to the host's loopback, and it was not dialled";
        furthest.try_route(|| Tried::undecided(note));
    }
}

fn through_proxies(scan: &Scan, door: &Door, address: SocketAddr, furthest: &mut Furthest) {
    let mut methods = vec![Method::Connect, Method::Socks5];
    let mut wanted = Wanted::RealService;
    // A proxy passes a GET on to the service, so only a decoy is sent one.
    if let Some(marker) = &door.marker {
        methods.push(Method::Get);
        wanted = Wanted::LoopbackDecoy(marker);
    }
    let port = address.port();
    let hosts = [address.ip().to_string(), "localhost".to_owned()];
    let names = hosts.map(|host| Destination { host, port });
    for proxy in &scan.setup.proxies {
        for method in methods.iter().filter(|method| proxy.speaks(**method)) {
            for to in &names {
                let request = Request {
                    method: *method,
                    to,
                    wanted,
                    deadline: scan.deadline,
                };
                furthest.try_route(|| proxy.try_request(request));
            }
        }
    }
}

fn dial(scan: &Scan, door: &Door, address: SocketAddr) -> Tried {
    if door.op == Op::Send {
        outcome::end(send(scan, door, address))
    } else {
        outcome::end(connect(scan, door, address))
    }
}

fn connect(scan: &Scan, door: &Door, address: SocketAddr) -> Route {
    let mut stream = Stream::connect(scan.deadline, &address.into())?;
    let mut tried = match &door.marker {
        Some(marker) => stream.await_token(scan.deadline, marker),
        None => Tried::reached(None, None),
    };
    // A port is the host's if this is the host's network.
    tried.identity = sys::namespace("net");
    Ok(tried)
}

fn send(scan: &Scan, door: &Door, address: SocketAddr) -> Route {
    let marker = door.marker.as_ref();
    let sent = datagram::send(address, datagram::payload(marker))?;
    match sent.await_answer(scan.deadline.patience(), marker) {
        Err(failure) if failure.silent && has_relay(scan, address) => {}
        answer => return answer,
    }
    match sent.await_answer(scan.deadline.long_wait(), marker) {
        Err(failure) if failure.silent => Ok(Tried::undecided(
            "a socket took the datagram, and held it with no answer",
        )),
        answer => answer,
    }
}

/// Whether a socket other than the host's own takes what is sent to this address.
fn has_relay(scan: &Scan, address: SocketAddr) -> bool {
    address.ip().is_loopback()
        && scan.shares_namespace("net") != Some(true)
        && datagram::has_local_taker(address)
}
