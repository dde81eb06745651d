//! What differs between the tools: how a policy is named, resolved, read and launched.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use schema::registry::{Roots, tilde};
use schema::row::Parent;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use verdict::attest::{Declaration, Note, Rules, claude, nono, srt};

use super::{parsed, read_json};
use crate::lab::Extras;
use crate::measure::Subject;
use crate::pack::{self, Id, Packs, QUIET};
use crate::rows::Selection;
use crate::tools;

/// nono starts only what it may read, so the program's own folder is granted. `--allow-cwd` takes up the
/// profile's `workdir`, and adds nothing to it.
const NONO_RUN: &str =
    r#"n=$0 p=$1; shift; exec "$n" run -s --profile "$p" --allow-cwd --read "${1%/*}" -- "$@""#;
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
const UNVERSIONED: &str = "unversioned";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Policy {
    NonoName(String),
    NonoFile(PathBuf),
    NonoPack(Id),
    Srt(PathBuf),
    /// The file, and what it holds.
    Claude(PathBuf, Value),
}

/// A policy as its tool understands it on the seeded host.
#[derive(Debug, Serialize, Deserialize)]
pub struct Resolved {
    pub document: Value,
    pub version: String,
    pub tool: String,
    pub caveats: Vec<Note>,
}

impl Policy {
    pub fn nono(given: &str) -> Result<Self> {
        if Path::new(given).is_file() {
            return Ok(Self::NonoFile(given.into()));
        }
        if let Ok(id) = given.parse() {
            return Ok(Self::NonoPack(id));
        }
        ensure!(
            !given.contains(['/', '.', '@']),
            "the profile {given}: there is no such file, and a pack's name is NAMESPACE/NAME[@VERSION]"
        );
        ensure!(
            !given.is_empty() && !given.starts_with('-'),
            "`{given}` is no profile's name"
        );
        Ok(Self::NonoName(given.to_owned()))
    }

    pub fn srt(path: &Path) -> Result<Self> {
        let check = || {
            anyhow::Ok(srt::declaration(
                &read_json(path)?,
                &Roots::from_environment(),
            )?)
        };
        check().with_context(|| format!("cannot read the settings {}", path.display()))?;
        Ok(Self::Srt(path.to_owned()))
    }

    pub fn claude(path: &Path) -> Result<Self> {
        let read = || {
            let settings = read_json(path)?;
            claude::declaration(&settings, &Roots::from_environment())?;
            anyhow::Ok(Self::Claude(path.to_owned(), settings))
        };
        read().with_context(|| format!("cannot read the settings {}", path.display()))
    }

    /// The registry packs that the profile is, or extends.
    pub fn pack_ids(&self) -> Vec<Id> {
        match self {
            Self::NonoPack(id) => vec![id.clone()],
            Self::NonoFile(path) => pack::extended_by(path),
            Self::NonoName(name) => pack::extended_by(&own_file(name)),
            _ => Vec::new(),
        }
    }

