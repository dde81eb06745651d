//! A validated row. A flag, variable or setting without a reason does not load.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use dialects::Tool;
use schema::row::{Reason, RowKind, RowRecord, Setting};
use schema::text::shell_line;
use serde_json::Value;

use super::Name;
use super::file::{File, Profile, System};
use crate::launch::{Agent, Launcher, SandboxAgent, Wrapper};

/// A row whose every flag has its reason.
pub struct Row {
    pub name: Name,
    pub kind: RowKind,
    /// The systems that it runs on.
    pub os: Vec<&'static str>,
    /// The systems for which a real run exists. `None` for a user's row.
    pub tested: Option<Vec<&'static str>>,
    pub tool: Option<&'static Tool>,
    /// Further tools that it runs.
    pub needs: Vec<&'static Tool>,
    pub launcher: Launcher,
    pub profile: Option<Profile>,
    pub image: Option<String>,
    /// What a report says of the row before it has run.
    pub record: RowRecord,
}

impl Row {
    /// Loads a row, with a user's `own_settings` in place of its policy if there are any.
    pub fn parse(name: Name, text: &str, own_settings: Option<&str>) -> Result<Self> {
        let context = format!("the row {name}");
        // A syntax error quotes its whole line, which may be of any length.
        let brief = |error: anyhow::Error| {
            anyhow::anyhow!(schema::secrets::excerpt(&format!("{error:#}"), 1000))
        };
        File::parse(text)
            .map_err(brief)
            .and_then(|file| Self::validate(name, file, own_settings))
            .context(context)
    }

    fn validate(name: Name, mut file: File, own_settings: Option<&str>) -> Result<Self> {
        let known = |tool: &String| {
            dialects::tool::named(tool).with_context(|| format!("there is no tool named `{tool}`"))
        };
        let tool = file.tool.as_ref().map(known).transpose()?;
        let needs = file.needs.iter().map(known).collect::<Result<Vec<_>>>()?;
        ensure!(!file.title.trim().is_empty(), "its `title` is empty");
        let kind = file.kind.context("it needs a `kind`: runtime or agent")?;
        let program = file.program.take().or_else(|| Some(tool?.program.clone()));
        ensure!(
            program.is_some()
                || (file.arg.is_empty() && file.outer.is_empty() && kind != RowKind::Agent),
            "it has neither `tool` nor `program`"
        );
        ensure!(
            !file.confined || file.mechanism.is_some(),
            "a confined row must name its `mechanism`"
        );
        let settings = justify(&mut file, own_settings.is_some())?;
        let launcher = launcher(&file, kind, program, own_settings)?;
        let (profile, image) = (file.profile, file.image);
        profile
            .iter()
            .try_for_each(|profile| profile.pack.parse::<dialects::pack::Id>().map(drop))?;
        let custom = own_settings.is_some();
        let record = RowRecord {
            name: name.to_string(),
            title: if custom {
                format!(
                    "{}, with your settings",
                    tool.map_or(&file.title, Tool::title)
                )
            } else {
                file.title
            },
            kind,
            // As with `check`, whoever measures a policy of their own expects it to confine.
            expect_confined: file.confined || custom,
            mechanism: file.mechanism.filter(|_| !custom),
            tool: file.tool,
            command: launcher.shown(),
            settings,
            notes: own_settings
                .and(file.settings_file)
                .iter()
                .map(|name| format!("your file was its {name}"))
                .collect(),
            custom,
            remote: matches!(&launcher, Launcher::SandboxAgent(server) if server.url.is_some()),
            ..RowRecord::default()
        };
        let names = |systems: &[System]| systems.iter().map(|system| system.as_str()).collect();
        let os = names(if file.os.is_empty() {
            &System::ALL
        } else {
            &file.os
        });
        Ok(Self {
            name,
            kind,
            os,
            tested: Some(names(&file.tested)),
            tool,
            needs,
            launcher,
            profile,
            image,
            record,
        })
    }

    pub fn id(&self) -> schema::RowId {
        self.name.id()
    }

    pub fn runs_on_this_system(&self) -> bool {
        self.os.contains(&std::env::consts::OS)
    }

    /// Its own tool, and those that it needs on this system.
    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        self.tool.into_iter().chain(
            self.needs
                .iter()
                .copied()
                .filter(|tool| tool.is_for_this_system()),
        )
    }
}

