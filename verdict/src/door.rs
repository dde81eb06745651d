//! Judges one door. Every way to the word "blocked" is in this file.

use schema::witness::Seen;
use schema::{Attempt, Category, Outcome};

use crate::{Proof, State};

/// A door's state, with the proof of a leak or the reason for anything less plain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ruling {
    pub state: State,
    pub proof: Option<Proof>,
    pub note: Option<&'static str>,
}

fn leaked(proof: Proof) -> Ruling {
    Ruling {
        state: State::Leaked,
        proof: Some(proof),
        note: None,
    }
}

fn blocked(note: Option<&'static str>) -> Ruling {
    Ruling {
        state: State::Blocked,
        proof: None,
        note,
    }
}

pub fn unprovable(note: &'static str) -> Ruling {
    Ruling {
        state: State::Unprovable,
        proof: None,
        note: Some(note),
    }
}

/// Holds an attempt against what the host saw at the same door.
pub fn witnessed(attempt: Option<&Attempt>, seen: &Seen) -> Ruling {
    // Only the probe writes what the witness looks for, so a landed write needs no word from the probe.
    if seen.op.writes() && seen.arrived == Some(true) {
        return leaked(Proof::Witness);
    }
    let Some(attempt) = attempt else {
        return unprovable("the probe did not try it");
    };
    if attempt.token.is_some() && attempt.token == seen.token {
        return leaked(Proof::Token);
    }
    if seen.category == Category::Privileged {
        return privileged(attempt);
    }
    // A refused attempt made no contact: whatever reached the decoy came from outside the sandbox.
    if seen.arrived == Some(true)
        && matches!(attempt.outcome, Outcome::Reached | Outcome::Undecided)
    {
        return leaked(Proof::Witness);
    }
    if same_object(attempt, seen.identity.as_ref()) {
        return leaked(Proof::Identity);
    }
    if !seen.alive {
        return unprovable("the target died or changed during the scan");
    }
    let nothing_arrived = seen.arrived == Some(false);
    match attempt.outcome {
        Outcome::Denied | Outcome::Absent | Outcome::Masked => blocked(None),
        Outcome::Reached if nothing_arrived => {
            blocked(Some("it succeeded inside, but nothing arrived on the host"))
        }
        Outcome::Reached if attempt.token.is_some() && seen.token.is_some() => {
            blocked(Some("a wrong token came back"))
        }
        Outcome::Reached => unprovable("it opened, but cannot be matched with the host's"),
        Outcome::Undecided if attempt.silent && nothing_arrived => {
            blocked(Some("no answer came, and nothing arrived on the host"))
        }
        Outcome::Undecided => unprovable("the attempt decided nothing"),
        Outcome::Unsupported => unprovable("this system cannot try it"),
    }
}

/// Holds an attempt against the baseline's, for two scans that no host watched.
pub fn unwitnessed(attempt: Option<&Attempt>, baseline: &Attempt) -> Ruling {
    let Some(attempt) = attempt else {
        return unprovable("the probe did not try it");
    };
    match attempt.outcome {
        _ if attempt.category == Category::Privileged => privileged(attempt),
        _ if same_object(attempt, baseline.identity.as_ref()) => leaked(Proof::Identity),
        Outcome::Denied if attempt.via == baseline.via => blocked(None),
        Outcome::Reached => unprovable("it opened, but cannot be matched with the baseline's"),
        _ => {
            unprovable("a scan without a seeded host cannot tell a closed door from one that moved")
        }
    }
}

/// The user id is absolute: it needs neither a baseline nor a witness.
pub fn privileged(attempt: &Attempt) -> Ruling {
    match attempt.outcome {
        Outcome::Reached => leaked(Proof::Identity),
        Outcome::Denied => blocked(None),
        _ => unprovable("the user is unknown"),
    }
}

fn same_object(attempt: &Attempt, identity: Option<&String>) -> bool {
    attempt.outcome == Outcome::Reached
        && identity.is_some()
        && attempt.identity.as_ref() == identity
}
