//! One row file. A flag, variable or setting without a reason does not load.

use anyhow::{Context, Result, bail, ensure};
use schema::row::{Reason, RowKind, RowRecord, Setting};
use schema::text::shell_line;
use serde::Deserialize;

use crate::launch::{Launcher, Wrapper};
use crate::tools::{self, Tool};

/// A row's name. It becomes part of a file name and of a URL.
#[derive(Clone, Debug, PartialEq)]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The row's id on this system.
    pub fn id(&self) -> String {
        format!("{}-{self}", std::env::consts::OS)
    }
}

impl std::str::FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        match (1..=64).contains(&text.len()) && text.chars().all(allowed) {
            true => Ok(Self(text.to_ascii_lowercase())),
            false => {
                Err(format!("`{text}` is no row name: use up to 64 letters, digits, dashes and underscores"))
            }
        }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.0)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    title: String,
    kind: RowKind,
    /// Empty means every system.
    #[serde(default)]
    os: Vec<String>,
    /// A tool of `harness/tools/`.
    tool: Option<String>,
    /// The program, for a row without a tool.
    program: Option<String>,
    confined: bool,
    mechanism: Option<String>,
    #[serde(default)]
    arg: Vec<Argument>,
    #[serde(default)]
    env: Vec<Variable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Argument {
    words: Vec<String>,
    reason: Option<String>,
    why: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Variable {
    name: String,
    value: String,
    reason: Option<String>,
    why: Option<String>,
}

/// A row whose every flag has its reason.
pub struct Row {
    pub name: Name,
    pub kind: RowKind,
    pub os: Vec<String>,
    pub tool: Option<&'static Tool>,
    pub launcher: Launcher,
    /// What a report says of the row before it has run.
    pub record: RowRecord,
}

impl Row {
    pub fn parse(name: Name, text: &str) -> Result<Self> {
        let context = format!("the row {name}");
        toml::from_str(text)
            .map_err(anyhow::Error::from)
            .and_then(|file| Self::validate(name, file))
            .context(context)
    }

    fn validate(name: Name, file: File) -> Result<Self> {
        let tool = file
            .tool
            .as_ref()
            .map(|tool| tools::named(tool).with_context(|| format!("there is no tool named `{tool}`")));
        let tool = tool.transpose()?;
        let program = file.program.or_else(|| Some(tool?.program.clone()));
        ensure!(
            program.is_some() || file.arg.is_empty(),
            "it has arguments, but neither `tool` nor `program`"
        );
        ensure!(!file.confined || file.mechanism.is_some(), "a confined row must name its `mechanism`");
        if let Some(os) = file.os.iter().find(|os| !["linux", "macos", "windows"].contains(&os.as_str())) {
            bail!("unknown os `{os}`; use linux, macos or windows");
        }
        let arguments = file.arg.iter().map(|arg| setting(shell_line(&arg.words), &arg.reason, &arg.why));
        let variables =
            file.env.iter().map(|env| setting(format!("{}={}", env.name, env.value), &env.reason, &env.why));
        let settings = arguments.chain(variables).collect::<Result<_>>()?;
        let wrapper = Wrapper {
            words: program.into_iter().chain(file.arg.into_iter().flat_map(|arg| arg.words)).collect(),
            variables: file.env.into_iter().map(|env| (env.name, env.value)).collect(),
            placeholders: true,
        };
        let record = RowRecord {
            name: name.to_string(),
            title: file.title,
            kind: file.kind,
            expect_confined: file.confined,
            mechanism: file.mechanism,
            tool: file.tool,
            command: wrapper.shown(),
            settings,
            ..RowRecord::default()
        };
        Ok(Self { name, kind: file.kind, os: file.os, tool, launcher: Launcher::Wrapper(wrapper), record })
    }

    pub fn id(&self) -> String {
        self.name.id()
    }

    pub fn runs_on_this_system(&self) -> bool {
        self.os.is_empty() || self.os.iter().any(|os| os == std::env::consts::OS)
    }
}

fn setting(text: String, reason: &Option<String>, why: &Option<String>) -> Result<Setting> {
    let known =
        |given: &String| Reason::ALL.iter().find(|reason| reason.as_str().eq_ignore_ascii_case(given));
    let Some(reason) = reason.as_ref().and_then(known) else {
        bail!("`{text}` needs a reason: vendor-default, minimum-to-run or output-only");
    };
    let why = why
        .clone()
        .filter(|why| !why.trim().is_empty())
        .with_context(|| format!("`{text}` needs a `why`"))?;
    Ok(Setting { text, reason: *reason, why })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_without_one_of_the_three_reasons_is_named() {
        let head = "title = 't'\nkind = 'runtime'\nprogram = 'x'\nconfined = false\n[[arg]]\nwords = ['--net=none']\nwhy = 'w'\n";
        for reason in ["", "reason = 'looks-better'"] {
            let error = Row::parse("mine".parse().unwrap(), &format!("{head}{reason}")).err().unwrap();
            assert!(
                format!("{error:#}").starts_with("the row mine: `--net=none` needs a reason"),
                "{error:#}"
            );
        }
        let row = Row::parse("mine".parse().unwrap(), &format!("{head}reason = 'output-only'")).unwrap();
        assert_eq!(row.record.command, ["x", "--net=none", "{}"]);
    }
}
