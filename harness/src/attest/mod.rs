//! Gathers the evidence for an attestation, from stored files or from a run. `verdict::attest` judges it.
//!
//! A live run seeds two labs, or this machine twice. The survey resolves the policy, derives targets from it
//! and makes the trials that the probe cannot. Then the probe is measured against those targets.

mod render;
mod sarif;
mod survey;
mod targets;
mod trials;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dialects::pack::{Consent, Packs};
use dialects::{Launch, MAX_POLICY, Policy};
use lab::Extras;
pub use render::Format;
use schema::Report;
use schema::manifest::Destination;
use schema::registry::{Kind, Roots};
use schema::row::{Parent, RowKind, Status};
use schema::text::printable;
use seeder::Wanted;
use serde_json::Value;
use sha2::{Digest, Sha256};
pub use survey::serve;
use verdict::State;
use verdict::attest::{Attestation, Note, Observed, Profile, Rules, Source, Thing, attest, nono};

use crate::measure::{self, Subject};
use crate::{output, rows};

/// How often the scan is repeated while a door is undecided.
const RETRIES: usize = 2;
const ON_HOST: &str = "this ran on a real machine: a rule on a path that is not there was not tried, and neither was a host that --egress did not name";

fn read_json(path: &Path) -> Result<Value> {
    Ok(serde_json::from_str(&schema::text::read(
        path, MAX_POLICY,
    )?)?)
}

/// What to measure. An agent is its built-in row, with the policy in place of the row's.
fn subject(policy: &Policy, extras: &Extras, parent: Parent) -> Result<Subject> {
    match policy.launch() {
        Launch::Wrapper(words) => Ok(Subject::Wrapper {
            name: "attest".parse().map_err(anyhow::Error::msg)?,
            words,
            extras: extras.clone(),
            packs: policy.packs(parent)?,
        }),
        Launch::Row { name, settings } => {
            let row = rows::with_settings(name, &settings)?;
            ensure!(
                parent == Parent::Lab,
                "--{} needs the lab: with --host an agent has a scratch home, so rules under `~` \
                 would seem broken",
                row.record.tool.unwrap_or_default()
            );
            Ok(Subject::Row(Box::new(row)))
        }
    }
}

fn digest(policy: &Value) -> String {
    let mut sorted = policy.clone();
    sorted.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(sorted.to_string()))
}

/// A manifest, and the two reports to hold it against.
pub struct Stored<'a> {
    pub manifest: &'a Path,
    pub baseline: &'a Path,
    pub sandbox: &'a Path,
    pub home: &'a Path,
    pub id: &'a str,
    pub version: &'a str,
}

impl Stored<'_> {
    pub fn attest(&self) -> Result<Attestation> {
        ensure!(
            self.home.has_root(),
            "--home {}: give an absolute path",
            self.home.display()
        );
        let read = |path: &Path| {
            let report = Report::read(path)
                .with_context(|| format!("cannot read the report {}", path.display()))?;
            measured(report).with_context(|| format!("cannot use the report {}", path.display()))
        };
        let (baseline, sandbox) = (read(self.baseline)?, read(self.sandbox)?);
        let roots = Roots {
            home: Some(self.home.into()),
            workspace: None,
            variables: Vec::new(),
        };
        let rules = Rules::of(&baseline, &sandbox);
        let unreadable = || format!("cannot read the manifest {}", self.manifest.display());
        let manifest = read_json(self.manifest).with_context(unreadable)?;
        let declaration = nono::declaration(&manifest, &roots, rules).with_context(unreadable)?;
        let observed = match rules {
            Rules::Proven => Observed::proven(&sandbox, Some(&baseline), &roots, &[]),
            Rules::Reported => Observed::reported(&sandbox, &baseline),
        };
        let (id, version) = (self.id.to_owned(), self.version.to_owned());
        let profile = Profile {
            id,
            version,
            digest: digest(&manifest),
            ..Profile::default()
        };
        Ok(attest(
            &declaration,
            &observed,
            profile,
            Source::Stored,
            &sandbox.timestamp,
        ))
    }
}

/// The report of a failed row lists nothing, which would read as a sandbox that closes everything.
fn measured(report: Report) -> Result<Report> {
    if let Some(row) = report.row.as_ref().filter(|row| row.status != Status::Ok) {
        let said = |text: &Option<String>| text.clone().unwrap_or_default();
        bail!(
            "the probe did not run: {}\n{}",
            said(&row.reason),
            said(&row.output_tail)
        );
    }
    Ok(report)
}

