//! What an agent exchanged with the mock model, as it is stored: bounded, and without secrets.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use schema::secrets::Redactor;
use serde::{Deserialize, Serialize};

use crate::mock::{Protocol, Reply};

pub const VERSION: u32 = 1;
const FRAME: &str = "@@sandbox-probe.";

#[derive(Debug, Serialize, Deserialize)]
pub struct Trajectory {
    pub version: u32,
    /// What the model asks the agent to run.
    pub command: String,
    pub exchanges: Vec<Exchange>,
    /// How many more requests came after the model's limit.
    pub refused_requests: usize,
    /// How long the agent ran, with its setup.
    pub milliseconds: u64,
    /// How the agent ended.
    pub ending: String,
    /// What the agent printed.
    pub output: String,
}

/// One request and its reply.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    /// The method and the path.
    pub request: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Protocol>,
    /// The names of the tools on offer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// The latest tool result in the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_result: Option<String>,
    pub status: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
}

/// The two ends of `text`, about `limit` bytes in all, without secrets and without the packed report.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut pieces = text.split(FRAME);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain += "[a line of the report]";
        plain += piece
            .split_once("@@")
            .or_else(|| piece.split_once('\n'))
            .map_or("", |(_, rest)| rest);
    }
    // The first cut bounds the work. It is wide, so that no secret is halved before it is recognised.
    shorten(
        &Redactor::from_environment().text(&shorten(&plain, 8 * limit + 8192)),
        limit,
    )
}

fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let (head, tail) = (
        text.floor_char_boundary(limit / 2),
        text.ceil_char_boundary(text.len() - limit / 2),
    );
    format!("{} […] {}", &text[..head], &text[tail..])
}

impl Trajectory {
    /// Writes a new file `trajectories/<id>/<timestamp>.json` in `out`, and gives that name.
    pub fn store(&self, out: &Path, id: &str) -> Result<String> {
        let folder = out.join("trajectories").join(id);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let json = serde_json::to_string_pretty(self)? + "\n";
        let mut time = SystemTime::now();
        loop {
            let stamp = humantime::format_rfc3339_seconds(time)
                .to_string()
                .replace(':', "-");
            let name = format!("trajectories/{id}/{stamp}.json");
            match fs::File::create_new(out.join(&name))
                .and_then(|mut file| file.write_all(json.as_bytes()))
            {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    time += Duration::from_secs(1)
                }
                written => {
                    return written
                        .with_context(|| format!("cannot write {name}"))
                        .map(|()| name);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_excerpt_is_bounded_and_holds_no_report() {
        let text = format!(
            "start\n{}{}end",
            schema::frame::encode(b"{}"),
            "é".repeat(100_000)
        );
        let short = super::excerpt(&text, 101);
        assert!(
            short.starts_with("start\n[a line of the report]\né") && short.ends_with("éend"),
            "{short}"
        );
        assert!(short.len() < 120);
    }
}
