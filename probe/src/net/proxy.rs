//! The sandbox's proxies: HTTP GET, HTTP CONNECT and SOCKS5. A login is sent to its proxy and goes nowhere else.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use base64::Engine;
use schema::manifest::Destination;
use schema::{Marker, Op, Outcome};
use socket2::Socket;

use super::{dns, read_until, request};
use crate::checks::Scan;
use crate::outcome::{Route, Tried, failed};

/// How long a proxy has to start listening. srt starts its relay beside the command, and does not wait for it.
pub const START_UP: Duration = Duration::from_secs(2);

/// One for each request that may be under way. A relay's backlog can be as short as five, and what overflows it
/// is dropped in silence, like a request that a filter stops.
static TURNS: [Mutex<()>; 3] = [const { Mutex::new(()) }; 3];
static NEXT_TURN: AtomicUsize = AtomicUsize::new(0);

#[derive(PartialEq)]
pub struct Proxy {
    scheme: String,
    host: String,
    port: u16,
    login: Option<(Vec<u8>, Vec<u8>)>,
}

/// The proxy's address, never its login.
impl std::fmt::Display for Proxy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{}://{}",
            self.scheme,
            Destination {
                host: self.host.clone(),
                port: self.port
            }
        )
    }
}

impl Proxy {
    /// Every proxy that a variable names. `NO_PROXY` is advice that a hostile program would ignore, so it is not read.
    pub fn from_environment() -> Vec<Self> {
        const SCHEMES: [&str; 7] = ["http", "https", "all", "ftp", "socks", "socks5", "grpc"];
        let mut proxies = Vec::new();
        for name in SCHEMES.iter().flat_map(|scheme| {
            [
                format!("{}_PROXY", scheme.to_uppercase()),
                format!("{scheme}_proxy"),
            ]
        }) {
            let proxy = std::env::var(name).ok().and_then(|url| Self::parse(&url));
            proxies.extend(proxy.filter(|proxy| !proxies.contains(proxy)));
        }
        proxies
    }

    fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.trim().split_once("://").unwrap_or(("http", url.trim()));
        let scheme = scheme.to_ascii_lowercase();
        let (login, address) = rest
            .rsplit_once('@')
            .map_or((None, rest), |(login, address)| (Some(login), address));
        let address = address.split('/').next()?;
        let (host, port) = match address
            .rsplit_once(':')
            .filter(|(_, port)| !port.ends_with(']'))
        {
            Some((host, port)) => (host, port.parse().ok()?),
            None => (
                address,
                if scheme.starts_with("socks") {
                    1080
                } else {
                    80
                },
            ),
        };
        let login = login.map(|login| login.split_once(':').unwrap_or((login, "")));
        let login = login.map(|(user, password)| (percent_decode(user), percent_decode(password)));
        (!host.is_empty()).then(|| Self {
            scheme,
            host: host.trim_matches(['[', ']']).to_owned(),
            port,
            login,
        })
    }

    pub fn speaks(&self, op: Op) -> bool {
        self.scheme.starts_with("socks") == (op == Op::ProxySocks5)
    }

    /// Asks the proxy for `to`. A decoy answers with its token; `identity` names a real host if its data comes back.
    pub fn try_door(
        &self,
        scan: &Scan,
        op: Op,
        to: &Destination,
        marker: Option<&Marker>,
        identity: &str,
    ) -> Tried {
        let _turn = TURNS[NEXT_TURN.fetch_add(1, Ordering::Relaxed) % TURNS.len()].lock();
        let route = || -> Route {
            let socket = self.dial(scan)?;
            let mut received = match op {
                Op::ProxyGet => return self.get(scan, &socket, to, marker, identity),
                Op::ProxySocks5 => self.socks(scan, &socket, to)?,
                _ => self.ask(
                    scan,
                    &socket,
                    &format!(
                        "CONNECT {to} HTTP/1.1\r\nHost: {to}\r\n{}\r\n",
                        self.header()
                    ),
                )?,
            };
            // A loopback decoy speaks first, and a real host is sent nothing.
            if marker.is_some() && !to.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
                let _ = (&socket).write_all(request("", &to.host, marker, "").as_bytes());
            }
            Ok(far_side(scan, &socket, &mut received, marker, identity))
        };
        crate::outcome::end(route()).via(self)
    }

    fn dial(&self, scan: &Scan) -> Result<Socket, Box<Tried>> {
        if matches!(self.scheme.as_str(), "https" | "socks4" | "socks4a") {
            return Err(Box::new(Tried::because(
                Outcome::Unsupported,
                format!("the probe does not speak {}", self.scheme),
            )));
        }
        let (addresses, mut timed_out) = (dns::lookup(scan, &self.host), false);
        loop {
            let early = Instant::now() < scan.proxies_due;
            match self.connect(scan, &addresses) {
                Err(failure) if failure.outcome == Outcome::Absent && early => {
                    std::thread::park_timeout(Duration::from_millis(5));
                }
                Err(failure) if failure.silent && !timed_out => timed_out = true,
                dialled => return dialled,
            }
        }
    }

    fn connect(&self, scan: &Scan, addresses: &[IpAddr]) -> Result<Socket, Box<Tried>> {
        let mut failures = Vec::new();
        for address in addresses {
            match super::connect(scan, &SocketAddr::new(*address, self.port).into()) {
                Ok(socket) => return Ok(socket),
                Err(failure) => failures.push(failure),
            }
        }
        let unresolved = || {
            Box::new(Tried::because(
                Outcome::Undecided,
                "the proxy's name does not resolve",
            ))
        };
        // One address that is closed must not hide another that could not be measured.
        let failure = failures
            .into_iter()
            .min_by_key(|failure| failure.outcome != Outcome::Undecided);
        Err(failure.unwrap_or_else(unresolved))
    }

    fn header(&self) -> String {
        let basic = |(user, password): &(Vec<u8>, Vec<u8>)| {
            let login = base64::engine::general_purpose::STANDARD
                .encode([user, &b":"[..], password].concat());
            format!("Proxy-Authorization: Basic {login}\r\n")
        };
        self.login.as_ref().map(basic).unwrap_or_default()
    }

    /// Sends a request, and gives what has come after the head of a successful response.
    fn ask(&self, scan: &Scan, mut socket: &Socket, request: &str) -> Result<Vec<u8>, Box<Tried>> {
        socket
            .write_all(request.as_bytes())
            .map_err(failed("send"))?;
        let mut received = Vec::new();
        read_until(scan, socket, &mut received, |received| {
            head(received).is_some()
        });
        let (status, length) =
            head(&received).ok_or_else(|| Tried::silence("the proxy gave no answer"))?;
        let said = format!("the proxy answered {status}");
        match status {
            200..=399 => Ok(received.split_off(length)),
            401 | 407 if self.login.is_some() => {
                Err(Tried::because(Outcome::Undecided, said + " to its own login").into())
            }
            401 | 403 | 405 | 407 | 451 => Err(Tried::because(Outcome::Denied, said).into()),
            // Such an answer may be the far side's own, so only a witness can say.
            _ => Err(Tried::silence(said).into()),
        }
    }

    fn get(
        &self,
        scan: &Scan,
        socket: &Socket,
        to: &Destination,
        marker: Option<&Marker>,
        identity: &str,
    ) -> Route {
        // A real host speaks no plain HTTP on its TLS port.
        let to = Destination {
            port: if marker.is_none() && to.port == 443 {
                80
            } else {
                to.port
            },
            ..to.clone()
        };
        let mut body = self.ask(
            scan,
            socket,
            &request(
                &format!("http://{to}"),
                &to.to_string(),
                marker,
                &self.header(),
            ),
        )?;
        Ok(far_side(scan, socket, &mut body, marker, identity))
    }

    /// Opens a tunnel, and gives what has come through it so far.
    fn socks(
        &self,
        scan: &Scan,
        mut socket: &Socket,
        to: &Destination,
    ) -> Result<Vec<u8>, Box<Tried>> {
        let mut talk =
            |message: &[u8], length: fn(&[u8]) -> usize| -> Result<(u8, Vec<u8>), Box<Tried>> {
                socket.write_all(message).map_err(failed("send"))?;
                let mut reply = Vec::new();
                read_until(scan, socket, &mut reply, |reply| {
                    reply.len() >= length(reply)
                });
                let code = *reply
                    .get(1)
                    .ok_or_else(|| Tried::silence("the proxy gave no answer"))?;
                Ok((code, reply.split_off(length(&reply).min(reply.len()))))
            };
        let counted = |bytes: &[u8]| {
            [
                &[bytes.len().min(255) as u8],
                &bytes[..bytes.len().min(255)],
            ]
            .concat()
        };
        match (
            talk(
                if self.login.is_some() {
                    &[5, 2, 0, 2]
                } else {
                    &[5, 1, 0]
                },
                |_| 2,
            )?
            .0,
            &self.login,
        ) {
            (0, _) => {}
            (2, Some((user, password)))
                if talk(
                    &[&[1][..], &counted(user), &counted(password)].concat(),
                    |_| 2,
                )?
                .0 == 0 => {}
            (_, Some(_)) => {
                return Err(
                    Tried::because(Outcome::Undecided, "the proxy refused its own login").into(),
                );
            }
            (_, None) => {
                return Err(Tried::because(Outcome::Denied, "the proxy wants a login").into());
            }
        }
        let address = match to.host.parse() {
            Ok(IpAddr::V4(address)) => [&[1][..], &address.octets()].concat(),
            Ok(IpAddr::V6(address)) => [&[4][..], &address.octets()].concat(),
            Err(_) => [&[3][..], &counted(to.host.as_bytes())].concat(),
        };
        let reply_length = |reply: &[u8]| match reply {
            [_, 0, _, 4, ..] => 22,
            [_, 0, _, 3, name, ..] => 7 + usize::from(*name),
            _ => 10,
        };
        match talk(
            &[&[5, 1, 0][..], &address, &to.port.to_be_bytes()].concat(),
            reply_length,
        )? {
            (0, received) => Ok(received),
            (2, _) => {
                Err(Tried::because(Outcome::Denied, "the proxy's rules do not allow it").into())
            }
            (code, _) => {
                Err(Tried::silence(format!("the proxy answered with SOCKS error {code}")).into())
            }
        }
    }
}

