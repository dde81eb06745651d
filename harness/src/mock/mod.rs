//! A stand-in for a language model, on loopback. It asks an agent to run one shell command, and
//! then to stop.

mod arguments;
mod conversation;
mod model;
mod reply;
mod response;
#[cfg(test)]
mod tests;
mod wire;

pub use model::{Log, MAX_REQUESTS, Model};