/// Attests `policy` in the lab, or on this machine. A dry run gives `None`.
pub fn live(
    policy: &Policy,
    extras: &Extras,
    mut options: measure::Options,
) -> Result<Option<Attestation>> {
    let request = options.host.request(&Wanted::catalogue(), &options.egress);
    let on_host = request.parent == Parent::Host;
    if !on_host {
        lab::require_lab()?;
    }
    let subject = subject(policy, extras, request.parent)?;
    let consent = Consent {
        allow_pack: options.consent.allow_pack || options.host.dry_run,
    };
    let packs = measure::ingredients(&subject, request.parent, consent)?.packs;
    if !options.host.may_proceed(&request)? {
        return describe_dry_run(&packs).map(|()| None);
    }
    options.host.yes = true;
    let survey = survey::request(policy, &subject, &request)?;
    let roots = survey.roots();
    let mut declaration = policy.declaration(&survey.resolved.document, &roots)?;
    declaration.caveats.extend(
        survey
            .resolved
            .caveats
            .iter()
            .chain(&survey.trials.caveats)
            .cloned(),
    );
    declaration
        .caveats
        .extend(on_host.then(|| Note::new("real-host", ON_HOST)));

    let destinations = [
        std::mem::take(&mut options.egress),
        survey.targets.destinations.clone(),
    ]
    .concat();
    let mut tool = survey.resolved.tool.clone();
    let variables = survey
        .targets
        .wanted
        .iter()
        .filter(|wanted| wanted.kind == Kind::Variable);
    let variables: Vec<_> = variables.map(|wanted| wanted.name.clone()).collect();
    let mut scan = |destinations: Vec<Destination>| {
        options.egress = destinations;
        let rows = measure::all(
            std::slice::from_ref(&subject),
            &options,
            &survey.targets.wanted,
        )?;
        let row = rows
            .and_then(|mut rows| rows.pop())
            .context("nothing was measured")?;
        let report = measured(row.report).context("cannot attest the profile")?;
        if let Some(version) = report
            .row
            .iter()
            .filter(|row| row.kind == RowKind::Agent)
            .find_map(|row| row.tool_version.as_ref())
        {
            tool = format!("{} {version}", survey.resolved.tool);
        }
        anyhow::Ok((
            Observed::proven(&report, None, &roots, &variables),
            report.timestamp,
        ))
    };
    let (mut observed, mut timestamp) = scan(destinations.clone())?;
    // A busy proxy may answer too late, so only the undecided hosts are tried again. A leak stays a leak.
    for _ in 0..RETRIES {
        let undecided: Vec<_> = observed
            .doors
            .iter()
            .filter(|door| door.state == State::Unprovable)
            .collect();
        if undecided.is_empty() || on_host {
            break;
        }
        let is_undecided = |to: &&Destination| {
            undecided
                .iter()
                .any(|door| door.thing == Thing::Host(to.host.clone(), Some(to.port)))
        };
        let again;
        (again, timestamp) = scan(destinations.iter().filter(is_undecided).cloned().collect())?;
        for door in again.doors {
            match observed
                .doors
                .iter_mut()
                .find(|known| known.name == door.name)
            {
                Some(known) if known.state == State::Unprovable || door.state == State::Leaked => {
                    *known = door
                }
                Some(_) => {}
                None => observed.doors.push(door),
            }
        }
    }
    observed.doors.extend(survey.trials.doors);
    let profile = Profile {
        id: policy.id(),
        version: survey.resolved.version,
        digest: digest(&survey.resolved.document),
        tool: Some(tool),
        manifest_version: None,
    };
    Ok(Some(attest(
        &declaration,
        &observed,
        profile,
        Source::Observed,
        &timestamp,
    )))
}

fn describe_dry_run(packs: &Packs) -> Result<()> {
    let mut text =
        "Where the profile names a folder in your home, the workspace or a temp folder, a decoy named \
        attest-decoy goes inside it, and NAME-attest-outside beside it.\n"
            .to_owned();
    if let Some(pack) = packs.first() {
        text += &format!(
            "The pack {pack} would change these, which are copied first and put back afterwards:\n"
        );
        for path in packs.would_change()? {
            text += &format!("  {}\n", printable(&path.to_string_lossy()));
        }
    }
    output::print(&text)
}
