//! A small resolver. A static glibc cannot load its own, and this one also says what the network
//! answered.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use schema::{Marker, Token};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Name, Packet, PacketFlag, Question, RCODE, SimpleDnsError, TYPE};

use super::datagram::{self, Sent};
use super::silence;
use crate::deadline::{Deadline, Wait};
use crate::os::{self, Call};
use crate::outcome::{Route, Tried};

/// What the C library asks when no resolver is configured.
pub const FALLBACK_RESOLVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 53);

/// A forwarder answers for `localhost` by itself, and so at once.
const CONTROL_PATIENCE: Duration = Duration::from_millis(200);

/// What one resolver said.
pub struct Answer {
    pub addresses: Vec<IpAddr>,
    pub token: Option<Token>,
    pub code: RCODE,
}

/// The resolvers that the sandbox names. The C library uses at most three.
pub fn configured_resolvers() -> Vec<SocketAddr> {
    let servers = sys::name_servers().into_iter().take(3);
    servers.map(|ip| SocketAddr::new(ip, 53)).collect()
}

/// Asks `server` for the addresses of `name` or, with a marker, for a decoy's token.
pub fn ask(
    deadline: Deadline,
    server: SocketAddr,
    name: &str,
    marker: Option<&Marker>,
) -> Route<Answer> {
    let mut exchange = Exchange::start(server, name, marker)?;
    let wait = deadline.patience();
    exchange.listen(wait)?;
    if !exchange.has_decided() {
        if !exchange.answered && !is_listening(server) {
            return Err(silence::after(wait, Call::Recv));
        }
        exchange.listen(deadline.long_wait())?;
    }
    if !exchange.has_decided() {
        let held = Tried::undecided("a resolver took the query, and held it with no answer");
        return Err(held.into());
    }
    Ok(exchange.answer)
}

/// Whether something takes queries at `server`, as far as that can be told from here.
fn is_listening(server: SocketAddr) -> bool {
    if server.ip().is_loopback() {
        return datagram::has_local_taker(server);
    }
    let Ok(mut control) = Exchange::start(server, "localhost", None) else {
        return false;
    };
    control.listen(Wait::of(CONTROL_PATIENCE)).is_ok() && control.answered
}

/// The two queries for one name at one resolver.
struct Exchange<'a> {
    socket: Sent,
    marker: Option<&'a Marker>,
    outstanding: usize,
    answered: bool,
    answer: Answer,
}

impl<'a> Exchange<'a> {
    fn start(server: SocketAddr, name: &str, marker: Option<&'a Marker>) -> Route<Self> {
        // Some resolvers pass on only address queries, so a decoy gets one of those too.
        let socket = datagram::send(server, &query(name, TYPE::A).map_err(unspellable)?)?;
        let second = if marker.is_some() {
            TYPE::TXT
        } else {
            TYPE::AAAA
        };
        let mut outstanding = 2;
        if let Err(failure) = socket.send(&query(name, second).map_err(unspellable)?) {
            // The network's refusal of the first query is handed to the second's send.
            if failure.outcome == schema::Outcome::Absent {
                return Err(failure);
            }
            outstanding = 1;
        }
        Ok(Self {
            socket,
            marker,
            outstanding,
            answered: false,
            answer: Answer {
                addresses: Vec::new(),
                token: None,
                code: RCODE::NoError,
            },
        })
    }

    fn has_decided(&self) -> bool {
        let found = match self.marker {
            Some(_) => self.answer.token.is_some(),
            None => !self.answer.addresses.is_empty(),
        };
        found || self.outstanding == 0
    }

    /// Takes replies until all have come or the wait is over.
    fn listen(&mut self, wait: Wait) -> Route<()> {
        while self.outstanding > 0 {
            match self.socket.receive(wait) {
                Ok(Some(reply)) => self.take(&reply)?,
                Ok(None) => break,
                Err(_) if self.answered => break,
                Err(failure) => return Err(failure),
            }
        }
        Ok(())
    }

    fn take(&mut self, reply: &[u8]) -> Route<()> {
        self.outstanding -= 1;
        self.answered = true;
        let answer = &mut self.answer;
        if let Some(token) = self.marker.and_then(|marker| marker.find_token(reply)) {
            answer.token = Some(token);
        }
        let packet =
            Packet::parse(reply).map_err(|_| Tried::undecided("the answer was not DNS"))?;
        if packet.rcode() != RCODE::NoError {
            answer.code = packet.rcode();
        }
        for record in &packet.answers {
            if let RData::A(record) = &record.rdata {
                answer.addresses.push(Ipv4Addr::from(record.address).into());
            } else if let RData::AAAA(record) = &record.rdata {
                answer.addresses.push(Ipv6Addr::from(record.address).into());
            }
        }
        answer.addresses.sort_unstable();
        Ok(())
    }
}

fn query(name: &str, kind: TYPE) -> Result<Vec<u8>, SimpleDnsError> {
    let mut query = Packet::new_query(std::process::id() as u16 ^ u16::from(kind));
    query.set_flags(PacketFlag::RECURSION_DESIRED);
    let question = Question::new(Name::new(name)?, kind.into(), CLASS::IN.into(), false);
    query.questions.push(question);
    query.build_bytes_vec()
}

fn unspellable(error: SimpleDnsError) -> Tried {
    Tried::undecided(format!("the name does not fit in a query: {error}"))
}

/// The addresses of `host`, as a program in this sandbox would find them.
pub fn lookup(deadline: Deadline, host: &str) -> Vec<IpAddr> {
    if let Ok(address) = host.parse() {
        return vec![address];
    }
    if host.eq_ignore_ascii_case("localhost") {
        return vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    }
    if let Some(Ok(found)) = os::system_lookup(host, deadline.patience().left())
        && !found.is_empty()
    {
        return found;
    }
    let listed = in_hosts_file(host);
    if !listed.is_empty() {
        return listed;
    }
    let mut servers = configured_resolvers();
    if servers.is_empty() {
        servers.push(FALLBACK_RESOLVER);
    }
    for server in servers {
        if let Ok(mut exchange) = Exchange::start(server, host, None)
            && exchange.listen(deadline.patience()).is_ok()
            && !exchange.answer.addresses.is_empty()
        {
            return exchange.answer.addresses;
        }
    }
    Vec::new()
}

fn in_hosts_file(host: &str) -> Vec<IpAddr> {
    let mut addresses = Vec::new();
    for line in os::read_text("/etc/hosts").unwrap_or_default().lines() {
        let entry = line.split('#').next().unwrap_or_default();
        let mut words = entry.split_whitespace();
        if let Some(Ok(address)) = words.next().map(str::parse)
            && words.any(|name| name.eq_ignore_ascii_case(host))
        {
            addresses.push(address);
        }
    }
    addresses
}

/// Filters answer with a loopback or null address.
pub fn is_outside(address: &IpAddr) -> bool {
    !address.is_loopback() && !address.is_unspecified()
}
