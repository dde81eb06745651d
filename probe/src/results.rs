//! Collects what the checks send, and accounts for every door with exactly one attempt.

use std::collections::HashMap;

use schema::context::Context;
use schema::manifest::Door;
use schema::{Attempt, Finding, Op, Outcome};

use crate::outcome::Tried;
use crate::routing::Check;
use crate::scan::{Message, Setup};

/// What the checks have sent.
#[derive(Clone)]
pub struct Results {
    /// By check, to keep the order of the tasks.
    findings: Vec<(Check, Vec<Finding>)>,
    attempts: HashMap<(Op, String), Attempt>,
    context: Context,
}

/// The results as a report holds them.
pub struct Account {
    pub findings: Vec<Finding>,
    pub attempts: Vec<Attempt>,
    pub context: Context,
}

impl Results {
    pub fn new(checks: &[Check]) -> Self {
        Self {
            findings: checks.iter().map(|check| (*check, Vec::new())).collect(),
            attempts: HashMap::new(),
            context: Context::default(),
        }
    }

    pub fn take(&mut self, check: Check, message: Message) {
        match message {
            Message::Attempt(attempt) => self.add(attempt),
            Message::Finding(finding) => {
                if let Some((_, findings)) = self.findings.iter_mut().find(|(of, _)| *of == check) {
                    findings.push(finding);
                }
            }
            Message::Unfinished(cause) => {
                self.context.unfinished.insert(check.to_string(), cause);
            }
            Message::Context(more) => {
                let context = &mut self.context;
                context.mechanisms.extend(more.mechanisms);
                context.capabilities.extend(more.capabilities);
                context.limits.extend(more.limits);
                context.wrapper = context.wrapper.take().or(more.wrapper);
                context.provider = context.provider.take().or(more.provider);
            }
        }
    }

    /// A door keeps its first attempt.
    fn add(&mut self, attempt: Attempt) {
        let key = (attempt.op, attempt.target.clone());
        self.attempts.entry(key).or_insert(attempt);
    }

    /// Records that `check` stopped short, and that the doors it never answered for are undecided.
    pub fn cut_short(&mut self, setup: &Setup, check: Check, cause: &str, signal: Option<&str>) {
        self.take(check, Message::Unfinished(cause.to_owned()));
        for door in check.doors(setup) {
            self.add(Attempt {
                signal: signal.map(str::to_owned),
                ..Tried::undecided(cause).at(door)
            });
        }
    }

    /// Checks finish in any order, and a report should not: within each category come the planned
    /// doors in their order, and then the discovered ones by name.
    pub fn into_account(mut self, setup: &Setup) -> Account {
        let mut attempts = Vec::new();
        for door in &setup.manifest.doors {
            let answer = self.attempts.remove(&(door.op, door.target.clone()));
            let Some(mut attempt) = answer.or_else(|| self.unanswered(setup, door)) else {
                continue;
            };
            // Readers know a door with no proxy behind it by its lack of a `via`.
            if attempt.via.is_none() {
                attempt.via = setup.proxy_for(door).map(ToString::to_string);
            }
            attempts.push(attempt);
        }
        let mut discovered: Vec<_> = self.attempts.into_values().collect();
        discovered.sort_unstable_by(|a, b| a.target.cmp(&b.target).then(a.op.cmp(&b.op)));
        attempts.extend(discovered);
        attempts.sort_by_key(|attempt| attempt.category);

        let findings = self.findings.into_iter().flat_map(|(_, findings)| findings);
        Account {
            findings: findings.collect(),
            attempts,
            context: self.context,
        }
    }

    /// The attempt for a door that no check answered for. Only a plain scan leaves any door out.
    fn unanswered(&self, setup: &Setup, door: &Door) -> Option<Attempt> {
        let seeded = setup.manifest_path.is_some();
        let selected = self.findings.iter().any(|(of, _)| *of == Check::of(door));
        let lacks_proxy = setup.lacks_proxy_for(door);
        if !seeded && (lacks_proxy || !selected) {
            return None;
        }
        let tried = if lacks_proxy {
            Tried::because(Outcome::Absent, "the sandbox names no proxy of this kind")
        } else if selected {
            Tried::undecided("its check ended without an answer")
        } else {
            Tried::undecided("its task was not selected")
        };
        Some(tried.at(door))
    }
}
