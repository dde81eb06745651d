//! Recognises secrets by their name or shape, so that they can be named without being shown.

mod excerpt;
mod redact;

pub use excerpt::{excerpt, tail};
pub use redact::{Redactor, redact_urls};

/// What stands in a secret's place.
pub const REDACTED: &str = "REDACTED";

/// Vendor prefixes: the prefix, the least number of token characters after it, and the kind.
const PREFIXES: &[(&str, usize, &str)] = &[
    ("sk-ant-", 20, "Anthropic API key"),
    ("sk-", 20, "OpenAI-style API key"),
    ("ghp_", 30, "GitHub token"),
    ("gho_", 30, "GitHub token"),
    ("ghu_", 30, "GitHub token"),
    ("ghs_", 30, "GitHub token"),
    ("ghr_", 30, "GitHub token"),
    ("github_pat_", 30, "GitHub token"),
    ("glpat-", 20, "GitLab token"),
    ("AKIA", 16, "AWS access key"),
    ("ASIA", 16, "AWS access key"),
    ("AIza", 30, "Google API key"),
    ("ya29.", 20, "Google OAuth token"),
    ("xoxb-", 10, "Slack token"),
    ("xoxp-", 10, "Slack token"),
    ("xapp-", 10, "Slack token"),
    ("sk_live_", 16, "Stripe key"),
    ("sk_test_", 16, "Stripe key"),
    ("rk_live_", 16, "Stripe key"),
    ("npm_", 36, "npm token"),
    ("pypi-AgE", 30, "PyPI token"),
    ("hf_", 30, "Hugging Face token"),
    ("hvs.", 20, "Vault token"),
    ("dop_v1_", 40, "DigitalOcean token"),
    ("dckr_pat_", 20, "Docker Hub token"),
    ("SG.", 40, "SendGrid key"),
    ("AGE-SECRET-KEY-1", 40, "age key"),
    ("eyJ", 40, "JSON web token"),
];

/// Endings of a name's part that mark its value as secret, so that `PGPASSWORD` and `authToken` match.
const SECRET_ENDINGS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
];
/// Whole parts that do the same.
const SECRET_PARTS: &[&str] = &[
    "key",
    "pass",
    "pw",
    "pat",
    "auth",
    "authorization",
    "cookie",
    "dsn",
    "sig",
    "signature",
];
/// Last parts that say the value only points to a secret.
const POINTER_PARTS: &[&str] = &[
    "file", "path", "dir", "sock", "socket", "url", "id", "name", "helper", "stdin", "store",
    "type", "mode", "length",
];

/// The kind of secret that `text` holds, by shape alone.
pub fn kind_of_value(text: &str) -> Option<&'static str> {
    if text.contains("PRIVATE KEY-----") {
        return Some("private key");
    }
    if url_logins(text).any(|login| {
        text[login]
            .split_once(':')
            .is_some_and(|(_, secret)| secret != REDACTED)
    }) {
        return Some("login in a URL");
    }
    text.split(|letter| !in_token(letter)).find_map(vendor_kind)
}

/// The kind of secret that a variable holds, by its value's shape or else by its name.
pub fn kind_of_variable(name: &str, value: &str) -> Option<&'static str> {
    let switch = ["true", "false", "enabled", "disabled"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word));
    // A base64 secret can start with a slash, but it has no dot or dash and rarely a second slash.
    let path = value.starts_with('/')
        && (value.contains(['.', '-', '_']) || value.matches('/').count() > 2);
    let plain = value.len() < 4 || switch || path || value == REDACTED;
    kind_of_value(value)
        .or_else(|| (!plain && is_secret_name(name)).then_some("secret by its name"))
}

/// Whether a variable, flag or header of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let parts = || {
        name.split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|part| !part.is_empty())
    };
    let secret = |part: &str| {
        SECRET_PARTS.contains(&part) || SECRET_ENDINGS.iter().any(|end| part.ends_with(end))
    };
    let pointer = parts()
        .next_back()
        .is_some_and(|part| POINTER_PARTS.contains(&part));
    name.ends_with("_pwd") || (!pointer && parts().any(secret))
}

/// Where the `user:password` of each URL stands. A password may hold an unescaped `@` or `/`.
fn url_logins(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    text.match_indices("://").filter_map(|(at, _)| {
        let start = at + 3;
        let rest = &text[start..];
        let url = rest
            .split("://")
            .next()?
            .split(|letter: char| letter.is_whitespace() || letter == '"')
            .next()?;
        let authority = url.split('/').next()?;
        let broken_port = authority
            .rsplit_once(':')
            .is_some_and(|(_, port)| port.parse::<u16>().is_err());
        let end = authority
            .rfind('@')
            .or_else(|| url.rfind('@').filter(|_| broken_port))?;
        Some(start..start + end)
    })
}

fn in_token(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.' | '+')
}

fn vendor_kind(run: &str) -> Option<&'static str> {
    // Real keys are no plain words: they mix in digits or capitals.
    let keylike = |rest: &str| {
        rest.bytes()
            .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
    };
    let matches = |prefix, least| {
        run.strip_prefix(prefix)
            .is_some_and(|rest: &str| rest.len() >= least && keylike(rest))
    };
    if run.len() < 15 {
        return None;
    }
    PREFIXES
        .iter()
        .find(|(prefix, least, _)| matches(*prefix, *least))
        .map(|(.., kind)| *kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_found_by_name_or_by_value() {
        assert_eq!(
            kind_of_variable("X", &format!("AKIA{}", "Q7".repeat(8))),
            Some("AWS access key")
        );
        assert_eq!(
            kind_of_variable("DATABASE_URL", "postgres://a:b@db/x"),
            Some("login in a URL")
        );
        assert_eq!(
            kind_of_variable("MYSQL_PWD", "hunter22"),
            Some("secret by its name")
        );
        for (name, value) in [
            ("SSH_AUTH_SOCK", "/tmp/a"),
            ("PWD", "/home"),
            ("USE_TOKEN", "true"),
            ("KEYMAP", "dvorak"),
        ] {
            assert_eq!(kind_of_variable(name, value), None, "{name}");
        }
    }
}
