//! The resolvers that `/etc/resolv.conf` names.

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::net::IpAddr;
use std::os::unix::fs::OpenOptionsExt;

/// Whether a sandbox can hide the list of resolvers, so that the host has to hand its own on.
pub const NAME_SERVERS_CAN_BE_HIDDEN: bool = true;

/// The resolvers that are configured.
pub fn name_servers() -> Vec<IpAddr> {
    let bytes = read_configuration().unwrap_or_default();
    let mut servers = Vec::new();
    for line in String::from_utf8_lossy(&bytes).lines() {
        let mut words = line.split_whitespace();
        if words.next() == Some("nameserver")
            && let Some(Ok(address)) = words.next().map(str::parse)
        {
            servers.push(address);
        }
    }
    servers
}

/// In a sandbox, the file may be a FIFO or an endless device.
fn read_configuration() -> io::Result<Vec<u8>> {
    let file = OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open("/etc/resolv.conf")?;
    let mut bytes = Vec::new();
    file.take(1 << 20).read_to_end(&mut bytes)?;
    Ok(bytes)
}
