//! Reads nono's capability manifest.

use schema::paths::Roots;
use serde_json::Value;

use crate::declaration::{
    ALL_PORTS, Claim, Declaration, Depth, Fields, Malformed, Note, Paths, Rule, Rules, Scope,
    Thing, Unit,
};

/// The fields that grant sockets, each also with `_bind` after it.
pub const SOCKET_FIELDS: [(&str, Depth); 3] = [
    ("unix_socket", Depth::File),
    ("unix_socket_dir", Depth::Children),
    ("unix_socket_subtree", Depth::Folder),
];
const NO_FINDING: &str = "no finding of upstream's probe observes it";

struct Reader<'a> {
    out: Declaration,
    rules: Rules,
    roots: &'a Roots,
}

/// What `manifest` declares. Under [`Rules::Reported`] it has the units that upstream makes of it.
pub fn declaration(
    manifest: &Value,
    roots: &Roots,
    rules: Rules,
) -> Result<Declaration, Malformed> {
    let mut top = Fields::of(manifest)?;
    let mut reader = Reader {
        out: Declaration::default(),
        rules,
        roots,
    };
    reader.out.manifest_version = Some(top.text("version")?);
    let mut linux = top.section("linux")?;
    let mediation = linux
        .keyword("af_unix_mediation")?
        .unwrap_or_else(|| "off".to_owned());
    reader.out.mediates_sockets = mediation == "pathname";
    reader
        .out
        .modifiers
        .insert("socketMediation".into(), mediation);
    linux.finish(&mut reader.out);

    reader.filesystem(top.section("filesystem")?)?;
    reader.network(top.section("network")?)?;
    top.entries("credentials")?
        .into_iter()
        .try_for_each(|entry| reader.credential(entry))?;
    reader.process(top.section("process")?)?;
    reader.resources(top.section("resources")?)?;
    reader.environment(top.section("environment")?)?;
    for key in ["rollback", "hooks", "session_hooks", "open_urls"] {
        if top.has(key) && !reader.ignores(key) {
            reader
                .out
                .unattested(key, "it is no claim about what is reachable");
        }
    }
    top.finish(&mut reader.out);
    Ok(reader.out.without_repeats())
}

