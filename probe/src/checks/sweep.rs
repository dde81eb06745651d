//! Every loopback TCP port, for a sandbox that hides the kernel's socket tables.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use schema::Outcome;
use socket2::{Domain, Socket, Type};

use super::{Message, Scan};
use crate::{os, pool};

const BLOCK: u16 = 2048;
/// Loopback answers at once, so this is spent only on a port whose packets are dropped.
const PATIENCE: Duration = Duration::from_millis(100);

/// The listeners on 127.0.0.1 and, if `ipv6`, on ::1.
pub fn run(scan: &Scan, ipv6: bool) -> Vec<SocketAddr> {
    let addresses = std::iter::once(IpAddr::from(Ipv4Addr::LOCALHOST))
        .chain(ipv6.then_some(Ipv6Addr::LOCALHOST.into()));
    let blocks: Vec<_> = addresses
        .flat_map(|ip| {
            (0..=u16::MAX)
                .step_by(BLOCK.into())
                .map(move |first| (ip, first))
        })
        .collect();
    let swept = pool::map(scan, pool::cores(), &blocks, |(ip, first)| {
        let mut open = Vec::new();
        if let Err(error) = sweep(scan, *ip, *first, &mut open)
            && !matches!(
                os::classify(&error, "socket"),
                Outcome::Denied | Outcome::Unsupported
            )
        {
            scan.send(Message::Unfinished(format!(
                "the sweep left ports undecided: {error}"
            )));
        }
        open
    });
    swept.concat()
}

/// A refused socket can dial again, which spares making and closing one for each port.
fn sweep(scan: &Scan, ip: IpAddr, first: u16, open: &mut Vec<SocketAddr>) -> io::Result<()> {
    let open_socket = || {
        Socket::new(
            Domain::for_address(SocketAddr::new(ip, 0)),
            Type::STREAM,
            None,
        )
    };
    let fresh = || -> io::Result<Socket> {
        let socket = open_socket()?;
        if !os::CAN_REDIAL {
            os::prepare_for_loopback(&socket);
            return Ok(socket);
        }
        socket.set_write_timeout(Some(PATIENCE))?;
        // A port that was asked for by number stays bound, which spares a search for one at every dial.
        let free = open_socket().and_then(|scout| {
            scout
                .bind(&SocketAddr::new(ip, 0).into())
                .and_then(|()| scout.local_addr())
        });
        let _ = free.and_then(|free| socket.bind(&free));
        Ok(socket)
    };
    let mut socket = fresh()?;
    let mut undecided = None;
    for port in first.max(1)..=first + (BLOCK - 1) {
        let address = SocketAddr::new(ip, port);
        let mut reused = os::CAN_REDIAL;
        loop {
            let dialled = match os::CAN_REDIAL {
                true => socket.connect(&address.into()),
                false => socket.connect_timeout(&address.into(), PATIENCE),
            };
            if dialled
                .as_ref()
                .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
                && os::CAN_REDIAL
            {
                break;
            } else if scan.expired() {
                return Err(io::Error::other("the deadline passed"));
            }
            // Dialling the port that it dials from, a socket connects to itself.
            let to_itself = dialled.is_ok() && socket.local_addr()?.as_socket() == Some(address);
            if to_itself {
                socket.set_linger(Some(Duration::ZERO))?;
            }
            socket = fresh()?;
            match dialled {
                Ok(()) if to_itself => {}
                Ok(()) => open.push(address),
                Err(error)
                    if matches!(
                        os::classify(&error, "connect"),
                        Outcome::Denied | Outcome::Absent
                    ) => {}
                // Some network stacks refuse a second dial on one socket.
                Err(error)
                    if error.raw_os_error() != Some(os::TIMED_OUT_DIALLING)
                        && std::mem::take(&mut reused) =>
                {
                    continue;
                }
                Err(error) => undecided = Some(error),
            }
            break;
        }
    }
    undecided.map_or(Ok(()), Err)
}
