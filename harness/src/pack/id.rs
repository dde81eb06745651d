//! A pack's name in nono's registry.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

/// `NAMESPACE/NAME`, or `NAMESPACE/NAME@VERSION`. Each part is safe in a path, a URL and a command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Id {
    /// Without the version, as nono's `--profile` takes it.
    pub key: String,
    pub version: Option<String>,
}

impl Id {
    pub fn name(&self) -> &str {
        self.key.rsplit('/').next().unwrap_or_default()
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = |part: &str| {
            part.len() <= 64
                && part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.+".contains(letter))
        };
        let (key, version) = text
            .split_once('@')
            .map_or((text, None), |(key, version)| (key, Some(version)));
        let is_file = [".json", ".jsonc"]
            .iter()
            .any(|ending| key.to_ascii_lowercase().ends_with(ending));
        let named = key
            .split_once('/')
            .is_some_and(|(namespace, name)| plain(namespace) && plain(name));
        ensure!(
            named && !is_file && version.is_none_or(plain),
            "`{}` is no pack's name, such as nolabs-ai/codex or nolabs-ai/codex@1.0.0",
            schema::text::printable(text)
        );
        Ok(Self {
            key: key.to_owned(),
            version: version.map(String::from),
        })
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.key)?;
        self.version
            .iter()
            .try_for_each(|version| write!(formatter, "@{version}"))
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
