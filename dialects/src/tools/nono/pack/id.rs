//! A pack's name in nono's registry.

use std::fmt;
use std::str::FromStr;

use schema::text::printable;
use serde::{Deserialize, Serialize};

/// `NAMESPACE/NAME`, or `NAMESPACE/NAME@VERSION`. Each part is safe in a path, a URL and a command
/// line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Id {
    /// Without the version, as nono's `--profile` takes it.
    pub key: String,
    pub version: Option<String>,
}

/// Text that names no pack.
#[derive(Debug, thiserror::Error)]
#[error(
    "`{}` is no pack's name, such as nolabs-ai/codex or nolabs-ai/codex@1.0.0",
    printable(.0)
)]
pub struct BadId(String);

impl Id {
    pub(super) fn namespace(&self) -> &str {
        self.key.split('/').next().unwrap_or_default()
    }

    pub(super) fn name(&self) -> &str {
        self.key.rsplit('/').next().unwrap_or_default()
    }

    /// The profile that the name stands for, within the pack.
    pub(super) fn profile_file(&self) -> String {
        format!("profiles/{}.json", self.name())
    }
}

impl FromStr for Id {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, BadId> {
        let (key, version) = match text.split_once('@') {
            Some((key, version)) => (key, Some(version)),
            None => (text, None),
        };
        let lower = key.to_ascii_lowercase();
        let is_file = lower.ends_with(".json") || lower.ends_with(".jsonc");
        let (namespace, name) = key.split_once('/').unwrap_or_default();
        if is_file || !is_plain(namespace) || !is_plain(name) || !version.is_none_or(is_plain) {
            return Err(BadId(text.to_owned()));
        }
        Ok(Self {
            key: key.to_owned(),
            version: version.map(String::from),
        })
    }
}

fn is_plain(part: &str) -> bool {
    part.len() <= 64
        && part.starts_with(|first: char| first.is_ascii_alphanumeric())
        && part
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_.+".contains(letter))
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(formatter, "{}@{version}", self.key),
            None => formatter.write_str(&self.key),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use super::*;

    #[test]
    fn whatever_parses_prints_as_it_was_and_stays_in_its_folder() {
        let mut rng = fastrand::Rng::with_seed(11);
        let pieces = [
            "a", "b1", "a", "/", "/", "@", ".", "..", "-", " ", "\\", ".json", "é",
        ];
        let mut parsed = 0;
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(1..7))
                .map(|_| rng.choice(pieces).unwrap())
                .collect();
            let Ok(id) = text.parse::<Id>() else { continue };
            parsed += 1;
            assert_eq!(id.to_string(), text);
            let parts: Vec<_> = Path::new(&text).components().collect();
            assert!(
                matches!(parts[..], [Component::Normal(_), Component::Normal(_)]),
                "{text}"
            );
            assert!(
                !text.starts_with('-') && !id.key.ends_with(".json"),
                "{text}"
            );
        }
        assert!(parsed > 50);
    }
}
