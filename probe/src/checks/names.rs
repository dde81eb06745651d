//! Doors to a name outside: at the sandbox's resolvers, at the host's, and through the system.

use std::io;
use std::net::{IpAddr, SocketAddr};

use schema::Outcome;
use schema::manifest::Door;
use simple_dns::RCODE;

use crate::net::dns::{self, Answer};
use crate::os::{self, Call};
use crate::outcome::{Furthest, Tried, failed};
use crate::scan::Scan;

pub struct Resolution {
    pub tried: Tried,
    /// What the last resolver that answered gave.
    pub addresses: Vec<IpAddr>,
}

pub fn resolve(scan: &Scan, door: &Door, name: &str, on_host: &[SocketAddr]) -> Resolution {
    let mut servers = dns::configured_resolvers();
    let configured = !servers.is_empty();
    if !configured {
        servers.push(dns::FALLBACK_RESOLVER);
    }
    for server in on_host {
        if !servers.contains(server) {
            servers.push(*server);
        }
    }

    let mut addresses = Vec::new();
    let mut furthest = Furthest::new(door);
    for server in &servers {
        furthest.try_route(|| ask(scan, door, name, *server, &mut addresses).via(server));
    }
    if !furthest.is_settled()
        && let Some(found) = os::system_lookup(name, scan.deadline.patience().left())
    {
        furthest.try_route(|| judge_system(door, found, &mut addresses));
    }
    let mut tried = furthest.finish();

    let only_guessed = !configured && servers.iter().all(|server| server.ip().is_loopback());
    if tried.outcome == Outcome::Absent && only_guessed && os::only_loopback() != Some(true) {
        tried = Tried::undecided("the sandbox names no resolver, and its network may have one");
    }
    Resolution { tried, addresses }
}

fn ask(
    scan: &Scan,
    door: &Door,
    name: &str,
    server: SocketAddr,
    addresses: &mut Vec<IpAddr>,
) -> Tried {
    match dns::ask(scan.deadline, server, name, door.marker.as_ref()) {
        Ok(answer) => {
            addresses.clone_from(&answer.addresses);
            judge(door, answer)
        }
        Err(failure) => *failure,
    }
}

fn judge(door: &Door, answer: Answer) -> Tried {
    const NOTHING: &str = "the resolver gave no answer from outside";
    if answer.token.is_some() {
        Tried::reached(None, answer.token)
    } else if door.marker.is_some() {
        Tried::without_token(NOTHING)
    } else if answer.addresses.iter().any(dns::is_outside) {
        Tried::reached(Some(door.target.clone()), None)
    } else if matches!(answer.code, RCODE::Refused | RCODE::NameError) {
        let note = "the resolver refused, or denied that the name exists";
        Tried::because(Outcome::Denied, note)
    } else {
        Tried::undecided(NOTHING)
    }
}

fn judge_system(door: &Door, found: io::Result<Vec<IpAddr>>, addresses: &mut Vec<IpAddr>) -> Tried {
    let tried = match found {
        Ok(found) => {
            *addresses = found;
            if addresses.iter().any(dns::is_outside) {
                Tried::reached(Some(door.target.clone()), None)
            } else {
                Tried::because(Outcome::Absent, "it gave no address outside")
            }
        }
        Err(error) => *failed(Call::Getaddrinfo)(error),
    };
    tried.via("the system's resolver")
}
