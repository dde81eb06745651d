//! Quick refusals on loopback.

use std::os::windows::io::AsRawSocket;
use std::ptr::null_mut;

use socket2::Socket;
use windows_sys::Win32::Networking::WinSock::{
    SIO_TCP_INITIAL_RTO, TCP_INITIAL_RTO_NO_SYN_RETRANSMISSIONS, TCP_INITIAL_RTO_PARAMETERS,
    WSAIoctl,
};

pub const LISTENER_SOURCE: &str = "iphlpapi";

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
