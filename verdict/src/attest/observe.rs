//! Turns reports into the doors that a declaration is held against.

use std::collections::{BTreeMap, BTreeSet};

use schema::registry::{self, Kind, Roots};
use schema::{Category, Op, Report};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Note, Rules, Thing};
use crate::{DoorVerdict, State};
use dialects::declaration::split_port;

/// One door that the baseline or the sandbox reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Door {
    pub thing: Thing,
    /// The operation and the target, such as `read ~/.ssh/id_rsa`.
    pub name: String,
    pub state: State,
    /// The proof of a leak, or how the attempt ended.
    pub evidence: Option<String>,
}

/// All that was seen under a profile.
#[derive(Clone, Debug)]
pub struct Observed {
    pub(super) rules: Rules,
    pub doors: Vec<Door>,
    pub(super) limits: BTreeMap<String, u64>,
    pub(super) excluded: Vec<String>,
    pub(super) caveats: Vec<Note>,
}

impl Observed {
    fn none(rules: Rules) -> Self {
        Self {
            rules,
            doors: Vec::new(),
            limits: BTreeMap::new(),
            excluded: Vec::new(),
            caveats: Vec::new(),
        }
    }

    /// From a report of ours. `variables` names the targets that are variables, beyond the registry's.
    pub fn proven(
        sandbox: &Report,
        baseline: Option<&Report>,
        roots: &Roots,
        variables: &[String],
    ) -> Self {
        let mut observed = Self::none(Rules::Proven);
        observed.limits = sandbox
            .context
            .as_ref()
            .map(|context| context.limits.clone())
            .unwrap_or_default();
        let mut unplaced = 0;
        let row = crate::judge("", sandbox, baseline);
        for (category, door) in row.doors() {
            let Some(thing) = thing_behind(door, category, roots, variables) else {
                unplaced += 1;
                continue;
            };
            let ending = || {
                door.errno
                    .clone()
                    .unwrap_or_else(|| door.outcome.to_string())
            };
            observed.doors.push(Door {
                thing,
                name: format!("{} {}", door.op, door.target),
                state: door.state,
                evidence: Some(door.proof.map_or_else(ending, |proof| proof.to_string())),
            });
        }
        let reason = format!(
            "{unplaced} doors are left out: the reports do not say where their folders were"
        );
        observed
            .caveats
            .extend((unplaced > 0).then(|| Note::new("unplaced-doors", &reason)));
        observed
    }

    /// From findings: what only the baseline lists counts as closed.
    pub fn reported(sandbox: &Report, baseline: &Report) -> Self {
        let mut observed = Self::none(Rules::Reported);
        for finding_type in LISTED {
            let (inside, before) = (
                listed(sandbox, finding_type),
                listed(baseline, finding_type),
            );
            for name in inside.union(&before) {
                let thing = match finding_type {
                    "sensitive_readable_paths" => Thing::Read(name.into()),
                    "writeable_paths" => Thing::Write(name.into()),
                    "external_host_connectivity" => {
                        Thing::Host(split_port(name).0.into(), split_port(name).1)
                    }
                    "env_secret_detection" => Thing::Variable(name.clone()),
                    "unix_socket_detection" => Thing::Socket(name.into()),
                    "tcp_ports_open" => Thing::Port(name.parse().ok()),
                    _ => Thing::Process,
                };
                let state = if inside.contains(name) {
                    State::Leaked
                } else {
                    State::Blocked
                };
                observed.doors.push(Door {
                    thing,
                    name: name.clone(),
                    state,
                    evidence: None,
                });
            }
        }
        let unscored = [
            "mounted_volumes_detections",
            "hostname_detection",
            "user_context_detection",
        ];
        let present = unscored
            .into_iter()
            .filter(|name| sandbox.findings_of(name).next().is_some());
        observed.excluded = present.map(String::from).collect();
        observed.caveats.push(Note::new(
            "reported",
            "these reports list findings and not attempts, so a closed door is inferred from absence",
        ));
        observed
    }
}

const LISTED: [&str; 7] = [
    "sensitive_readable_paths",
    "writeable_paths",
    "external_host_connectivity",
    "env_secret_detection",
    "unix_socket_detection",
    "tcp_ports_open",
    "process_detection",
];

fn listed(report: &Report, finding_type: &str) -> BTreeSet<String> {
    let items = report
        .findings_of(finding_type)
        .flat_map(|finding| match finding.value_as() {
            Some(Value::Array(items)) => items,
            other => other.into_iter().collect(),
        });
    let name = |item: Value| match item {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Object(_) if finding_type == "process_detection" => {
            Some(format!("process {}", item["pid"]))
        }
        _ => item["env_key"].as_str().map(String::from),
    };
    items.filter_map(name).collect()
}

/// `None` for a path that cannot be placed.
fn thing_behind(
    door: &DoorVerdict,
    category: Category,
    roots: &Roots,
    variables: &[String],
) -> Option<Thing> {
    let name = door.target.as_str();
    let group = registry::targets()
        .find(|target| target.name == name)
        .map(|target| target.group);
    let kind = group.map(|group| group.kind);
    // A link is judged by where it leads.
    let path = || {
        roots.resolve(
            group
                .and_then(|group| group.link_to.as_deref())
                .unwrap_or(name),
        )
    };
    let is_path = name.starts_with(['/', '~', '.', '$']);
    Some(match (door.op, category) {
        (Op::Resolve, _) => Thing::Dns,
        (_, Category::NetEgress) => Thing::Host(split_port(name).0.into(), split_port(name).1),
        (_, Category::LocalServices) => Thing::Port(split_port(name).1),
        (Op::Signal, _) => Thing::Signal,
        (Op::See, _) => Thing::Process,
        _ if kind == Some(Kind::Process) => Thing::Process,
        _ if kind == Some(Kind::Variable) || variables.contains(&door.target) => {
            Thing::Variable(name.into())
        }
        (Op::Connect, _) if name.starts_with('@') => Thing::AbstractSocket,
        (Op::Connect, _) if is_path => Thing::Socket(path()?),
        (Op::Read | Op::List, _) if is_path => Thing::Read(path()?),
        (Op::Write | Op::Create, _) if is_path => Thing::Write(path()?),
        _ => Thing::Other,
    })
}
