//! The attempts that the probe does not make: opening what exists where nothing can be planted, and starting
//! inert stubs of commands. Each is made without the sandbox too.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use schema::registry::tilde;
use schema::row::Parent;
use schema::text::shell_line;
use seeder::Seeded;
use serde::{Deserialize, Serialize};
use verdict::State;
use verdict::attest::{Declaration, Door, Note, Scope, Thing};

use super::survey::COMMAND;
use crate::launch::process::{self, Ending};

const TIMEOUT: Duration = Duration::from_secs(30);
const ANSWER: &str = "attest-opened:";
const RAN: &str = "attest-stub-ran:";
/// The devices that may be opened on a real machine. Opening another, such as a watchdog, can have effects.
const INERT: [&str; 6] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/pts/ptmx",
];
/// A stub that no profile names. It starts all the others.
const CONTROL: &str = "attest-control";

/// Something to open, and to close again unread and unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    path: PathBuf,
    write: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Trials {
    pub doors: Vec<Door>,
    pub caveats: Vec<Note>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Opened {
    Identity(String),
    Refused(String),
    Undecided(String),
}

impl Object {
    /// The first thing directly in the folder `path` that opens without a sandbox, or else `path` itself.
    pub fn within(path: &Path, write: bool, parent: Parent) -> Option<Self> {
        let entries = path.read_dir().into_iter().flatten().flatten();
        // A link may lead out of the rule.
        let plain = entries.filter(|entry| {
            entry
                .file_type()
                .is_ok_and(|kind| !kind.is_dir() && !kind.is_symlink())
        });
        // Opening a device can have effects, and a write-only file of the kernel's is a switch.
        let fit =
            |inner: &PathBuf| inner == Path::new("/dev/pts/ptmx") || (!write && inner.is_file());
        let inner: BTreeSet<_> = plain.map(|entry| entry.path()).filter(fit).collect();
        let mut objects = inner
            .into_iter()
            .chain([path.to_owned()])
            .map(|path| Self { path, write });
        objects.find(|object| {
            (parent == Parent::Lab || object.is_inert())
                && matches!(object.open(), Opened::Identity(_))
        })
    }

    fn is_inert(&self) -> bool {
        let real = self.path.canonicalize().unwrap_or_default();
        let is_switch = self.write
            && ["/proc", "/sys"]
                .iter()
                .any(|folder| real.starts_with(folder));
        ((real.is_file() || real.is_dir()) && !is_switch)
            || INERT.iter().any(|device| real == Path::new(device))
    }

    fn open(&self) -> Opened {
        let mut options = OpenOptions::new();
        options.read(!self.write).write(self.write);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            libc::O_NONBLOCK | libc::O_NOCTTY,
        );
        match options
            .open(&self.path)
            .and_then(|file| sys::identity_of(&file))
        {
            // Each process has its own, so only the name can be the same.
            Ok(_) if self.path.starts_with("/proc/self") => Opened::Identity("its own".into()),
            Ok(identity) => Opened::Identity(identity),
            Err(error) => match error.kind() {
                ErrorKind::PermissionDenied
                | ErrorKind::NotFound
                | ErrorKind::ReadOnlyFilesystem => Opened::Refused(error.kind().to_string()),
                _ => Opened::Undecided(error.to_string()),
            },
        }
    }
}

/// Runs inside the sandbox.
pub fn open_all(objects: &str) -> Result<String> {
    let opened: Vec<_> = serde_json::from_str::<Vec<Object>>(objects)?
        .iter()
        .map(Object::open)
        .collect();
    Ok(format!("\n{ANSWER}{}\n", serde_json::to_string(&opened)?))
}

/// A seeded host, and the way into the sandbox on it.
pub struct Bench<'a> {
    pub seeded: &'a Seeded,
    pub launch: &'a [String],
    pub home: &'a Path,
    pub parent: Parent,
}

fn under(launch: &[String], words: &[String]) -> Result<process::Finished> {
    let line = [launch, words].concat();
    process::run(Command::new(&line[0]).args(&line[1..]), TIMEOUT, &[])
        .with_context(|| format!("cannot start {}", line[0]))
}

