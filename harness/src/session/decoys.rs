//! Plants and removes a session's decoys, and words what the user should know of either.

use anyhow::Result;
use schema::row::Parent;
use seeder::{Request, Seeded, StandIn};

use crate::output;

pub fn plant(request: &Request, stand_in: Option<StandIn>) -> Result<Seeded> {
    Ok(Seeded::plant(request, stand_in, &say_waiting)?)
}

fn say_waiting() {
    output::complain("waiting for another run of this user to finish");
}

/// Removes the decoys, and gives a note on each that stays on a real machine.
pub fn remove(seeded: Seeded, parent: Parent) -> Vec<String> {
    let cleaned = seeded.remove();
    let mut notes = Vec::new();
    if parent == Parent::Lab {
        return notes;
    }
    for path in &cleaned.kept {
        let path = path.display();
        notes.push(format!(
            "{path} was left in place: it is not, or no longer, our decoy"
        ));
    }
    for error in &cleaned.failed {
        notes.push(format!("{error}; `sandbox-probe cleanup` tries again"));
    }
    notes
}
