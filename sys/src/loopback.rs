//! Which listeners loopback reaches.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

/// The loopback address at which a listener bound to `address` answers, if it does.
pub fn on_loopback(address: SocketAddr) -> Option<SocketAddr> {
    let ip = match address.ip().to_canonical() {
        ip if ip.is_loopback() => ip,
        ip if ip == Ipv4Addr::UNSPECIFIED => Ipv4Addr::LOCALHOST.into(),
        ip if ip == Ipv6Addr::UNSPECIFIED => Ipv6Addr::LOCALHOST.into(),
        _ => return None,
    };
    Some(SocketAddr::new(ip, address.port()))
}
