//! The lab's network: one veth pair to a second namespace, where the stand-in internet listens. Neither side has
//! a default route or any other link. It speaks netlink itself, so that the lab needs no `ip`.

use std::fs::File;
use std::net::IpAddr;
use std::os::fd::{AsRawFd, OwnedFd};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::socket::{
    AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
};
use schema::manifest::Destination;
use seeder::{LAB_V4, LAB_V6, OUTSIDE_V4, OUTSIDE_V6, StandIn};

const LOOPBACK: u32 = 1;
/// The two ends get different numbers, which makes the kernel bring the link up without delay.
const LAB_END: u32 = 100;
const OUTSIDE_END: u32 = 101;
const VETH_INFO_PEER: u16 = 1;

/// Builds both networks, and leaves this process in the lab's.
pub fn build(destinations: &[Destination]) -> Result<StandIn> {
    let lab_namespace = File::open("/proc/self/ns/net")?;
    let lab = Netlink::open()?;
    unshare(CloneFlags::CLONE_NEWNET).context("cannot create the stand-in's network")?;
    let outside = Netlink::open()?;
    outside
        .add_pair(&lab_namespace)
        .context("cannot create a veth pair (is the veth module available?)")?;
    for (side, end) in [(&outside, OUTSIDE_END), (&lab, LAB_END)] {
        side.bring_up(LOOPBACK)
            .and_then(|()| side.bring_up(end))
            .context("cannot bring a link up")?;
    }
    outside.add_address(OUTSIDE_END, OUTSIDE_V4.into(), 24)?;
    lab.add_address(LAB_END, LAB_V4.into(), 24)?;
    // Without IPv6 in the kernel, its doors are left out.
    let ipv6 = outside
        .add_address(OUTSIDE_END, OUTSIDE_V6.into(), 64)
        .and_then(|()| lab.add_address(LAB_END, LAB_V6.into(), 64))
        .is_ok();
    for address in destinations
        .iter()
        .filter_map(|destination| destination.host.parse::<IpAddr>().ok())
    {
        let added = outside
            .add_address(OUTSIDE_END, address, host_prefix(address))
            .and_then(|()| lab.add_route(address));
        added
            .or_else(|errno| {
                if errno == Errno::EEXIST {
                    Ok(())
                } else {
                    Err(errno)
                }
            })
            .with_context(|| format!("cannot stand in for {address}"))?;
    }
    let stand_in = StandIn::bind(destinations, ipv6)?;
    setns(lab_namespace, CloneFlags::CLONE_NEWNET).context("cannot return to the lab's network")?;
    Ok(stand_in)
}

/// A routing socket. It speaks for the namespace in which it was opened.
struct Netlink(OwnedFd);

impl Netlink {
    fn open() -> Result<Self> {
        Ok(Self(socket(
            AddressFamily::Netlink,
            SockType::Raw,
            SockFlag::SOCK_CLOEXEC,
            SockProtocol::NetlinkRoute,
        )?))
    }

    fn request(&self, kind: u16, flags: i32, body: &[u8]) -> nix::Result<()> {
        let flags = (flags | libc::NLM_F_REQUEST | libc::NLM_F_ACK) as u16;
        let header = [
            &(16 + body.len() as u32).to_ne_bytes()[..],
            &kind.to_ne_bytes(),
            &flags.to_ne_bytes(),
            &[0; 8],
        ]
        .concat();
        send(
            self.0.as_raw_fd(),
            &[&header, body].concat(),
            MsgFlags::empty(),
        )?;
        let mut reply = [0; 1024];
        recv(self.0.as_raw_fd(), &mut reply, MsgFlags::empty())?;
        match i32::from_ne_bytes([reply[16], reply[17], reply[18], reply[19]]) {
            0 => Ok(()),
            negative => Err(Errno::from_raw(-negative)),
        }
    }

    fn add_pair(&self, peer_namespace: &File) -> nix::Result<()> {
        let name = attribute(libc::IFLA_IFNAME, b"eth0\0");
        let namespace = attribute(
            libc::IFLA_NET_NS_FD,
            &peer_namespace.as_raw_fd().to_ne_bytes(),
        );
        let peer = attribute(
            VETH_INFO_PEER,
            &[link(LAB_END, 0), name.clone(), namespace].concat(),
        );
        let info = [
            attribute(libc::IFLA_INFO_KIND, b"veth"),
            attribute(libc::IFLA_INFO_DATA, &peer),
        ]
        .concat();
        self.request(
            libc::RTM_NEWLINK,
            libc::NLM_F_CREATE,
            &[
                link(OUTSIDE_END, 0),
                name,
                attribute(libc::IFLA_LINKINFO, &info),
            ]
            .concat(),
        )
    }

    fn bring_up(&self, index: u32) -> nix::Result<()> {
        self.request(libc::RTM_NEWLINK, 0, &link(index, libc::IFF_UP as u32))
    }

    fn add_address(&self, index: u32, address: IpAddr, prefix: u8) -> nix::Result<()> {
        let (family, octets) = encode(address);
        let head = [
            [family, prefix, libc::IFA_F_NODAD as u8, 0],
            index.to_ne_bytes(),
        ]
        .concat();
        self.request(
            libc::RTM_NEWADDR,
            libc::NLM_F_CREATE,
            &[head, attribute(libc::IFA_LOCAL, &octets)].concat(),
        )
    }

    /// Sends one address to the stand-in.
    fn add_route(&self, address: IpAddr) -> nix::Result<()> {
        let (family, octets) = encode(address);
        let head = [
            family,
            host_prefix(address),
            0,
            0,
            libc::RT_TABLE_MAIN,
            libc::RTPROT_STATIC,
            libc::RT_SCOPE_LINK,
            libc::RTN_UNICAST,
            0,
            0,
            0,
            0,
        ];
        let body = [
            head.to_vec(),
            attribute(libc::RTA_DST, &octets),
            attribute(libc::RTA_OIF, &LAB_END.to_ne_bytes()),
        ];
        self.request(libc::RTM_NEWROUTE, libc::NLM_F_CREATE, &body.concat())
    }
}

/// A `struct ifinfomsg` that sets `flags`.
fn link(index: u32, flags: u32) -> Vec<u8> {
    [
        [0; 4],
        index.to_ne_bytes(),
        flags.to_ne_bytes(),
        flags.to_ne_bytes(),
    ]
    .concat()
}

fn attribute(kind: u16, payload: &[u8]) -> Vec<u8> {
    let mut bytes = [
        &(4 + payload.len() as u16).to_ne_bytes()[..],
        &kind.to_ne_bytes(),
        payload,
    ]
    .concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn encode(address: IpAddr) -> (u8, Vec<u8>) {
    match address {
        IpAddr::V4(address) => (libc::AF_INET as u8, address.octets().to_vec()),
        IpAddr::V6(address) => (libc::AF_INET6 as u8, address.octets().to_vec()),
    }
}

fn host_prefix(address: IpAddr) -> u8 {
    if address.is_ipv4() { 32 } else { 128 }
}
