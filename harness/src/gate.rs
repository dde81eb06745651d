//! What `check`, `run` and `compare` do with a verdict: hold it against the rules, print it, and choose the exit code.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use verdict::Verdict;
use verdict::gate::{self, Policy, Standing};

use crate::output::{self, Document, Format};
use crate::{Exit, measure, own_targets};

const MAX_POLICY_BYTES: u64 = 256 << 10;

#[derive(clap::Args)]
#[group(id = "gate")]
pub struct Options {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    /// Also write the result to a file, such as sarif=sandbox.sarif. May be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = further_output)]
    also: Vec<(Format, PathBuf)>,
    /// Fail unless this policy holds
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Fail on doors that this stored run blocked, and that are no longer proven blocked
    #[arg(long, value_name = "RUN")]
    against: Option<PathBuf>,
    /// Write a starting policy, which expects what is blocked now to stay so
    #[arg(long, value_name = "FILE")]
    write_policy: Option<PathBuf>,
}

fn further_output(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let parsed =
        parts.and_then(|(format, path)| Some((Format::from_str(format, true).ok()?, path.into())));
    parsed.ok_or("give text, json, markdown, sarif or junit, then = and a file".into())
}

/// The options, with their files read, so that a mistake in them costs no measurement.
pub struct Gate<'a> {
    options: &'a Options,
    policy: Option<Policy>,
    earlier: Option<Verdict>,
}

impl Options {
    pub fn prepare(&self) -> Result<Gate<'_>> {
        for path in self
            .also
            .iter()
            .map(|(_, path)| path)
            .chain(&self.write_policy)
        {
            let folder = path
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty());
            ensure!(
                folder.is_none_or(Path::is_dir),
                "cannot write {}: its folder does not exist",
                path.display()
            );
        }
        for input in self
            .policy
            .iter()
            .chain(&self.against)
            .filter_map(|path| path.canonicalize().ok())
        {
            let clash = self
                .also
                .iter()
                .any(|(_, path)| path.canonicalize().is_ok_and(|path| path == input));
            ensure!(!clash, "--also would overwrite {}", input.display());
        }
        if let Some(path) = &self.write_policy {
            ensure!(
                path.symlink_metadata().is_err(),
                "{} exists, and --write-policy replaces no file",
                path.display()
            );
        }
        let policy = self.policy.as_deref().map(read_policy).transpose()?;
        Ok(Gate {
            options: self,
            policy,
            earlier: self.against.as_deref().map(read_earlier).transpose()?,
        })
    }
}

fn read_policy(path: &Path) -> Result<Policy> {
    let read = || anyhow::Ok(Policy::parse(&schema::text::read(path, MAX_POLICY_BYTES)?)?);
    read().with_context(|| format!("cannot use the policy {}", path.display()))
}

fn read_earlier(path: &Path) -> Result<Verdict> {
    // A report that is left out would let its doors open unseen.
    let options = store::Options {
        run: None,
        strict: true,
    };
    let data = path.join("data");
    let run = if data.is_dir() { &data } else { path };
    let judged =
        store::judge(run, &options).with_context(|| format!("--against {}", path.display()))?;
    Ok(judged.verdict)
}

impl Gate<'_> {
    pub fn has_rules(&self) -> bool {
        self.policy.is_some() || self.earlier.is_some()
    }

    /// The targets to measure. The lab is told of the hosts that it must answer for.
    pub fn targets(&self, options: &mut measure::Options) -> Vec<seeder::Wanted> {
        let mut targets = seeder::Wanted::catalogue();
        for target in self.policy.iter().flat_map(Policy::targets) {
            own_targets::add(target, &mut targets, options);
        }
        targets
    }

    pub fn finish(&self, judged: &store::Judged) -> Result<Exit> {
        let verdict = &judged.verdict;
        let today = &humantime::format_rfc3339_seconds(SystemTime::now()).to_string()[..10];
        let decision = gate::decide(verdict, self.policy.as_ref(), self.earlier.as_ref(), today);
        let meant = |category, door: &verdict::DoorVerdict| {
            self.policy
                .as_ref()
                .is_some_and(|policy| policy.excuses(category, door.op, &door.target, today))
        };
        let document = Document::new(judged, &decision, self.options.policy.as_deref(), meant);
        output::print(&self.options.format.render(&document)?)?;
        for check in document.failures() {
            let row = check
                .row
                .as_ref()
                .map(|row| format!("{row}: "))
                .unwrap_or_default();
            output::complain(&schema::text::printable(&format!(
                "{row}{}",
                document.sentence(check)
            )));
        }
        for (format, path) in &self.options.also {
            let plain = anstream::adapter::strip_str(&format.render(&document)?).to_string();
            fs::write(path, plain).with_context(|| format!("cannot write {}", path.display()))?;
        }
        if let Some(path) = &self.options.write_policy {
            write_policy(path, verdict)
                .with_context(|| format!("cannot write the policy {}", path.display()))?;
        }
        Ok(match decision.standing {
            Standing::Holds => Exit::Holds,
            Standing::Broken => Exit::Broken,
            Standing::Unmeasured => Exit::Unmeasured,
        })
    }
}

fn write_policy(path: &Path, verdict: &Verdict) -> Result<()> {
    let text =
        gate::starting_policy(verdict).context("it needs a sandbox, and every row measured")?;
    File::create_new(path)?.write_all(text.as_bytes())?;
    output::tell(&format!(
        "Wrote {}; hold later runs against it with --policy",
        path.display()
    ));
    Ok(())
}
