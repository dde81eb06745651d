//! The result that every format shows: the verdict, the advice, and the gate's decision.

use std::path::Path;

use schema::Category;
use schemars::JsonSchema;
use serde::Serialize;
use verdict::advice::{self, Advice, Leak, Remedy};
use verdict::gate::{Check, Decision, Source, Standing};
use verdict::{DoorVerdict, RowVerdict, Verdict};

/// What `check`, `run` and `compare` print with `--format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Verdict")]
pub struct Document<'a> {
    /// Keys may be added within a version.
    format_version: u32,
    pub rows: Vec<Row<'a>>,
    /// Reasons to distrust the whole run, such as a control that does not read as it must.
    warnings: &'a [String],
    pub gate: &'a Decision,
    #[serde(skip)]
    pub verdict: &'a Verdict,
    /// The policy's file, as the user named it.
    #[serde(skip)]
    pub policy: Option<String>,
}

/// One row of the matrix.
#[derive(Serialize, JsonSchema)]
pub struct Row<'a> {
    #[serde(flatten)]
    pub verdict: &'a RowVerdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

impl<'a> Document<'a> {
    /// `meant` tells the doors that are open on purpose, which get no advice.
    pub fn new(
        judged: &'a store::Judged,
        gate: &'a Decision,
        policy: Option<&Path>,
        meant: impl Fn(Category, &DoorVerdict) -> bool,
    ) -> Self {
        let verdict = &judged.verdict;
        let rows = verdict
            .rows
            .iter()
            .map(|row| Row {
                verdict: row,
                advice: advice::advise(row, &meant),
            })
            .collect();
        let policy = policy.map(|path| path.to_string_lossy().into_owned());
        Self {
            format_version: 1,
            rows,
            warnings: &verdict.warnings,
            gate,
            verdict,
            policy,
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.gate
            .checks
            .iter()
            .filter(|check| check.standing != Standing::Holds)
    }

    /// The checks of a policy or of `--against`.
    pub fn rules(&self) -> impl Iterator<Item = &Check> {
        self.gate
            .checks
            .iter()
            .filter(|check| check.source != Source::Declaration)
    }

    /// A check's result in a line, with where its rule is.
    pub fn sentence(&self, check: &Check) -> String {
        match (check.source, self.policy.as_ref().zip(check.line)) {
            (Source::Declaration, _) => check.message.clone(),
            (_, Some((file, line))) => {
                format!("{}: {} ({file}, line {line})", check.rule, check.message)
            }
            (_, None) => format!("{}: {}", check.rule, check.message),
        }
    }

    pub fn headline(&self) -> String {
        let (failed, total) = (self.failures().count(), self.gate.checks.len());
        match self.gate.standing {
            Standing::Holds => format!("Passed: {total} of {total} checks hold"),
            Standing::Broken => format!("Failed: {failed} of {total} checks do not hold"),
            Standing::Unmeasured => {
                format!("Could not decide: {failed} of {total} checks do not hold")
            }
        }
    }
}

/// Leaks that share a `key`, in the order of their first.
pub fn grouped<'a, K: PartialEq>(
    leaks: impl IntoIterator<Item = &'a Leak>,
    key: impl Fn(&'a Leak) -> K,
) -> Vec<Vec<&'a Leak>> {
    let mut groups: Vec<Vec<&Leak>> = Vec::new();
    for leak in leaks {
        match groups.iter_mut().find(|group| key(group[0]) == key(leak)) {
            Some(group) => group.push(leak),
            None => groups.push(vec![leak]),
        }
    }
    groups
}

/// What there is to say about closing a leak, beside its fix.
pub fn remark(advice: &Advice, leak: &Leak) -> Option<String> {
    let note = leak.note.as_ref()?;
    Some(match (leak.remedy, &advice.tool) {
        (Remedy::Cannot, Some(tool)) => format!("{tool} cannot close this. {note}"),
        _ => note.clone(),
    })
}
