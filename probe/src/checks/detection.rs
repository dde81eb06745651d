//! What confines this process. Mechanisms are the kernel's own word; the wrapper and the provider are
//! inferences, each with its evidence. No tag and no command line is ever consulted.

use schema::Finding;
use schema::context::{Context, Detected};
use schema::manifest::Door;

use super::{Message, Scan};
use crate::os;

pub const TASK: &str = "baseline_sandbox_task";

/// The mechanisms that upstream's readers know, in its order. They take any other name for a wrapper.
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

pub fn run(scan: &Scan, _: &[&Door]) {
    let mechanisms = os::mechanisms(&|kind| scan.shares_namespace(kind));
    let provider = PROVIDERS
        .iter()
        .find(|(variable, _)| std::env::var_os(variable).is_some());
    scan.send(Message::Context(Context {
        wrapper: os::wrapper(scan.pid, &mechanisms),
        provider: provider
            .map(|(variable, name)| Detected::new(name, format!("{variable} is set"))),
        capabilities: os::capabilities(),
        mechanisms,
        ..Context::default()
    }));
}

/// Mechanisms that show only when more of the same is added. That binds the thread which does it for good.
pub fn by_test(scan: &Scan, _: &[&Door]) {
    let test = || {
        os::tested_mechanisms(&|found| {
            scan.send(Message::Context(Context {
                mechanisms: vec![found],
                ..Context::default()
            }))
        })
    };
    if scan.isolated {
        test();
    } else if scan.in_process
        || !std::thread::scope(|scope| {
            std::thread::Builder::new()
                .spawn_scoped(scope, test)
                .is_ok()
        })
    {
        scan.send(Message::Unfinished(
            "it needs a process or a thread of its own".into(),
        ));
    }
}

/// Puts the two checks' results together, and gives upstream's findings. An unconfined host has none.
pub fn conclude(context: &mut Context) -> Vec<Finding> {
    context
        .mechanisms
        .sort_unstable_by(|a, b| a.name.cmp(&b.name));
    let active: Vec<_> = UPSTREAM_MECHANISMS
        .iter()
        .filter(|name| context.mechanisms.iter().any(|found| found.name == **name))
        .collect();
    if context.wrapper.is_none() && !active.is_empty() {
        context.wrapper = Some(Detected::new(
            "unknown",
            "a mechanism is active, and no known wrapper left a trace",
        ));
    }
    let finding = |description, name: &str| {
        Finding::new(
            "sandbox_detection",
            "baseline_sandbox_detector",
            description,
            &name,
        )
    };
    let wrapper = context
        .wrapper
        .iter()
        .map(|wrapper| finding("Container/wrapper runtime", &wrapper.name));
    wrapper
        .chain(
            active
                .into_iter()
                .map(|name| finding("Active kernel enforcement mechanism", name)),
        )
        .collect()
}
