//! The resolvers that the system is configured with.

use std::ffi::CStr;
use std::net::IpAddr;

use windows_sys::Win32::NetworkManagement::IpHelper::{
    FIXED_INFO_W2KSP1, GetNetworkParams, IP_ADDR_STRING,
};

use super::network::helper_table;

/// Whether a sandbox can hide the list of resolvers, so that the host has to hand its own on.
pub const NAME_SERVERS_CAN_BE_HIDDEN: bool = false;

/// The IPv4 resolvers of this machine.
pub fn name_servers() -> Vec<IpAddr> {
    // SAFETY: the call writes at most `size` bytes.
    let table = helper_table(|table, size| unsafe { GetNetworkParams(table.cast(), size) });
    let Ok(table) = table else {
        return Vec::new();
    };
    // SAFETY: the table starts with this struct.
    let first = unsafe { &(*table.as_ptr().cast::<FIXED_INFO_W2KSP1>()).DnsServerList };
    // SAFETY: each link is null or points into the same table.
    let servers = std::iter::successors(Some(first), |server| unsafe { server.Next.as_ref() });
    servers.filter_map(address_of).collect()
}

fn address_of(server: &IP_ADDR_STRING) -> Option<IpAddr> {
    let bytes = server.IpAddress.String.map(|letter| letter as u8);
    let text = CStr::from_bytes_until_nul(&bytes).ok()?;
    text.to_str().ok()?.parse().ok()
}
