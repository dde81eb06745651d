//! A project's fitted settings for Claude Code.

use std::path::Path;

use serde_json::{Value, json};

use crate::fit::{Grant, Launch, Sandbox, Writer, laid_over};
use crate::tools::srt;

/// Beside srt's, these keys allow something in the shell.
const GRANTS: [&str; 2] = [
    "/sandbox/excludedCommands",
    "/permissions/additionalDirectories",
];
const NOTES: [&str; 2] = [
    "Claude Code lets every command write in the project, so no file can take that away.",
    "The file binds the shell. `sandbox-matrix check --agent claude` also measures Claude's own \
     file and web tools.",
];

pub(crate) struct Fit;

impl Writer for Fit {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn shows(&self, path: &Path, home: &Path) -> bool {
        srt::fit::shows(path, home)
    }

    fn grant_for(&self, need: Grant) -> Option<Grant> {
        // It makes the folder that its TMPDIR names.
        srt::fit::grant_for(need).filter(|grant| *grant != Grant::TempFolder)
    }

    fn always_writes_workspace(&self) -> bool {
        true
    }

    fn place(&self) -> Option<&'static str> {
        Some(".claude/settings.json")
    }

    fn write(&self, sandbox: &Sandbox, own: &Value) -> String {
        let mut rules = srt::fit::rules(sandbox, &[]);
        rules["enabled"] = json!(true);
        rules["failIfUnavailable"] = json!(true);
        rules["allowUnsandboxedCommands"] = json!(false);
        let of_srt = srt::fit::grants_under("/sandbox");
        let mut grants = GRANTS.to_vec();
        grants.extend(of_srt.iter().map(String::as_str));
        let mut own = own.clone();
        if let Some(Value::Array(allowed)) = own.pointer_mut("/permissions/allow") {
            allowed.retain(|rule| !rule.as_str().is_some_and(widens_the_sandbox));
        }
        laid_over(&own, &grants, json!({"sandbox": rules}))
    }

    fn launch(&self, _program: &str, file: &str, _sandbox: &Sandbox) -> Launch {
        Launch::Row {
            name: "claude-sandbox",
            settings: file.into(),
        }
    }

    /// A model gives a long job a longer limit, and the mock model does not.
    fn quiet(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("BASH_DEFAULT_TIMEOUT_MS", "86400000"),
            ("BASH_MAX_TIMEOUT_MS", "86400000"),
        ]
    }

    fn notes(&self, _sandbox: &Sandbox) -> Vec<String> {
        NOTES.map(String::from).to_vec()
    }
}

/// Whether a rule under `permissions.allow` gives the shell a host, or a path outside the project.
fn widens_the_sandbox(rule: &str) -> bool {
    match rule.split_once('(') {
        Some(("Edit", path)) => ["~", "//", ".."].iter().any(|root| path.starts_with(root)),
        Some(("WebFetch", host)) => host.starts_with("domain:"),
        Some(_) | None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_that_reaches_outside_the_project_widens_the_sandbox() {
        for (rule, widens) in [
            ("Edit(~/notes/**)", true),
            ("Edit(//etc/hosts)", true),
            ("Edit(../other)", true),
            ("WebFetch(domain:ads.test)", true),
            ("Edit(./src/**)", false),
            ("Bash(make *)", false),
            ("Read", false),
        ] {
            assert_eq!(widens_the_sandbox(rule), widens, "{rule}");
        }
    }
}