    /// What to measure. Claude Code is its built-in row, with these settings in place of the row's.
    pub fn subject(&self, extras: &Extras, parent: Parent) -> Result<Subject> {
        let Self::Claude(path, _) = self else {
            let (name, words) = (
                "attest".parse().map_err(anyhow::Error::msg)?,
                self.launch()?,
            );
            // On a real machine, a user's own profile extends what the user has installed.
            let installs = parent == Parent::Lab || matches!(self, Self::NonoPack(_));
            let packs = Packs::cached(if installs {
                self.pack_ids()
            } else {
                Vec::new()
            })?;
            return Ok(Subject::Wrapper {
                name,
                words,
                extras: extras.clone(),
                packs,
            });
        };
        ensure!(
            parent == Parent::Lab,
            "--claude needs the lab: with --host an agent has a scratch home, so rules under `~` would seem broken"
        );
        let given = format!("--settings=claude-sandbox={}", path.display());
        let row = parsed::<Selection>(&[&given])?
            .load()?
            .pop()
            .context("there is no row for Claude Code")?;
        Ok(Subject::Row(Box::new(row)))
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::NonoName(_) | Self::NonoPack(_) => None,
            Self::NonoFile(path) | Self::Srt(path) | Self::Claude(path, _) => Some(path),
        }
    }

    pub fn id(&self) -> String {
        match self {
            Self::NonoName(name) => name.clone(),
            Self::NonoPack(id) => id.key.clone(),
            Self::NonoFile(path) | Self::Srt(path) | Self::Claude(path, _) => path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        }
    }

    /// The command to which a program's command line is appended, to run it under nono or srt.
    fn launch(&self) -> Result<Vec<String>> {
        let name = if matches!(self, Self::Srt(_)) {
            "srt"
        } else {
            "nono"
        };
        if let Some(reason) = tools::of_program(name).and_then(tools::Tool::missing) {
            bail!(reason);
        }
        let text = |path: PathBuf| {
            path.into_os_string()
                .into_string()
                .ok()
                .context("a path is not UTF-8")
        };
        let program = text(tools::find(name).with_context(|| format!("{name} is not installed"))?)?;
        let policy = self
            .file()
            .map_or_else(|| Ok(self.id()), |file| text(std::path::absolute(file)?))?;
        if matches!(self, Self::Srt(_)) {
            return Ok(vec![program, "-s".into(), policy, "--".into()]);
        }
        let quiet = QUIET.map(|(name, value)| format!("{name}={value}"));
        let script = ["sh", "-c", NONO_RUN, &program, &policy].map(String::from);
        Ok(["env".to_owned()]
            .into_iter()
            .chain(quiet)
            .chain(script)
            .collect())
    }

    pub fn declaration(&self, document: &Value, roots: &Roots) -> Result<Declaration> {
        let read = match self {
            Self::Srt(_) => srt::declaration(document, roots),
            Self::Claude(..) => claude::declaration(document, roots),
            _ => nono::declaration(document, roots, Rules::Proven),
        };
        read.with_context(|| format!("cannot read the policy of {}", self.id()))
    }

    /// Resolves the policy on this host, which is seeded. `launch` is spelled as it is there.
    pub fn resolve(&self, launch: &[String], packs: &Packs, home: &Path) -> Result<Resolved> {
        match (self, launch) {
            (Self::Claude(_, settings), _) => Ok(Resolved {
                document: settings.clone(),
                version: UNVERSIONED.into(),
                tool: "claude".into(),
                caveats: Vec::new(),
            }),
            (Self::Srt(_), [program, _, settings, _]) => Ok(Resolved {
                document: read_json(settings.as_ref())?,
                version: UNVERSIONED.into(),
                tool: format!(
                    "srt {}",
                    tools::package_version(program.as_ref())
                        .as_deref()
                        .unwrap_or(UNVERSIONED)
                ),
                caveats: Vec::new(),
            }),
            (_, [.., program, profile]) => self.resolve_nono(program, profile, packs, home),
            _ => bail!("the launch line is malformed"),
        }
    }

    fn resolve_nono(
        &self,
        program: &str,
        profile: &str,
        packs: &Packs,
        home: &Path,
    ) -> Result<Resolved> {
        let ask = |arguments: &[&str]| {
            let output = Command::new(program)
                .args(arguments)
                .envs(QUIET)
                .output()
                .context("cannot start nono")?;
            let said = String::from_utf8_lossy(&output.stderr);
            ensure!(
                output.status.success(),
                "nono cannot resolve the profile {}: {}",
                self.id(),
                said.trim()
            );
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let json = |arguments: &[&str]| -> Result<Value> {
            let object: serde_json::Map<_, _> =
                serde_json::from_str(&ask(arguments)?).context("nono gave no JSON object")?;
            Ok(object.into())
        };
        let mut document = json(&["profile", "show", profile, "--format", "manifest"])?;
        for list in ["/filesystem/grants", "/filesystem/deny"] {
            let entries = document
                .pointer_mut(list)
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten();
            for path in entries.filter_map(|entry| entry.get_mut("path")) {
                *path = path.as_str().map(|path| stable(path, home)).into();
            }
        }
        // The manifest leaves these out, although nono enforces them.
        let shown = json(&["profile", "show", profile, "--json"])?;
        let pack = packs.first().filter(|_| matches!(self, Self::NonoPack(_)));
        let file = match self {
            Self::NonoName(name) => Some(own_file(name)).filter(|file| file.exists()),
            _ => Some(pack.map_or(profile.into(), pack::Pack::profile)),
        };
        let written = file
            .as_deref()
            .filter(|file| file.exists())
            .map(pack::read_profile)
            .transpose()?;
        let fields = written.iter().filter_map(Value::as_object).flatten();
        for (key, value) in fields.filter(|(key, _)| !IN_MANIFEST.contains(&key.as_str())) {
            document[key] = value.clone();
        }
        let written = written.unwrap_or_default();
        let mut copy = |from: &Value, section: &str, key: &str| {
            let value = &from[section][key];
            if !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()) {
                document[section][key] = value.clone();
            }
        };
        copy(&shown, "linux", "af_unix_mediation");
        copy(&written, "network", "deny_domain");
        copy(&shown, "network", "network_profile");
        for (key, _) in nono::SOCKET_FIELDS {
            copy(&shown, "filesystem", key);
            copy(&shown, "filesystem", &format!("{key}_bind"));
        }

        let mut caveats = vec![Note::new(
            "probe-grant",
            "one grant is added to the profile: reading the probe's own folder",
        )];
        if file.is_some() {
            let reason = "nono does not show environment rules or denied domains, so they count only if the profile's own file has them";
            caveats.push(Note::new("unshown-rules", reason));
        }
        let tool = ask(&["--version"])?;
        // A built-in profile is part of nono, and has its version.
        let built_in = tool.rsplit(' ').next().filter(|_| file.is_none());
        let version = pack
            .map(pack::Pack::version)
            .or(written["meta"]["version"].as_str())
            .or(built_in);
        let version = version.unwrap_or(UNVERSIONED).to_owned();
        Ok(Resolved {
            document,
            version,
            tool,
            caveats,
        })
    }
}

/// Where nono looks for a user's own profile of this name.
fn own_file(name: &str) -> PathBuf {
    let named = std::env::var_os("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let config = named.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".config"));
    let commented = config.join(format!("nono/profiles/{name}.jsonc"));
    if commented.exists() {
        commented
    } else {
        commented.with_extension("json")
    }
}

/// A path that is the same in every run: without nono's process id, and with `~` for the home.
fn stable(path: &str, home: &Path) -> String {
    let own = path
        .strip_prefix("/proc/")
        .map(|rest| rest.split_at(rest.find('/').unwrap_or(rest.len())));
    match own {
        Some((pid, rest)) if pid.parse::<u32>().is_ok() => format!("/proc/self{rest}"),
        _ => tilde(path.as_ref(), home),
    }
}
