//! The socket tables.

use std::ffi::CStr;
use std::io;
use std::net::SocketAddr;
use std::ptr::null_mut;

use nix::errno::Errno;
use schema::Op;

use crate::pcblist;

/// Every listening socket, with the operation that reaches it.
pub fn listeners() -> io::Result<Vec<(Op, SocketAddr)>> {
    let mut found = Vec::new();
    for (op, name) in [
        (Op::Connect, c"net.inet.tcp.pcblist_n"),
        (Op::Send, c"net.inet.udp.pcblist_n"),
    ] {
        let listed = pcblist::listeners(&sysctl(name)?, op)
            .ok_or_else(|| io::Error::other("the socket table has an unknown shape"))?;
        for bound in listed {
            found.push((op, bound));
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn sysctl(name: &CStr) -> io::Result<Vec<u8>> {
    let mut length = 0;
    // SAFETY: with no buffer, the call only writes the length that it needs.
    Errno::result(unsafe {
        libc::sysctlbyname(name.as_ptr(), null_mut(), &mut length, null_mut(), 0)
    })?;
    // The table may grow before it is read.
    length *= 2;
    let mut value = vec![0_u8; length];
    // SAFETY: the kernel writes at most `length` bytes, and then how many it wrote.
    Errno::result(unsafe {
        libc::sysctlbyname(
            name.as_ptr(),
            value.as_mut_ptr().cast(),
            &mut length,
            null_mut(),
            0,
        )
    })?;
    value.truncate(length);
    Ok(value)
}
