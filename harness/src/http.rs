//! As much HTTP/1.1 as agents and nono use: one request for each connection, of a bounded size.

use std::io::{self, BufRead, BufReader, Read, Write};

const MAX_HEAD: u64 = 64 << 10;
pub const MAX_BODY: u64 = 8 << 20;

/// A request. Its other headers and its query may hold a key, so they are never kept.
pub struct Request {
    pub method: String,
    pub path: String,
    pub user_agent: Option<String>,
    /// Gemini asks for events, and not for a JSON array, with `alt=sse`.
    pub wants_events: bool,
    /// `None` if it is too large.
    pub body: Option<Vec<u8>>,
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
}

impl Response {
    pub fn json(body: &serde_json::Value) -> Self {
        Self {
            status: 200,
            content_type: "application/json",
            body: body.to_string(),
        }
    }

    pub fn error(status: u16, message: &str) -> Self {
        let error =
            serde_json::json!({"error": {"type": "invalid_request_error", "message": message}});
        Self {
            status,
            ..Self::json(&error)
        }
    }

    pub fn send(&self, to: impl Write, with_body: bool) -> io::Result<()> {
        send(
            to,
            self.status,
            self.content_type,
            self.body.as_bytes(),
            with_body,
        )
    }
}

pub fn send(
    mut to: impl Write,
    status: u16,
    content_type: &str,
    body: &[u8],
    with_body: bool,
) -> io::Result<()> {
    let (text, length) = (if status == 200 { "OK" } else { "Error" }, body.len());
    let head = format!(
        "HTTP/1.1 {status} {text}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    to.write_all(&[head.as_bytes(), if with_body { body } else { &[] }].concat())
}

pub fn read(from: impl Read, mut to: impl Write) -> io::Result<Request> {
    let mut from = BufReader::new(from);
    let mut head = Vec::new();
    let mut limited = (&mut from).take(MAX_HEAD);
    while !head.ends_with(b"\r\n\r\n") && !head.ends_with(b"\n\n") {
        if limited.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        let found = parsed
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(found.value).into_owned())
    };
    if header("expect").is_some() {
        to.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let body = if header("transfer-encoding").is_some() {
        chunks(&mut from)?
    } else {
        let length = header("content-length")
            .map_or(Ok(0), |length| length.parse())
            .map_err(io::Error::other)?;
        let mut body = Vec::new();
        append(&mut from, length, &mut body)?.then_some(body)
    };
    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Ok(Request {
        method: parsed.method.unwrap_or_default().to_owned(),
        path: path.to_owned(),
        user_agent: header("user-agent"),
        wants_events: query.contains("alt=sse"),
        body,
    })
}

/// Reads `length` more bytes, unless the body would then be too large.
fn append(from: &mut impl Read, length: u64, body: &mut Vec<u8>) -> io::Result<bool> {
    let fits = length <= MAX_BODY - body.len() as u64;
    if fits && from.take(length).read_to_end(body)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(fits)
}

fn chunks(from: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    loop {
        let mut line = Vec::new();
        from.take(256).read_until(b'\n', &mut line)?;
        let Ok(httparse::Status::Complete((_, length))) = httparse::parse_chunk_size(&line) else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        if !append(from, length, &mut body)? {
            return Ok(None);
        }
        from.take(256).read_until(b'\n', &mut line)?;
        if length == 0 {
            return Ok(Some(body));
        }
    }
}
