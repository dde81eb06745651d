//! Names a container image exactly, since its tag can move while the tool that starts it does not.

use std::io;
use std::process::{Command, Stdio};

use crate::program;

const LISTING: &str = "{{.Repository}}:{{.Tag}} {{.Digest}} {{.ID}}";

/// Why an image has no digest.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("docker is not installed")]
    NotInstalled,
    #[error("cannot start docker: {0}")]
    Start(io::Error),
    /// What it said.
    #[error("{0}")]
    Failed(String),
    #[error("Docker has no such image")]
    Absent,
    #[error("Docker has several images of such a name")]
    Ambiguous,
}

/// One line of the listing.
struct Listed<'a> {
    name: &'a str,
    digest: &'a str,
    id: &'a str,
}

/// `NAME@DIGEST` for the one image whose name is `image`, or ends in it.
pub fn with_digest(image: &str) -> Result<String, Error> {
    let output = Command::new(program::find("docker").ok_or(Error::NotInstalled)?)
        .args(["image", "ls", "--digests", "--no-trunc"])
        .args(["--format", LISTING])
        .stdin(Stdio::null())
        .output()
        .map_err(Error::Start)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Failed(said.trim().to_owned()));
    }
    find(&String::from_utf8_lossy(&output.stdout), image)
}

fn find(listing: &str, image: &str) -> Result<String, Error> {
    let mut found = Vec::new();
    for line in listing.lines() {
        let words: Vec<_> = line.split(' ').collect();
        if let [name, digest, id] = words[..]
            && (name == image || name.ends_with(&format!("/{image}")))
        {
            found.push(Listed { name, digest, id });
        }
    }
    let Listed { name, digest, id } = found.first().ok_or(Error::Absent)?;
    if found.iter().any(|other| other.id != *id) {
        return Err(Error::Ambiguous);
    }
    // One that was built here has no registry's digest, only its own.
    let digest = if digest.contains(':') { digest } else { id };
    Ok(format!("{name}@{digest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_named_only_when_there_is_no_doubt() {
        let listing = "r.test/a/box:1 sha256:aa sha256:01\nr.test/a/box:2 <none> sha256:02\n\
            r.test/a/box:3 sha256:cc sha256:03\ns.test/a/box:3 sha256:dd sha256:04\n";
        assert_eq!(
            find(listing, "a/box:1").unwrap(),
            "r.test/a/box:1@sha256:aa"
        );
        assert_eq!(find(listing, "box:2").unwrap(), "r.test/a/box:2@sha256:02");
        assert!(matches!(find(listing, "box:3"), Err(Error::Ambiguous)));
        assert!(matches!(find(listing, "ox:1"), Err(Error::Absent)));
    }
}
