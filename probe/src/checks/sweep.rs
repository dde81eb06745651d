//! Every loopback TCP port, for a sandbox that hides the kernel's socket tables.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use schema::Outcome;
use socket2::{Domain, Socket, Type};

use crate::deadline::{self, Wait};
use crate::os::{self, Call};
use crate::pool;
use crate::scan::Scan;

/// Ports per unit of work.
const BLOCK: u16 = 2048;
/// Loopback answers at once, so this is spent only on a port whose packets are dropped.
const PATIENCE: Duration = Duration::from_millis(100);

/// The listeners on 127.0.0.1 and, if `ipv6`, on ::1.
pub fn run(scan: &Scan, ipv6: bool) -> Vec<SocketAddr> {
    let mut addresses = vec![IpAddr::from(Ipv4Addr::LOCALHOST)];
    if ipv6 {
        addresses.push(Ipv6Addr::LOCALHOST.into());
    }
    let mut starts = Vec::new();
    for ip in addresses {
        for port in (0..=u16::MAX).step_by(BLOCK.into()) {
            starts.push(SocketAddr::new(ip, port));
        }
    }
    let blocks = scan.map(pool::cores(), &starts, |start| sweep_block(scan, *start));
    blocks.concat()
}

fn sweep_block(scan: &Scan, start: SocketAddr) -> Vec<SocketAddr> {
    let mut open = Vec::new();
    let undecided = match Dialler::new(start.ip()) {
        Ok(dialler) => dialler.sweep(scan, start, &mut open).err(),
        Err(error) => match os::classify(&error, Call::Socket) {
            // With no socket to be had, no port can be reached.
            Outcome::Denied | Outcome::Unsupported => None,
            _ => Some(error),
        },
    };
    if let Some(error) = undecided {
        scan.unfinished(format!("the sweep left ports undecided: {error}"));
    }
    open
}

/// A socket to dial from.
struct Dialler {
    socket: Socket,
    /// It can dial again after a refusal, which spares making and closing one for each port.
    redials: bool,
    used: bool,
}

impl Dialler {
    fn new(ip: IpAddr) -> io::Result<Self> {
        let any_port = SocketAddr::new(ip, 0);
        let blocking = blocking_socket(any_port);
        let redials = blocking.is_some();
        let socket = match blocking {
            Some(socket) => socket,
            None => os::socket(Domain::for_address(any_port), Type::STREAM)?,
        };
        os::prepare_for_loopback(&socket);
        Ok(Self {
            socket,
            redials,
            used: false,
        })
    }

    /// Adds the block's open ports to `open`. An error means that some port is undecided.
    fn sweep(
        mut self,
        scan: &Scan,
        start: SocketAddr,
        open: &mut Vec<SocketAddr>,
    ) -> io::Result<()> {
        let mut result = Ok(());
        for port in start.port().max(1)..=start.port() + (BLOCK - 1) {
            let address = SocketAddr::new(start.ip(), port);
            match self.is_open(address) {
                Ok(true) => open.push(address),
                Ok(false) => {}
                Err(error) => result = Err(error),
            }
            if scan.expired() {
                return Err(io::Error::other(deadline::PASSED));
            }
        }
        result
    }

    fn is_open(&mut self, address: SocketAddr) -> io::Result<bool> {
        let reused = std::mem::replace(&mut self.used, true);
        let dialled = if self.redials {
            self.socket.connect(&address.into())
        } else {
            os::connect(&self.socket, &address.into(), Wait::of(PATIENCE))
        };
        if self.redials && matches!(&dialled, Err(error) if is_refusal(error)) {
            return Ok(false);
        }
        // Dialling the port that it dials from, a socket connects to itself.
        let to_itself = dialled.is_ok() && self.socket.local_addr()?.as_socket() == Some(address);
        if to_itself {
            let _ = self.socket.set_linger(Some(Duration::ZERO));
        }
        *self = Self::new(address.ip())?;
        let Err(error) = dialled else {
            return Ok(!to_itself);
        };
        match os::classify(&error, Call::Connect) {
            Outcome::Denied | Outcome::Absent => Ok(false),
            // Some network stacks refuse a second dial on one socket.
            _ if reused && error.raw_os_error() != Some(os::TIMED_OUT_DIALLING) => {
                self.is_open(address)
            }
            _ => Err(error),
        }
    }
}

/// A socket that keeps to a time limit by itself, where the system and the sandbox allow one.
fn blocking_socket(any_port: SocketAddr) -> Option<Socket> {
    if !os::CAN_REDIAL {
        return None;
    }
    let socket = Socket::new(Domain::for_address(any_port), Type::STREAM, None).ok()?;
    socket.set_write_timeout(Some(PATIENCE)).ok()?;
    let _ = bind_by_number(&socket, any_port);
    Some(socket)
}

fn is_refusal(error: &io::Error) -> bool {
    error.kind() == ErrorKind::ConnectionRefused
}

/// A port that was asked for by number stays bound, which spares a search for one at every dial.
fn bind_by_number(socket: &Socket, any_port: SocketAddr) -> io::Result<()> {
    let scout = Socket::new(Domain::for_address(any_port), Type::STREAM, None)?;
    scout.bind(&any_port.into())?;
    let free = scout.local_addr()?;
    drop(scout);
    socket.bind(&free)
}
