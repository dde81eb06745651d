//! Names in addresses. People cite these links, so the same row or door must always get the same one.

use std::fmt::Write;

use schema::Op;

/// Longer names are cut, to stay within what a file system takes.
const LONGEST: usize = 120;

/// A row's id as a file name and an anchor. Distinct ids stay distinct.
pub fn slug(id: &str) -> String {
    encode(id, '_', |byte| {
        byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte)
    })
}

/// A door's anchor on its row's page, such as `read:~/.aws/credentials`.
pub fn door_anchor(op: Op, target: &str) -> String {
    let kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/:$".contains(&byte);
    format!("{op}:{}", encode(target, '=', kept))
}

fn encode(text: &str, escape: char, kept: impl Fn(u8) -> bool) -> String {
    let mut name = String::with_capacity(text.len());
    for byte in text.bytes() {
        if kept(byte) {
            name.push(byte.into());
        } else {
            let _ = write!(name, "{escape}{byte:02x}");
        }
    }
    if name.len() > LONGEST {
        // FNV-1a, since the standard library's hash may change between releases.
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        name.truncate(LONGEST);
        let _ = write!(
            name,
            "{escape}{:016x}",
            text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
        );
    }
    name
}

/// A run's time in RFC 3339.
pub fn time_of(run: &str) -> String {
    run.split_once('T').map_or_else(
        || run.to_owned(),
        |(date, clock)| format!("{date}T{}", clock.replace('-', ":")),
    )
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn slugs_are_plain_short_and_distinct() {
        assert_eq!(slug("linux-claude-sandbox"), "linux-claude-sandbox");
        let (mut rng, mut seen) = (fastrand::Rng::with_seed(5), HashMap::new());
        for _ in 0..5000 {
            let tail: String = (0..rng.usize(..5))
                .map(|_| rng.choice(['_', '2', 'f', '/', 'é', '#']).unwrap())
                .collect();
            let id = format!("linux-{}{tail}", "x".repeat(rng.choice([0, 300]).unwrap()));
            let slug = slug(&id);
            assert!(
                slug.len() < 200
                    && slug
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            );
            assert_eq!(*seen.entry(slug).or_insert(id.clone()), id);
        }
    }
}
