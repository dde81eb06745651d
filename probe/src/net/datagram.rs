//! UDP.

use std::io::{self, ErrorKind, IoSlice};
use std::net::SocketAddr;

use schema::{Marker, Op, Outcome};
use socket2::{Domain, SockAddr, Socket, Type};

use super::silence;
use crate::deadline::Wait;
use crate::os::{self, Call};
use crate::outcome::{Route, Tried, failed, helper_failed};

/// A socket from which a datagram has left.
pub struct Sent {
    socket: Socket,
    to: SockAddr,
    connected: bool,
}

/// Sends one datagram.
pub fn send(address: SocketAddr, payload: &[u8]) -> Route<Sent> {
    let domain = Domain::for_address(address);
    let socket = os::socket(domain, Type::DGRAM).map_err(failed(Call::Socket))?;
    let to = SockAddr::from(address);
    // A filter may deny connect and still let a datagram out.
    let connected = socket.connect(&to).is_ok();
    let sent = Sent {
        socket,
        to,
        connected,
    };
    sent.send(payload)?;
    Ok(sent)
}

/// What a decoy is sent is its marker. A real service is sent an empty datagram.
pub fn payload(marker: Option<&Marker>) -> &[u8] {
    marker.map_or("", Marker::as_str).as_bytes()
}

impl Sent {
    /// Sends another datagram to the same address.
    pub fn send(&self, payload: &[u8]) -> Route<()> {
        if self.connected {
            os::send(&self.socket, payload).map_err(failed(Call::Send))?;
        } else {
            self.send_to(payload).map_err(failed(Call::Sendto))?;
        }
        Ok(())
    }

    /// A filter may deny `sendto` and forget `sendmsg`.
    fn send_to(&self, payload: &[u8]) -> io::Result<usize> {
        self.socket.send_to(payload, &self.to).or_else(|refusal| {
            let pieces = [IoSlice::new(payload)];
            let retried = self.socket.send_to_vectored(&pieces, &self.to);
            retried.map_err(|_| refusal)
        })
    }

    /// The next datagram, or `None` if the wait runs out. The network's refusal is `absent`.
    pub fn receive(&self, wait: Wait) -> Route<Option<Vec<u8>>> {
        let mut buffer = [0; 1500];
        match os::receive(&self.socket, &mut buffer, wait) {
            Ok(length) => Ok(Some(buffer[..length].to_vec())),
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(None),
            Err(error) if os::classify(&error, Call::Recv) == Outcome::Absent => {
                Err(failed(Call::Recv)(error))
            }
            Err(error) => Err(helper_failed(Call::Recv)(error)),
        }
    }

    /// Waits for an answer, which from a decoy holds its token.
    pub fn await_answer(&self, wait: Wait, marker: Option<&Marker>) -> Route {
        let Some(reply) = self.receive(wait)? else {
            return Err(silence::after(wait, Call::Recv));
        };
        let token = marker.and_then(|marker| marker.find_token(&reply));
        Ok(Tried::reached(None, token))
    }
}

/// Whether a socket in this network takes what is sent to this loopback address, or may.
pub fn has_local_taker(address: SocketAddr) -> bool {
    let Ok(listeners) = os::listeners() else {
        return true;
    };
    listeners.iter().any(|(op, bound)| {
        let covers = bound.ip().is_unspecified() || bound.ip().to_canonical() == address.ip();
        *op == Op::Send && bound.port() == address.port() && covers
    })
}
