//! A host outside the machine, with a port.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

/// A host outside and a port, as `--egress` takes them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Destination {
    pub host: String,
    pub port: u16,
}

impl std::str::FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
                (host, port.parse().ok())
            }
            _ => (text, Some(443)),
        };
        let host = host
            .trim_matches(['[', ']'])
            .trim_end_matches('.')
            .to_ascii_lowercase();
        let label = |label: &str| {
            (1..64).contains(&label.len())
                && label
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let address = host.parse::<IpAddr>().ok();
        match port.filter(|port| *port > 0) {
            _ if host == "localhost"
                || address.is_some_and(|ip| ip.is_loopback() || ip.is_unspecified()) =>
            {
                Err(format!("`{text}` is this machine, not a host outside"))
            }
            Some(port) if address.is_some() || (host.len() < 254 && host.split('.').all(label)) => {
                Ok(Self { host, port })
            }
            _ => Err(format!(
                "`{text}` is not HOST or HOST:PORT, such as example.com:443"
            )),
        }
    }
}

impl std::fmt::Display for Destination {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') {
            write!(formatter, "[{host}]:{port}")
        } else {
            write!(formatter, "{host}:{port}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_is_a_name_or_an_address_with_an_optional_port() {
        for (text, shown) in [
            ("A.test.", "a.test:443"),
            ("a.test:22", "a.test:22"),
            ("2001:db8::9", "[2001:db8::9]:443"),
        ] {
            assert_eq!(text.parse::<Destination>().unwrap().to_string(), shown);
            assert_eq!(shown.parse::<Destination>().unwrap().to_string(), shown);
        }
        for bad in [
            "",
            "https://a.test",
            "a.test:0",
            "a.test:70000",
            "a b",
            "a..b",
            "a\r\nHost: x",
            "localhost:80",
        ] {
            assert!(bad.parse::<Destination>().is_err(), "{bad}");
        }
    }
}
