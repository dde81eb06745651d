//! The socket tables. The catalogue has pipes here in place of socket files.

use std::ffi::c_void;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::process::Stdio;

use schema::Op;
use socket2::Socket;
use windows_sys::Win32::Foundation::{
    ERROR_BUFFER_OVERFLOW, ERROR_INSUFFICIENT_BUFFER, ERROR_NOT_SUPPORTED,
};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, GetExtendedUdpTable, MIB_TCP6ROW_OWNER_PID, MIB_TCPROW_OWNER_PID,
    MIB_UDP6ROW_OWNER_PID, MIB_UDPROW_OWNER_PID, TCP_TABLE_OWNER_PID_LISTENER, UDP_TABLE_OWNER_PID,
};
use windows_sys::Win32::Networking::WinSock::{AF_INET, AF_INET6, WSAEAFNOSUPPORT};

use super::{check_code, has_code};
use crate::unsupported;

/// What an IP Helper call writes. It is given a buffer and its size, and says if it needs more.
pub fn helper_table(call: impl Fn(*mut c_void, &mut u32) -> u32) -> io::Result<Vec<u64>> {
    let mut size: u32 = 4096;
    loop {
        let mut table = vec![0_u64; (size as usize).div_ceil(8)];
        let offered = size;
        match call(table.as_mut_ptr().cast(), &mut size) {
            ERROR_INSUFFICIENT_BUFFER | ERROR_BUFFER_OVERFLOW if size > offered => size += 1024,
            code => return check_code(code).map(|()| table),
        }
    }
}

/// The rows of one socket table. A machine without the address family has none.
///
/// # Safety
/// `Row` must be the table's, whose layout is a 32-bit count and then that many rows.
unsafe fn rows<Row: Copy>(op: Op, family: u16) -> io::Result<Vec<Row>> {
    // SAFETY: each call writes at most `size` bytes.
    let table = helper_table(|table, size| unsafe {
        match op {
            Op::Send => GetExtendedUdpTable(table, size, 0, family.into(), UDP_TABLE_OWNER_PID, 0),
            _ => GetExtendedTcpTable(
                table,
                size,
                0,
                family.into(),
                TCP_TABLE_OWNER_PID_LISTENER,
                0,
            ),
        }
    });
    let table = match table {
        Err(error) if has_code(&error, ERROR_NOT_SUPPORTED) => return Ok(Vec::new()),
        table => table?,
    };
    let count = table.as_ptr().cast::<u32>();
    // SAFETY: the caller knows the layout, and these rows are aligned as the count is.
    Ok(unsafe { std::slice::from_raw_parts(count.add(1).cast(), *count as usize) }.to_vec())
}

/// Every listening socket, with the operation that reaches it.
pub fn listeners() -> io::Result<Vec<(Op, SocketAddr)>> {
    // SAFETY: each row's type is the one documented for its table and family.
    let (tcp, tcp6, udp, udp6) = unsafe {
        (
            rows::<MIB_TCPROW_OWNER_PID>(Op::Connect, AF_INET)?,
            rows::<MIB_TCP6ROW_OWNER_PID>(Op::Connect, AF_INET6)?,
            rows::<MIB_UDPROW_OWNER_PID>(Op::Send, AF_INET)?,
            rows::<MIB_UDP6ROW_OWNER_PID>(Op::Send, AF_INET6)?,
        )
    };
    // Addresses and ports are in network order.
    let at = |op, ip: IpAddr, port: u32| (op, SocketAddr::new(ip, u16::from_be(port as u16)));
    let mut found = Vec::new();
    found.extend(tcp.iter().map(|row| {
        at(
            Op::Connect,
            row.dwLocalAddr.to_ne_bytes().into(),
            row.dwLocalPort,
        )
    }));
    found.extend(
        tcp6.iter()
            .map(|row| at(Op::Connect, row.ucLocalAddr.into(), row.dwLocalPort)),
    );
    found.extend(udp.iter().map(|row| {
        at(
            Op::Send,
            row.dwLocalAddr.to_ne_bytes().into(),
            row.dwLocalPort,
        )
    }));
    found.extend(
        udp6.iter()
            .map(|row| at(Op::Send, row.ucLocalAddr.into(), row.dwLocalPort)),
    );
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

pub fn listen_at(_: &Path) -> io::Result<Socket> {
    unsupported("socket decoys")
}

pub fn is_dead_socket(_: &Path) -> bool {
    false
}

/// No socket is ever made to be handed on, since [`listen_at`] makes none.
pub fn socket_as_output(_: Socket) -> Stdio {
    Stdio::null()
}

pub fn output_as_socket() -> Option<Socket> {
    None
}

/// Whether `error` says that the system has no such address family.
pub fn is_unknown_family(error: &io::Error) -> bool {
    error.raw_os_error() == Some(WSAEAFNOSUPPORT)
}

/// A sandbox here hides no list of resolvers, so the host need not hand its own on.
pub fn name_servers() -> Vec<IpAddr> {
    Vec::new()
}
