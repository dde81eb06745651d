//! Where a proxy is, read from its URL, and the connection to it.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;
use schema::Outcome;
use schema::manifest::Destination;

use crate::deadline::Deadline;
use crate::net::dns;
use crate::net::stream::Stream;
use crate::outcome::{Route, Tried};

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Scheme {
    Http,
    Https,
    Socks,
    Socks4,
    Socks4a,
    Socks5,
    Socks5h,
}

impl Scheme {
    pub fn is_socks(self) -> bool {
        !matches!(self, Self::Http | Self::Https)
    }

    pub fn is_supported(self) -> bool {
        !matches!(self, Self::Https | Self::Socks4 | Self::Socks4a)
    }
}

#[derive(PartialEq)]
pub struct Login {
    pub user: Vec<u8>,
    pub password: Vec<u8>,
}

#[derive(PartialEq)]
pub struct Endpoint {
    pub scheme: Scheme,
    pub login: Option<Login>,
    address: Destination,
    /// Until then, a proxy that is not there may still be starting.
    due: Instant,
}

/// The proxy's address, never its login.
impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}", self.scheme, self.address)
    }
}

/// Whether `url` can be taken apart, so that it is known which part of it is a secret.
pub fn is_proxy_url(url: &str) -> bool {
    Endpoint::parse(url, Instant::now()).is_some()
}

impl Endpoint {
    /// It is more lenient than a URL parser, as people leave `@` and `/` in passwords unescaped.
    pub fn parse(url: &str, due: Instant) -> Option<Self> {
        let url = url.trim();
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        let scheme: Scheme = scheme.parse().ok()?;
        let (login, rest) = match rest.rsplit_once('@') {
            Some((login, rest)) => (Some(parse_login(login)), rest),
            None => (None, rest),
        };
        let default_port = if scheme.is_socks() { 1080 } else { 80 };
        Some(Self {
            scheme,
            login,
            address: parse_address(rest.split('/').next()?, default_port)?,
            due,
        })
    }

    /// Connects, and gives a proxy that is slow to start or to accept a second chance.
    pub fn dial(&self, deadline: Deadline) -> Route<Stream> {
        let addresses = dns::lookup(deadline, &self.address.host);
        let mut timed_out = false;
        loop {
            let early = Instant::now() < self.due;
            match self.connect(deadline, &addresses) {
                Err(failure) if failure.outcome == Outcome::Absent && early => {
                    std::thread::park_timeout(Duration::from_millis(5));
                }
                Err(failure) if failure.silent && !timed_out => timed_out = true,
                dialled => return dialled,
            }
        }
    }

    fn connect(&self, deadline: Deadline, addresses: &[IpAddr]) -> Route<Stream> {
        let mut failures = Vec::new();
        for ip in addresses {
            match Stream::connect(deadline, &SocketAddr::new(*ip, self.address.port).into()) {
                Ok(stream) => return Ok(stream),
                Err(failure) => failures.push(failure),
            }
        }
        // One address that is closed must not hide another that could not be measured.
        failures.sort_by_key(|failure| (failure.outcome != Outcome::Undecided, failure.silent));
        match failures.into_iter().next() {
            Some(failure) => Err(failure),
            None => Err(Tried::undecided("the proxy's name does not resolve").into()),
        }
    }
}

fn parse_login(login: &str) -> Login {
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    Login {
        user: percent_decode_str(user).collect(),
        password: percent_decode_str(password).collect(),
    }
}

fn parse_address(address: &str, default_port: u16) -> Option<Destination> {
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, port.parse().ok()?),
        _ => (address, default_port),
    };
    let host = host.trim_matches(['[', ']']);
    let is_name = !host.is_empty() && host.bytes().all(is_name_byte);
    if !is_name && host.parse::<IpAddr>().is_err() {
        return None;
    }
    Some(Destination {
        host: host.to_owned(),
        port,
    })
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_password_is_parsed_whole_and_never_shown() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let password: Vec<u8> = (0..rng.usize(1..20)).map(|_| rng.u8(..)).collect();
            let mut spelled = String::new();
            for byte in &password {
                match byte {
                    b'@' | b':' | b'/' | b'a'..=b'z' => spelled.push(char::from(*byte)),
                    _ => spelled.push_str(&format!("%{byte:02X}")),
                }
            }

            let url = format!("SOCKS5H://me:{spelled}@[::1]/");
            let endpoint = Endpoint::parse(&url, Instant::now()).unwrap();

            assert_eq!(endpoint.to_string(), "socks5h://[::1]:1080");
            assert_eq!(endpoint.login.unwrap().password, password);
        }
    }

    #[test]
    fn a_url_needs_a_known_scheme_a_host_and_a_numeric_port() {
        for (url, shown) in [
            ("localhost:3128", Some("http://localhost:3128")),
            ("http://me:12/secret@proxy", Some("http://proxy:80")),
            ("http://me:secret", None),
            ("http://me:secret:3128", None),
            ("me:se://cret@proxy", None),
            ("http://proxy:99999", None),
            ("http://:3128", None),
        ] {
            let endpoint = Endpoint::parse(url, Instant::now());
            assert_eq!(endpoint.map(|found| found.to_string()).as_deref(), shown);
        }
    }
}
