//! A fit from end to end.
//!
//! 1. The job runs twice with no sandbox. The second run is watched.
//! 2. What it used becomes candidates: `~/.cache/tool` for the files in it, and `./target` for
//!    writes there. The home is never one. Beside a secret it is `~/.cargo/registry`, and not
//!    `~/.cargo`.
//! 3. The unlikely candidates are taken away all at once, and then the likely ones. What the job's
//!    error names is put back. If it names nothing, they go by halves.
//!
//! If the job fails with all that it was seen to use, the search starts from all that it might use.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use dialects::fit::{Grant, Writer};
use dialects::settings::MAX_BYTES;
use lab::{Builder, Extras};
use serde_json::{Value, json};
use sys::control;
use writer::{Destination, Existing};

use super::candidates::{self, Candidates};
use super::places::Places;
use super::report::{self, Findings};
use super::runner::{Runner, Unconfined, Wishes};
use super::search::{self, Searched};
use super::written::Written;
use super::{diff, mentions, scan};
use crate::exit::Exit;
use crate::output::{self, Listing};
use crate::{inputs, probe};

/// All that the command line asked for.
pub struct Fit {
    pub writer: &'static dyn Writer,
    pub jobs: Vec<Vec<String>>,
    pub out: PathBuf,
    /// The user's settings, to start from.
    pub from: Option<PathBuf>,
    pub replace: bool,
    pub online: bool,
    pub watch: bool,
    /// For one run of one job.
    pub timeout: Duration,
    pub extras: Extras,
    pub format: Listing,
}

impl Fit {
    pub fn run(self) -> Result<Exit> {
        let own = self.own_settings()?;
        let destination = self.destination()?;
        let lab = Builder::like_caller(&probe::find()?)?;
        let places = Places::of(&lab, self.writer, &self.out)?;
        control::catch_interrupts();
        let mut runner = Runner::new(lab, &places, &own, self.jobs.clone(), self.wishes())?;

        let unconfined = runner.run_unconfined(self.watch)?;
        let searched = self.search(&mut runner, &places, &unconfined)?;
        let sandbox = places.sandbox(&searched.needed.keys().cloned().collect());
        let text = self.writer.write(&sandbox, &own);
        let written = Written::tentatively(&destination, &text, self.writer.is_script())?;
        let scan = scan::of(&text, &runner.tool, &sandbox, &self.out)?;
        ensure!(!control::interrupted(), "interrupted");
        written.keep();

        let findings = Findings {
            writer: self.writer,
            jobs: &self.jobs,
            out: &self.out,
            secrets_read: candidates::secrets_read(&unconfined, &places),
            to_make: places.folders_to_make(&sandbox),
            changes: self.from.is_some().then(|| diff::between(&own, &text)),
            runs: runner.runs,
            job_time: runner.job_time,
            online: self.online,
            sandbox: &sandbox,
            unconfined: &unconfined,
            searched: &searched,
        };
        report::print(&findings, &scan, self.format)?;
        Ok(Exit::Holds)
    }

    fn wishes(&self) -> Wishes<'_> {
        Wishes {
            online: self.online,
            timeout: self.timeout,
            extras: &self.extras,
        }
    }

    /// Starts from what the job was seen to use or, if that is not enough, from all that it might.
    fn search(
        &self,
        runner: &mut Runner,
        places: &Places,
        unconfined: &Unconfined,
    ) -> Result<Searched> {
        let mut candidates = Candidates::of(unconfined, places, &self.jobs, self.online);
        candidates.add_install_of(&runner.tool.program, places);
        if let Some(failure) = runner.run_under(&candidates.all(), "with all that it uses")?
            && !self.widen(&mut candidates, runner, places, unconfined)?
        {
            let tool = self.writer.name();
            bail!("no policy was found under which {tool} lets the job pass: {failure}");
        }
        let spare_runs = search::SPARE_RUNS.saturating_sub(runner.runs);
        search::minimise(candidates, spare_runs, &mut Trying { runner, places })
    }

    /// Adds to the candidates step by step, and says whether the job then passed.
    fn widen(
        &self,
        candidates: &mut Candidates,
        runner: &mut Runner,
        places: &Places,
        unconfined: &Unconfined,
    ) -> Result<bool> {
        let mut tried = candidates.all();
        let mut passes = |candidates: &Candidates, what| {
            let is_new = std::mem::replace(&mut tried, candidates.all()) != tried;
            anyhow::Ok(is_new && runner.run_under(&tried, what)?.is_none())
        };
        if let Some(watched) = &unconfined.watched {
            candidates.add_secrets_seen(watched, places);
        }
        if passes(candidates, "with the secrets that it looks at")? {
            return Ok(true);
        }
        candidates.add_guesses(places, &self.jobs);
        if passes(candidates, "with all that it might use")? {
            return Ok(true);
        }
        // In a writable workspace a tool may leave placeholders, on which a job can fail.
        let whole = Grant::Write(places.workspace.clone());
        candidates.doubtful.remove(&whole);
        passes(candidates, "with the workspace's folders")
    }

    fn own_settings(&self) -> Result<Value> {
        let Some(file) = &self.from else {
            return Ok(json!({}));
        };
        ensure!(
            !self.writer.is_script(),
            "--from takes a settings file, and {} has none",
            self.writer.name()
        );
        let context = format!("--from {}", file.display());
        let text = schema::secrets::read(file, MAX_BYTES).context(context.clone())?;
        let own = dialects::json::parse(&text).context(context.clone())?;
        ensure!(own.is_object(), "{context}: it is not a JSON object");
        Ok(own)
    }

    fn destination(&self) -> Result<Destination> {
        let found = self.out.metadata().ok();
        ensure!(
            found.as_ref().is_none_or(|found| found.is_file()),
            "--out {}: the tool has to read it, so it must be a regular file",
            self.out.display()
        );
        ensure!(
            self.replace || found.is_none_or(|found| found.len() == 0),
            "--out {}: it exists; --force replaces it",
            self.out.display()
        );
        let existing = if self.replace {
            Existing::Replace(|_| true)
        } else {
            Existing::Keep
        };
        let destination = Destination::new(&self.out, existing);
        inputs::guard(&[]).check(&destination).context("--out")?;
        Ok(destination)
    }
}

struct Trying<'a, 'b> {
    runner: &'a mut Runner<'b>,
    places: &'a Places,
}

impl search::Subject for Trying<'_, '_> {
    fn run(&mut self, grants: &BTreeSet<Grant>, without: &[Grant]) -> Result<Option<String>> {
        let what = match without {
            [] => "under the result".to_owned(),
            [grant] => format!("without {}", self.places.blank().describe(grant)),
            many => format!("without {}", output::count(many.len(), "grant")),
        };
        self.runner.run_under(grants, &what)
    }

    fn covers(&self, outer: &Grant, inner: &Grant) -> bool {
        self.places.covers(outer, inner)
    }

    fn last_mention(&self, grant: &Grant, output: &str) -> Option<usize> {
        mentions::last_mention(grant, output, &self.places.workspace)
    }
}
