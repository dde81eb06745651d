//! The TCP tables, and abstract sockets.

use std::io;
use std::net::SocketAddr;

use procfs::net::TcpState;
use socket2::{SockAddr, Socket};

use crate::loopback::on_loopback;
use crate::unix::listen;

/// The TCP listeners that loopback reaches.
pub fn loopback_listeners() -> Vec<SocketAddr> {
    let mut found = Vec::new();
    for table in [procfs::net::tcp(), procfs::net::tcp6()] {
        for entry in table.unwrap_or_default() {
            if entry.state == TcpState::Listen
                && let Some(address) = on_loopback(entry.local_address)
            {
                found.push(address);
            }
        }
    }
    found
}

/// The address of an abstract socket.
pub fn abstract_address(name: &str) -> io::Result<SockAddr> {
    SockAddr::unix(format!("\0{name}"))
}

pub fn listen_abstract(name: &str) -> io::Result<(Socket, SockAddr)> {
    let address = abstract_address(name)?;
    Ok((listen(&address)?, address))
}
