//! A registry on loopback that has one fetched pack. It answers what `nono pull` asks, with the signed bytes.

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Pack, read_json};
use crate::http;

/// An entry of the file in which nono keeps an installed pack's signatures.
#[derive(Deserialize)]
struct Signed {
    artifact: String,
    installed_path: Option<String>,
    digest: String,
    bundle: Value,
}

/// Serves `pack` for as long as `pull`, which gets the address, runs.
pub fn serve<T>(pack: &Pack, pull: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let answers = answers(pack)
        .with_context(|| format!("the fetched pack is damaged; fetch {pack} again"))?;
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on loopback")?;
    let (address, done) = (listener.local_addr()?, AtomicBool::new(false));
    let answer = |stream: TcpStream| {
        stream.set_read_timeout(Some(Duration::from_secs(5)))?;
        let body = answers.get(&http::read(&stream, &stream)?.path);
        let (status, body) = body.map_or((404, &[][..]), |body| (200, body));
        http::send(&stream, status, "application/octet-stream", body, true)
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let streams = listener
                .incoming()
                .take_while(|_| !done.load(Ordering::Relaxed));
            streams.flatten().for_each(|stream| drop(answer(stream)));
        });
        let pulled = pull(&format!("http://{address}"));
        done.store(true, Ordering::Relaxed);
        // Wakes the listener, which then ends.
        let _ = TcpStream::connect(address);
        pulled
    })
}

/// The body for each path.
fn answers(pack: &Pack) -> Result<HashMap<String, Vec<u8>>> {
    let signed: Vec<Signed> = serde_json::from_value(read_json(&pack.file(".nono-trust.bundle"))?)?;
    let bundle = &signed.first().context("nothing in it is signed")?.bundle;
    let mut answers = HashMap::from([("/bundle".to_owned(), serde_json::to_vec(bundle)?)]);
    let mut artifacts = Vec::<Value>::new();
    for Signed {
        artifact,
        installed_path,
        digest,
        ..
    } in &signed
    {
        if artifacts
            .iter()
            .all(|known| known["filename"] != **artifact)
        {
            let path = pack.file(installed_path.as_ref().unwrap_or(artifact));
            let bytes =
                std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let url = format!("/artifacts/{}", artifacts.len());
            artifacts.push(
                json!({"filename": artifact, "sha256_digest": digest, "size_bytes": bytes.len(), "download_url": url}),
            );
            answers.insert(url, bytes);
        }
    }
    let mut provenance = pack.locked()?["provenance"]
        .as_object()
        .context("it has no provenance")?
        .clone();
    let git_ref = provenance.remove("ref").unwrap_or_default();
    provenance.insert("git_ref".into(), git_ref);
    let (key, version) = (&pack.id.key, pack.version());
    let pull = json!({
        "namespace": key.split('/').next(),
        "name": pack.id.name(),
        "version": version,
        "provenance": provenance,
        "artifacts": artifacts,
        "bundle_url": "/bundle",
        // The registry's verdict is not in the lock file. nono requires the key, and took the pack at its fetch.
        "scan_passed": true,
    });
    answers.insert(
        format!("/api/v1/packages/{key}/versions/{version}/pull"),
        serde_json::to_vec(&pull)?,
    );
    Ok(answers)
}
