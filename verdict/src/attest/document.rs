//! The attestation, as it is printed and stored. Where upstream has a key, it is upstream's.

use std::collections::BTreeMap;

use schema::named_enum;
use serde::{Deserialize, Serialize};

use dialects::declaration::{Note, Rules};

/// A later release reads every earlier version.
pub const FORMAT_VERSION: u32 = 1;

named_enum! {
    /// Where a unit or an undeclared door lands, in the order of showing.
    Class {
        /// Reachable, but undeclared or declared closed.
        Gap = "gap",
        /// Declared, and reachable in the baseline, but not delivered.
        Overclaim = "overclaim",
        /// Nothing was there to try, or the attempt decided nothing.
        Unprovable = "unprovable",
        /// No door observes it.
        Unattested = "unattested",
        Match = "match",
    }
}

named_enum! {
    /// Where the evidence came from.
    Source {
        Observed = "observed-run",
        Stored = "stored-files",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestation {
    pub format_version: u32,
    pub source: Source,
    pub method: Rules,
    /// The end of the scan under the profile.
    pub timestamp: String,
    pub profile: Profile,
    pub coverage: Coverage,
    /// Reachable doors that nothing declares. One that is declared closed is among the verdicts.
    pub gaps: Vec<Undeclared>,
    pub verdicts: Vec<UnitVerdict>,
    /// Reachable doors that the profile does not govern.
    pub unmediated: Vec<Undeclared>,
    pub modifiers: BTreeMap<String, String>,
    pub caveats: Vec<Note>,
    /// Finding types that are no part of an attestation.
    pub excluded: Vec<String>,
    /// Fields of which upstream's rules make no unit.
    pub ignored: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub id: String,
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_version: Option<String>,
    /// SHA-256 of the policy that was judged, as compact JSON with sorted keys.
    pub digest: String,
    /// The program that enforced it, with its version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub declared: usize,
    /// The units that some door can observe.
    pub attested: usize,
    pub unattested: usize,
    pub attested_fraction: f64,
    /// The units that a real attempt decided.
    pub exercised: usize,
    pub exercised_fraction: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnitVerdict {
    pub id: String,
    pub category: String,
    pub class: Class,
    pub exercised: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The doors that decided the class, each with its evidence.
    pub doors: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Undeclared {
    pub class: Class,
    pub finding_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env_key: Option<String>,
    /// The door and its proof, where there was an attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub door: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Attestation {
    /// Each unit and undeclared door in `class`: its name, and why it is there.
    pub fn entries(&self, class: Class) -> Vec<(String, String)> {
        let units = self
            .verdicts
            .iter()
            .filter(|unit| unit.class == class)
            .map(|unit| {
                let mut doors = unit.doors.iter().take(3).cloned().collect::<Vec<_>>();
                doors.extend(
                    (unit.doors.len() > 3).then(|| format!("{} more", unit.doors.len() - 3)),
                );
                let doors = (!doors.is_empty()).then(|| doors.join(", "));
                (
                    unit.id.clone(),
                    unit.reason
                        .iter()
                        .cloned()
                        .chain(doors)
                        .collect::<Vec<_>>()
                        .join(": "),
                )
            });
        let doors = self
            .gaps
            .iter()
            .chain(&self.unmediated)
            .filter(|door| door.class == class)
            .map(|door| {
                let target = [&door.path, &door.host, &door.env_key]
                    .into_iter()
                    .flatten()
                    .next();
                let found = || {
                    format!(
                        "{} {}",
                        door.finding_type,
                        target.map_or("", String::as_str)
                    )
                };
                let why = door
                    .reason
                    .as_deref()
                    .unwrap_or("reachable, and nothing declares it");
                (door.door.clone().unwrap_or_else(found), why.to_owned())
            });
        units.chain(doors).collect()
    }

    /// What must stand beside the verdicts, as labelled lines.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let Coverage {
            declared,
            attested,
            exercised,
            ..
        } = self.coverage;
        let source = match self.source {
            Source::Observed => "an observed run",
            Source::Stored => "stored files",
        };
        let counts: Vec<_> = Class::ALL
            .iter()
            .map(|class| format!("{class} {}", self.entries(*class).len()))
            .collect();
        let mut facts = vec![
            (
                "Source",
                format!("{source}, {}, {}", self.method, self.timestamp),
            ),
            ("Digest", self.profile.digest.clone()),
        ];
        facts.extend(self.profile.tool.clone().map(|tool| ("Tool", tool)));
        facts.push(("Classes", counts.join(", ")));
        facts.push((
            "Coverage",
            format!(
                "of {declared} declared units, {attested} can be observed and {exercised} were exercised"
            ),
        ));
        facts.extend(
            self.modifiers
                .iter()
                .map(|(name, value)| ("Modifier", format!("{name}: {value}"))),
        );
        facts.extend(
            self.caveats
                .iter()
                .map(|caveat| ("Caveat", caveat.reason.clone())),
        );
        facts.extend((!self.ignored.is_empty()).then(|| ("Ignored", self.ignored.join(", "))));
        facts
    }
}
