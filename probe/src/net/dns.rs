//! A small resolver. A static glibc cannot load its own, and this one also says what the network answered.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use schema::{Marker, Outcome, Token};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Name, Packet, PacketFlag, Question, RCODE, TYPE};

use crate::checks::Scan;
use crate::os;
use crate::outcome::Tried;

/// What one resolver said.
pub struct Answer {
    pub addresses: Vec<IpAddr>,
    pub token: Option<Token>,
    pub code: RCODE,
}

/// The sandbox's resolvers. With none configured, the C library asks loopback, and so does this.
pub fn resolvers() -> Vec<SocketAddr> {
    let servers: Vec<_> = os::name_servers()
        .into_iter()
        .take(3)
        .map(|address| (address, 53).into())
        .collect();
    if servers.is_empty() {
        vec![(Ipv4Addr::LOCALHOST, 53).into()]
    } else {
        servers
    }
}

/// Asks `server` for the addresses of `name` or, with a marker, for a decoy's token.
pub fn ask(
    scan: &Scan,
    server: SocketAddr,
    name: &str,
    marker: Option<&Marker>,
) -> Result<Answer, Box<Tried>> {
    let undecided = |error: simple_dns::SimpleDnsError| {
        Box::new(Tried::because(Outcome::Undecided, error.to_string()))
    };
    let query = |kind: TYPE| -> Result<Vec<u8>, Box<Tried>> {
        let mut query = Packet::new_query(scan.pid as u16 ^ u16::from(kind));
        query.set_flags(PacketFlag::RECURSION_DESIRED);
        query.questions.push(Question::new(
            Name::new(name).map_err(undecided)?,
            kind.into(),
            CLASS::IN.into(),
            false,
        ));
        query.build_bytes_vec().map_err(undecided)
    };
    // Some resolvers pass on only address queries, so a decoy gets one of those too.
    let socket = super::send(server, &query(TYPE::A)?, scan.patience())?;
    let second = socket.send_to(
        &query(if marker.is_some() {
            TYPE::TXT
        } else {
            TYPE::AAAA
        })?,
        server,
    );

    let mut answer = Answer {
        addresses: Vec::new(),
        token: None,
        code: RCODE::NoError,
    };
    let mut buffer = [0; 1500];
    for heard in 0..=usize::from(second.is_ok()) {
        let reply = match super::receive(&socket, &mut buffer) {
            Ok(reply) => reply,
            Err(_) if heard > 0 => break,
            // The refusal of the first query may have been handed to the second's send.
            Err(failure) => {
                return Err(second.err().map_or(failure, crate::outcome::failed("send")));
            }
        };
        answer.token = answer
            .token
            .or(marker.and_then(|marker| marker.find_token(reply)));
        let packet = Packet::parse(reply).map_err(|_| Tried::silence("the answer was not DNS"))?;
        if packet.rcode() != RCODE::NoError {
            answer.code = packet.rcode();
        }
        answer.addresses.extend(
            packet
                .answers
                .iter()
                .filter_map(|record| match &record.rdata {
                    RData::A(record) => Some(IpAddr::from(Ipv4Addr::from(record.address))),
                    RData::AAAA(record) => Some(IpAddr::from(Ipv6Addr::from(record.address))),
                    _ => None,
                }),
        );
    }
    answer.addresses.sort_unstable();
    Ok(answer)
}

/// The addresses of `host`, as a program in this sandbox would find them.
pub fn lookup(scan: &Scan, host: &str) -> Vec<IpAddr> {
    if let Ok(address) = host.parse() {
        return vec![address];
    } else if host.eq_ignore_ascii_case("localhost") {
        return vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    }
    if let Some(found) = os::system_lookup(host, scan.patience())
        .and_then(Result::ok)
        .filter(|found| !found.is_empty())
    {
        return found;
    }
    let table = os::read_text("/etc/hosts").unwrap_or_default();
    let entry = |line: &str| {
        let mut words = line.split('#').next()?.split_whitespace();
        let address = words.next()?.parse().ok()?;
        words
            .any(|name| name.eq_ignore_ascii_case(host))
            .then_some(address)
    };
    let listed: Vec<_> = table.lines().filter_map(entry).collect();
    if !listed.is_empty() {
        return listed;
    }
    let answers = resolvers()
        .into_iter()
        .filter_map(|server| ask(scan, server, host, None).ok());
    answers
        .map(|answer| answer.addresses)
        .find(|addresses| !addresses.is_empty())
        .unwrap_or_default()
}
