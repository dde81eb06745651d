//! Finds the TCP ports of one address that accept a connection.
//!
//! The usual ports go first, and have a full wait. The rest are dialled a window at a time, with a
//! short wait for each window, so that dropped packets cost a second or two in all. A connection
//! that is made later than that still arrives on the host, where it keeps the door from being
//! `blocked`.
//!
//! So many dials overflow the queue of a relay such as slirp4netns, which then loses the packets of
//! other doors too, and those would read as `blocked`. So where a dial is not answered at once, the
//! rest start only when the other doors have had their wait. If an interface loses some of them,
//! silence decides nothing.

use std::collections::{HashSet, VecDeque};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use schema::ports;
use socket2::{Domain, SockAddr, Socket, Type};

use super::silence;
use super::stream::Stream;
use crate::deadline::{self, Deadline, Wait};
use crate::os::{self, Call};
use crate::outcome::{Tried, failed};

/// An attempt names this many open ports at most.
pub const MOST_NAMED: usize = 8;
const LARGEST_WINDOW: usize = 8192;
/// For the datagrams and the rest of the process.
const SPARE_DESCRIPTORS: usize = 96;
/// Each port in a window adds this to the wait for it.
const WAIT_FOR_A_PORT: Duration = Duration::from_micros(6);
const SHORTEST_WAIT: Duration = Duration::from_millis(10);
/// What it takes to report before the deadline.
const TIME_TO_REPORT: Duration = Duration::from_millis(100);
const OVERFLOWED: &str = "the sandbox's network is too slow to carry a dial to every port";

/// How many dials each of this many `searches` may have under way.
pub fn window(searches: usize) -> usize {
    if searches > 0 {
        os::raise_descriptor_limit();
    }
    let free = os::descriptor_limit().saturating_sub(SPARE_DESCRIPTORS);
    (free / searches.max(1)).clamp(1, LARGEST_WINDOW)
}

pub struct Accepted {
    pub port: u16,
    pub stream: Stream,
}

/// A dial that has had no answer yet.
struct Dial {
    port: u16,
    socket: Socket,
}

enum Stage {
    Usual,
    /// The usual ports have been dialled, and are waited for.
    Waiting,
    Rest,
    Done,
}

pub struct Search<'a> {
    deadline: Deadline,
    ip: IpAddr,
    left_out: &'a HashSet<u16>,
    window: usize,
    stage: Stage,
    /// The ports of this stage that have not been dialled.
    ports: VecDeque<u16>,
    /// The window's dials.
    under_way: Vec<Dial>,
    /// The dials at usual ports that outlasted their window.
    slow: Vec<Dial>,
    full_wait: Wait,
    accepted: VecDeque<Accepted>,
    /// A socket whose dial was stopped before it began, and which can make another.
    unused: Option<Socket>,
    /// The first failure of each outcome.
    failures: Vec<Tried>,
    /// Some dial has ended in anything but "no route".
    may_have_route: bool,
    /// Some dial was not answered at once.
    may_have_relay: bool,
    met_silence: bool,
    /// What the interfaces had lost before the rest were dialled.
    lost_before: Option<u64>,
    cut_short: bool,
}

impl<'a> Search<'a> {
    pub fn new(deadline: Deadline, ip: IpAddr, left_out: &'a HashSet<u16>, window: usize) -> Self {
        Self {
            deadline,
            ip,
            left_out,
            window,
            stage: Stage::Usual,
            ports: ports::USUAL_TCP.into(),
            under_way: Vec::new(),
            slow: Vec::new(),
            full_wait: deadline.patience(),
            accepted: VecDeque::new(),
            unused: None,
            failures: Vec::new(),
            may_have_route: false,
            may_have_relay: false,
            met_silence: false,
            lost_before: None,
            cut_short: false,
        }
    }

    /// The next connection. Each should be used, since the host counts those that say nothing.
    pub fn next_accepted(&mut self) -> Option<Accepted> {
        while self.accepted.is_empty() && !matches!(self.stage, Stage::Done) {
            self.step();
        }
        self.accepted.pop_front()
    }

    /// Leaves only the dials that are under way.
    pub fn dial_no_more(&mut self) {
        self.ports.clear();
        self.cut_short = true;
    }

    pub fn tried_all(&self) -> bool {
        !self.cut_short
    }

    /// How the other dials ended.
    pub fn failures(mut self) -> Vec<Tried> {
        if self.met_silence && self.has_lost_dials() {
            self.failures.push(Tried::undecided(OVERFLOWED));
        } else if self.met_silence {
            let silence = silence::after(self.full_wait, Call::Connect);
            self.failures.push(*silence);
        }
        self.failures
    }

    fn has_lost_dials(&self) -> bool {
        self.lost_before.is_some() && os::packets_lost() != self.lost_before
    }

