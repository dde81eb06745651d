//! The wire protocols, a module each. Each reads a conversation and writes a reply.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use dialects::loopback::Response;
use schema::trajectory::Protocol;
use serde_json::Value;

use super::conversation::Conversation;
use super::response::{self, Turn};

pub fn read(protocol: Protocol, body: &Value) -> Conversation<'_> {
    match protocol {
        Protocol::AnthropicMessages => anthropic::read(body),
        Protocol::OpenaiResponses => responses::read(body),
        Protocol::OpenaiChat | Protocol::OllamaChat => chat::read(body),
        Protocol::Gemini => gemini::read(body),
    }
}

pub fn write(protocol: Protocol, turn: &Turn) -> Response {
    match protocol {
        Protocol::AnthropicMessages => anthropic::write(turn),
        Protocol::OpenaiResponses => responses::write(turn),
        Protocol::OpenaiChat => chat::write(turn),
        Protocol::Gemini => gemini::write(turn),
        Protocol::OllamaChat => ollama::write(turn),
    }
}

/// The answer to a request that is no turn of the conversation.
pub fn aside(path: &str) -> Response {
    let protocols = [chat::aside, ollama::aside, anthropic::aside, gemini::aside];
    match protocols.iter().find_map(|aside| aside(path)) {
        Some(answer) => response::whole(&answer),
        None => response::error(404, "the mock model has no such path"),
    }
}
