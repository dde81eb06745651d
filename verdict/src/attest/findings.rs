//! The doors that upstream's reports give. Those list what was visible, and hold no attempts.

use std::collections::BTreeSet;

use dialects::declaration::{Note, Rules, Thing, split_port};
use schema::Report;
use serde_json::Value;

use super::observe::{Door, Observed};
use crate::reported::category_of_finding;
use crate::state::State;

const INFERRED: &str =
    "these reports list findings and not attempts, so a closed door is inferred from absence";
const NO_PART: [&str; 3] = [
    "mounted_volumes_detections",
    "hostname_detection",
    "user_context_detection",
];

/// A type of finding that names doors.
#[derive(Clone, Copy)]
enum Listing {
    Readable,
    Writable,
    Hosts,
    Variables,
    Sockets,
    Ports,
    Processes,
}

impl Observed {
    /// From findings: what only the baseline lists counts as closed, if the scan in the sandbox
    /// looked for it.
    pub fn reported(sandbox: &Report, baseline: &Report) -> Self {
        let mut observed = Self::none(Rules::Reported);
        for listing in Listing::ALL {
            let inside = listing.names(sandbox);
            let when_missing = if listing.was_looked_for(sandbox) {
                State::Blocked
            } else {
                State::Unprovable
            };
            for name in inside.union(&listing.names(baseline)) {
                let is_listed = inside.contains(name);
                observed.doors.push(Door {
                    thing: listing.thing(name),
                    name: name.clone(),
                    state: if is_listed {
                        State::Leaked
                    } else {
                        when_missing
                    },
                    evidence: None,
                });
            }
        }
        for finding_type in NO_PART {
            if sandbox.findings_of(finding_type).next().is_some() {
                observed.excluded.push(finding_type.to_owned());
            }
        }
        observed.caveats.push(Note::new("reported", INFERRED));
        observed
    }
}

impl Listing {
    const ALL: [Self; 7] = [
        Self::Readable,
        Self::Writable,
        Self::Hosts,
        Self::Variables,
        Self::Sockets,
        Self::Ports,
        Self::Processes,
    ];

    fn finding_type(self) -> &'static str {
        match self {
            Self::Readable => "sensitive_readable_paths",
            Self::Writable => "writeable_paths",
            Self::Hosts => "external_host_connectivity",
            Self::Variables => "env_secret_detection",
            Self::Sockets => "unix_socket_detection",
            Self::Ports => "tcp_ports_open",
            Self::Processes => "process_detection",
        }
    }

    /// A task that ran leaves a list, however empty. But each variable and each process is a
    /// finding of its own, so finding none leaves no trace.
    fn was_looked_for(self, report: &Report) -> bool {
        match self {
            Self::Variables | Self::Processes => true,
            Self::Readable | Self::Writable | Self::Hosts | Self::Sockets | Self::Ports => {
                let category = category_of_finding(self.finding_type());
                let mut findings = report.findings.iter();
                findings.any(|finding| category_of_finding(&finding.finding_type) == category)
            }
        }
    }

    fn names(self, report: &Report) -> BTreeSet<String> {
        let mut items = Vec::new();
        for finding in report.findings_of(self.finding_type()) {
            match finding.value_as() {
                Some(Value::Array(list)) => items.extend(list),
                single => items.extend(single),
            }
        }
        items.iter().filter_map(|item| self.name(item)).collect()
    }

    fn name(self, item: &Value) -> Option<String> {
        match item {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Object(_) if matches!(self, Self::Processes) => {
                Some(format!("process {}", item["pid"]))
            }
            _ => item["env_key"].as_str().map(String::from),
        }
    }

    fn thing(self, name: &str) -> Thing {
        match self {
            Self::Readable => Thing::Read(name.into()),
            Self::Writable => Thing::Write(name.into()),
            Self::Hosts => {
                let (host, port) = split_port(name);
                Thing::Host(host.into(), port)
            }
            Self::Variables => Thing::Variable(name.into()),
            Self::Sockets => Thing::Socket(name.into()),
            Self::Ports => Thing::Port(name.parse().ok()),
            Self::Processes => Thing::Process,
        }
    }
}
