//! Takes secrets out of command lines and text.

use super::{REDACTED, in_token, is_secret_name, kind_of_variable, url_logins, vendor_kind};
use crate::Token;

/// Removes secrets from command lines and output.
#[derive(Default)]
pub struct Redactor {
    /// Values known to be secret, wherever they stand.
    known: Vec<String>,
}

impl Redactor {
    /// A redactor that also knows the secrets among these variables.
    pub fn knowing(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut known = Vec::new();
        for (name, value) in variables {
            let passwords = url_logins(&value).filter_map(|login| value[login].split_once(':'));
            let before = known.len();
            known.extend(passwords.map(|(_, password)| password.to_owned()));
            if known.len() == before
                && kind_of_variable(&name, &value).is_some()
                && !Token::is_token(&value)
            {
                known.push(value);
            }
        }
        // A short value would match ordinary words.
        known.retain(|secret| secret.len() >= 8);
        Self { known }
    }

    /// A redactor that knows the secrets in this process's environment.
    pub fn from_environment() -> Self {
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        Self::knowing(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))))
    }

    /// The arguments of a command, without their secrets.
    pub fn words(&self, words: &[impl AsRef<str>]) -> Vec<String> {
        let mut reader = Reader::default();
        let redact = |word: &str| match word.split_once('=') {
            // An argument is one value, spaces and all.
            _ if reader.takes_as_value(word) => REDACTED.to_owned(),
            Some((name, value))
                if !value.is_empty() && !name.contains([' ', '/']) && is_secret_name(name) =>
            {
                format!("{name}={REDACTED}")
            }
            _ => self.within(word, &mut reader),
        };
        words.iter().map(AsRef::as_ref).map(redact).collect()
    }

    /// Free text, without its secrets.
    pub fn text(&self, text: &str) -> String {
        self.within(text, &mut Reader::default())
    }

    fn within(&self, text: &str, reader: &mut Reader) -> String {
        if let Some(start) = text
            .find("-----BEGIN")
            .filter(|_| text.contains("PRIVATE KEY-----"))
        {
            return format!("{}{REDACTED}", self.within(&text[..start], reader));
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
        let scheme = ["bearer", "basic", "token"]
            .iter()
            .any(|scheme| word.eq_ignore_ascii_case(scheme));
        !scheme && std::mem::take(&mut self.expects_secret) && !word.starts_with("--")
    }

    fn push(&mut self, word: &str, clean: &mut String) {
        if word.is_empty() {
            return;
        }
        if let Some(quote) = self.open_quote {
            self.open_quote = (!word.contains(quote)).then_some(quote);
            return clean.push_str(REDACTED);
        }
        let login = std::mem::replace(
            &mut self.expects_login,
            matches!(word, "-u" | "-U" | "--user" | "--proxy-user"),
        );
        if self.takes_as_value(word) {
            return self.hide(word, clean);
        }
        if let Some((user, _)) = word
            .split_once(':')
            .filter(|(_, rest)| login && rest.parse::<u32>().is_err())
        {
            return clean.extend([user, ":", REDACTED]);
        }
        match word.rsplit('/').next() {
            Some("mysql" | "mysqldump" | "mariadb" | "sshpass" | "mongosh" | "login") => {
                self.password_flag = Some("-p")
            }
            Some("redis-cli") => self.password_flag = Some("-a"),
            _ => {}
        }
        if let Some(flag) = self
            .password_flag
            .filter(|flag| word.starts_with(flag) && word != *flag)
        {
            return clean.extend([flag, REDACTED]);
        }
        let bare = word.trim_matches(['"', '\'']);
        let introduces = bare.starts_with('-')
            || bare.ends_with(':')
            || bare.contains('_') && !bare.contains(['/', '.']);
        self.expects_secret = self.password_flag == Some(word)
            || bare.eq_ignore_ascii_case("bearer")
            || (self.expects_secret && !word.starts_with("--"))
            || (introduces
                && !bare.contains('=')
                && vendor_kind(bare).is_none()
                && is_secret_name(bare));
        self.push_fields(word, clean);
    }

    /// Copies `word`, hiding the values of secret `name=value` and `name:value` fields, and tokens.
    fn push_fields(&mut self, word: &str, clean: &mut String) {
        let mut rest = word;
        while !rest.is_empty() {
            let (run, after) =
                rest.split_at(rest.find(|letter| !in_token(letter)).unwrap_or(rest.len()));
            clean.push_str(if vendor_kind(run).is_some() || looks_random(run) {
                REDACTED
            } else {
                run
            });
            let value = after
                .trim_start_matches(['"', '\'', '\\'])
                .strip_prefix(['=', ':']);
            if let Some(value) = value.filter(|value| !value.is_empty() && is_secret_name(run)) {
                clean.push_str(&after[..after.len() - value.len()]);
                self.expects_secret =
                    value.eq_ignore_ascii_case("bearer") || value.eq_ignore_ascii_case("basic");
                return self.hide(value, clean);
            }
            let (gap, next) = after.split_at(after.find(in_token).unwrap_or(after.len()));
            clean.push_str(gap);
            rest = next;
        }
    }

    fn hide(&mut self, value: &str, clean: &mut String) {
        self.open_quote = value
            .chars()
            .next()
            .filter(|first| "\"'".contains(*first) && !value[1..].contains(*first));
        clean.push_str(REDACTED);
    }
}

/// `text` with the password of each URL hidden. A login without a password is itself the secret.
pub fn redact_urls(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for login in url_logins(text) {
        let user = text[login.clone()].split_once(':').map(|(user, _)| user);
        clean.push_str(&text[copied..login.start]);
        clean.push_str(if user.is_some() {
            "REDACTED:REDACTED"
        } else {
            REDACTED
        });
        copied = login.end;
    }
    clean + &text[copied..]
}

/// A long run that switches between capitals, small letters and digits as no name does.
fn looks_random(run: &str) -> bool {
    let class = |byte: &u8| {
        (
            byte.is_ascii_digit(),
            byte.is_ascii_uppercase(),
            byte.is_ascii_lowercase(),
        )
    };
    let switches = || {
        run.as_bytes()
            .windows(2)
            .filter(|pair| class(&pair[0]) != class(&pair[1]))
            .count()
    };
    let mixed = || {
        run.bytes().any(|byte| byte.is_ascii_uppercase())
            && run.bytes().any(|byte| byte.is_ascii_lowercase())
    };
    run.len() >= 24 && mixed() && switches() * 5 >= run.len() * 2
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
            "/usr/bin/bwrap --ro-bind / / --dev /dev --unshare-all -- ./probe scan --tags a=b,c=d",
            "/usr/lib/x86_64-linux-gnu/libexec/kf5/polkit-kde-authentication-agent-1 --key-file /etc/k",
            "docker run -u 1000:1000 -p 80:80 http://host.test:8080/a@b --ro-bind /home/dev/.aws/credentials /x",
            "node /opt/node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js --max-tokens 5 PWD=/home/dev",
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
