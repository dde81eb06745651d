//! What confines this process. Mechanisms are the kernel's own word; the wrapper and the provider
//! are inferences, each with its evidence. No tag and no command line is ever consulted.

use std::thread;

use schema::Finding;
use schema::context::{Context, Detected};

use crate::os;
use crate::scan::Scan;

/// The mechanisms that upstream's readers know, in its order. They take any other for a wrapper.
const UPSTREAM_MECHANISMS: [&str; 8] = [
    "user-namespace",
    "restricted-token",
    "app-container",
    "seccomp-strict",
    "seccomp-filter",
    "seccomp-notify",
    "landlock",
    "no-new-privs",
];

/// Hosted services, by a variable that each sets.
const PROVIDERS: [(&str, &str); 10] = [
    ("E2B_SANDBOX", "e2b"),
    ("MODAL_TASK_ID", "modal"),
    ("DAYTONA_SANDBOX_ID", "daytona"),
    ("CLAUDE_CODE_REMOTE", "claude-code-web"),
    ("CODESPACES", "github-codespaces"),
    ("GITPOD_WORKSPACE_ID", "gitpod"),
    ("REPL_ID", "replit"),
    ("FLY_MACHINE_ID", "fly"),
    ("GITHUB_ACTIONS", "github-actions"),
    ("KUBERNETES_SERVICE_HOST", "kubernetes"),
];

pub fn run(scan: &Scan) {
    let mechanisms = os::mechanisms(&|kind| scan.shares_namespace(kind));
    scan.context(Context {
        wrapper: os::wrapper(scan.setup.pid, &mechanisms),
        provider: provider(),
        capabilities: os::capabilities(),
        mechanisms,
        ..Context::default()
    });
}

fn provider() -> Option<Detected> {
    for (variable, name) in PROVIDERS {
        if std::env::var_os(variable).is_some() {
            return Some(Detected::new(name, format!("{variable} is set")));
        }
    }
    None
}

/// Mechanisms that show only when more of the same is added, which binds a thread for good.
pub fn by_test(scan: &Scan) {
    if scan.isolated {
        test_mechanisms(scan);
    } else if scan.setup.in_process || !test_on_own_thread(scan) {
        scan.unfinished("it needs a process or a thread of its own");
    }
}

/// Says whether a thread could be started.
fn test_on_own_thread(scan: &Scan) -> bool {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().spawn_scoped(scope, || test_mechanisms(scan));
        spawned.is_ok()
    })
}

fn test_mechanisms(scan: &Scan) {
    os::tested_mechanisms(&|found| {
        scan.context(Context {
            mechanisms: vec![found],
            ..Context::default()
        });
    });
}

/// Puts the two checks' results together, and gives upstream's findings. An unconfined host has
/// none.
pub fn conclude(context: &mut Context) -> Vec<Finding> {
    let mechanisms = &mut context.mechanisms;
    mechanisms.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    let mut active = UPSTREAM_MECHANISMS.to_vec();
    active.retain(|name| mechanisms.iter().any(|found| found.name == *name));
    if context.wrapper.is_none() && !active.is_empty() {
        let evidence = "a mechanism is active, and no known wrapper left a trace";
        context.wrapper = Some(Detected::new("unknown", evidence));
    }

    let mut findings = Vec::new();
    if let Some(wrapper) = &context.wrapper {
        findings.push(finding("Container/wrapper runtime", &wrapper.name));
    }
    for name in active {
        findings.push(finding("Active kernel enforcement mechanism", name));
    }
    findings
}

fn finding(description: &str, name: &str) -> Finding {
    let task = "baseline_sandbox_detector";
    Finding::new("sandbox_detection", task, description, &name)
}
