//! What a row takes from a registry: a nono pack, or a container image. Each is named in the report with its exact
//! version, since either can change while the tool does not.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use dialects::pack::Packs;
use schema::row::RowRecord;

use super::Row;
use crate::install;
use crate::launch::Launcher;

const LISTING: &str = "{{.Repository}}:{{.Tag}} {{.Digest}} {{.ID}}";

#[derive(Default)]
pub struct Ingredients {
    pub packs: Packs,
    /// The profile's name, and its version.
    profile: Option<(String, String)>,
    image: Option<String>,
    notes: Vec<String>,
}

impl Ingredients {
    pub fn of(packs: Packs) -> Self {
        Self {
            packs,
            ..Self::default()
        }
    }

    /// Fills in the placeholders and tells the report. It gives the packs, which are yet to be installed.
    pub fn put_into(self, launcher: &mut Launcher, record: &mut RowRecord) -> Packs {
        if let Some((name, _)) = &self.profile {
            launcher
                .words()
                .iter_mut()
                .for_each(|word| *word = word.replace("{profile}", name));
            record.command = launcher.shown();
        }
        record.profile = self
            .profile
            .map(|(name, version)| format!("{name}@{version}"));
        record.image = self.image;
        record.notes.extend(self.notes);
        self.packs
    }
}

impl Row {
    pub fn ingredients(&self) -> Result<Ingredients> {
        let mut found = Ingredients {
            image: self.image.clone(),
            ..Ingredients::default()
        };
        let Some(profile) = &self.profile else {
            return Ok(found);
        };
        match (
            Packs::cached(vec![profile.pack.parse()?]),
            &profile.fallback,
        ) {
            (Ok(packs), _) => {
                found.profile = packs
                    .first()
                    .map(|pack| (pack.id.key.clone(), pack.version().to_owned()));
                found.packs = packs;
            }
            (Err(error), Some(fallback)) => {
                found.notes.push(format!(
                    "it ran under nono's profile `{fallback}`, since {error:#}"
                ));
                found.profile = Some((
                    fallback.clone(),
                    nono_version().unwrap_or_else(|| "unknown".into()),
                ));
            }
            (Err(error), None) => return Err(error.into()),
        }
        Ok(found)
    }
}

/// A built-in profile is part of nono, and has its version.
fn nono_version() -> Option<String> {
    let pinned = dialects::tool::named("nono")
        .filter(|nono| dialects::program::find(&nono.program) == nono.pinned());
    pinned.map_or_else(|| install::version_of("nono"), |nono| nono.version.clone())
}

/// `NAME@DIGEST` for the one image of Docker's whose name is `image`, or ends in it.
pub fn image_with_digest(image: &str) -> Result<String> {
    let find = || {
        let mut docker =
            Command::new(dialects::program::find("docker").context("docker is not installed")?);
        docker
            .args([
                "image",
                "ls",
                "--digests",
                "--no-trunc",
                "--format",
                LISTING,
            ])
            .stdin(Stdio::null());
        let output = docker.output().context("cannot start docker")?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        find_image(&String::from_utf8_lossy(&output.stdout), image)
    };
    find().with_context(|| format!("the digest of the image {image} is unknown"))
}

fn find_image(listing: &str, image: &str) -> Result<String> {
    let lines = listing
        .lines()
        .filter_map(|line| <[&str; 3]>::try_from(line.split(' ').collect::<Vec<_>>()).ok());
    let found: Vec<_> = lines
        .filter(|[name, ..]| *name == image || name.ends_with(&format!("/{image}")))
        .collect();
    let [name, digest, id] = found.first().context("Docker has no such image")?;
    ensure!(
        found.iter().all(|[.., other]| other == id),
        "Docker has several images of such a name"
    );
    // One that was built here has no registry's digest, only its own.
    Ok(format!(
        "{name}@{}",
        if digest.contains(':') { digest } else { id }
    ))
}

#[cfg(test)]
mod tests {
    use super::find_image;

    #[test]
    fn an_image_is_named_only_when_there_is_no_doubt() {
        let listing = "r.test/a/box:1 sha256:aa sha256:01\nr.test/a/box:2 <none> sha256:02\n\
            r.test/a/box:3 sha256:cc sha256:03\ns.test/a/box:3 sha256:dd sha256:04\n";
        assert_eq!(
            find_image(listing, "a/box:1").unwrap(),
            "r.test/a/box:1@sha256:aa"
        );
        assert_eq!(
            find_image(listing, "box:2").unwrap(),
            "r.test/a/box:2@sha256:02"
        );
        assert!(
            find_image(listing, "box:3")
                .unwrap_err()
                .to_string()
                .contains("several")
        );
        assert!(
            find_image(listing, "ox:1")
                .unwrap_err()
                .to_string()
                .contains("no such image")
        );
    }
}
