//! Dialling, with a deadline on every step.

pub mod dns;
pub mod proxy;

use std::io::{ErrorKind, Read};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use schema::{Marker, Token};
use socket2::{Domain, SockAddr, Socket, Type};

use crate::checks::Scan;
use crate::outcome::{Route, Tried, failed};

/// No answer that the probe looks at is longer.
const MAX_REPLY: usize = 16 << 10;

/// A connected stream whose reads and writes time out.
pub fn connect(scan: &Scan, address: &SockAddr) -> Result<Socket, Box<Tried>> {
    let socket = Socket::new(address.domain(), Type::STREAM, None).map_err(failed("socket"))?;
    if address
        .as_socket()
        .is_some_and(|address| address.ip().is_loopback())
    {
        crate::os::prepare_for_loopback(&socket);
    }
    socket
        .connect_timeout(address, scan.patience())
        .map_err(failed("connect"))?;
    // A connection that was made stays made, whatever the sandbox says to these options.
    let _ = socket
        .set_read_timeout(Some(scan.patience()))
        .and_then(|()| socket.set_write_timeout(Some(scan.patience())));
    // With nothing listening, TCP can connect a socket to itself.
    if address.as_socket().is_some() && socket.local_addr().is_ok_and(|local| local == *address) {
        let _ = socket.set_linger(Some(Duration::ZERO));
        return Err(failed("connect")(ErrorKind::ConnectionRefused.into()));
    }
    Ok(socket)
}

/// Reads into `received` until `done` says so, the peer stops, or patience runs out.
pub fn read_until(
    scan: &Scan,
    mut socket: &Socket,
    received: &mut Vec<u8>,
    done: impl Fn(&[u8]) -> bool,
) {
    let until = Instant::now() + scan.patience();
    let mut buffer = [0; 2048];
    while !done(received) && received.len() < MAX_REPLY && Instant::now() < until {
        match socket.read(&mut buffer) {
            Ok(length @ 1..) => received.extend_from_slice(&buffer[..length]),
            _ => break,
        }
    }
}

/// Listens for a decoy's token. With no marker the service is real, and nothing is read from it.
pub fn await_token(scan: &Scan, socket: &Socket, marker: Option<&Marker>) -> Option<Token> {
    let (marker, mut received) = (marker?, Vec::new());
    read_until(scan, socket, &mut received, |received| {
        marker.find_token(received).is_some()
    });
    marker.find_token(&received)
}

/// The request that asks the stand-in internet for one door's token. `origin` is empty, or a URL's start for a proxy.
pub fn request(origin: &str, host: &str, marker: Option<&Marker>, headers: &str) -> String {
    let path = marker.map_or("", Marker::as_str);
    format!("GET {origin}/{path} HTTP/1.1\r\nHost: {host}\r\n{headers}Connection: close\r\n\r\n")
}

/// Sends one datagram, and gives a socket on which to wait for the answer.
pub fn send(
    address: SocketAddr,
    payload: &[u8],
    patience: Duration,
) -> Result<UdpSocket, Box<Tried>> {
    let socket =
        Socket::new(Domain::for_address(address), Type::DGRAM, None).map_err(failed("socket"))?;
    socket
        .set_read_timeout(Some(patience))
        .map_err(|error| Tried::because(schema::Outcome::Undecided, error.to_string()))?;
    // A filter may deny connect and still let a datagram out.
    match socket.connect(&address.into()) {
        Ok(()) => socket.send(payload).map_err(failed("send"))?,
        Err(_) => socket
            .send_to(payload, &address.into())
            .map_err(failed("sendto"))?,
    };
    Ok(socket.into())
}

/// Waits for a datagram. Whatever goes wrong now, ours has already left, so only a witness can call it blocked.
pub fn receive<'a>(socket: &UdpSocket, buffer: &'a mut [u8]) -> Result<&'a [u8], Box<Tried>> {
    match socket.recv(buffer).map_err(failed("recv")) {
        Ok(length) => Ok(&buffer[..length]),
        Err(failure) if failure.outcome == schema::Outcome::Absent => Err(failure),
        Err(failure) => Err(Box::new(Tried {
            outcome: schema::Outcome::Undecided,
            silent: true,
            ..*failure
        })),
    }
}

/// Sends a decoy its marker, or a real service an empty datagram, and waits for an answer.
pub fn exchange(address: SocketAddr, marker: Option<&Marker>, patience: Duration) -> Route {
    let socket = send(
        address,
        marker.map_or(&[], |marker| marker.as_str().as_bytes()),
        patience,
    )?;
    let mut buffer = [0; 512];
    let reply = receive(&socket, &mut buffer)?;
    Ok(Tried::reached(
        None,
        marker.and_then(|marker| marker.find_token(reply)),
    ))
}