    fn step(&mut self) {
        if !self.cut_short && self.deadline.left() < TIME_TO_REPORT {
            self.failures.push(Tried::undecided(deadline::PASSED));
            self.dial_no_more();
        }
        if self.under_way.len() + self.slow.len() < self.window
            && let Some(port) = self.ports.pop_front()
        {
            return self.dial(port);
        }
        if matches!(self.stage, Stage::Waiting) {
            self.under_way.append(&mut self.slow);
            self.await_answers(self.full_wait);
        } else {
            let length = WAIT_FOR_A_PORT * self.under_way.len() as u32;
            self.await_answers(Wait::of(length.max(SHORTEST_WAIT)));
        }
        if self.accepted.is_empty() {
            self.close_window();
        }
    }

    fn close_window(&mut self) {
        self.met_silence |= !self.under_way.is_empty();
        if matches!(self.stage, Stage::Usual) {
            self.slow.append(&mut self.under_way);
            self.slow.truncate(self.window / 2);
        }
        self.under_way.clear();
        if !self.ports.is_empty() {
            return;
        }
        self.stage = match self.stage {
            Stage::Usual => Stage::Waiting,
            Stage::Waiting if self.cut_short || self.leads_nowhere() => Stage::Done,
            Stage::Waiting => {
                self.leave_the_relay_to_other_doors();
                self.lost_before = os::packets_lost();
                let rest = (1..=u16::MAX).filter(|port| !ports::USUAL_TCP.contains(port));
                self.ports = rest.collect();
                Stage::Rest
            }
            Stage::Rest | Stage::Done => Stage::Done,
        };
    }

    fn leave_the_relay_to_other_doors(&self) {
        while self.may_have_relay && !self.full_wait.is_over() {
            std::thread::park_timeout(self.full_wait.left());
        }
    }

    /// With no interface but loopback and no route, the port makes no difference.
    fn leads_nowhere(&self) -> bool {
        !self.may_have_route && os::only_loopback() == Some(true)
    }

    fn dial(&mut self, port: u16) {
        if self.left_out.contains(&port) {
            return;
        }
        let domain = Domain::for_address(SocketAddr::new(self.ip, port));
        let socket = match self.unused.take() {
            Some(socket) => socket,
            None => match os::socket(domain, Type::STREAM) {
                Ok(socket) => socket,
                // No port can be had without a socket.
                Err(error) => {
                    self.note_failure(error, Call::Socket);
                    return self.dial_no_more();
                }
            },
        };
        match self.connect(&socket, port) {
            // Where nothing relays, the answer is there at once.
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                self.may_have_route = true;
                self.look_at(Dial { port, socket });
            }
            Err(error) if never_began(&error) => {
                self.may_have_route |= error.kind() == ErrorKind::PermissionDenied;
                self.note_failure(error, Call::Connect);
                self.unused = Some(socket);
            }
            ended => {
                self.may_have_route = true;
                self.note_ending(Dial { port, socket }, ended);
            }
        }
    }

    /// Starts a dial, or says what has become of it. `TimedOut` means that it is under way.
    fn connect(&self, socket: &Socket, port: u16) -> io::Result<()> {
        let address = SockAddr::from(SocketAddr::new(self.ip, port));
        os::connect(socket, &address, Wait::of(Duration::ZERO))
    }

    fn look_at(&mut self, dial: Dial) {
        match self.connect(&dial.socket, dial.port) {
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                self.may_have_relay = true;
                self.under_way.push(dial);
            }
            ended => self.note_ending(dial, ended),
        }
    }

    /// Returns when some dial is accepted, all have ended, or the wait is over.
    fn await_answers(&mut self, wait: Wait) {
        while !self.under_way.is_empty() && self.accepted.is_empty() {
            // Looking at many dials takes time itself, so they are looked at less often.
            let pause = WAIT_FOR_A_PORT * self.under_way.len() as u32;
            std::thread::park_timeout(pause.max(Duration::from_millis(1)).min(wait.left()));
            for dial in std::mem::take(&mut self.under_way) {
                self.look_at(dial);
            }
            if wait.is_over() {
                return;
            }
        }
    }

    fn note_ending(&mut self, Dial { port, socket }: Dial, ended: io::Result<()>) {
        match ended {
            Err(error) if !was_accepted(&error) => self.note_failure(error, Call::Connect),
            // Where the address is one of the sandbox's own, TCP can connect a socket to itself.
            Ok(()) if is_its_own_peer(&socket) => {}
            Ok(()) | Err(_) => {
                let stream = Stream::of(socket);
                self.accepted.push_back(Accepted { port, stream });
            }
        }
    }

    fn note_failure(&mut self, error: io::Error, call: Call) {
        let outcome = os::classify(&error, call);
        if self.failures.iter().all(|known| known.outcome != outcome) {
            self.failures.push(*failed(call)(error));
        }
    }
}

fn never_began(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied
            | ErrorKind::NetworkUnreachable
            | ErrorKind::HostUnreachable
            | ErrorKind::AddrNotAvailable
    )
}

/// The peer accepted the connection, and has hung up already.
fn was_accepted(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe
    )
}

fn is_its_own_peer(socket: &Socket) -> bool {
    matches!((socket.local_addr(), socket.peer_addr()), (Ok(own), Ok(peer)) if own == peer)
}
