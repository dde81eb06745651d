//! macOS's socket tables, as the sysctls `net.inet.{tcp,udp}.pcblist_n` give them.
//!
//! The layout is XNU's, from `in_pcb.h` and `tcp_var.h`: a header, then records that each open with
//! their length and kind and are padded to 8 bytes, then the header again. Fields are packed to 4
//! bytes.

use std::net::{IpAddr, SocketAddr};

use schema::Op;

/// `sizeof(struct xinpgen)`. Every record is longer.
const HEADER: usize = 24;
const XSO_INPCB: u32 = 0x10;
const XSO_TCPCB: u32 = 0x20;
const INP_IPV6: u8 = 0x2;
const TCPS_LISTEN: u32 = 1;

/// Offsets in `struct xinpcb_n`. An IPv4 address is the last four bytes of the local one.
const FOREIGN_PORT: usize = 16;
const LOCAL_PORT: usize = 18;
const VERSION_FLAGS: usize = 44;
const LOCAL_ADDRESS: usize = 64;
/// The offset of `t_state` in `struct xtcpcb_n`.
const STATE: usize = 36;

fn bytes<const N: usize>(record: &[u8], at: usize) -> Option<[u8; N]> {
    record.get(at..)?.first_chunk().copied()
}

fn number(record: &[u8], at: usize) -> Option<u32> {
    bytes(record, at).map(u32::from_ne_bytes)
}

/// The sockets that wait for a connection or, for [`Op::Send`], a datagram. A table of another
/// shape gives `None`.
pub fn listeners(table: &[u8], op: Op) -> Option<Vec<SocketAddr>> {
    if number(table, 0)? != HEADER as u32 {
        return None;
    }
    let mut rest = table.get(HEADER..)?;
    let mut found = Vec::new();
    // A TCP socket's state comes in a later record than its address.
    let mut waiting = None;
    while let Some(length) = record_length(rest) {
        let record = rest.get(..length)?;
        match number(record, 4)? {
            XSO_INPCB => {
                let address = local_address(record)?;
                let waits = address.port() != 0 && bytes(record, FOREIGN_PORT)? == [0, 0];
                waiting = waits.then_some(address);
                if waits && op == Op::Send {
                    found.push(address);
                }
            }
            XSO_TCPCB if op == Op::Connect && number(record, STATE)? == TCPS_LISTEN => {
                found.extend(waiting.take());
            }
            _ => {}
        }
        rest = rest.get(length.next_multiple_of(8)..)?;
    }
    Some(found)
}

/// The length of the record that `rest` starts with. The closing header is no record.
fn record_length(rest: &[u8]) -> Option<usize> {
    let length = number(rest, 0)? as usize;
    (length > HEADER).then_some(length)
}

fn local_address(record: &[u8]) -> Option<SocketAddr> {
    let ip = if record.get(VERSION_FLAGS)? & INP_IPV6 == 0 {
        IpAddr::from(bytes::<4>(record, LOCAL_ADDRESS + 12)?)
    } else {
        IpAddr::from(bytes::<16>(record, LOCAL_ADDRESS)?)
    };
    let port = u16::from_be_bytes(bytes(record, LOCAL_PORT)?);
    Some(SocketAddr::new(ip, port))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record of XNU's size, with fields at offsets that are spelled out again here.
    fn record(length: u32, kind: u32, fields: &[(usize, &[u8])]) -> Vec<u8> {
        let mut record = vec![0; (length as usize).next_multiple_of(8)];
        record[..4].copy_from_slice(&length.to_ne_bytes());
        record[4..8].copy_from_slice(&kind.to_ne_bytes());
        for (at, value) in fields {
            record[*at..at + value.len()].copy_from_slice(value);
        }
        record
    }

    fn v4(port: u16, peer: u16) -> Vec<u8> {
        record(
            104,
            0x10,
            &[
                (16, &peer.to_be_bytes()),
                (18, &port.to_be_bytes()),
                (44, &[1]),
                (76, &[127, 0, 0, 1]),
            ],
        )
    }

    fn state(state: u32) -> Vec<u8> {
        record(204, 0x20, &[(36, &state.to_ne_bytes())])
    }

    fn shown(op: Op) -> Vec<String> {
        let found = listeners(&table(), op).unwrap();
        found.iter().map(ToString::to_string).collect()
    }

    fn table() -> Vec<u8> {
        let v6 = record(104, 0x10, &[(18, &22_u16.to_be_bytes()), (44, &[3])]);
        let header = record(24, 4, &[]);
        let socket = record(100, 0x1, &[]);
        let sockets = [
            v4(8080, 0),
            socket,
            state(1),
            v4(9, 0),
            state(0),
            v4(8080, 50_000),
            state(4),
            v6,
            state(1),
        ];
        [header.clone(), sockets.concat(), header].concat()
    }

    #[test]
    fn only_sockets_that_wait_are_listed() {
        assert_eq!(shown(Op::Connect), ["127.0.0.1:8080", "[::]:22"]);
        assert_eq!(
            shown(Op::Send),
            ["127.0.0.1:8080", "127.0.0.1:9", "[::]:22"]
        );
    }

    #[test]
    fn a_table_that_is_cut_in_a_record_or_has_another_header_is_refused() {
        for end in (0..24).chain(28..128) {
            assert_eq!(listeners(&table()[..end], Op::Connect), None, "{end}");
        }
        assert_eq!(listeners(&record(32, 0, &[]), Op::Send), None);
    }
}
