//! Takes secrets out of command lines and text.

use super::known::KnownSecrets;
use super::rules::{
    QUOTES, REDACTED, holds_private_key, in_token, is_scheme, is_secret_name, kind_of_value,
    looks_random, url_logins, vendor_kind,
};

/// Removes secrets from command lines and output.
#[derive(Default)]
pub struct Redactor {
    /// Values known to be secret, wherever they stand.
    known: Vec<String>,
}

impl Redactor {
    /// A redactor that also knows the secrets among these variables.
    pub fn knowing(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let known = KnownSecrets::among(variables).to_hide();
        Self { known }
    }

    /// A redactor that knows the secrets in this process's environment.
    pub fn from_environment() -> Self {
        let known = KnownSecrets::from_environment().to_hide();
        Self { known }
    }

    /// The arguments of a command, without their secrets.
    pub fn words(&self, words: &[impl AsRef<str>]) -> Vec<String> {
        let mut reader = Reader::default();
        words
            .iter()
            .map(|word| self.argument(word.as_ref(), &mut reader))
            .collect()
    }

    /// Free text, without its secrets.
    pub fn text(&self, text: &str) -> String {
        self.within(text, &mut Reader::default())
    }

    /// An argument is one value, spaces and all.
    fn argument(&self, word: &str, reader: &mut Reader) -> String {
        if reader.takes_as_value(word) {
            return REDACTED.to_owned();
        }
        if let Some((name, value)) = word.split_once('=')
            && !value.is_empty()
            && !name.contains([' ', '/'])
            && is_secret_name(name)
        {
            return format!("{name}={REDACTED}");
        }
        self.within(word, reader)
    }

    fn within(&self, text: &str, reader: &mut Reader) -> String {
        if let Some(start) = text.find("-----BEGIN")
            && holds_private_key(text)
        {
            return self.within(&text[..start], reader) + REDACTED;
        }
        let mut text = redact_urls(text);
        for secret in &self.known {
            if text.contains(secret) {
                text = text.replace(secret, REDACTED);
            }
        }
        let mut clean = String::with_capacity(text.len());
        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            reader.push(word, &mut clean);
            clean.push_str(&piece[word.len()..]);
        }
        reader.open_quote = None;
        clean
    }
}

/// Reads a command word by word, and remembers when the next word is a secret.
#[derive(Default)]
struct Reader {
    /// The last word was a flag or header such as `--token`.
    expects_secret: bool,
    /// The last word was `-u` or `--user`, which may take `name:password`.
    expects_login: bool,
    /// The flag that takes a password in a program seen earlier, such as `-p` after `mysql`.
    password_flag: Option<&'static str>,
    /// A quoted secret is still open.
    open_quote: Option<char>,
}

impl Reader {
    fn takes_as_value(&mut self, word: &str) -> bool {
        if is_scheme(word) || word.eq_ignore_ascii_case("token") {
            return false;
        }
        std::mem::take(&mut self.expects_secret) && !word.starts_with("--")
    }

    fn push(&mut self, word: &str, clean: &mut String) {
        if word.is_empty() {
            return;
        }
        if let Some(quote) = self.open_quote {
            if word.contains(quote) {
                self.open_quote = None;
            }
            return clean.push_str(REDACTED);
        }
        let is_login = self.expects_login;
        self.expects_login = matches!(word, "-u" | "-U" | "--user" | "--proxy-user");
        if self.takes_as_value(word) {
            return self.hide(word, clean);
        }
        // With a number after the colon, it is a user and a group.
        if is_login
            && let Some((user, password)) = word.split_once(':')
            && password.parse::<u32>().is_err()
        {
            return clean.extend([user, ":", REDACTED]);
        }
        self.password_flag = password_flag_of(word).or(self.password_flag);
        if let Some(flag) = self.password_flag
            && word.starts_with(flag)
            && word != flag
        {
            return clean.extend([flag, REDACTED]);
        }
        self.expects_secret = self.password_flag == Some(word)
            || (self.expects_secret && !word.starts_with("--"))
            || introduces_secret(word.trim_matches(QUOTES));
        self.push_fields(word, clean);
    }

    /// Copies `word`, hiding tokens and the values of secret `name=value` and `name:value` fields.
    fn push_fields(&mut self, word: &str, clean: &mut String) {
        let mut rest = word;
        while !rest.is_empty() {
            let length = rest.find(|letter| !in_token(letter));
            let (run, after) = rest.split_at(length.unwrap_or(rest.len()));
            if vendor_kind(run).is_some() || looks_random(run) {
                clean.push_str(REDACTED);
            } else {
                clean.push_str(run);
            }
            let unquoted = after.trim_start_matches(['"', '\'', '\\']);
            if let Some(value) = unquoted.strip_prefix(['=', ':'])
                && !value.is_empty()
                && is_secret_name(run)
            {
                clean.push_str(&after[..after.len() - value.len()]);
                self.expects_secret = is_scheme(value);
                return self.hide(value, clean);
            }
            let (gap, next) = after.split_at(after.find(in_token).unwrap_or(after.len()));
            clean.push_str(gap);
            rest = next;
        }
    }

    fn hide(&mut self, value: &str, clean: &mut String) {
        let first = value.chars().next();
        self.open_quote =
            first.filter(|first| QUOTES.contains(first) && !value[1..].contains(*first));
        clean.push_str(REDACTED);
    }
}