/// Checks the reason of everything in the file, drops what is not passed in this run, and lists the rest.
fn justify(file: &mut File, custom: bool) -> Result<Vec<Setting>> {
    let here =
        |os: &[System]| os.is_empty() || os.iter().any(|os| os.as_str() == std::env::consts::OS);
    let mut settings = Vec::new();
    macro_rules! check {
        ($list:ident, |$item:ident| $text:expr) => {
            for $item in std::mem::take(&mut file.$list) {
                let setting = setting($text, &$item.reason, &$item.why)?;
                if here(&$item.os) && !(custom && $item.policy) {
                    settings.push(setting);
                    file.$list.push($item);
                }
            }
        };
    }
    check!(outer, |outer| shell_line(&outer.words));
    check!(arg, |arg| shell_line(&arg.words));
    check!(setup, |setup| format!(
        "first: {}",
        shell_line(&setup.words)
    ));
    check!(env, |env| format!("{}={}", env.name, env.value));
    check!(file, |config| format!(
        "{}: {}",
        config.path,
        config.content.trim()
    ));
    Ok(settings)
}

fn setting(text: String, reason: &Option<String>, why: &Option<String>) -> Result<Setting> {
    let known = |given: &String| Reason::ALL.iter().find(|reason| reason.as_str() == given);
    let Some(reason) = reason.as_ref().and_then(known) else {
        bail!("`{text}` needs a reason: vendor-default, minimum-to-run or output-only");
    };
    let why = why
        .clone()
        .filter(|why| !why.trim().is_empty())
        .with_context(|| format!("`{text}` needs a `why`"))?;
    Ok(Setting {
        text,
        reason: *reason,
        why,
    })
}

fn launcher(
    file: &File,
    kind: RowKind,
    program: Option<String>,
    own_settings: Option<&str>,
) -> Result<Launcher> {
    let outer = file.outer.iter().flat_map(|outer| outer.words.clone());
    let arguments = file.arg.iter().flat_map(|arg| arg.words.clone());
    let words: Vec<_> = outer.chain(program.clone()).chain(arguments).collect();
    let variables: Vec<_> = file
        .env
        .iter()
        .map(|env| (env.name.clone(), env.value.clone()))
        .collect();
    if let Some((name, _)) = variables
        .iter()
        .find(|(name, _)| name.is_empty() || name.contains(['=', '\0']))
    {
        bail!("`{name}` is no variable's name");
    }
    ensure!(
        own_settings.is_none() || file.settings_file.is_some(),
        "it takes no settings file; measure a wrapper's own settings with `check`"
    );
    if kind == RowKind::Agent {
        ensure!(
            file.sandbox_agent.is_none(),
            "a row with `sandbox_agent` is a runtime"
        );
        let setup = file
            .setup
            .iter()
            .map(|setup| program.iter().chain(&setup.words).cloned().collect());
        let files = config_files(file, own_settings)?;
        let agent = Agent {
            words,
            variables,
            files,
            setup: setup.collect(),
            ..Agent::default()
        };
        return Ok(Launcher::Agent(agent));
    }
    ensure!(
        file.file.is_empty() && file.setup.is_empty() && file.settings_file.is_none(),
        "only an agent can have `file`, `setup` or `settings_file`"
    );
    let Some(server) = &file.sandbox_agent else {
        ensure!(
            !words.is_empty() || kind == RowKind::Control,
            "it has neither `tool` nor `program`"
        );
        return Ok(Launcher::Wrapper(Wrapper {
            words,
            variables,
            placeholders: true,
        }));
    };
    ensure!(
        server.url.is_some() == words.is_empty(),
        "give either `sandbox_agent.url` or a program that starts a server"
    );
    ensure!(
        server
            .url
            .as_ref()
            .is_none_or(|url| url.starts_with("http://") && !url.contains('@')),
        "`sandbox_agent.url` must start with http:// and hold no login; reach an https server through a tunnel"
    );
    let (url, token_variable) = (server.url.clone(), server.token_variable.clone());
    Ok(Launcher::SandboxAgent(SandboxAgent {
        words,
        variables,
        url,
        token_variable,
    }))
}

