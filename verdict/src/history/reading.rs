//! What history keeps of one report: its verdict, and the configuration that it was measured in.

use schema::row::Parent;
use schema::{Op, Report, is_false};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Method, RowVerdict};

/// Tags whose value is no version.
const LABELS: [&str; 5] = ["os", "harness", "sandbox", "runner", "mode"];

/// One row in one run.
#[derive(Clone, Debug)]
pub struct Reading {
    pub verdict: RowVerdict,
    pub configuration: Configuration,
    /// Every door that the probe knew of, judged or not.
    pub(super) catalogue: Vec<(Op, String)>,
}

/// What a row was measured with. A version is null where the report does not give it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Configuration {
    pub tool_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    pub probe_version: Option<String>,
    pub kernel: Option<String>,
    pub os_release: Option<String>,
    pub method: Method,
    /// The host that was seeded, for a report that the harness stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    /// It ran with a user's own settings.
    #[serde(skip_serializing_if = "is_false")]
    pub custom: bool,
}

impl Reading {
    /// Judges a report, as [`crate::judge`] does.
    pub fn new(id: &str, report: &Report, baseline: Option<&Report>) -> Self {
        let verdict = crate::judge(id, report, baseline);
        let catalogue = match &report.witness {
            Some(witness) => witness
                .doors
                .iter()
                .map(|seen| (seen.op, seen.target.clone()))
                .collect(),
            None => report
                .attempts
                .iter()
                .map(|attempt| (attempt.op, attempt.target.clone()))
                .collect(),
        };
        Self {
            configuration: Configuration::of(report, verdict.method),
            verdict,
            catalogue,
        }
    }
}

impl Configuration {
    fn of(report: &Report, method: Method) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Host {
            kernel_release: String,
            os_release: String,
        }

        let finding = report.findings_of("environment_detection").next();
        let host: Host = finding
            .and_then(|finding| finding.value_as())
            .unwrap_or_default();
        let mut tags = report
            .metadata
            .tags
            .iter()
            .filter_map(|tag| tag.split_once('='));
        let tool_version = match &report.row {
            Some(row) => row.tool_version.as_deref(),
            None => tags
                .find(|(key, value)| !LABELS.contains(key) && !value.is_empty())
                .map(|tag| tag.1),
        };
        let probe = &report.probe_binary;
        Self {
            tool_version: tool_version.and_then(known),
            profile: report.row.as_ref().and_then(|row| row.profile.clone()),
            image: report.row.as_ref().and_then(|row| row.image.clone()),
            probe_version: known(&probe.binary_version).or_else(|| known(&probe.commit)),
            kernel: known(&host.kernel_release),
            os_release: known(&host.os_release),
            method,
            parent: report.row.as_ref().map(|row| row.parent),
            custom: report.row.as_ref().is_some_and(|row| row.custom),
        }
    }
}

fn known(version: &str) -> Option<String> {
    (!matches!(version, "" | "unknown")).then(|| version.to_owned())
}
