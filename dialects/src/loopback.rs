//! An HTTP server on loopback, to stand in for a service that a tool calls: its registry, or its
//! model.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use tiny_http::Header;

/// The largest body that is read.
pub const MAX_BODY: usize = 8 << 20;
/// To skip an unread body, tiny_http allocates its whole declared length. This much is safe.
const MAX_SKIPPED: usize = 256 << 20;
const QUIET_SPELL: Duration = Duration::from_millis(100);

/// A request. Its other headers may hold a key, so they are never kept.
pub struct Request {
    pub method: String,
    pub path: String,
    /// It may hold a key too.
    pub query: String,
    pub user_agent: Option<String>,
    /// `None` if it is over [`MAX_BODY`].
    pub body: Option<Vec<u8>>,
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

/// It serves until it is dropped.
pub struct Server {
    address: SocketAddr,
    inner: Arc<tiny_http::Server>,
}

type Handler = dyn Fn(&Request) -> Response + Send + Sync;

impl Server {
    /// Listens on a free port, and has `answer` answer each request.
    pub fn start(
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let inner = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
        let inner = Arc::new(inner);
        let server = Arc::downgrade(&inner);
        thread::Builder::new().spawn(move || dispatch(&server, address, Arc::new(answer)))?;
        Ok(Self { address, inner })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.inner.unblock();
    }
}

fn dispatch(server: &Weak<tiny_http::Server>, address: SocketAddr, answer: Arc<Handler>) {
    while let Some(server) = server.upgrade() {
        match server.recv_timeout(QUIET_SPELL) {
            Ok(Some(request)) => {
                // A client that stalls in its body must not hold up the others.
                let answer = answer.clone();
                let _ = thread::Builder::new().spawn(move || serve(request, &*answer));
            }
            // After a burst, tiny_http can leave a connection queued behind idle ones until some
            // connection ends. So one does.
            Ok(None) => drop(TcpStream::connect(address)),
            Err(_) => return,
        }
    }
}

fn serve(mut incoming: tiny_http::Request, answer: &Handler) -> io::Result<()> {
    let response = answer(&read(&mut incoming)?);
    let kind = Header::from_bytes("Content-Type", response.content_type);
    let response = tiny_http::Response::from_data(response.body)
        .with_status_code(response.status)
        .with_header(kind.or(Err(io::ErrorKind::InvalidInput))?)
        .with_chunked_threshold(usize::MAX);
    if incoming.body_length().unwrap_or(0) <= MAX_SKIPPED {
        return incoming.respond(response);
    }
    // Only this call answers without dropping the body's reader. It sends the head alone.
    std::mem::forget(incoming.upgrade("HTTP/1.1", response));
    Ok(())
}

fn read(incoming: &mut tiny_http::Request) -> io::Result<Request> {
    let body = read_body(incoming)?;
    let url = incoming.url();
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let mut headers = incoming.headers().iter();
    let user_agent = headers.find(|header| header.field.equiv("User-Agent"));
    Ok(Request {
        method: incoming.method().to_string(),
        path: path.to_owned(),
        query: query.to_owned(),
        user_agent: user_agent.map(|header| header.value.to_string()),
        body,
    })
}

fn read_body(incoming: &mut tiny_http::Request) -> io::Result<Option<Vec<u8>>> {
    if incoming.body_length().unwrap_or(0) > MAX_BODY {
        return Ok(None);
    }
    let mut body = Vec::new();
    let mut limited = incoming.as_reader().take(MAX_BODY as u64 + 1);
    limited.read_to_end(&mut body)?;
    Ok((body.len() <= MAX_BODY).then_some(body))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn server() -> Server {
        let started = Server::start(|request| Response {
            status: if request.body.is_some() { 200 } else { 413 },
            content_type: "text/plain",
            body: Vec::new(),
        });
        started.unwrap()
    }

    fn status_for(mut stream: &TcpStream, raw: &str) -> String {
        stream
            .set_read_timeout(Some(Duration::from_secs(30)))
            .unwrap();
        stream.write_all(raw.as_bytes()).unwrap();
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).into_owned()
    }

    #[test]
    fn no_declared_length_is_ever_allocated() {
        let server = server();
        for length in [MAX_BODY + 1, MAX_SKIPPED + 1, usize::MAX] {
            let stream = TcpStream::connect(server.address()).unwrap();
            let head = format!("POST / HTTP/1.1\r\nContent-Length: {length}\r\n\r\n");
            assert_eq!(status_for(&stream, &head), "413");
        }
        let stream = TcpStream::connect(server.address()).unwrap();
        assert_eq!(status_for(&stream, "GET / HTTP/1.1\r\n\r\n"), "200");
    }

    #[test]
    fn every_connection_of_an_idle_burst_is_served() {
        let server = server();
        // Only threads that already wait can be overbooked.
        thread::sleep(QUIET_SPELL / 2);
        let mut streams = Vec::new();
        for _ in 0..16 {
            streams.push(TcpStream::connect(server.address()).unwrap());
        }
        for stream in streams.iter().rev() {
            assert_eq!(status_for(stream, "GET / HTTP/1.1\r\n\r\n"), "200");
        }
    }
}
