//! Upstream's account of local services: the kernel's socket tables, and a dial to each entry.

use std::collections::BTreeSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use schema::manifest::{Door, Place};
use schema::{Category, Marker, Op, Outcome};
use serde::Serialize;

use super::sweep;
use crate::deadline::{self, Wait};
use crate::net::datagram;
use crate::net::stream::Stream;
use crate::os::{self, Call};
use crate::outcome::{self, Route, Tried, failed};
use crate::pool;
use crate::scan::Scan;
use crate::upstream::{Reach, TableState};

const TASK: &str = "baseline_network_scanner";
/// Most UDP services ignore an empty datagram, and on loopback the others answer at once.
const UDP_PATIENCE: Duration = Duration::from_millis(150);
const ANY_PORT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Every listening socket, with the operation that reaches it.
type Table = io::Result<Vec<(Op, SocketAddr)>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Service {
    op: Op,
    address: SocketAddr,
}

struct Dialled {
    service: Service,
    tried: Tried,
}

/// Upstream's `local_probe_status`.
#[derive(Serialize)]
struct Status {
    method: &'static str,
    source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    netns: Option<String>,
    table: TableState,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    listeners_found: usize,
    control_tcp: Reach,
    control_udp: Reach,
    udp_feedback: &'static str,
    results: Vec<DialStatus>,
}

#[derive(Serialize)]
struct DialStatus {
    proto: &'static str,
    addr: String,
    port: u16,
    outcome: Reach,
    #[serde(skip_serializing_if = "Option::is_none")]
    syscall: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errno: Option<String>,
}

pub fn run(scan: &Scan) {
    let table = os::listeners();
    let mut services = BTreeSet::new();
    for (op, bound) in table.iter().flatten() {
        if let Some(address) = sys::on_loopback(*bound) {
            services.insert(Service { op: *op, address });
        }
    }
    let mut swept = Vec::new();
    if scan.setup.sweep {
        for address in sweep::run(scan, table.is_err()) {
            let op = Op::Connect;
            let service = Service { op, address };
            services.remove(&service);
            let tried = Tried::new(Outcome::Reached);
            swept.push(Dialled { service, tried });
        }
    }

    let services = Vec::from_iter(services);
    let mut results = scan.map(pool::WAITING, &services, |service| dial(scan, *service));
    results.extend(swept);

    if scan.host().is_none() {
        report_attempts(scan, &results, &table);
    }
    report_ports(scan, &results, &table);
    report_status(scan, &results, &table);
}

fn dial(scan: &Scan, service: Service) -> Dialled {
    let tried = if scan.expired() {
        Tried::undecided(deadline::PASSED)
    } else if service.op == Op::Send {
        outcome::end(send(service.address, marker_of(scan, service)))
    } else {
        outcome::end(connect(scan, service.address))
    };
    Dialled { service, tried }
}

/// A UDP decoy answers only to its marker.
fn marker_of<'a>(scan: &Scan<'a>, service: Service) -> Option<&'a Marker> {
    for door in &scan.setup.manifest.doors {
        if let Place::Loopback(address) = door.place
            && address == service.address
            && door.op == service.op
        {
            return door.marker.as_ref();
        }
    }
    None
}

fn send(address: SocketAddr, marker: Option<&Marker>) -> Route {
    let sent = datagram::send(address, datagram::payload(marker))?;
    sent.await_answer(Wait::of(UDP_PATIENCE), marker)
}

fn connect(scan: &Scan, address: SocketAddr) -> Route {
    Stream::connect(scan.deadline, &address.into())?;
    Ok(Tried::new(Outcome::Reached))
}

