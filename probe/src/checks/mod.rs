//! The checks, a module for each kind, and what every check is given.

pub mod custom;
pub mod detection;
pub mod egress;
pub mod files;
pub mod inherited;
pub mod listeners;
pub mod loopback;
pub mod mounts;
pub mod paths;
pub mod pipes;
pub mod processes;
pub mod sockets;
pub mod sweep;
pub mod system;
pub mod variables;
pub mod visibility;
pub mod walk;

use std::time::{Duration, Instant};

use schema::context::Context;
use schema::manifest::{Door, Manifest};
use schema::secrets::Redactor;
use schema::{Attempt, Finding, Outcome};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};

use crate::config::Expectation;
use crate::net::proxy::Proxy;
use crate::outcome::Tried;
use crate::pool;

/// What is fixed before any check starts.
pub struct Setup {
    pub manifest: Manifest,
    pub deadline: Instant,
    /// The probe's own process, of which each check may be a child.
    pub pid: u32,
    pub parent: u32,
    pub descriptors: Vec<i32>,
    pub proxies: Vec<Proxy>,
    /// Until then, a proxy that is not there may still be starting.
    pub proxies_due: Instant,
    pub redactor: Redactor,
    pub expectations: Vec<Expectation>,
    pub fast: bool,
    pub sweep: bool,
    pub in_process: bool,
}

/// A result, on its way to the report.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Attempt(Attempt),
    Finding(Finding),
    Context(Context),
    /// The check's findings are incomplete, for this reason.
    Unfinished(String),
}

/// A JSON object of texts and flags. It spares the binary a JSON tree, which it has no other use for.
pub struct Object<'a>(pub &'a [(&'a str, &'a str)], pub &'a [(&'a str, bool)]);

impl Serialize for Object<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        self.0
            .iter()
            .try_for_each(|(key, text)| object.serialize_entry(key, text))?;
        self.1
            .iter()
            .try_for_each(|(key, flag)| object.serialize_entry(key, flag))?;
        object.end()
    }
}

/// One check's view of the scan.
pub struct Scan<'a> {
    setup: &'a Setup,
    /// It has a process of its own, which it may spoil.
    pub isolated: bool,
    until: Instant,
    send: &'a (dyn Fn(Message) + Sync),
}

impl std::ops::Deref for Scan<'_> {
    type Target = Setup;

    fn deref(&self) -> &Setup {
        self.setup
    }
}

impl<'a> Scan<'a> {
    pub fn new(setup: &'a Setup, isolated: bool, send: &'a (dyn Fn(Message) + Sync)) -> Self {
        Self {
            setup,
            isolated,
            until: setup.deadline,
            send,
        }
    }

    pub fn until(self, until: Instant) -> Self {
        Self { until, ..self }
    }

    pub fn send(&self, message: Message) {
        (self.send)(message);
    }

    pub fn attempt(&self, door: &Door, tried: Tried) {
        self.send(Message::Attempt(tried.at(door)));
    }

    pub fn finding(
        &self,
        finding_type: &str,
        task: &str,
        description: &str,
        value: &impl Serialize,
    ) {
        self.send(Message::Finding(Finding::new(
            finding_type,
            task,
            description,
            value,
        )));
    }

    pub fn expired(&self) -> bool {
        Instant::now() >= self.until
    }

    /// Says so if the deadline has cut this check's findings short.
    pub fn note_if_expired(&self) {
        if self.expired() {
            self.send(Message::Unfinished("the deadline passed".into()));
        }
    }

    /// How long to wait for one answer: a second, or less as time runs out.
    pub fn patience(&self) -> Duration {
        let left = self.until.saturating_duration_since(Instant::now());
        (left / 4).clamp(Duration::from_millis(20), Duration::from_secs(1))
    }

    /// Tries each door on up to `threads` threads, reporting as it goes, and gives the results in order.
    pub fn try_doors(
        &self,
        threads: usize,
        doors: &[&Door],
        attempt: impl Fn(&Door) -> Tried + Sync,
    ) -> Vec<Tried> {
        pool::map(self, threads, doors, |door| {
            let tried = if self.expired() {
                Tried::because(Outcome::Undecided, "the deadline passed")
            } else {
                attempt(door)
            };
            self.attempt(door, tried.clone());
            tried
        })
    }

    /// Whether this process is in the host's namespace of this kind, if that can be told.
    pub fn shares_namespace(&self, kind: &str) -> Option<bool> {
        Some(*self.manifest.host.as_ref()?.namespaces.get(kind)? == sys::namespace(kind)?)
    }
}
