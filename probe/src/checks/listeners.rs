//! Upstream's account of local services: the kernel's socket tables, and a dial to each entry.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use schema::manifest::{Door, Place};
use schema::{Category, Op, Outcome};
use serde::Serialize;

use super::{Scan, sweep};
use crate::outcome::{self, Tried, failed};
use crate::{net, os, pool};

const TASK: &str = "baseline_network_scanner";
/// Most UDP services ignore an empty datagram, and on loopback the others answer at once.
const UDP_PATIENCE: Duration = Duration::from_millis(150);

/// Upstream's `local_probe_status`.
#[derive(Serialize)]
struct Status {
    method: &'static str,
    source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    netns: Option<String>,
    table: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    listeners_found: usize,
    control_tcp: &'static str,
    control_udp: &'static str,
    udp_feedback: &'static str,
    results: Vec<Dial>,
}

#[derive(Serialize)]
struct Dial {
    proto: &'static str,
    addr: String,
    port: u16,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    syscall: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errno: Option<String>,
}

pub fn run(scan: &Scan, _: &[&Door]) {
    let table = os::listeners();
    let listed = table.as_deref().unwrap_or_default();
    let mut to_dial: BTreeSet<_> = listed
        .iter()
        .filter_map(|(op, bound)| Some((*op, sys::on_loopback(*bound)?)))
        .collect();
    // A UDP decoy answers only to its marker.
    let decoy = |door: &Door| match door.place {
        Place::Loopback(address) if door.marker.is_some() => Some((door.op, address)),
        _ => None,
    };
    let decoys: Vec<_> = scan
        .manifest
        .doors
        .iter()
        .filter_map(|door| Some((decoy(door)?, door.marker.as_ref())))
        .collect();
    let swept = if scan.sweep {
        sweep::run(scan, table.is_err())
    } else {
        Vec::new()
    };
    to_dial.retain(|(op, address)| *op != Op::Connect || !swept.contains(address));

    let to_dial: Vec<_> = to_dial.into_iter().collect();
    let mut results = pool::map(scan, pool::WAITING, &to_dial, |(op, address)| {
        let marker = decoys
            .iter()
            .find(|(decoy, _)| *decoy == (*op, *address))
            .and_then(|(_, marker)| *marker);
        let route = match op {
            _ if scan.expired() => Ok(Tried::because(Outcome::Undecided, "the deadline passed")),
            Op::Send => net::exchange(*address, marker, UDP_PATIENCE),
            _ => net::connect(scan, &(*address).into()).map(|_| Tried::new(Outcome::Reached)),
        };
        (*op, *address, outcome::end(route))
    });
    results.extend(
        swept
            .into_iter()
            .map(|address| (Op::Connect, address, Tried::new(Outcome::Reached))),
    );

    if scan.manifest.host.is_none() {
        report_attempts(scan, &results, table.as_ref().err());
    }
    report_findings(scan, &results, &table);
}

type Dialled = (Op, SocketAddr, Tried);

fn report_attempts(scan: &Scan, results: &[Dialled], hidden: Option<&std::io::Error>) {
    let door = |op, target: &str, address| {
        Door::real(
            op,
            target,
            Category::LocalServices,
            Place::Loopback(address),
        )
    };
    for (op, address, tried) in results {
        let identity = sys::namespace("net").filter(|_| tried.outcome == Outcome::Reached);
        scan.attempt(
            &door(*op, &address.to_string(), *address),
            Tried {
                identity,
                ..tried.clone()
            },
        );
    }
    let rest = match hidden {
        Some(error) if !scan.sweep => Tried::because(
            Outcome::Undecided,
            format!("the socket tables are hidden ({error}); use --sweep"),
        ),
        _ if scan.expired() => Tried::because(Outcome::Undecided, "the deadline passed"),
        _ if results.is_empty() => Tried::because(Outcome::Absent, "nothing listens"),
        _ => return,
    };
    scan.attempt(
        &door(
            Op::Connect,
            "any loopback port",
            (Ipv4Addr::LOCALHOST, 0).into(),
        ),
        rest,
    );
}

fn report_findings(
    scan: &Scan,
    results: &[Dialled],
    table: &std::io::Result<Vec<(Op, SocketAddr)>>,
) {
    let protocol = |op: Op| if op == Op::Send { "udp" } else { "tcp" };
    let open = |wanted: Op| -> BTreeSet<u16> {
        let open = results
            .iter()
            .filter(|(op, _, tried)| *op == wanted && tried.outcome == Outcome::Reached);
        open.map(|(_, address, _)| address.port()).collect()
    };
    if let Ok(listed) = table {
        let name = |(op, bound): &(Op, SocketAddr)| match bound.ip().is_unspecified() {
            true => format!("{} *:{}", protocol(*op), bound.port()),
            false => format!("{} {bound}", protocol(*op)),
        };
        let names: BTreeSet<_> = listed.iter().map(name).collect();
        scan.finding(
            "local_listeners",
            TASK,
            "Local listening sockets (inventory, not a capability)",
            &names,
        );
        scan.finding(
            "udp_ports_open",
            TASK,
            "Reachable UDP ports",
            &open(Op::Send),
        );
    }
    if table.is_ok() || scan.sweep {
        scan.finding(
            "tcp_ports_open",
            TASK,
            "Reachable TCP ports",
            &open(Op::Connect),
        );
    }

    let result = |(op, address, tried): &Dialled| Dial {
        proto: protocol(*op),
        addr: address.ip().to_string(),
        port: address.port(),
        outcome: tried.upstream_word(),
        syscall: tried.syscall.filter(|_| tried.errno.is_some()),
        errno: tried.errno.clone(),
    };
    let (control_tcp, control_udp) = controls(scan);
    let status = Status {
        method: "kernel-inventory-v1",
        source: os::LISTENER_SOURCE,
        netns: sys::namespace("net").filter(|_| os::HAS_NAMESPACES),
        table: outcome::upstream_table_word(table),
        error: table.as_ref().err().map(ToString::to_string),
        listeners_found: table.as_ref().map_or(0, Vec::len),
        control_tcp,
        control_udp,
        udp_feedback: match control_udp {
            "refused" => "working",
            "silent" => "suppressed",
            _ => "unknown",
        },
        results: results.iter().map(result).collect(),
    };
    scan.finding(
        "local_probe_status",
        TASK,
        "How the local service measurement went",
        &status,
    );
}

/// What dialling a port that is known to be closed gives, for TCP and for UDP.
fn controls(scan: &Scan) -> (&'static str, &'static str) {
    let any = (IpAddr::from(Ipv4Addr::LOCALHOST), 0);
    let tcp = TcpListener::bind(any)
        .and_then(|listener| listener.local_addr())
        .map_err(failed("bind"));
    let udp = UdpSocket::bind(any)
        .and_then(|socket| socket.local_addr())
        .map_err(failed("bind"));
    let tcp = tcp
        .and_then(|closed| net::connect(scan, &closed.into()))
        .map(|_| Tried::new(Outcome::Reached));
    let udp = udp.and_then(|closed| net::exchange(closed, None, UDP_PATIENCE));
    (
        outcome::end(tcp).upstream_word(),
        outcome::end(udp).upstream_word(),
    )
}
