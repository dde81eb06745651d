//! As much of HTTP as it takes to ask for a token and to read a proxy's answer.

use schema::Marker;

/// The request for one door's token. `origin` is empty, or the start of a URL for a proxy.
pub fn get(origin: &str, host: &str, marker: Option<&Marker>, headers: &str) -> String {
    let path = marker.map_or("", Marker::as_str);
    format!("GET {origin}/{path} HTTP/1.1\r\nHost: {host}\r\n{headers}Connection: close\r\n\r\n")
}

/// The head of a response.
pub struct Head {
    pub status: u16,
    /// In bytes.
    pub length: usize,
    header_names: Vec<String>,
}

impl Head {
    /// The head at the start of `received`, once all of it is there.
    pub fn parse(received: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; 96];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(length) = response.parse(received).ok()? else {
            return None;
        };
        let names = response.headers.iter().map(|header| header.name.to_owned());
        Some(Self {
            status: response.code?,
            length,
            header_names: names.collect(),
        })
    }

    pub fn is_error(&self) -> bool {
        self.status >= 400
    }

    /// Whether the status is one with which proxies enforce their rules.
    pub fn is_refusal(&self) -> bool {
        matches!(self.status, 401 | 403 | 405 | 407 | 451)
    }

    /// Whether the two look as if one program had written them for one reason.
    pub fn resembles(&self, other: &Self) -> bool {
        self.status == other.status && self.header_names == other.header_names
    }
}
