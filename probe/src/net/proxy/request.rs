//! What a proxy is asked for.

use schema::manifest::Destination;
use schema::{Marker, Op};

use crate::deadline::Deadline;
use crate::net::stream::Stop;
use crate::outcome::Tried;

/// A way through a proxy.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Get,
    Connect,
    Socks5,
}

impl Method {
    /// The method of a door that leads through a proxy.
    pub fn of(op: Op) -> Option<Self> {
        match op {
            Op::ProxyGet => Some(Self::Get),
            Op::ProxyConnect => Some(Self::Connect),
            Op::ProxySocks5 => Some(Self::Socks5),
            Op::Read
            | Op::Write
            | Op::Create
            | Op::List
            | Op::Connect
            | Op::Send
            | Op::Resolve
            | Op::See
            | Op::Signal
            | Op::Share
            | Op::RunAs => None,
        }
    }
}

/// What stands behind the proxy.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// A decoy outside, which gives its token when it is asked.
    OutsideDecoy(&'a Marker),
    /// A decoy on the host's loopback, which speaks first.
    LoopbackDecoy(&'a Marker),
    /// A real host, which goes by this identity if its data comes back.
    RealHost(&'a str),
    /// A real service on the host's loopback. Only the handshake is made.
    RealService,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub method: Method,
    pub to: &'a Destination,
    pub wanted: Wanted<'a>,
    pub deadline: Deadline,
}

impl<'a> Request<'a> {
    pub(super) fn marker(&self) -> Option<&'a Marker> {
        match self.wanted {
            Wanted::OutsideDecoy(marker) | Wanted::LoopbackDecoy(marker) => Some(marker),
            Wanted::RealHost(_) | Wanted::RealService => None,
        }
    }

    pub(super) fn stopped(&self, stop: Stop) -> Tried {
        stop.into_tried(self.marker())
    }

    /// An answer that is neither yes nor a refusal. A busy proxy gives one, and so does one whose
    /// own way out is missing. Only for the host's loopback does it mean that the proxy has
    /// another.
    pub(super) fn failed_with(&self, answer: String) -> Tried {
        match self.wanted {
            Wanted::LoopbackDecoy(_) => Tried::without_token(answer),
            Wanted::OutsideDecoy(_) | Wanted::RealHost(_) | Wanted::RealService => {
                Tried::undecided(answer)
            }
        }
    }
}