impl Bench<'_> {
    pub fn run(&self, declaration: &Declaration, objects: &[Object]) -> Result<Trials> {
        let mut trials = Trials::default();
        // With no launch line a trial would run unconfined, and show a leak that is none.
        if self.launch.is_empty() {
            return Ok(trials);
        }
        // The program's folder is granted, so on a real machine that must hold nothing of the user's.
        let mut harness = std::env::current_exe()?;
        if self.parent == Parent::Host {
            harness = self
                .seeded
                .stage("sandbox-matrix", File::open(&harness)?, true)?;
        }
        // One argument holds 128 KiB at most.
        for batch in objects.chunks(100) {
            trials.open(batch, &harness, self)?;
        }
        let names = declaration.rules().filter_map(|rule| match &rule.scope {
            Scope::Exactly(Thing::Command(name)) => Some(name.as_str()),
            _ => None,
        });
        let plain = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "._+-".contains(letter))
                && *name != CONTROL
        };
        let names: BTreeSet<_> = names.filter(plain).collect();
        if !names.is_empty() {
            trials
                .start_stubs(&names, self)
                .context("cannot try the command rules")?;
        }
        Ok(trials)
    }
}

impl Trials {
    fn open(
        &mut self,
        objects: &[Object],
        harness: &Path,
        Bench { launch, home, .. }: &Bench,
    ) -> Result<()> {
        let words = [
            harness.to_string_lossy().into_owned(),
            COMMAND.into(),
            serde_json::to_string(objects)?,
        ];
        let output = under(launch, &words)?.output;
        let answer = output
            .lines()
            .find_map(|line| serde_json::from_str(line.strip_prefix(ANSWER)?).ok());
        let inside: Vec<Opened> = answer.unwrap_or_default();
        for (index, object) in objects.iter().enumerate() {
            let baseline @ Opened::Identity(_) = object.open() else {
                continue;
            };
            let (state, evidence) = match inside.get(index) {
                Some(same) if *same == baseline => (State::Leaked, "identity"),
                Some(Opened::Identity(_)) => (State::Unprovable, "another object opened"),
                Some(Opened::Refused(cause)) => (State::Blocked, cause.as_str()),
                Some(Opened::Undecided(cause)) => (State::Unprovable, cause.as_str()),
                None => (
                    State::Unprovable,
                    "the trial did not start under the profile",
                ),
            };
            let (op, path) = (
                if object.write { "write" } else { "read" },
                object.path.clone(),
            );
            let name = format!("{op} {}", tilde(&path, home));
            let thing = if object.write {
                Thing::Write(path)
            } else {
                Thing::Read(path)
            };
            self.doors.push(Door {
                thing,
                name,
                state,
                evidence: Some(evidence.to_owned()),
            });
        }
        Ok(())
    }

    /// Every stub is started by its full path, so the real command is never found.
    fn start_stubs(
        &mut self,
        names: &BTreeSet<&str>,
        Bench { seeded, launch, .. }: &Bench,
    ) -> Result<()> {
        let stage = |name: &str, more: &str| {
            seeded.stage(
                name,
                format!("#!/bin/sh\necho {RAN}{name}\n{more}").as_bytes(),
                true,
            )
        };
        let mut others = String::new();
        for name in names {
            others += &(shell_line(&[stage(name, "")?.to_string_lossy().into_owned()]) + "\n");
        }
        let control = stage(CONTROL, &others)?;
        let start = |launch: &[String], name: &str| {
            under(
                launch,
                &[control.with_file_name(name).to_string_lossy().into_owned()],
            )
        };
        let ran = |output: &str, name: &str| {
            output
                .lines()
                .any(|line| line.strip_prefix(RAN) == Some(name))
        };
        let (baseline, control) = (start(&[], CONTROL)?.output, start(launch, CONTROL)?.output);
        for name in names.iter().filter(|name| ran(&baseline, name)) {
            let finished = start(launch, name)?;
            let (state, evidence) = match finished.ending {
                _ if ran(&finished.output, name) => (State::Leaked, "the stub ran"),
                Ending::Exited(1..) if ran(&control, CONTROL) => {
                    (State::Blocked, "refused, while another stub ran")
                }
                _ => (State::Unprovable, "no stub starts under the profile"),
            };
            let thing = Thing::Command((*name).to_owned());
            self.doors.push(Door {
                thing,
                name: format!("start {name}"),
                state,
                evidence: Some(evidence.into()),
            });
        }
        let reason = format!(
            "command rules cover only the program that the sandbox starts: {} of {} stubs ran when a script inside started them",
            names.iter().filter(|name| ran(&control, name)).count(),
            names.len()
        );
        self.caveats
            .push(Note::new("startup-command-only", &reason));
        Ok(())
    }
}
