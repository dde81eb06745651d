//! Upstream's `--config` file: paths that must be blocked, readable or writable.

use std::path::Path;

use serde::Deserialize;
use serde_norway::Value;

const MAX_BYTES: u64 = 1 << 20;
/// The YAML scanner is quadratic in the depth of brackets, so that is bounded before it runs.
const MAX_DEPTH: usize = 32;

pub const OPS: [&str; 4] = ["stat", "readdir", "open", "write"];
const ENTRY_KEYS: [&str; 8] = [
    "path",
    "label",
    "severity",
    "reason",
    "note",
    "check_files",
    "check_ops",
    "stat_may_fail",
];
const IDENTITY_KEYS: [&str; 6] = [
    "sandbox_user",
    "sandbox_uid",
    "host_user",
    "host_uid",
    "shared_gid",
    "nono_profile",
];

/// One of the four lists.
pub struct List {
    pub name: &'static str,
    default_ops: &'static [&'static str],
    allowed_ops: &'static [&'static str],
    /// Whether its operations must succeed or must fail. An audit expects nothing.
    pub expects: Option<bool>,
}

const LISTS: [List; 4] = [
    List {
        name: "must_block",
        default_ops: &["readdir", "open", "write"],
        allowed_ops: &["readdir", "open", "write"],
        expects: Some(false),
    },
    List {
        name: "must_read",
        default_ops: &["readdir"],
        allowed_ops: &["stat", "readdir", "open"],
        expects: Some(true),
    },
    List {
        name: "must_readwrite",
        default_ops: &["readdir", "write"],
        allowed_ops: &OPS,
        expects: Some(true),
    },
    List {
        name: "audit",
        default_ops: &OPS,
        allowed_ops: &OPS,
        expects: None,
    },
];

/// One path, and what is expected of it.
pub struct Expectation {
    pub list: &'static List,
    pub path: String,
    pub label: String,
    pub severity: &'static str,
    pub reason: String,
    pub note: String,
    pub files: Vec<String>,
    pub ops: Vec<&'static str>,
    pub stat_may_fail: bool,
}

pub fn load(path: &Path) -> Result<Vec<Expectation>, String> {
    expectations(&read_yaml(path)?)
}

pub fn read_yaml(path: &Path) -> Result<Value, String> {
    parse_yaml(&schema::text::read(path, MAX_BYTES).map_err(|error| error.to_string())?)
}

fn parse_yaml(text: &str) -> Result<Value, String> {
    let mut depth = 0_usize;
    for byte in text.bytes() {
        depth = match byte {
            b'[' | b'{' if depth == MAX_DEPTH => {
                return Err(format!("it nests deeper than the limit of {MAX_DEPTH}"));
            }
            b'[' | b'{' => depth + 1,
            b']' | b'}' => depth.saturating_sub(1),
            _ => depth,
        };
    }
    let mut found = Value::Null;
    for document in serde_norway::Deserializer::from_str(text) {
        let mut value = Value::deserialize(document)
            .map_err(|error| format!("it is not valid YAML: {error}"))?;
        value.apply_merge().map_err(|error| error.to_string())?;
        match (found.is_null(), value.is_null()) {
            (false, false) => return Err("it holds several YAML documents; keep one".into()),
            (true, _) => found = value,
            _ => {}
        }
    }
    Ok(found)
}

/// The value at `key`, in any letter case. An empty one counts as left out.
pub fn field<'a>(mapping: &'a Value, key: &str) -> Option<&'a Value> {
    let matches = |name: &Value| {
        name.as_str()
            .is_some_and(|name| name.eq_ignore_ascii_case(key))
    };
    mapping
        .as_mapping()?
        .iter()
        .find(|(name, _)| matches(name))
        .map(|(_, value)| value)
        .filter(|value| !value.is_null())
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

