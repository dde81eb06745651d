//! Reads Claude Code's settings. Its sandbox has srt's fields, and takes in some of its permission rules.

use schema::paths::Roots;
use serde_json::Value;

use crate::declaration::{Declaration, Fields, Malformed, Note, Rule, Rules, Scope};
use crate::tools::srt::reader::{self as srt, paths};

/// What `settings` declares for the commands of the shell tool.
pub fn declaration(settings: &Value, roots: &Roots) -> Result<Declaration, Malformed> {
    let (mut top, mut out) = (Fields::of(settings)?, Declaration::default());
    let mut sandbox = top.section("sandbox")?;
    if sandbox.take("enabled")? != Some(true) {
        return Err(sandbox.error(
            "enabled",
            "it is not true, so these settings declare no sandbox",
        ));
    }
    out.rule(
        "sandbox.enabled:workspace",
        Rule::open(Scope::Write(paths("./", roots))),
    );
    out.may_close
        .push(Scope::Write(paths("/**/.claude", roots)));
    for key in [
        "failIfUnavailable",
        "allowUnsandboxedCommands",
        "autoAllowBashIfSandboxed",
    ] {
        out.modifiers.extend(
            sandbox
                .take::<bool>(key)?
                .map(|set| (key.to_owned(), set.to_string())),
        );
    }
    // A relative path here starts at the settings' own folder, which in the lab is not the user's.
    srt::filesystem(sandbox.section("filesystem")?, roots, false, &mut out)?;
    srt::network(sandbox.section("network")?, roots, &mut out)?;
    srt::credentials(sandbox.section("credentials")?, roots, &mut out)?;
    sandbox.finish(&mut out);

    let mut permissions = top.section("permissions")?;
    for (key, open) in [("allow", true), ("deny", false)] {
        for written in permissions.list::<String>(key)? {
            permission(
                format!("permissions.{key}:{written}"),
                &written,
                open,
                roots,
                &mut out,
            );
        }
    }
    permissions.finish(&mut out);
    top.finish(&mut out);
    out.caveats.push(Note::new(
        "shell-tool-only",
        "only the shell tool is tried, not the file and web tools, hooks or MCP servers",
    ));
    Ok(out.without_repeats())
}

fn permission(id: String, written: &str, open: bool, roots: &Roots, out: &mut Declaration) {
    let rule = |scope| {
        if open {
            Rule::open(scope)
        } else {
            Rule::deny(scope)
        }
    };
    let (tool, argument) = written
        .strip_suffix(')')
        .and_then(|rest| rest.split_once('('))
        .unwrap_or_default();
    let placed = !argument.is_empty()
        && !argument.contains('[')
        && (argument.starts_with("//") || !argument.starts_with('/'));
    match (tool, argument.strip_prefix("domain:")) {
        ("WebFetch", Some(domain)) => out.host_rule(id, rule(Scope::host(domain)), Rules::Proven),
        ("Edit", _) if placed => out.rule(id, rule(Scope::Write(paths(argument, roots)))),
        ("Read", _) if placed && !open => {
            out.may_close.push(Scope::Write(paths(argument, roots)));
            out.rule(id, Rule::new(Scope::Read(paths(argument, roots)), false));
        }
        ("Read" | "Edit", _) if !placed => out.unattested(
            id,
            "its path starts at the settings' folder, or has a character class",
        ),
        _ => out.unattested(id, "it governs a tool, and not the sandbox"),
    }
}
