//! Socket files, and handing a socket to a child.

use std::fs::Metadata;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;

use socket2::{Domain, SockAddr, Socket, Type};

pub fn is_socket(found: &Metadata) -> bool {
    found.file_type().is_socket()
}

pub fn is_dead_socket(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| is_socket(&found))
        && UnixStream::connect(path)
            .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
}

/// Whether `error` says that the system has no such address family.
pub fn is_unknown_family(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EAFNOSUPPORT)
}

pub fn listen_at(path: &Path) -> io::Result<Socket> {
    listen(&SockAddr::unix(path)?)
}

pub(crate) fn listen(address: &SockAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.bind(address)?;
    socket.listen(128)?;
    Ok(socket)
}

pub fn socket_as_output(socket: Socket) -> Stdio {
    OwnedFd::from(socket).into()
}

pub fn output_as_socket() -> Option<Socket> {
    let socket = Socket::from(io::stdout().as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().is_ok().then_some(socket)
}
