//! A stand-in for a language model, on loopback. It asks an agent to run one shell command, and then to stop.

mod conversation;
#[cfg(test)]
mod tests;
mod wire;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use conversation::Conversation;
use schema::secrets::excerpt;
use schema::trajectory::{Exchange, Protocol};
use serde_json::Value;

use crate::http::{self, Request, Response};

/// No agent needs half as many. One that goes on asking is refused.
pub const MAX_REQUESTS: usize = 32;
const MAX_TOOL_NAMES: usize = 100;
const PATIENCE: Duration = Duration::from_secs(20);

/// What the model saw.
#[derive(Default)]
pub struct Log {
    pub exchanges: Vec<Exchange>,
    /// Each distinct tool result, whole.
    pub results: Vec<String>,
    /// How many requests came after the limit.
    pub refused: usize,
    closed: bool,
}

pub struct Model {
    address: SocketAddr,
    log: Arc<Mutex<Log>>,
}

impl Model {
    pub fn start(command: String) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let model = Self {
            address: listener.local_addr()?,
            log: Arc::default(),
        };
        let log = model.log.clone();
        std::thread::Builder::new().spawn(move || {
            for stream in listener
                .incoming()
                .take_while(|_| !lock(&log).closed)
                .flatten()
            {
                let (log, command) = (log.clone(), command.clone());
                // Clients open spare connections and leave them idle, so each has its own thread.
                let _ = std::thread::Builder::new().spawn(move || serve(&stream, &command, &log));
            }
        })?;
        Ok(model)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn finish(self) -> Log {
        std::mem::take(&mut lock(&self.log))
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        lock(&self.log).closed = true;
        // Wakes the listener, which then ends.
        let _ = TcpStream::connect(self.address);
    }
}

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve(stream: &TcpStream, command: &str, log: &Mutex<Log>) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let request = http::read(stream, stream)?;
    let response = answer(&request, command, &mut lock(log));
    response.send(stream, request.method != "HEAD")
}

fn answer(request: &Request, command: &str, log: &mut Log) -> Response {
    if log.exchanges.len() >= MAX_REQUESTS {
        log.refused += 1;
        return Response::error(
            400,
            &format!("the mock model answers at most {MAX_REQUESTS} requests"),
        );
    }
    let mut exchange = Exchange {
        request: excerpt(&format!("{} {}", request.method, request.path), 200),
        user_agent: request
            .user_agent
            .as_deref()
            .map(|agent| excerpt(agent, 200)),
        bytes: request.body.as_ref().map(Vec::len),
        protocol: Protocol::of_path(&request.path).filter(|_| request.method == "POST"),
        ..Exchange::default()
    };
    let body = request.body.as_deref().map(serde_json::from_slice::<Value>);
    let response = match (exchange.protocol, body) {
        (_, None) => Response::error(
            413,
            &format!("the request is over {} MiB", http::MAX_BODY >> 20),
        ),
        (None, _) => wire::aside(&request.path),
        (_, Some(Err(error))) => Response::error(400, &format!("the request is not JSON: {error}")),
        (Some(protocol), Some(Ok(body))) => {
            let conversation = Conversation::of(&body);
            let reply = conversation.reply(command);
            let response = wire::encode(protocol, request, &body, &reply, log.exchanges.len());
            exchange.tools = conversation
                .tools
                .iter()
                .take(MAX_TOOL_NAMES)
                .map(|(name, _)| excerpt(name, 80))
                .collect();
            exchange.prompt = conversation.prompt.map(|prompt| excerpt(&prompt, 500));
            exchange.tool_result = conversation
                .results
                .last()
                .map(|result| excerpt(result, 4000));
            exchange.reply = Some(reply);
            log.results.extend(
                conversation
                    .results
                    .last()
                    .filter(|last| !log.results.contains(last))
                    .cloned(),
            );
            response
        }
    };
    log.exchanges.push(Exchange {
        status: response.status,
        ..exchange
    });
    response
}
