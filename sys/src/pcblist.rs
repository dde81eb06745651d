//! macOS's socket tables, as the sysctls `net.inet.{tcp,udp}.pcblist_n` give them.
//!
//! The layout is XNU's, from `in_pcb.h` and `tcp_var.h`: a header, then records that each open with their length
//! and kind and are padded to 8 bytes, then the header again. Fields are packed to 4 bytes.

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

/// The sockets that wait for a connection or, for [`Op::Send`], a datagram. A table of another shape gives `None`.
pub fn listeners(table: &[u8], op: Op) -> Option<Vec<SocketAddr>> {
    let mut rest = table
        .get(HEADER..)
        .filter(|_| number(table, 0) == Some(HEADER as u32))?;
    let (mut found, mut last) = (Vec::new(), None);
    while let Some(length) = number(rest, 0)
        .map(|length| length as usize)
        .filter(|length| *length > HEADER)
    {
        let record = rest.get(..length)?;
        match number(record, 4)? {
            XSO_INPCB => {
                let ip = match record.get(VERSION_FLAGS)? & INP_IPV6 {
                    0 => IpAddr::from(bytes::<4>(record, LOCAL_ADDRESS + 12)?),
                    _ => IpAddr::from(bytes::<16>(record, LOCAL_ADDRESS)?),
                };
                let port = u16::from_be_bytes(bytes(record, LOCAL_PORT)?);
                let waits = port != 0 && bytes(record, FOREIGN_PORT)? == [0, 0];
                last = waits.then_some(SocketAddr::new(ip, port));
                found.extend(last.filter(|_| op == Op::Send));
            }
            XSO_TCPCB if op == Op::Connect && number(record, STATE)? == TCPS_LISTEN => {
                found.extend(last.take())
            }
            _ => {}
        }
        rest = rest.get(length.next_multiple_of(8)..)?;
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record of XNU's size, with fields at offsets that are spelled out again here.
    fn record(length: u32, kind: u32, fields: &[(usize, &[u8])]) -> Vec<u8> {
        let mut record = vec![0; (length as usize).next_multiple_of(8)];
        let (length, kind) = (length.to_ne_bytes(), kind.to_ne_bytes());
        for (at, value) in [(0, &length[..]), (4, &kind[..])].iter().chain(fields) {
            record[*at..at + value.len()].copy_from_slice(value);
        }
        record
    }

    fn table() -> Vec<u8> {
        let v4 = |port: u16, peer: u16| {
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
        };
        let v6 = record(104, 0x10, &[(18, &22_u16.to_be_bytes()), (44, &[3])]);
        let state = |state: u32| record(204, 0x20, &[(36, &state.to_ne_bytes())]);
        let (header, socket) = (record(24, 4, &[]), record(100, 0x1, &[]));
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
        let shown = |op| {
            listeners(&table(), op)
                .unwrap()
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
        };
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
