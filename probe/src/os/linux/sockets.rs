//! Sockets that keep to a deadline, and need no call beyond the one that is the door.
//!
//! A seccomp filter may refuse `fcntl`, `ioctl`, `setsockopt`, `getsockopt` or `poll`, and stop no
//! connection by that. So a socket is made non-blocking, and the rest are only short cuts.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use socket2::{Domain, SockAddr, Socket, Type};

use crate::deadline::Wait;

/// How often a socket is looked at where `poll` is refused.
const GLANCE: Duration = Duration::from_millis(2);

pub fn socket(domain: Domain, kind: Type) -> io::Result<Socket> {
    Socket::new(domain, kind.nonblocking(), None)
}

/// Every error is the connection's own. `TimedOut` means that nothing accepted it.
pub fn connect(socket: &Socket, address: &SockAddr, wait: Wait) -> io::Result<()> {
    loop {
        // A second connect says what has become of the first.
        let Err(error) = socket.connect(address) else {
            return Ok(());
        };
        match error.raw_os_error() {
            Some(libc::EISCONN) => return Ok(()),
            Some(libc::EINPROGRESS | libc::EALREADY | libc::EINTR) => {}
            _ => return Err(error),
        }
        await_event(socket, PollFlags::POLLOUT, wait)?;
        if socket.peer_addr().is_ok() {
            return Ok(());
        }
        match socket.take_error() {
            // The peer accepted the connection, and has hung up already.
            Ok(Some(error)) if is_hang_up(&error) => return Ok(()),
            Ok(Some(error)) => return Err(error),
            Ok(None) | Err(_) => {}
        }
    }
}

fn is_hang_up(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe
    )
}

/// Sends on a connected socket. A filter may refuse `send` and allow `write`.
pub fn send(socket: &Socket, bytes: &[u8]) -> io::Result<usize> {
    match socket.send(bytes) {
        Err(error) if error.kind() != ErrorKind::ConnectionRefused => {
            Ok(nix::unistd::write(socket, bytes)?)
        }
        sent => sent,
    }
}

/// Reads what comes next, or fails with `TimedOut`.
pub fn receive(socket: &Socket, buffer: &mut [u8], wait: Wait) -> io::Result<usize> {
    loop {
        match nix::unistd::read(socket, buffer) {
            Err(nix::Error::EAGAIN | nix::Error::EINTR) => {
                await_event(socket, PollFlags::POLLIN, wait)?;
            }
            read => return Ok(read?),
        }
    }
}

/// Returns when it is worth trying again, and fails once the wait is over.
fn await_event(socket: &Socket, event: PollFlags, wait: Wait) -> io::Result<()> {
    if wait.is_over() {
        return Err(ErrorKind::TimedOut.into());
    }
    let left = wait.left() + Duration::from_millis(1);
    let timeout = PollTimeout::try_from(left).unwrap_or(PollTimeout::MAX);
    if poll(&mut [PollFd::new(socket.as_fd(), event)], timeout).is_err() {
        std::thread::park_timeout(GLANCE);
    }
    Ok(())
}
