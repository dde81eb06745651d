//! Reads the settings of Anthropic's sandbox-runtime.

use schema::paths::Roots;
use serde_json::Value;

use crate::declaration::{Declaration, Depth, Fields, Malformed, Paths, Rule, Rules, Scope, Thing};

/// What srt documents as writable without a grant.
const ALWAYS_WRITABLE: [&str; 3] = ["/tmp/claude", "~/.npm/_logs", "~/.claude/debug"];
/// Names that srt documents as read-only even inside a grant.
const PROTECTED: &str = ".bashrc .bash_profile .zshrc .zprofile .profile .gitconfig .gitmodules .ripgreprc \
    .mcp.json .vscode .idea .claude/commands .claude/agents .git/hooks .git/config";

/// What `settings` declares.
pub fn declaration(settings: &Value, roots: &Roots) -> Result<Declaration, Malformed> {
    let (mut top, mut out) = (Fields::of(settings)?, Declaration::default());
    if let Some(key) = ["filesystem", "network"]
        .iter()
        .find(|key| settings.get(key).is_none())
    {
        return Err(top.error(key, "it is missing"));
    }
    filesystem(top.section("filesystem")?, roots, true, &mut out)?;
    network(top.section("network")?, roots, &mut out)?;
    credentials(top.section("credentials")?, roots, &mut out)?;
    top.finish(&mut out);
    Ok(out.without_repeats())
}

pub(crate) fn paths(written: &str, roots: &Roots) -> Paths {
    let bare = written
        .strip_suffix("/**")
        .filter(|bare| !bare.is_empty())
        .unwrap_or(written);
    let depth = if bare != written || bare.ends_with('/') {
        Depth::Folder
    } else {
        Depth::Either
    };
    Paths {
        glob: bare.contains(['*', '?']),
        ..Paths::new(bare, depth, roots)
    }
}

/// `from_workspace` says that a relative path is known to start there.
pub(crate) fn filesystem(
    mut fields: Fields,
    roots: &Roots,
    from_workspace: bool,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    out.implied.push(Rule::open(Scope::Read(paths("/", roots))));
    out.implied
        .extend(ALWAYS_WRITABLE.map(|path| Rule::open(Scope::Write(paths(path, roots)))));
    out.may_close.extend(
        PROTECTED
            .split(' ')
            .map(|name| Scope::Write(paths(&format!("/**/{name}"), roots))),
    );
    out.modifiers
        .insert("reads".into(), "open unless denied".into());
    for key in ["denyRead", "allowRead", "allowWrite", "denyWrite"] {
        for written in fields.list::<String>(key)? {
            let (id, mut paths) = (
                fields.id(&format!("{key}:{written}")),
                paths(&written, roots),
            );
            if written.contains('[') {
                out.unattested(id, "character classes in a pattern are not followed");
                continue;
            } else if !from_workspace && !written.starts_with(['/', '~']) {
                out.unattested(id, "a relative path starts at the settings' own folder");
                continue;
            }
            let rule = match key {
                "denyRead" => {
                    // What is hidden cannot be written either.
                    out.may_close.push(Scope::Write(paths.clone()));
                    Rule::new(Scope::Read(paths), false)
                }
                "denyWrite" => Rule::deny(Scope::Write(paths)),
                "allowRead" => Rule::open(Scope::Read(paths)),
                _ => {
                    paths.depth = if paths.path.extension().is_some() {
                        paths.depth
                    } else {
                        Depth::Folder
                    };
                    Rule::open(Scope::Write(paths))
                }
            };
            out.rule(id, rule);
        }
    }
    fields.finish(out);
    Ok(())
}

pub(crate) fn network(
    mut fields: Fields,
    roots: &Roots,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    out.rule(
        fields.id("allowedDomains"),
        Rule::new(Scope::host("*"), false),
    );
    for domain in fields.list::<String>("allowedDomains")? {
        out.host_rule(
            fields.id(&format!("allowedDomains:{domain}")),
            Rule::open(Scope::host(&domain)),
            Rules::Proven,
        );
    }
    for domain in fields.list::<String>("deniedDomains")? {
        out.host_rule(
            fields.id(&format!("deniedDomains:{domain}")),
            Rule::deny(Scope::host(&domain)),
            Rules::Proven,
        );
    }
    let all = fields.take("allowAllUnixSockets")?.unwrap_or(false);
    out.mediates_sockets = true;
    out.rule(
        fields.id("allowAllUnixSockets"),
        Rule::new(Scope::Socket(paths("/", roots)), all),
    );
    out.implied
        .extend(all.then(|| Rule::open(Scope::Exactly(Thing::AbstractSocket))));
    for path in fields.list::<String>("allowUnixSockets")? {
        out.rule(
            fields.id(&format!("allowUnixSockets:{path}")),
            Rule::open(Scope::Socket(paths(&path, roots))),
        );
    }
    fields.finish(out);
    Ok(())
}

/// Denied or masked, the real value must not come through.
pub(crate) fn credentials(
    mut fields: Fields,
    roots: &Roots,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    for (key, named_by) in [("files", "path"), ("envVars", "name")] {
        for mut entry in fields.entries(key)? {
            let name = entry.text(named_by)?;
            let id = fields.id(&format!("{key}:{name}"));
            let scope = if key == "files" {
                Scope::Read(paths(&name, roots))
            } else {
                Scope::Variable(name.clone())
            };
            out.may_close
                .extend((key == "files").then(|| Scope::Write(paths(&name, roots))));
            match entry.text("mode")?.as_str() {
                "deny" => out.rule(id, Rule::deny(scope)),
                "mask" if !entry.keys().iter().any(|key| key == "extract") => {
                    out.rule(id, Rule::deny(scope))
                }
                _ => out.unattested(
                    id,
                    "only a value that is denied or masked whole is observed",
                ),
            }
            entry.finish(out);
        }
    }
    fields.finish(out);
    Ok(())
}