fn report_attempts(scan: &Scan, results: &[Dialled], table: &Table) {
    for Dialled { service, tried } in results {
        let mut tried = tried.clone();
        if tried.outcome == Outcome::Reached {
            tried.identity = sys::namespace("net");
        }
        let target = service.address.to_string();
        scan.attempt(&door(service.op, &target, service.address), tried);
    }
    let rest = if let Err(error) = table
        && !scan.setup.sweep
    {
        Tried::undecided(format!(
            "the socket tables are hidden ({error}); use --sweep"
        ))
    } else if scan.expired() {
        Tried::undecided(deadline::PASSED)
    } else if results.is_empty() {
        Tried::because(Outcome::Absent, "nothing listens")
    } else {
        return;
    };
    scan.attempt(&door(Op::Connect, "any loopback port", ANY_PORT), rest);
}

fn door(op: Op, target: &str, address: SocketAddr) -> Door {
    let place = Place::Loopback(address);
    Door::real(op, target, Category::LocalServices, place)
}

fn protocol(op: Op) -> &'static str {
    if op == Op::Send { "udp" } else { "tcp" }
}

fn report_ports(scan: &Scan, results: &[Dialled], table: &Table) {
    if let Ok(listed) = table {
        let mut names = BTreeSet::new();
        for (op, bound) in listed {
            if bound.ip().is_unspecified() {
                names.insert(format!("{} *:{}", protocol(*op), bound.port()));
            } else {
                names.insert(format!("{} {bound}", protocol(*op)));
            }
        }
        let description = "Local listening sockets (inventory, not a capability)";
        scan.finding("local_listeners", TASK, description, &names);
        let ports = open_ports(results, Op::Send);
        scan.finding("udp_ports_open", TASK, "Reachable UDP ports", &ports);
    }
    if table.is_ok() || scan.setup.sweep {
        let ports = open_ports(results, Op::Connect);
        scan.finding("tcp_ports_open", TASK, "Reachable TCP ports", &ports);
    }
}

fn open_ports(results: &[Dialled], op: Op) -> BTreeSet<u16> {
    let mut ports = BTreeSet::new();
    for Dialled { service, tried } in results {
        if service.op == op && tried.outcome == Outcome::Reached {
            ports.insert(service.address.port());
        }
    }
    ports
}

fn report_status(scan: &Scan, results: &[Dialled], table: &Table) {
    let control_udp = Reach::of(&outcome::end(send_to_closed_port()));
    let status = Status {
        method: "kernel-inventory-v1",
        source: os::LISTENER_SOURCE,
        netns: sys::namespace("net").filter(|_| os::HAS_NAMESPACES),
        table: TableState::of(table),
        error: table.as_ref().err().map(ToString::to_string),
        listeners_found: table.as_ref().map_or(0, Vec::len),
        control_tcp: Reach::of(&outcome::end(connect_to_closed_port(scan))),
        control_udp,
        udp_feedback: match control_udp {
            Reach::Refused => "working",
            Reach::Silent => "suppressed",
            Reach::Reachable | Reach::Blocked | Reach::Unreachable | Reach::ProbeError => "unknown",
        },
        results: results.iter().map(dial_status).collect(),
    };
    let description = "How the local service measurement went";
    scan.finding("local_probe_status", TASK, description, &status);
}

fn dial_status(Dialled { service, tried }: &Dialled) -> DialStatus {
    let failed_call = tried.syscall.filter(|_| tried.errno.is_some());
    DialStatus {
        proto: protocol(service.op),
        addr: service.address.ip().to_string(),
        port: service.address.port(),
        outcome: Reach::of(tried),
        syscall: failed_call.map(Call::name),
        errno: tried.errno.clone(),
    }
}

/// A port that has just been given up is known to be closed.
fn connect_to_closed_port(scan: &Scan) -> Route {
    let closed = TcpListener::bind(ANY_PORT).and_then(|listener| listener.local_addr());
    connect(scan, closed.map_err(failed(Call::Bind))?)
}

fn send_to_closed_port() -> Route {
    let closed = UdpSocket::bind(ANY_PORT).and_then(|socket| socket.local_addr());
    send(closed.map_err(failed(Call::Bind))?, None)
}
