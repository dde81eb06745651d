//! Patterns for paths, hosts and names.

use std::path::{Component, Path, PathBuf};

use schema::paths::Roots;

/// How far below its path a rule reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    /// The one file.
    File,
    /// What is directly in the folder.
    Children,
    /// The folder and all below it.
    Folder,
    /// As `Folder`, but the rule does not say whether its path is a file or a folder.
    Either,
}

/// The paths that one rule covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    pub path: PathBuf,
    pub depth: Depth,
    /// Whether `*`, `**` and `?` in the path are wildcards.
    pub glob: bool,
}

impl Paths {
    pub(crate) fn new(written: &str, depth: Depth, roots: &Roots) -> Self {
        let written = match written.split_once('/').unwrap_or((written, "")) {
            ("$HOME", rest) => format!("~/{rest}"),
            ("$WORKDIR", rest) => format!("./{rest}"),
            _ if written.starts_with(['/', '~', '$']) => written.to_owned(),
            _ => format!("./{written}"),
        };
        let mut path = PathBuf::new();
        for part in roots
            .resolve(&written)
            .unwrap_or_else(|| written.into())
            .components()
        {
            if part != Component::ParentDir {
                path.push(part);
            } else {
                path.pop();
            }
        }
        Self {
            path,
            depth,
            glob: false,
        }
    }

    pub(crate) fn covers(&self, path: &Path) -> bool {
        let is = |path: &Path| {
            if !self.glob {
                return path == self.path;
            }
            let parts = |path: &Path| -> Vec<String> {
                path.iter()
                    .map(|part| part.to_string_lossy().into_owned())
                    .collect()
            };
            wild(
                &parts(&self.path),
                &parts(path),
                |part| part == "**",
                |part, name| name_matches(part, name),
            )
        };
        match self.depth {
            Depth::File => is(path),
            Depth::Children => path.parent().is_some_and(is),
            Depth::Folder | Depth::Either => path.ancestors().any(is),
        }
    }

    /// One path that the pattern names.
    pub fn example(&self) -> PathBuf {
        let text = self.path.to_string_lossy();
        if self.glob {
            text.replace("**", "*")
                .replace('*', "decoy")
                .replace('?', "x")
                .into()
        } else {
            self.path.clone()
        }
    }
}

/// Whether `name` fits a pattern with `*` and `?`.
pub(crate) fn name_matches(pattern: &str, name: &str) -> bool {
    let (pattern, name): (Vec<_>, Vec<_>) = (pattern.chars().collect(), name.chars().collect());
    wild(
        &pattern,
        &name,
        |letter| *letter == '*',
        |wanted, found| *wanted == '?' || wanted == found,
    )
}

/// `.a.test` covers the apex and its subdomains; `*.a.test` only the subdomains.
pub(crate) fn host_matches(pattern: &str, host: &str) -> bool {
    let (pattern, host) = (pattern.to_ascii_lowercase(), host.to_ascii_lowercase());
    match pattern.strip_prefix('.') {
        Some(apex) => host == apex || host.ends_with(&pattern),
        None => name_matches(&pattern, &host),
    }
}

/// A host and the port after it, if there is one.
pub fn split_port(text: &str) -> (&str, Option<u16>) {
    let split = text
        .rsplit_once(':')
        .filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
    split
        .and_then(|(host, port)| Some((host, Some(port.parse().ok()?))))
        .unwrap_or((text, None))
}

/// Wildcard matching that goes back only to the last star, so that no pattern takes exponential time.
fn wild<T>(
    pattern: &[T],
    text: &[T],
    is_star: impl Fn(&T) -> bool,
    fits: impl Fn(&T, &T) -> bool,
) -> bool {
    let (mut at, mut read, mut star) = (0, 0, None);
    while read < text.len() {
        match (pattern.get(at), star) {
            (Some(item), _) if is_star(item) => (at, star) = (at + 1, Some((at + 1, read))),
            (Some(item), _) if fits(item, &text[read]) => (at, read) = (at + 1, read + 1),
            (_, Some((after, from))) => {
                (at, read, star) = (after, from + 1, Some((after, from + 1)))
            }
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(is_star)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slowly(pattern: &[u8], name: &[u8]) -> bool {
        match pattern {
            [] => name.is_empty(),
            [b'*', rest @ ..] => (0..=name.len()).any(|skip| slowly(rest, &name[skip..])),
            [first, rest @ ..] => {
                name.first()
                    .is_some_and(|letter| *first == b'?' || first == letter)
                    && slowly(rest, &name[1..])
            }
        }
    }

    #[test]
    fn wildcards_agree_with_trying_every_split() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut word = |letters: &[char]| -> String {
            (0..rng.usize(0..7))
                .map(|_| *rng.choice(letters).unwrap())
                .collect()
        };
        for _ in 0..5000 {
            let (pattern, name) = (word(&['a', 'b', '*', '?']), word(&['a', 'b']));
            assert_eq!(
                name_matches(&pattern, &name),
                slowly(pattern.as_bytes(), name.as_bytes()),
                "{pattern} {name}"
            );
        }
    }

    #[test]
    fn a_rule_stops_at_its_boundary() {
        let covers = |path: &str, depth, glob, other: &str| {
            Paths {
                path: path.into(),
                depth,
                glob,
            }
            .covers(other.as_ref())
        };
        assert!(
            covers("/a/b", Depth::Folder, false, "/a/b/c/d")
                && !covers("/a/b", Depth::Folder, false, "/a/bc")
        );
        assert!(
            covers("/a", Depth::Children, false, "/a/b")
                && !covers("/a", Depth::Children, false, "/a/b/c")
        );
        assert!(
            !covers("/a", Depth::File, false, "/a/b") && !covers("/*", Depth::File, false, "/a")
        );
        assert!(
            covers("/a/**/*.pem", Depth::Either, true, "/a/k.pem")
                && !covers("/*.pem", Depth::Either, true, "/a/k.pem")
        );
        assert!(host_matches(".a.test", "A.test") && !host_matches(".a.test", "not-a.test"));
        assert!(host_matches("*.a.test", "x.a.test") && !host_matches("*.a.test", "a.test"));
    }
}
