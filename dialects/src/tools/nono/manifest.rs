//! Completes the manifest that nono prints, so that it holds all that nono enforces.

use std::path::Path;

use schema::paths::tilde;
use serde_json::Value;

use super::reader::SOCKET_FIELDS;

/// The parts of a profile that its manifest accounts for.
const IN_MANIFEST: [&str; 10] = [
    "$schema",
    "meta",
    "extends",
    "groups",
    "filesystem",
    "network",
    "security",
    "workdir",
    "commands",
    "rollback",
];

/// Makes the manifest's paths the same in every run.
pub fn stabilize_paths(manifest: &mut Value, home: &Path) {
    for list in ["/filesystem/grants", "/filesystem/deny"] {
        let Some(Value::Array(entries)) = manifest.pointer_mut(list) else {
            continue;
        };
        for entry in entries {
            if let Some(Value::String(path)) = entry.get_mut("path") {
                *path = stable(path, home);
            }
        }
    }
}

/// A path without nono's process id, and with `~` for the home.
fn stable(path: &str, home: &Path) -> String {
    if let Some(below) = path.strip_prefix("/proc/") {
        let (pid, rest) = below.split_at(below.find('/').unwrap_or(below.len()));
        if pid.parse::<u32>().is_ok() {
            return format!("/proc/self{rest}");
        }
    }
    tilde(path.as_ref(), home)
}

/// Adds what the manifest leaves out, from the profile as nono has `shown` it and as its file has
/// it `written`.
pub fn complete(manifest: &mut Value, shown: &Value, written: &Value) {
    for (key, value) in written.as_object().into_iter().flatten() {
        if !IN_MANIFEST.contains(&key.as_str()) {
            manifest[key] = value.clone();
        }
    }
    copy(shown, manifest, "linux", "af_unix_mediation");
    copy(written, manifest, "network", "deny_domain");
    copy(shown, manifest, "network", "network_profile");
    for (key, _) in SOCKET_FIELDS {
        copy(shown, manifest, "filesystem", key);
        copy(shown, manifest, "filesystem", &format!("{key}_bind"));
    }
}

fn copy(from: &Value, to: &mut Value, section: &str, key: &str) {
    let value = &from[section][key];
    if !value.is_null() && !value.as_array().is_some_and(Vec::is_empty) {
        to[section][key] = value.clone();
    }
}
