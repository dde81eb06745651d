//! What `check`, `run` and `compare` do with a verdict: hold it against the rules, print it, and
//! choose the exit code.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use schema::Category;
use schema::text::printable;
use verdict::gate::{self, Policy, Target};
use verdict::{DoorVerdict, Verdict};

use crate::exit::Exit;
use crate::output::{self, Document, Format};

const MAX_POLICY_BYTES: u64 = 256 << 10;

pub struct Options {
    pub format: Format,
    pub also: Vec<OutputFile>,
    pub policy: Option<PathBuf>,
    /// A stored run, whose blocked doors must stay blocked.
    pub against: Option<PathBuf>,
    /// Where to write a starting policy.
    pub write_policy: Option<PathBuf>,
}

/// A further copy of the result.
#[derive(Clone)]
pub struct OutputFile {
    pub format: Format,
    pub path: PathBuf,
}

/// The options, with their files read.
pub struct Gate {
    options: Options,
    policy: Option<Policy>,
    earlier: Option<Verdict>,
}

impl Gate {
    pub fn open(options: Options) -> Result<Self> {
        options.check_outputs()?;
        Ok(Self {
            policy: options.policy.as_deref().map(read_policy).transpose()?,
            earlier: options.against.as_deref().map(read_earlier).transpose()?,
            options,
        })
    }

    pub fn has_rules(&self) -> bool {
        self.policy.is_some() || self.earlier.is_some()
    }

    /// The policy's own targets, which a measurement must add to the catalogue.
    pub fn targets(&self) -> Vec<Target> {
        let targets = self.policy.iter().flat_map(Policy::targets);
        targets.cloned().collect()
    }

    /// Decides, and shows the result in every format that was asked for.
    pub fn decide(&self, judged: &store::Judged) -> Result<Exit> {
        let today = today();
        let policy = self.policy.as_ref();
        let decision = gate::decide(&judged.verdict, policy, self.earlier.as_ref(), &today);
        let document = Document::new(
            judged,
            &decision,
            self.options.policy.as_deref(),
            |category, door| self.excuses(category, door, &today),
        );
        self.show(&document)?;
        if let Some(path) = &self.options.write_policy {
            write_policy(path, &judged.verdict)
                .with_context(|| format!("cannot write the policy {}", path.display()))?;
        }
        Ok(decision.standing.into())
    }

    fn excuses(&self, category: Category, door: &DoorVerdict, today: &str) -> bool {
        let policy = self.policy.as_ref();
        policy.is_some_and(|policy| policy.excuses(category, door.op, &door.target, today))
    }

    fn show(&self, document: &Document) -> Result<()> {
        output::print(&self.options.format.render(document)?)?;
        for check in document.failures() {
            let sentence = match &check.row {
                Some(row) => format!("{row}: {}", document.sentence(check)),
                None => document.sentence(check),
            };
            output::complain(&printable(&sentence));
        }
        for OutputFile { format, path } in &self.options.also {
            let plain = anstream::adapter::strip_str(&format.render(document)?).to_string();
            fs::write(path, plain).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

impl Options {
    fn check_outputs(&self) -> Result<()> {
        for OutputFile { path, .. } in &self.also {
            require_folder_of(path)?;
            for input in self.policy.iter().chain(&self.against) {
                ensure!(
                    !is_same_file(path, input),
                    "--also would overwrite {}",
                    input.display()
                );
            }
        }
        if let Some(path) = &self.write_policy {
            require_folder_of(path)?;
            ensure!(
                path.symlink_metadata().is_err(),
                "{} exists, and --write-policy replaces no file",
                path.display()
            );
        }
        Ok(())
    }
}

fn require_folder_of(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    ensure!(
        folder.as_os_str().is_empty() || folder.is_dir(),
        "cannot write {}: its folder does not exist",
        path.display()
    );
    Ok(())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.canonicalize(), other.canonicalize()) {
        (Ok(one), Ok(other)) => one == other,
        (Err(_), _) | (_, Err(_)) => false,
    }
}

/// The date in UTC, as `YYYY-MM-DD`.
fn today() -> String {
    let mut now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    now.truncate("YYYY-MM-DD".len());
    now
}

fn read_policy(path: &Path) -> Result<Policy> {
    let context = format!("cannot use the policy {}", path.display());
    let text = schema::text::read(path, MAX_POLICY_BYTES).context(context.clone())?;
    Policy::parse(&text).context(context)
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
