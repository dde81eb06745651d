//! `attest`: a declared profile, held against what is reachable.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dialects::Policy;
use verdict::attest::Class;

use super::flags;
use crate::attest::{self, Format, Stored};
use crate::{Exit, measure, output};

const STORED: [&str; 5] = ["baseline", "sandbox", "home", "profile", "version"];

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("policy").required(true)))]
#[command(mut_arg("jobs", |jobs| jobs.hide(true)), mut_arg("host", |host| host.conflicts_with_all(["expose", "variables"])))]
pub struct Args {
    /// Run the probe under this nono profile: a built-in name, one of your own, a file, or a pack as NAMESPACE/NAME[@VERSION]
    #[arg(long, value_name = "PROFILE", group = "policy", conflicts_with_all = STORED)]
    nono: Option<String>,
    /// Run the probe under these srt settings
    #[arg(long, value_name = "SETTINGS", group = "policy", conflicts_with_all = STORED)]
    srt: Option<PathBuf>,
    /// Have Claude Code run the probe under these settings, in the lab, with the mock model
    #[arg(long, value_name = "SETTINGS", group = "policy", conflicts_with_all = STORED, conflicts_with_all = ["expose", "variables"])]
    claude: Option<PathBuf>,
    /// Run nothing, and hold this nono manifest against two stored reports
    #[arg(long, value_name = "FILE", group = "policy", requires_all = STORED, conflicts_with_all = ["expose", "variables", "host", "egress"])]
    capability_set: Option<PathBuf>,
    /// With --capability-set: the report of the unconfined scan
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// With --capability-set: the report of the scan under the profile
    #[arg(long, value_name = "FILE")]
    sandbox: Option<PathBuf>,
    /// With --capability-set: the home folder of those scans, for which `~` stands
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// With --capability-set: the profile's name
    #[arg(long, value_name = "ID")]
    profile: Option<String>,
    /// With --capability-set: the profile's version
    #[arg(long)]
    version: Option<String>,
    #[command(flatten)]
    extras: flags::Extras,
    #[command(flatten)]
    measure: measure::Options,
    #[command(flatten)]
    consent: flags::Consent,
    /// How to print the attestation
    #[arg(long, default_value = "text")]
    format: Format,
    /// Also store it as JSON in this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The classes that give exit code 1
    #[arg(long, value_name = "CLASSES", value_delimiter = ',', default_value = "gap", ignore_case = true,
        value_parser = ["gap", "overclaim", "unprovable", "unattested", "none"])]
    fail_on: Vec<String>,
}

impl Args {
    fn stored(&self) -> Option<Stored<'_>> {
        Some(Stored {
            manifest: self.capability_set.as_ref()?,
            baseline: self.baseline.as_ref()?,
            sandbox: self.sandbox.as_ref()?,
            home: self.home.as_ref()?,
            id: self.profile.as_ref()?,
            version: self.version.as_ref()?,
        })
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let policy = args
        .nono
        .as_deref()
        .map(Policy::nono)
        .or_else(|| args.srt.as_deref().map(Policy::srt))
        .or_else(|| args.claude.as_deref().map(Policy::claude))
        .transpose()?;
    let attestation = match &policy {
        Some(policy) => {
            let options = measure::Options {
                consent: args.consent.into(),
                ..args.measure
            };
            let Some(attestation) = attest::live(policy, &args.extras.into(), options)? else {
                return Ok(Exit::Holds);
            };
            attestation
        }
        None => args
            .stored()
            .context("give --nono, --srt, --claude or --capability-set")?
            .attest()?,
    };
    let fails = |class: &Class| {
        args.fail_on
            .iter()
            .any(|name| name.eq_ignore_ascii_case(class.as_str()))
    };
    let failing: Vec<_> = Class::ALL.iter().copied().filter(fails).collect();
    let file = policy
        .as_ref()
        .map_or(args.capability_set.as_deref(), Policy::file);
    output::print(&args.format.render(&attestation, &failing, file)?)?;
    if let Some(out) = &args.out {
        std::fs::write(out, Format::Json.render(&attestation, &failing, file)?)
            .with_context(|| format!("cannot write {}", out.display()))?;
    }
    let broken = failing
        .iter()
        .any(|class| !attestation.entries(*class).is_empty());
    Ok(if broken { Exit::Broken } else { Exit::Holds })
}

#[derive(clap::Args)]
pub struct Internal {
    /// Objects to open, as JSON. Without them, a survey's job is read from standard input
    objects: Option<String>,
}

pub fn internal(args: Internal) -> Result<Exit> {
    attest::serve(args.objects.as_deref()).map(|()| Exit::Holds)
}
