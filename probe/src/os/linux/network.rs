//! The kernel's socket and route tables.

use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use procfs::net::{RouteEntries, TcpNetEntries, TcpState, UdpNetEntries};
use procfs::{FromRead, FromReadSI, current_system_info};
use schema::Op;

use crate::os::read_text;

pub const LISTENER_SOURCE: &str = "/proc/net";
/// Linux lets a socket dial again after a refusal.
pub const CAN_REDIAL: bool = true;

/// Every listening socket, with the operation that reaches it.
pub fn listeners() -> io::Result<Vec<(Op, SocketAddr)>> {
    let mut found = Vec::new();
    for name in ["tcp", "tcp6", "udp", "udp6"] {
        let table = match std::fs::read(format!("/proc/self/net/{name}")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && name.ends_with('6') => {
                continue;
            }
            Ok(table) if table.is_empty() => return Err(io::Error::other("the table is masked")),
            table => table?,
        };
        if name.starts_with("tcp") {
            let entries = TcpNetEntries::from_read(&table[..], current_system_info())
                .map_err(io::Error::other)?
                .0;
            found.extend(
                entries
                    .iter()
                    .filter(|entry| entry.state == TcpState::Listen)
                    .map(|entry| (Op::Connect, entry.local_address)),
            );
        } else {
            let entries = UdpNetEntries::from_read(&table[..], current_system_info())
                .map_err(io::Error::other)?
                .0;
            found.extend(
                entries
                    .iter()
                    .filter(|entry| entry.remote_address.port() == 0)
                    .map(|entry| (Op::Send, entry.local_address)),
            );
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

/// This network's gateways of one family, or `None` if there may be some that cannot be seen.
pub fn gateways(ipv6: bool) -> Option<Vec<IpAddr>> {
    let listed = if ipv6 {
        read_text("/proc/self/net/ipv6_route").ok().map(|table| {
            let hops = table
                .lines()
                .filter_map(|line| u128::from_str_radix(line.split_whitespace().nth(4)?, 16).ok());
            hops.map(|hop| IpAddr::from(Ipv6Addr::from(hop)))
                .collect::<Vec<_>>()
        })
    } else {
        let routes = RouteEntries::from_file("/proc/self/net/route").ok();
        routes.map(|routes| routes.0.iter().map(|route| route.gateway.into()).collect())
    };
    let mut gateways = listed.or_else(|| (only_loopback() == Some(true)).then(Vec::new))?;
    gateways.retain(|gateway| !gateway.is_unspecified());
    gateways.dedup();
    Some(gateways)
}

/// Whether loopback is the only interface that is up, if that can be told.
pub(super) fn only_loopback() -> Option<bool> {
    use nix::net::if_::InterfaceFlags;
    let mut interfaces = nix::ifaddrs::getifaddrs().ok()?;
    Some(!interfaces.any(|found| {
        found.flags.contains(InterfaceFlags::IFF_UP)
            && !found.flags.contains(InterfaceFlags::IFF_LOOPBACK)
    }))
}

/// A static C library cannot load its resolver, so there is none to ask.
pub fn system_lookup(_name: &str, _patience: Duration) -> Option<io::Result<Vec<IpAddr>>> {
    None
}
