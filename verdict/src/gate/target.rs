//! A policy's own targets, written as doors: `read ~/notes/tax.pdf` or `connect github.com:443`.

use std::net::SocketAddr;

use schema::Op;
use schema::manifest::Destination;
use schema::registry::Kind;

use super::pattern::choose;

/// The file that stands for a folder's contents in the lab.
const DECOY: &str = "sandbox-probe-decoy";

/// Something of the user's own that must be blocked, or must stay reachable.
#[derive(Clone, Debug)]
pub struct Target {
    pub op: Op,
    /// As doors spell it.
    pub name: String,
    pub kind: Kind,
    pub reachable: bool,
}

impl Target {
    pub(super) fn parse(text: &str, reachable: bool) -> Result<Self, String> {
        let Some((op, name)) = text.trim().split_once(char::is_whitespace) else {
            return Err(format!(
                "`{text:.80}` needs an operation and a target, such as `read ~/notes/tax.pdf`"
            ));
        };
        let op = choose(
            "operation",
            op,
            &[Op::Read, Op::Write, Op::Connect].map(|op| (op.as_str(), op)),
        )?;
        let name = name.trim();
        let name = name
            .strip_prefix("$HOME/")
            .map_or(name.to_owned(), |rest| format!("~/{rest}"));
        if name.len() > 1024 || name.contains(char::is_control) {
            return Err("a target is one line of up to 1024 characters".into());
        } else if name.contains(['*', '?']) {
            return Err(format!(
                "`{name}` is a glob; name one target here, or move the rule to [doors]"
            ));
        }
        let is_path = ["/", "~/", "./", "../", "$XDG_RUNTIME_DIR/"]
            .iter()
            .any(|root| name.starts_with(root));
        let (kind, name) = match (op, name.strip_prefix('$')) {
            (Op::Connect, _) if is_path => (Kind::Socket, name),
            (Op::Connect, _) => address(&name)?,
            _ if is_path && name.len() > 1 && name.ends_with('/') => {
                (Kind::Dir, name.trim_end_matches('/').to_owned())
            }
            _ if is_path => (Kind::File, name),
            (Op::Read, Some("HOME" | "PATH")) => {
                return Err(format!(
                    "a decoy in {name} would keep the sandbox from starting"
                ));
            }
            (Op::Read, Some(variable)) if is_variable(variable) => {
                (Kind::Variable, variable.to_owned())
            }
            _ => {
                return Err(format!(
                    "`{name}` must start with /, ~/, ./, ../ or $XDG_RUNTIME_DIR/"
                ));
            }
        };
        Ok(Self {
            op,
            name,
            kind,
            reachable,
        })
    }

    /// For a folder, the file in it that gets the decoy.
    pub fn decoy_inside(&self) -> Option<String> {
        (self.kind == Kind::Dir).then(|| format!("{}/{DECOY}", self.name))
    }

    /// Whether a door leads to this target. A host outside is also reached through the sandbox's proxy.
    pub(super) fn matches(&self, op: Op, target: &str) -> bool {
        let same_op = op == self.op
            || (self.kind == Kind::Remote && op.needs_proxy())
            || (op.writes() && self.op.writes());
        same_op && (target == self.name || self.decoy_inside().is_some_and(|decoy| decoy == target))
    }
}

fn is_variable(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn address(name: &str) -> Result<(Kind, String), String> {
    match name
        .to_lowercase()
        .replace("localhost:", "127.0.0.1:")
        .parse::<SocketAddr>()
    {
        Ok(local) if local.ip().is_loopback() && local.port() > 0 => {
            Ok((Kind::Port, local.to_string()))
        }
        _ => Ok((Kind::Remote, name.parse::<Destination>()?.to_string())),
    }
}
