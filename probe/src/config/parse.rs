//! Turns a config file's YAML into expectations, and names each mistake.

use std::path::Path;

use serde_norway::Value;
use strum::VariantArray;

use super::error::ConfigError;
use super::expectation::{Expectation, List, Operation, Severity};
use super::yaml::{self, field, scalar};
use crate::options::parse_switch;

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

pub fn load(path: &Path) -> Result<Vec<Expectation>, ConfigError> {
    expectations(&yaml::read(path)?)
}

fn expectations(document: &Value) -> Result<Vec<Expectation>, ConfigError> {
    if !document.is_null() {
        check_keys(document, &["identity", "custom_paths"])?;
    }
    if let Some(identity) = field(document, "identity") {
        check_keys(identity, &IDENTITY_KEYS).map_err(|cause| cause.within("identity"))?;
    }
    let lists = field(document, "custom_paths").ok_or(ConfigError::NoEntries)?;
    check_keys(lists, List::VARIANTS).map_err(|cause| cause.within("custom_paths"))?;

    let mut found = Vec::new();
    for list in List::VARIANTS {
        let name: &str = list.into();
        let Some(entries) = field(lists, name) else {
            continue;
        };
        let entries = entries.as_sequence().ok_or(ConfigError::NotAList(name))?;
        for (index, entry) in entries.iter().enumerate() {
            let place = format!("custom_paths.{name}, entry {}", index + 1);
            found.push(expectation(*list, entry).map_err(|cause| cause.within(place))?);
        }
    }
    if found.is_empty() {
        return Err(ConfigError::NoEntries);
    }
    Ok(found)
}

fn expectation(list: List, entry: &Value) -> Result<Expectation, ConfigError> {
    check_keys(entry, &ENTRY_KEYS)?;
    let path = text(entry, "path")?.ok_or(ConfigError::MissingPath)?;
    if !is_absolute(&path) {
        return Err(ConfigError::RelativePath(path));
    }
    let stat_may_fail = match text(entry, "stat_may_fail")? {
        Some(switch) => parse_switch(&switch)?,
        None => false,
    };
    Ok(Expectation {
        list,
        path,
        severity: severity(list, entry)?,
        files: files(list, entry)?,
        ops: operations(list, entry)?,
        label: text(entry, "label")?.unwrap_or_default(),
        reason: text(entry, "reason")?.unwrap_or_default(),
        note: text(entry, "note")?.unwrap_or_default(),
        stat_may_fail,
    })
}

fn severity(list: List, entry: &Value) -> Result<Option<Severity>, ConfigError> {
    match text(entry, "severity")? {
        Some(word) => Ok(Some(one_of(&word, Severity::VARIANTS, "severity")?)),
        None if list == List::Audit => Ok(None),
        None => Err(ConfigError::MissingSeverity),
    }
}

fn files(list: List, entry: &Value) -> Result<Vec<String>, ConfigError> {
    let names = words(entry, "check_files")?;
    if !names.is_empty() && list != List::MustBlock {
        return Err(ConfigError::MisplacedFiles);
    }
    for name in &names {
        if matches!(name.as_str(), "" | "." | "..") || name.contains(['/', '\\']) {
            return Err(ConfigError::NotAFileName(name.clone()));
        }
    }
    Ok(names)
}

fn operations(list: List, entry: &Value) -> Result<Vec<Operation>, ConfigError> {
    let mut operations = Vec::new();
    for word in words(entry, "check_ops")? {
        operations.push(one_of(&word, list.allowed_ops(), "operation")?);
    }
    if operations.is_empty() {
        operations.extend(list.default_ops());
    }
    Ok(operations)
}

fn text(entry: &Value, key: &'static str) -> Result<Option<String>, ConfigError> {
    match field(entry, key) {
        Some(value) => Ok(Some(scalar(value).ok_or(ConfigError::NotText(key))?)),
        None => Ok(None),
    }
}

fn words(entry: &Value, key: &'static str) -> Result<Vec<String>, ConfigError> {
    let mut words = Vec::new();
    if let Some(value) = field(entry, key) {
        for item in value.as_sequence().ok_or(ConfigError::NotWords(key))? {
            words.push(scalar(item).ok_or(ConfigError::NotWords(key))?);
        }
    }
    Ok(words)
}

fn names<T: Copy + Into<&'static str>>(values: &[T]) -> Vec<&'static str> {
    values.iter().copied().map(Into::into).collect()
}

/// The value that `word` names, in any letter case.
fn one_of<T: Copy + Into<&'static str>>(
    word: &str,
    allowed: &[T],
    what: &'static str,
) -> Result<T, ConfigError> {
    for value in allowed.iter().copied() {
        if value.into().eq_ignore_ascii_case(word.trim()) {
            return Ok(value);
        }
    }
    Err(ConfigError::UnknownWord {
        what,
        word: word.to_owned(),
        allowed: names(allowed),
    })
}

fn check_keys<T: Copy + Into<&'static str>>(
    value: &Value,
    allowed: &[T],
) -> Result<(), ConfigError> {
    let allowed = names(allowed);
    let Some(mapping) = value.as_mapping() else {
        return Err(ConfigError::NotAMapping { allowed });
    };
    let mut seen = Vec::new();
    for key in mapping.keys() {
        let key = one_of(&scalar(key).unwrap_or_default(), &allowed, "key")?;
        if seen.contains(&key) {
            return Err(ConfigError::RepeatedKey(key));
        }
        seen.push(key);
    }
    Ok(())
}

/// Absolute on some system, so that one file can serve several.
fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [b'/', ..] | [b'\\', b'\\', _, ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r"identity: {sandbox_uid: 7}
custom_paths:
  must_block:
    - {path: /a, severity: Critical, check_files: [k]}
  AUDIT:
    - path: 'C:\x'
";

    fn parse(text: &str) -> Result<Vec<Expectation>, ConfigError> {
        expectations(&yaml::parse(text)?)
    }

    #[test]
    fn defaults_follow_the_list() {
        let found = parse(GOOD).unwrap();

        assert_eq!(found[0].severity, Some(Severity::Critical));
        let all_but_stat = [Operation::Readdir, Operation::Open, Operation::Write];
        assert_eq!(found[0].ops, all_but_stat);
        assert_eq!(found[1].list, List::Audit);
        assert_eq!(found[1].ops, Operation::VARIANTS);
    }

    #[test]
    fn each_mistake_is_named() {
        let relative = "must_block, entry 1: the path `~/a` is not absolute";
        for (from, to, cause) in [
            ("/a", "~/a", relative),
            ("severity: Critical, ", "", "`severity` is missing"),
            ("Critical", "fatal", "unknown severity `fatal`"),
            ("files: [k]", "ops: [stat]", "unknown operation `stat`"),
            ("[k]", "[../k]", "not a bare file name"),
            ("must_block", "must_read", "must_block only"),
            ("sandbox_uid", "uid", "identity: unknown key `uid`"),
            ("custom_", "---\ncustom_", "several YAML documents"),
            ("[k]", &"[".repeat(50_000), "nests deeper"),
            (GOOD, "", "no entries"),
        ] {
            let error = parse(&GOOD.replace(from, to)).err().unwrap();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_still_valid() {
        let noise: Vec<char> = ":-[{'\n &*#".chars().collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1500 {
            let mut text = GOOD.to_owned();
            text.remove(rng.usize(..text.len()));
            text.insert(rng.usize(..text.len()), *rng.choice(&noise).unwrap());

            for entry in parse(&text).unwrap_or_default() {
                assert!(is_absolute(&entry.path) && !entry.ops.is_empty(), "{text}");
            }
        }
    }
}