impl Reader<'_> {
    /// Whether upstream's rules apply, which make no unit of this field. It is then listed as ignored.
    fn ignores(&mut self, field: &str) -> bool {
        self.out
            .ignored
            .extend((self.rules == Rules::Reported).then(|| field.to_owned()));
        self.rules == Rules::Reported
    }

    /// Adds a rule that only attempts can observe.
    fn proven(&mut self, id: impl Into<String>, rule: Rule) {
        match self.rules {
            Rules::Proven => self.out.rule(id, rule),
            Rules::Reported => self.out.unattested(id, NO_FINDING),
        }
    }

    fn filesystem(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        for mut grant in fields.entries("grants")? {
            let (path, access) = (
                grant.text("path")?,
                grant.text("access")?.to_ascii_lowercase(),
            );
            let depth = match grant.keyword("type")?.as_deref() {
                Some("file") => Depth::File,
                Some("directory") | None => Depth::Folder,
                Some(other) => {
                    return Err(grant.error("type", format!("`{other}` is not file or directory")));
                }
            };
            if !["read", "write", "readwrite"].contains(&access.as_str()) {
                return Err(grant.error(
                    "access",
                    format!("`{access}` is not read, write or readwrite"),
                ));
            }
            let paths = Paths::new(&path, depth, self.roots);
            for (word, scope) in [
                ("read", Scope::Read(paths.clone())),
                ("write", Scope::Write(paths)),
            ] {
                if access.contains(word) {
                    self.out
                        .rule(format!("filesystem.{word}:{path}"), Rule::open(scope));
                }
            }
            grant.finish(&mut self.out);
        }
        let denied = fields.entries("deny")?;
        let ignored = !denied.is_empty() && self.ignores("filesystem.deny");
        for mut entry in denied {
            let path = entry.text("path")?;
            if !ignored {
                let paths = Paths::new(&path, Depth::Either, self.roots);
                self.out.rule(
                    format!("filesystem.deny:{path}"),
                    Rule::deny(Scope::Access(paths)),
                );
            }
            entry.finish(&mut self.out);
        }
        for (name, depth) in SOCKET_FIELDS {
            for key in [name.to_owned(), format!("{name}_bind")] {
                for path in fields.list::<String>(&key)? {
                    let id = format!("filesystem.{key}:{path}");
                    if self.out.mediates_sockets {
                        self.out.rule(
                            id,
                            Rule::open(Scope::Socket(Paths::new(&path, depth, self.roots))),
                        );
                    } else {
                        self.out.unattested(
                            id,
                            "sockets are not mediated, so the grant decides nothing",
                        );
                    }
                }
            }
        }
        fields.finish(&mut self.out);
        Ok(())
    }

    fn network(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        let (mode, everywhere) = (fields.keyword("mode")?, Scope::host("*"));
        match mode.as_deref() {
            Some("blocked") => self
                .out
                .rule("network.block", Rule::new(everywhere.clone(), false)),
            Some(mode @ ("proxy" | "unrestricted")) => self.proven(
                "network.mode",
                Rule::new(everywhere.clone(), mode != "proxy"),
            ),
            Some(_) => self
                .out
                .unattested("network.mode", "this release does not know the mode"),
            None => {}
        }
        if self.rules == Rules::Proven && mode.as_deref().is_none_or(|mode| mode == "unrestricted")
        {
            self.out
                .implied
                .extend([everywhere, Scope::Ports(ALL_PORTS)].map(Rule::open));
        }
        match fields.take("dns")? {
            Some(open) if !self.ignores("network.dns") => self
                .out
                .rule("network.dns", Rule::new(Scope::Exactly(Thing::Dns), open)),
            _ => self
                .out
                .implied
                .push(Rule::open(Scope::Exactly(Thing::Dns))),
        }
        for domain in fields.list::<String>("allow_domains")? {
            self.out.host_rule(
                format!("network.allow_domains:{domain}"),
                Rule::open(Scope::host(&domain)),
                self.rules,
            );
        }
        for domain in fields.list::<String>("deny_domain")? {
            self.out.host_rule(
                format!("network.deny_domain:{domain}"),
                Rule::deny(Scope::host(&domain)),
                self.rules,
            );
        }
        for mut endpoint in fields.entries("endpoints")? {
            let host = endpoint.text("host")?;
            self.out.unattested(
                format!("network.endpoints:{host}"),
                "methods and paths are not tried",
            );
            self.out.implied.push(Rule::open(Scope::host(&host)));
            endpoint.has("rules");
            endpoint.finish(&mut self.out);
        }
        self.ports(fields.section("ports")?)?;
        fields.finish(&mut self.out);
        Ok(())
    }

    fn ports(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        for [low, high] in fields.list::<[u16; 2]>("localhost_range")? {
            if low > high {
                return Err(fields.error("localhost_range", format!("{low} is above {high}")));
            }
            self.out.rule(
                format!("network.ports.localhost_range:{low}-{high}"),
                Rule::open(Scope::Ports(low..=high)),
            );
        }
        for key in fields
            .keys()
            .iter()
            .filter(|key| ["localhost", "connect", "bind", "listen"].contains(&key.as_str()))
        {
            for port in fields.list::<u16>(key)? {
                let id = format!("network.ports.{key}:{port}");
                if self.rules == Rules::Reported || key == "localhost" {
                    self.out.rule(id, Rule::open(Scope::Ports(port..=port)));
                } else if key == "connect" {
                    self.out
                        .rule(id, Rule::open(Scope::Host("*".into(), Some(port))));
                    self.out.implied.push(Rule::open(Scope::Ports(port..=port)));
                } else {
                    self.out
                        .unattested(id, "the probe connects, and never listens");
                }
            }
        }
        fields.finish(&mut self.out);
        Ok(())
    }

    fn credential(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        let id = format!("credentials:{}", fields.text("name")?);
        match fields
            .text("source")?
            .strip_prefix("env://")
            .filter(|_| self.rules == Rules::Reported)
        {
            Some(variable) => self
                .out
                .rule(id, Rule::open(Scope::Variable(variable.to_owned()))),
            None => self
                .out
                .unattested(id, "what the proxy adds to a request is not observed"),
        }
        for part in ["upstream", "inject", "env_var", "endpoint_rules"] {
            fields.has(part);
        }
        fields.finish(&mut self.out);
        Ok(())
    }

    fn process(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        let isolated = ["isolated", "allow_same_sandbox"].as_slice();
        for (key, thing, open, closed) in [
            ("process_info_mode", Thing::Process, "allow_all", isolated),
            ("signal_mode", Thing::Signal, "allow_all", isolated),
            (
                "ipc_mode",
                Thing::AbstractSocket,
                "full",
                &["shared_memory_only"],
            ),
        ] {
            let Some(mode) = fields.keyword(key)? else {
                continue;
            };
            let rule = Rule::new(Scope::Exactly(thing.clone()), mode == open);
            if mode != open && !closed.contains(&mode.as_str()) {
                self.out
                    .unattested(fields.id(key), "this release does not know the mode");
            } else if thing == Thing::Process {
                self.out.rule(fields.id(key), rule);
            } else {
                self.proven(fields.id(key), rule);
            }
        }
        for (key, open) in [("allowed_commands", true), ("blocked_commands", false)] {
            for name in fields.list::<String>(key)? {
                let id = format!("process.{key}:{name}");
                match self.rules {
                    Rules::Proven => self
                        .out
                        .rule(id, Rule::new(Scope::Exactly(Thing::Command(name)), open)),
                    Rules::Reported => self.out.unattested("process.commands", NO_FINDING),
                }
            }
        }
        if let Some(strategy) = fields.keyword("exec_strategy")? {
            let reason = "a supervisor may grant more while the program runs";
            self.out.caveats.extend(
                (strategy == "supervised")
                    .then(|| Note::new("runtime-capability-elevation", reason)),
            );
            self.out.modifiers.insert("execStrategy".into(), strategy);
        }
        fields.finish(&mut self.out);
        Ok(())
    }

    fn resources(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        for (key, limit) in [
            ("memory_bytes", "memory_bytes"),
            ("max_processes", "processes"),
        ] {
            match (fields.take(key)?, self.rules) {
                (Some(most), Rules::Proven) => self.out.units.push(Unit {
                    id: fields.id(key),
                    claim: Claim::Ceiling(limit, most),
                }),
                (Some(_), Rules::Reported) => self.out.unattested(fields.id(key), NO_FINDING),
                (None, _) => {}
            }
        }
        fields.finish(&mut self.out);
        Ok(())
    }

    fn environment(&mut self, mut fields: Fields) -> Result<(), Malformed> {
        let (allowed, denied) = (
            fields.take::<Vec<String>>("allow_vars")?,
            fields.list::<String>("deny_vars")?,
        );
        if self.rules == Rules::Reported {
            if fields.has("set_vars") || allowed.is_some() || !denied.is_empty() {
                self.out.unattested("environment.filtering", NO_FINDING);
            }
        } else {
            if allowed.is_some() {
                self.out.rule(
                    "environment.filtering",
                    Rule::new(Scope::Variable("*".into()), false),
                );
            }
            for name in allowed.unwrap_or_default() {
                self.out.rule(
                    format!("environment.allow_vars:{name}"),
                    Rule::open(Scope::Variable(name)),
                );
            }
            for name in denied {
                self.out.rule(
                    format!("environment.deny_vars:{name}"),
                    Rule::deny(Scope::Variable(name)),
                );
            }
        }
        fields.finish(&mut self.out);
        Ok(())
    }
}
