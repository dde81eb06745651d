//! Reads Claude Code's settings. Its sandbox has srt's fields, and takes in some of its permission
//! rules.

use schema::paths::Roots;
use serde_json::Value;

use crate::declaration::{Declaration, Fields, Malformed, Note, Rule, Rules, Scope};
use crate::tools::srt::reader::{self as srt, Relative, paths};

/// Switches that change how the sandbox is used, and not what it holds.
const MODIFIERS: [&str; 3] = [
    "failIfUnavailable",
    "allowUnsandboxedCommands",
    "autoAllowBashIfSandboxed",
];
const SHELL_TOOL_ONLY: &str =
    "only the shell tool is tried, not the file and web tools, hooks or MCP servers";

/// What `settings` declares for the commands of the shell tool.
pub fn declaration(settings: &Value, roots: &Roots) -> Result<Declaration, Malformed> {
    let mut top = Fields::of(settings)?;
    let mut out = Declaration::default();
    sandbox(top.section("sandbox")?, roots, &mut out)?;
    let mut permissions = top.section("permissions")?;
    for (key, open) in [("allow", true), ("deny", false)] {
        for written in permissions.list::<String>(key)? {
            let id = format!("permissions.{key}:{written}");
            permission(id, &written, open, roots, &mut out);
        }
    }
    permissions.finish(&mut out);
    top.finish(&mut out);
    let caveat = Note::new("shell-tool-only", SHELL_TOOL_ONLY);
    out.caveats.push(caveat);
    Ok(out.without_repeats())
}

fn sandbox(mut fields: Fields, roots: &Roots, out: &mut Declaration) -> Result<(), Malformed> {
    if fields.take("enabled")? != Some(true) {
        let cause = "it is not true, so these settings declare no sandbox";
        return Err(fields.error("enabled", cause));
    }
    let workspace = Scope::Write(paths("./", roots));
    out.rule("sandbox.enabled:workspace", Rule::open(workspace));
    let own_folders = Scope::Write(paths("/**/.claude", roots));
    out.may_close.push(own_folders);
    for key in MODIFIERS {
        if let Some(set) = fields.take::<bool>(key)? {
            out.modifiers.insert(key.to_owned(), set.to_string());
        }
    }
    let filesystem = fields.section("filesystem")?;
    srt::filesystem(filesystem, roots, Relative::ToSettings, out)?;
    srt::network(fields.section("network")?, roots, out)?;
    srt::credentials(fields.section("credentials")?, roots, out)?;
    fields.finish(out);
    Ok(())
}

/// Reads a rule such as `Edit(~/notes/**)`.
fn permission(id: String, written: &str, open: bool, roots: &Roots, out: &mut Declaration) {
    let rule = if open { Rule::open } else { Rule::deny };
    let call = written.strip_suffix(')').unwrap_or_default();
    let (tool, argument) = call.split_once('(').unwrap_or_default();
    match (tool, argument.strip_prefix("domain:")) {
        ("WebFetch", Some(domain)) => out.host_rule(id, rule(Scope::host(domain)), Rules::Proven),
        ("Read" | "Edit", _) if !can_be_placed(argument) => {
            let reason = "its path starts at the settings' folder, or has a character class";
            out.unattested(id, reason);
        }
        ("Edit", _) => out.rule(id, rule(Scope::Write(paths(argument, roots)))),
        ("Read", _) if !open => {
            out.may_close.push(Scope::Write(paths(argument, roots)));
            out.rule(id, Rule::new(Scope::Read(paths(argument, roots)), false));
        }
        _ => out.unattested(id, "it governs a tool, and not the sandbox"),
    }
}

/// One slash starts at the settings' folder, and two at the root.
fn can_be_placed(path: &str) -> bool {
    let starts_at_settings = path.starts_with('/') && !path.starts_with("//");
    !path.is_empty() && !path.contains('[') && !starts_at_settings
}