/// The short flag with which `program` takes a password.
fn password_flag_of(program: &str) -> Option<&'static str> {
    match program.rsplit('/').next()? {
        "mysql" | "mysqldump" | "mariadb" | "sshpass" | "mongosh" | "login" => Some("-p"),
        "redis-cli" => Some("-a"),
        _ => None,
    }
}

/// Whether a word is a flag, a header or a variable's name after which a secret follows.
fn introduces_secret(word: &str) -> bool {
    if word.eq_ignore_ascii_case("bearer") {
        return true;
    }
    let is_variable = word.contains('_') && !word.contains(['/', '.']);
    (word.starts_with('-') || word.ends_with(':') || is_variable)
        && !word.contains('=')
        && vendor_kind(word).is_none()
        && is_secret_name(word)
}

/// `text` with the password of each URL hidden. A login without a password is itself the secret.
pub fn redact_urls(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for login in url_logins(text) {
        clean.push_str(&text[copied..login.start]);
        copied = login.end;
        if text[login].contains(':') {
            clean.extend([REDACTED, ":"]);
        }
        clean.push_str(REDACTED);
    }
    clean + &text[copied..]
}

/// What stands in for `text`, if it holds a secret that is known by its shape. Other text is left
/// alone, and costs little.
pub fn redact_if_shaped(text: &str) -> Option<String> {
    kind_of_value(text)?;
    let clean = Redactor::default().text(text);
    if kind_of_value(&clean).is_some() {
        return Some(REDACTED.to_owned());
    }
    Some(clean)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_planted_secret_survives_in_a_command_line() {
        let shapes: &[&[&str]] = &[
            &["app", "--token", "§"],
            &["app", "--db-password=§"],
            &["app", "--password", "two words §"],
            &["app", "--api-key=a §"],
            &["env", "PGPASSWORD=§", "psql"],
            &["curl", "-H", "Authorization: Bearer §"],
            &["curl", "-H", "Authorization:Basic §"],
            &["curl", "-H", "X-Api-Key: §"],
            &["curl", "-u", "me:§"],
            &["curl", "https://host.test/a?x=1&access_token=§"],
            &["git", "clone", "https://me:p@§@host.test/r"],
            &["git", "clone", "https://me:a/§@host.test/r"],
            &["git", "clone", "https://§@host.test/r"],
            &["mysql", "-p§"],
            &["sshpass", "-p", "§", "ssh"],
            &["bwrap", "--setenv", "API_TOKEN", "§"],
            &["sh", "-c", "export MY_SECRET='a §'; run --auth §"],
            &["app", r#"{"apiKey":"§"}"#],
            &["app", r#"{"client_secret": "§"}"#],
            &["app", "ghp_§§§A"],
            &["app", "-----BEGIN RSA PRIVATE KEY-----\n§"],
        ];
        let mut rng = fastrand::Rng::with_seed(5);
        for shape in shapes.iter().cycle().take(400) {
            let secret: String = (0..12).map(|_| rng.lowercase()).collect();
            let words: Vec<_> = shape
                .iter()
                .map(|word| word.replace('§', &secret))
                .collect();
            let clean = Redactor::default().words(&words).join(" ");
            assert!(!clean.contains(&secret), "{clean}");
            assert!(clean.starts_with(shape[0]), "{clean}");
        }
    }

    #[test]
    fn ordinary_command_lines_are_kept() {
        for line in [
            "/usr/bin/bwrap --ro-bind / / --dev /dev --unshare-all \
             -- ./probe scan --tags a=b,c=d",
            "/usr/lib/x86_64-linux-gnu/libexec/kf5/polkit-kde-authentication-agent-1 \
             --key-file /etc/k",
            "docker run -u 1000:1000 -p 80:80 http://host.test:8080/a@b \
             --ro-bind /home/dev/.aws/credentials /x",
            "node /opt/node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js \
             --max-tokens 5 PWD=/home/dev",
        ] {
            assert_eq!(
                Redactor::default()
                    .words(&line.split(' ').collect::<Vec<_>>())
                    .join(" "),
                line
            );
        }
    }

    #[test]
    fn a_known_value_is_hidden_wherever_it_stands() {
        let variables = [
            ("DEPLOY_TOKEN", "plainword"),
            ("HTTP_PROXY", "http://u:proxyword@h"),
            ("LANG", "C.UTF-8x"),
        ];
        let redactor =
            Redactor::knowing(variables.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(
            redactor.text("run xplainwordx proxyword C.UTF-8x"),
            "run xREDACTEDx REDACTED C.UTF-8x"
        );
    }

    #[test]
    fn any_text_is_redacted_to_a_bounded_length() {
        let mut rng = fastrand::Rng::with_seed(6);
        let pieces = [
            "://", "@", ":", "=", "é", " ", "'", "\"", "token", "-p", "mysql", "a", "/",
            "\u{2003}", "\\",
        ];
        for _ in 0..3000 {
            let text: String = (0..rng.usize(..12))
                .map(|_| rng.choice(pieces).unwrap())
                .collect();
            assert!(
                Redactor::default().text(&text).len() <= text.len() * 20,
                "{text}"
            );
        }
    }
}
