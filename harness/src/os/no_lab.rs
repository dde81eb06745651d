//! What a system without the lab answers.

use std::convert::Infallible;

use anyhow::{Error, Result, anyhow};

use crate::lab::Spec;

fn no_lab() -> Error {
    anyhow!(
        "the lab is made of Linux namespaces, so this system has none. Measure this machine itself with --host; \
         --host --dry-run shows first what that would plant"
    )
}

/// Fails on a system that has no lab.
pub fn require_lab() -> Result<()> {
    Err(no_lab())
}

pub fn can_root_lab() -> bool {
    false
}

pub fn enter_lab(_: &Spec) -> Result<Infallible> {
    Err(no_lab())
}

pub fn seal(_: &[String]) -> Result<Infallible> {
    Err(anyhow!("the sealed control needs Linux"))
}