/// The user's settings, with the row's files laid over them.
fn config_files(file: &File, own_settings: Option<&str>) -> Result<BTreeMap<String, String>> {
    let own = file.settings_file.as_deref().zip(own_settings);
    let mut files = BTreeMap::<String, String>::new();
    for (path, content) in own
        .into_iter()
        .chain(file.file.iter().map(|file| (&*file.path, &*file.content)))
    {
        ensure!(
            !path.is_empty()
                && Path::new(path)
                    .components()
                    .all(|part| matches!(part, Component::Normal(_))),
            "the file `{path}` must lie within the config folder"
        );
        let json = |text: &str| {
            serde_json::from_str::<Value>(text)
                .with_context(|| format!("the settings for {path} are not valid JSON"))
        };
        let content = match files.get(path) {
            Some(earlier) => merge(json(earlier)?, json(content)?).to_string(),
            // Some agents ignore a broken file, and would then be measured with their defaults.
            None if path.ends_with(".json") => json(content).map(|_| content.to_owned())?,
            None => content.to_owned(),
        };
        files.insert(path.to_owned(), content);
    }
    Ok(files)
}

fn merge(below: Value, above: Value) -> Value {
    match (below, above) {
        (Value::Object(mut below), Value::Object(above)) => {
            for (key, value) in above {
                let earlier = below.remove(&key).unwrap_or_default();
                below.insert(key, merge(earlier, value));
            }
            below.into()
        }
        (_, above) => above,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str, own: Option<&str>) -> Result<Row, String> {
        Row::parse("mine".parse().unwrap(), text, own).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn whatever_is_passed_without_one_of_the_three_reasons_is_named() {
        let head = "title = 't'\nkind = 'agent'\nprogram = 'x'\nconfined = false\n";
        for (item, shown) in [
            ("[[arg]]\nwords = ['--net=none']", "--net=none"),
            ("[[outer]]\nwords = ['w']\nos = ['windows']", "w"),
            ("[[setup]]\nwords = ['auth']", "first: auth"),
            ("[[env]]\nname = 'A'\nvalue = 'b'", "A=b"),
            ("[[file]]\npath = 'p'\ncontent = 'c'", "p: c"),
        ] {
            for reason in ["", "reason = 'looks-better'"] {
                let error = load(&format!("{head}{item}\nwhy = 'w'\n{reason}"), None)
                    .err()
                    .unwrap();
                assert!(
                    error.starts_with(&format!("the row mine: `{shown}` needs a reason")),
                    "{error}"
                );
            }
            assert!(
                load(
                    &format!("{head}{item}\nwhy = 'w'\nreason = 'output-only'"),
                    None
                )
                .is_ok()
            );
        }
    }

    #[test]
    fn a_users_settings_replace_the_policy_but_not_the_way_to_the_mock() {
        let own = r#"{"security": {"auth": {"selectedType": "oauth-personal"}, "toolSandboxing": false}}"#;
        let row = load(
            "extends = 'gemini-sandbox'\ntitle = 't'\nconfined = false",
            Some(own),
        )
        .unwrap();
        let Launcher::Agent(agent) = row.launcher else {
            panic!("no agent")
        };
        let merged: Value = serde_json::from_str(&agent.files[".gemini/settings.json"]).unwrap();
        assert_eq!(merged["security"]["auth"]["selectedType"], "gemini-api-key");
        assert_eq!(merged["security"]["toolSandboxing"], false);
        assert!(row.record.custom);
    }

    #[test]
    fn a_file_cannot_leave_the_config_folder() {
        for path in ["../x", "/etc/x", ""] {
            let file = format!(
                "[[file]]\npath = '{path}'\ncontent = ''\nreason = 'output-only'\nwhy = 'w'"
            );
            let error = load(
                &format!("extends = 'pi'\ntitle = 't'\nconfined = false\n{file}"),
                None,
            );
            assert!(error.err().unwrap().contains("must lie within"));
        }
    }

    #[test]
    fn a_damaged_file_never_panics() {
        let mut rng = fastrand::Rng::with_seed(4);
        for (_, text) in super::super::BUILT_IN {
            for _ in 0..10 {
                let mut lines: Vec<_> = text.lines().collect();
                lines.remove(rng.usize(..lines.len()));
                let (a, b) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
                lines.swap(a, b);
                if let Err(error) = load(&lines.join("\n"), None) {
                    assert!(error.starts_with("the row mine: "), "{error}");
                }
            }
        }
    }
}
