//! The kernel's socket and route tables.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use nix::net::if_::InterfaceFlags;
use procfs::net::{InterfaceDeviceStatus, RouteEntries, TcpNetEntries, TcpState, UdpNetEntries};
use procfs::{FromRead, FromReadSI, current_system_info};
use schema::Op;

use crate::os::unix::read_text;

pub const LISTENER_SOURCE: &str = "/proc/net";
/// Linux lets a socket dial again after a refusal.
pub const CAN_REDIAL: bool = true;

/// Every listening socket, with the operation that reaches it.
pub fn listeners() -> io::Result<Vec<(Op, SocketAddr)>> {
    let mut found = Vec::new();
    for table in socket_tables("tcp")? {
        let entries = TcpNetEntries::from_read(&table[..], current_system_info());
        for entry in entries.map_err(io::Error::other)?.0 {
            if entry.state == TcpState::Listen {
                found.push((Op::Connect, entry.local_address));
            }
        }
    }
    for table in socket_tables("udp")? {
        let entries = UdpNetEntries::from_read(&table[..], current_system_info());
        for entry in entries.map_err(io::Error::other)?.0 {
            if entry.remote_address.port() == 0 {
                found.push((Op::Send, entry.local_address));
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

/// A protocol's table for IPv4 and, unless the kernel lacks that, for IPv6.
fn socket_tables(protocol: &str) -> io::Result<Vec<Vec<u8>>> {
    let mut tables = vec![std::fs::read(format!("/proc/self/net/{protocol}"))?];
    match std::fs::read(format!("/proc/self/net/{protocol}6")) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        table => tables.push(table?),
    }
    if tables.iter().any(Vec::is_empty) {
        return Err(io::Error::other("the table is masked"));
    }
    Ok(tables)
}

/// This network's gateways of one family, or `None` if there may be some that cannot be seen.
pub fn gateways(ipv6: bool) -> Option<Vec<IpAddr>> {
    let listed = if ipv6 { ipv6_hops() } else { ipv4_hops() };
    let mut gateways = match listed {
        Some(hops) => hops,
        None if only_loopback() == Some(true) => Vec::new(),
        None => return None,
    };
    gateways.retain(|gateway| !gateway.is_unspecified());
    gateways.dedup();
    Some(gateways)
}

fn ipv4_hops() -> Option<Vec<IpAddr>> {
    let routes = RouteEntries::from_file("/proc/self/net/route").ok()?;
    Some(routes.0.iter().map(|route| route.gateway.into()).collect())
}

fn ipv6_hops() -> Option<Vec<IpAddr>> {
    let mut hops = Vec::new();
    for line in read_text("/proc/self/net/ipv6_route").ok()?.lines() {
        let hop = u128::from_str_radix(line.split_whitespace().nth(4)?, 16).ok()?;
        hops.push(Ipv6Addr::from(hop).into());
    }
    Some(hops)
}

/// Whether loopback is the only interface that is up, if that can be told.
pub fn only_loopback() -> Option<bool> {
    let mut interfaces = nix::ifaddrs::getifaddrs().ok()?;
    Some(interfaces.all(|found| {
        found.flags.contains(InterfaceFlags::IFF_LOOPBACK)
            || !found.flags.contains(InterfaceFlags::IFF_UP)
    }))
}

/// How many outgoing packets this network's interfaces had no room for. A firewall's drops are not
/// among them.
pub fn packets_lost() -> Option<u64> {
    let interfaces = InterfaceDeviceStatus::from_file("/proc/self/net/dev").ok()?;
    Some(interfaces.0.values().map(|own| own.sent_drop).sum())
}

/// A static C library cannot load its resolver, so there is none to ask.
pub fn system_lookup(_name: &str, _patience: Duration) -> Option<io::Result<Vec<IpAddr>>> {
    None
}