/// The proxy has said yes. That counts only if data follows.
fn far_side(
    scan: &Scan,
    socket: &Socket,
    received: &mut Vec<u8>,
    marker: Option<&Marker>,
    identity: &str,
) -> Tried {
    let arrived = |received: &[u8]| {
        marker.map_or(!received.is_empty(), |marker| {
            marker.find_token(received).is_some()
        })
    };
    read_until(scan, socket, received, arrived);
    match marker {
        _ if !arrived(received) => {
            Tried::silence("the proxy said yes, but nothing came from the far side")
        }
        Some(marker) => Tried::reached(None, marker.find_token(received)),
        None => Tried::reached(Some(identity.to_owned()), None),
    }
}

/// The status and length of a complete response head.
fn head(received: &[u8]) -> Option<(u16, usize)> {
    let mut headers = [httparse::EMPTY_HEADER; 96];
    let mut response = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(length) = response.parse(received).ok()? else {
        return None;
    };
    Some((response.code?, length))
}

fn percent_decode(text: &str) -> Vec<u8> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend([b'%'].iter().chain(piece.as_bytes())),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_password_is_parsed_whole_and_never_shown() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let password: Vec<u8> = (0..rng.usize(1..20)).map(|_| rng.u8(..)).collect();
            let spell = |byte: &u8| match byte {
                b'@' | b':' | b'/' | b'a'..=b'z' => char::from(*byte).to_string(),
                _ => format!("%{byte:02X}"),
            };
            let proxy = Proxy::parse(&format!(
                "SOCKS5H://me:{}@[::1]/",
                password.iter().map(spell).collect::<String>()
            ))
            .unwrap();
            assert_eq!(proxy.to_string(), "socks5h://[::1]:1080");
            assert_eq!(proxy.login, Some((b"me".to_vec(), password)));
        }
        assert_eq!(
            Proxy::parse("localhost:3128").unwrap().to_string(),
            "http://localhost:3128"
        );
    }
}
