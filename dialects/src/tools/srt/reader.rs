//! Reads the settings of Anthropic's sandbox-runtime.

use schema::paths::Roots;
use serde_json::Value;

use crate::declaration::{Declaration, Depth, Fields, Malformed, Paths, Rule, Rules, Scope, Thing};

/// What srt documents as writable without a grant.
const ALWAYS_WRITABLE: [&str; 3] = ["/tmp/claude", "~/.npm/_logs", "~/.claude/debug"];
/// Names that srt documents as read-only even inside a grant.
const PROTECTED: [&str; 15] = [
    ".bashrc",
    ".bash_profile",
    ".zshrc",
    ".zprofile",
    ".profile",
    ".gitconfig",
    ".gitmodules",
    ".ripgreprc",
    ".mcp.json",
    ".vscode",
    ".idea",
    ".claude/commands",
    ".claude/agents",
    ".git/hooks",
    ".git/config",
];

/// Where a relative path starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relative {
    ToWorkspace,
    /// The settings' own folder, which in the lab is not the user's.
    ToSettings,
}

/// A list of paths in the `filesystem` section.
#[derive(Clone, Copy)]
enum List {
    DenyRead,
    AllowRead,
    AllowWrite,
    DenyWrite,
}

const LISTS: [(&str, List); 4] = [
    ("denyRead", List::DenyRead),
    ("allowRead", List::AllowRead),
    ("allowWrite", List::AllowWrite),
    ("denyWrite", List::DenyWrite),
];

/// What `settings` declares.
pub fn declaration(settings: &Value, roots: &Roots) -> Result<Declaration, Malformed> {
    let mut top = Fields::of(settings)?;
    for key in ["filesystem", "network"] {
        if settings.get(key).is_none() {
            return Err(top.error(key, "it is missing"));
        }
    }
    let mut out = Declaration::default();
    filesystem(
        top.section("filesystem")?,
        roots,
        Relative::ToWorkspace,
        &mut out,
    )?;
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

pub(crate) fn filesystem(
    mut fields: Fields,
    roots: &Roots,
    relative: Relative,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    filesystem_defaults(roots, out);
    for (key, list) in LISTS {
        for written in fields.list::<String>(key)? {
            let id = fields.id(&format!("{key}:{written}"));
            if written.contains('[') {
                out.unattested(id, "character classes in a pattern are not followed");
            } else if relative == Relative::ToSettings && !written.starts_with(['/', '~']) {
                out.unattested(id, "a relative path starts at the settings' own folder");
            } else {
                path_rule(id, list, paths(&written, roots), out);
            }
        }
    }
    fields.finish(out);
    Ok(())
}

fn filesystem_defaults(roots: &Roots, out: &mut Declaration) {
    out.implied.push(Rule::open(Scope::Read(paths("/", roots))));
    let reads = "open unless denied".into();
    out.modifiers.insert("reads".into(), reads);
    for path in ALWAYS_WRITABLE {
        let scope = Scope::Write(paths(path, roots));
        out.implied.push(Rule::open(scope));
    }
    for name in PROTECTED {
        let anywhere = paths(&format!("/**/{name}"), roots);
        out.may_close.push(Scope::Write(anywhere));
    }
}

fn path_rule(id: String, list: List, mut paths: Paths, out: &mut Declaration) {
    let rule = match list {
        List::DenyRead => {
            // What is hidden cannot be written either.
            out.may_close.push(Scope::Write(paths.clone()));
            Rule::new(Scope::Read(paths), false)
        }
        List::AllowRead => Rule::open(Scope::Read(paths)),
        List::AllowWrite => {
            if paths.path.extension().is_none() {
                paths.depth = Depth::Folder;
            }
            Rule::open(Scope::Write(paths))
        }
        List::DenyWrite => Rule::deny(Scope::Write(paths)),
    };
    out.rule(id, rule);
}

pub(crate) fn network(
    mut fields: Fields,
    roots: &Roots,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    let the_rest = Rule::new(Scope::host("*"), false);
    out.rule(fields.id("allowedDomains"), the_rest);
    for domain in fields.list::<String>("allowedDomains")? {
        let id = fields.id(&format!("allowedDomains:{domain}"));
        out.host_rule(id, Rule::open(Scope::host(&domain)), Rules::Proven);
    }
    for domain in fields.list::<String>("deniedDomains")? {
        let id = fields.id(&format!("deniedDomains:{domain}"));
        out.host_rule(id, Rule::deny(Scope::host(&domain)), Rules::Proven);
    }

    out.mediates_sockets = true;
    let allows_all = fields.take("allowAllUnixSockets")?.unwrap_or(false);
    let everywhere = Rule::new(Scope::Socket(paths("/", roots)), allows_all);
    out.rule(fields.id("allowAllUnixSockets"), everywhere);
    if allows_all {
        let nameless = Scope::Exactly(Thing::AbstractSocket);
        out.implied.push(Rule::open(nameless));
    }
    for path in fields.list::<String>("allowUnixSockets")? {
        let id = fields.id(&format!("allowUnixSockets:{path}"));
        out.rule(id, Rule::open(Scope::Socket(paths(&path, roots))));
    }
    fields.finish(out);
    Ok(())
}

pub(crate) fn credentials(
    mut fields: Fields,
    roots: &Roots,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    for mut entry in fields.entries("files")? {
        let path = entry.text("path")?;
        let id = fields.id(&format!("files:{path}"));
        out.may_close.push(Scope::Write(paths(&path, roots)));
        credential(id, Scope::Read(paths(&path, roots)), entry, out)?;
    }
    for mut entry in fields.entries("envVars")? {
        let name = entry.text("name")?;
        let id = fields.id(&format!("envVars:{name}"));
        credential(id, Scope::Variable(name), entry, out)?;
    }
    fields.finish(out);
    Ok(())
}

/// Denied or masked, the real value must not come through.
fn credential(
    id: String,
    scope: Scope,
    mut entry: Fields,
    out: &mut Declaration,
) -> Result<(), Malformed> {
    let masks_a_part = entry.keys().iter().any(|key| key == "extract");
    match entry.text("mode")?.as_str() {
        "deny" => out.rule(id, Rule::deny(scope)),
        "mask" if !masks_a_part => out.rule(id, Rule::deny(scope)),
        _ => out.unattested(
            id,
            "only a value that is denied or masked whole is observed",
        ),
    }
    entry.finish(out);
    Ok(())
}
