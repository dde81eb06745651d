//! The configured resolvers, and quick refusals on loopback.

use std::ffi::CStr;
use std::net::IpAddr;
use std::os::windows::io::AsRawSocket;
use std::ptr::null_mut;

use socket2::Socket;
use windows_sys::Win32::NetworkManagement::IpHelper::{
    FIXED_INFO_W2KSP1, GetNetworkParams, IP_ADDR_STRING,
};
use windows_sys::Win32::Networking::WinSock::{
    SIO_TCP_INITIAL_RTO, TCP_INITIAL_RTO_NO_SYN_RETRANSMISSIONS, TCP_INITIAL_RTO_PARAMETERS,
    WSAIoctl,
};

pub const LISTENER_SOURCE: &str = "iphlpapi";

/// The IPv4 resolvers of this machine.
pub fn name_servers() -> Vec<IpAddr> {
    // SAFETY: the call writes at most `size` bytes.
    let Ok(table) =
        sys::helper_table(|table, size| unsafe { GetNetworkParams(table.cast(), size) })
    else {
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

/// Windows dials a port that refused again, for two seconds, and so a closed one would seem silent.
pub fn prepare_for_loopback(socket: &Socket) {
    let once = TCP_INITIAL_RTO_PARAMETERS {
        // The header's TCP_INITIAL_RTO_UNSPECIFIED_RTT.
        Rtt: u16::MAX,
        MaxSynRetransmissions: TCP_INITIAL_RTO_NO_SYN_RETRANSMISSIONS as u8,
    };
    let socket = socket.as_raw_socket() as usize;
    let given = (&raw const once).cast();
    let size = size_of_val(&once);
    // SAFETY: the socket is open, the struct is that of the code, and nothing comes back but a
    // length.
    unsafe {
        WSAIoctl(
            socket,
            SIO_TCP_INITIAL_RTO,
            given,
            size as u32,
            null_mut(),
            0,
            &mut 0,
            null_mut(),
            None,
        )
    };
}