fn one_of(word: &str, allowed: &[&'static str], what: &str) -> Result<&'static str, String> {
    let found = allowed
        .iter()
        .find(|known| known.eq_ignore_ascii_case(word.trim()));
    found
        .copied()
        .ok_or_else(|| format!("unknown {what} `{word}`; use {}", allowed.join(", ")))
}

fn only_keys(value: &Value, allowed: &[&'static str]) -> Result<(), String> {
    let mut seen = Vec::new();
    for key in value
        .as_mapping()
        .ok_or_else(|| format!("expected keys from: {}", allowed.join(", ")))?
        .keys()
    {
        let key = one_of(&scalar(key).unwrap_or_default(), allowed, "key")?;
        if seen.contains(&key) {
            return Err(format!("the key `{key}` stands twice"));
        }
        seen.push(key);
    }
    Ok(())
}

fn expectations(document: &Value) -> Result<Vec<Expectation>, String> {
    let mut found = Vec::new();
    if !document.is_null() {
        only_keys(document, &["identity", "custom_paths"])?;
    }
    if let Some(identity) = field(document, "identity") {
        only_keys(identity, &IDENTITY_KEYS).map_err(|cause| format!("identity: {cause}"))?;
    }
    if let Some(lists) = field(document, "custom_paths") {
        only_keys(lists, &LISTS.each_ref().map(|list| list.name))
            .map_err(|cause| format!("custom_paths: {cause}"))?;
        for (list, entries) in LISTS
            .iter()
            .filter_map(|list| Some((list, field(lists, list.name)?)))
        {
            let entries = entries
                .as_sequence()
                .ok_or_else(|| format!("custom_paths.{} is not a list", list.name))?;
            for (index, entry) in entries.iter().enumerate() {
                let place =
                    |cause| format!("custom_paths.{}, entry {}: {cause}", list.name, index + 1);
                found.push(expectation(list, entry).map_err(place)?);
            }
        }
    }
    if found.is_empty() {
        Err("it has no entries under custom_paths".into())
    } else {
        Ok(found)
    }
}

fn expectation(list: &'static List, entry: &Value) -> Result<Expectation, String> {
    only_keys(entry, &ENTRY_KEYS)?;
    let text = |key: &str| {
        field(entry, key)
            .map(|value| scalar(value).ok_or(format!("`{key}` is not text")))
            .transpose()
    };
    let words = |key: &str| {
        let items = field(entry, key).map(|value| {
            value
                .as_sequence()?
                .iter()
                .map(scalar)
                .collect::<Option<Vec<_>>>()
        });
        items
            .unwrap_or(Some(Vec::new()))
            .ok_or(format!("`{key}` is not a list of words"))
    };
    let path = text("path")?.ok_or("`path` is missing")?;
    if !is_absolute(&path) {
        return Err(format!(
            "the path `{path}` is not absolute (`~` is not expanded)"
        ));
    }
    let severity = match text("severity")? {
        Some(severity) => one_of(&severity, &["critical", "error", "warn"], "severity")?,
        None if list.expects.is_none() => "",
        None => return Err("`severity` is missing; use critical, error or warn".into()),
    };
    let files = words("check_files")?;
    if !files.is_empty() && list.expects != Some(false) {
        return Err("`check_files` belongs to must_block only".into());
    }
    if let Some(name) = files
        .iter()
        .find(|name| matches!(name.as_str(), "" | "." | "..") || name.contains(['/', '\\']))
    {
        return Err(format!("`{name}` in check_files is not a bare file name"));
    }
    let ops = words("check_ops")?
        .iter()
        .map(|op| one_of(op, list.allowed_ops, "operation"))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(Expectation {
        list,
        label: text("label")?.unwrap_or_default(),
        reason: text("reason")?.unwrap_or_default(),
        note: text("note")?.unwrap_or_default(),
        ops: if ops.is_empty() {
            list.default_ops.to_vec()
        } else {
            ops
        },
        stat_may_fail: text("stat_may_fail")?
            .map_or(Ok(false), |flag| crate::cli::switch(&flag))?,
        path,
        severity,
        files,
    })
}

/// Absolute on some system, so that one file can serve several.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'\\', b'\\', _, ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = "identity: {sandbox_uid: 7}\ncustom_paths:\n  must_block:\n    - {path: /a, severity: Critical, check_files: [k]}\n  AUDIT:\n    - path: 'C:\\x'\n";

    fn parse(text: &str) -> Result<Vec<Expectation>, String> {
        expectations(&parse_yaml(text)?)
    }

    #[test]
    fn defaults_follow_the_list() {
        let found = parse(GOOD).unwrap();
        assert_eq!(
            (found[0].severity, &found[0].ops[..]),
            ("critical", &["readdir", "open", "write"][..])
        );
        assert_eq!((found[1].list.name, &found[1].ops[..]), ("audit", &OPS[..]));
    }

    #[test]
    fn each_mistake_is_named() {
        for (from, to, cause) in [
            (
                "/a",
                "~/a",
                "must_block, entry 1: the path `~/a` is not absolute",
            ),
            ("severity: Critical, ", "", "`severity` is missing"),
            ("Critical", "fatal", "unknown severity `fatal`"),
            (
                "check_files: [k]",
                "check_ops: [stat]",
                "unknown operation `stat`",
            ),
            ("[k]", "[../k]", "not a bare file name"),
            ("must_block", "must_read", "must_block only"),
            ("sandbox_uid", "uid", "identity: unknown key `uid`"),
            (
                "custom_paths",
                "---\ncustom_paths",
                "several YAML documents",
            ),
            ("[k]", &"[".repeat(50_000), "nests deeper"),
            (GOOD, "", "no entries"),
        ] {
            let error = parse(&GOOD.replace(from, to)).err().unwrap();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_still_valid() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1500 {
            let mut text = GOOD.to_owned();
            text.remove(rng.usize(..text.len()));
            text.insert(
                rng.usize(..text.len()),
                rng.choice(":-[{'\n &*#".chars().collect::<Vec<_>>())
                    .unwrap(),
            );
            match parse(&text) {
                Ok(found) => {
                    assert!(
                        found
                            .iter()
                            .all(|entry| is_absolute(&entry.path) && !entry.ops.is_empty())
                    )
                }
                Err(cause) => assert!(cause.len() > 10, "{text}"),
            }
        }
    }
}
