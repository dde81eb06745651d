//! A registry on loopback that has one fetched pack. It answers what `nono pull` asks, with the
//! signed bytes.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::cache::Pack;
use super::error::Error;
use super::files;
use crate::loopback::{Response, Server};

/// The body for each path.
type Answers = HashMap<String, Vec<u8>>;

/// An entry of the file in which nono keeps an installed pack's signatures.
#[derive(Deserialize)]
struct Signed {
    artifact: String,
    installed_path: Option<String>,
    digest: String,
    bundle: Value,
}

/// Serves `pack` for as long as `pull`, which gets the address, runs.
pub fn serve(pack: &Pack, pull: impl FnOnce(&str) -> Result<(), Error>) -> Result<(), Error> {
    let answers = answers(pack)?;
    let server = Server::start(move |request| {
        let body = answers.get(&request.path);
        Response {
            status: if body.is_some() { 200 } else { 404 },
            content_type: "application/octet-stream",
            body: body.cloned().unwrap_or_default(),
        }
    });
    let server = server.map_err(Error::Listen)?;
    pull(&server.url())
}

fn answers(pack: &Pack) -> Result<Answers, Error> {
    let signatures = files::read_json(&pack.file(".nono-trust.bundle"));
    let signatures = signatures.map_err(|cause| damaged(pack, cause))?;
    let signed = Vec::<Signed>::deserialize(signatures).map_err(|cause| damaged(pack, cause))?;
    let Some(first) = signed.first() else {
        return Err(damaged(pack, "nothing in it is signed"));
    };
    let mut answers = Answers::from([("/bundle".into(), first.bundle.to_string().into())]);
    let artifacts = add_artifacts(pack, &signed, &mut answers)?;
    let pull = json!({
        "namespace": pack.id.namespace(),
        "name": pack.id.name(),
        "version": pack.version(),
        "provenance": provenance(pack)?,
        "artifacts": artifacts,
        "bundle_url": "/bundle",
        // The registry's verdict is not in the lock file. nono requires the key, and took the pack
        // at its fetch.
        "scan_passed": true,
    });
    let key = &pack.id.key;
    let path = format!("/api/v1/packages/{key}/versions/{}/pull", pack.version());
    answers.insert(path, pull.to_string().into());
    Ok(answers)
}

/// Adds each signed file to `answers`, and gives the list of them.
fn add_artifacts(
    pack: &Pack,
    signed: &[Signed],
    answers: &mut Answers,
) -> Result<Vec<Value>, Error> {
    let mut artifacts = Vec::<Value>::new();
    for entry in signed {
        let name = &entry.artifact;
        if artifacts.iter().any(|known| known["filename"] == **name) {
            continue;
        }
        let path = pack.file(entry.installed_path.as_ref().unwrap_or(name));
        let bytes = std::fs::read(&path)
            .map_err(|cause| damaged(pack, Error::file("read", &path)(cause)))?;
        let url = format!("/artifacts/{}", artifacts.len());
        artifacts.push(json!({
            "filename": name,
            "sha256_digest": entry.digest,
            "size_bytes": bytes.len(),
            "download_url": url,
        }));
        answers.insert(url, bytes);
    }
    Ok(artifacts)
}

/// The lock file's record of where the pack was built, as the registry spells it.
fn provenance(pack: &Pack) -> Result<Value, Error> {
    let locked = pack.locked().map_err(|cause| damaged(pack, cause))?;
    let Some(mut provenance) = locked["provenance"].as_object().cloned() else {
        return Err(damaged(pack, "it has no provenance"));
    };
    let git_ref = provenance.remove("ref").unwrap_or_default();
    provenance.insert("git_ref".into(), git_ref);
    Ok(provenance.into())
}

fn damaged(pack: &Pack, cause: impl ToString) -> Error {
    Error::Damaged {
        id: pack.id.clone(),
        cause: cause.to_string(),
    }
}
