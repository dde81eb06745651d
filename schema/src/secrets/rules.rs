//! Recognises a secret by its shape or its name.

use super::found::REDACTED;
use super::logins;

/// No secret that is known by its shape is shorter.
pub const SHORTEST_BY_SHAPE: usize = 10;
/// How the first and the last line of a private key end.
pub const PRIVATE_KEY: &str = "PRIVATE KEY-----";

/// No vendor's key is shorter, and no mark of a private one.
const SHORTEST_KEY: usize = 15;
/// What the harness and its users write in place of a key.
const PLACEHOLDERS: [&str; 3] = ["dummy", "placeholder", "redacted"];
/// Values that turn something on or off.
const SWITCHES: [&str; 4] = ["true", "false", "enabled", "disabled"];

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

/// Endings of a name's part that mark its value as secret, as in `PGPASSWORD` and `authToken`.
const SECRET_ENDINGS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "sshpass",
    "dbpass",
    "keypass",
    "storepass",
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
/// Endings of a whole name that do the same. Elsewhere in a name they say nothing, as in
/// `JWT_ISSUER` and `secrets_read`.
const SECRET_TAILS: &[&str] = &[
    "_pwd",
    "_key",
    "jwt",
    "creds",
    "secrets",
    "passwords",
    "api_keys",
    "api_tokens",
    "webhook_url",
    "vault_secret_id",
    "bw_session",
];
/// Last parts that say the value only points to a secret.
const POINTER_PARTS: &[&str] = &[
    "file", "path", "dir", "sock", "socket", "url", "id", "name", "helper", "stdin", "store",
    "type", "mode", "length",
];

/// The kind of secret that `text` holds, by shape alone.
pub fn kind_of_value(text: &str) -> Option<&'static str> {
    let is_short = text.len() < SHORTEST_KEY;
    if !is_short && text.contains(PRIVATE_KEY) {
        return Some("private key");
    }
    if text.contains('@') && has_password_in_url(text) {
        return Some(logins::KIND);
    }
    if is_short {
        return None;
    }
    text.split(|letter| !in_token(letter)).find_map(vendor_kind)
}

fn has_password_in_url(text: &str) -> bool {
    let mut logins = logins::in_urls(text).filter_map(|login| text[login].split_once(':'));
    logins.any(|(_, password)| password != REDACTED)
}

/// The kind of secret that a variable holds, by its value's shape or else by its name.
pub fn kind_of_variable(name: &str, value: &str) -> Option<&'static str> {
    if let Some(kind) = kind_of_value(value) {
        return Some(kind);
    }
    let is_switch = SWITCHES.iter().any(|word| value.eq_ignore_ascii_case(word));
    // A base64 secret can start with a slash, but it has no dot or dash and rarely a second slash.
    let is_path = value.starts_with('/')
        && (value.contains(['.', '-', '_']) || value.matches('/').count() > 2);
    if value.len() < 4 || is_switch || is_path || value == REDACTED || !is_secret_name(name) {
        return None;
    }
    Some("secret by its name")
}

/// Whether a variable, flag or header of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let unnumbered = without_number(&name).replace('-', "_");
    if SECRET_TAILS.iter().any(|tail| unnumbered.ends_with(tail)) {
        return true;
    }
    let mut parts = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty());
    let last = parts.clone().next_back().unwrap_or_default();
    !POINTER_PARTS.contains(&last) && parts.any(is_secret_part)
}

fn is_secret_part(part: &str) -> bool {
    let unnumbered = without_number(part);
    SECRET_PARTS.contains(&part) || SECRET_ENDINGS.iter().any(|end| unnumbered.ends_with(end))
}

/// Whoever has two passwords may call them `PASSWORD1` and `PASSWORD2`.
fn without_number(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

/// Whether a value says of itself that it is no real secret.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_said = PLACEHOLDERS.iter().any(|word| lower.contains(word));
    is_said && vendor_kind(value).is_none()
}

pub fn in_token(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.' | '+')
}

/// The vendor whose key a run of token characters is.
pub fn vendor_kind(run: &str) -> Option<&'static str> {
    if run.len() < SHORTEST_KEY {
        return None;
    }
    let initial = run.as_bytes()[0];
    let candidates = PREFIXES.iter().filter(|own| own.0.as_bytes()[0] == initial);
    for (prefix, least, kind) in candidates {
        // Real keys are no plain words: they mix in digits or capitals.
        if let Some(rest) = run.strip_prefix(prefix)
            && rest.len() >= *least
            && rest.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase())
        {
            return Some(kind);
        }
    }
    None
}

/// A long run that switches between capitals, small letters and digits as no name does.
pub fn looks_random(run: &str) -> bool {
    if run.len() < 24 || !run.contains(char::is_uppercase) || !run.contains(char::is_lowercase) {
        return false;
    }
    let pairs = run.as_bytes().windows(2);
    let switches = pairs.filter(|pair| is_switch(pair[0], pair[1])).count();
    switches * 5 >= run.len() * 2
}

/// Punctuation makes none, or a file that is named by its time would look random.
fn is_switch(one: u8, other: u8) -> bool {
    let is_same_class = one.is_ascii_digit() == other.is_ascii_digit()
        && one.is_ascii_uppercase() == other.is_ascii_uppercase();
    one.is_ascii_alphanumeric() && other.is_ascii_alphanumeric() && !is_same_class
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
