//! The words of a verdict.

use schema::named_enum;

named_enum! {
    /// What is known of a door or a cell. The order is that of the roll-up: the greatest wins.
    State {
        /// The baseline reached nothing, so there was nothing to block.
        NotApplicable = "n/a",
        Blocked = "blocked",
        Unprovable = "unprovable",
        Leaked = "leaked",
    }
}

named_enum! {
    /// What shows that a door leaked.
    Proof {
        /// The decoy's token came back.
        Token = "token",
        /// The host saw the contact or the write arrive.
        Witness = "witness",
        /// It is the same object that the host has.
        Identity = "identity",
    }
}

named_enum! {
    /// How strong a verdict is.
    Method {
        /// Judged door by door, from attempts.
        Proven = "proven",
        /// Scored from the findings of upstream's probe, by upstream's rule.
        Reported = "reported",
    }
}

/// The state of a cell whose doors are in `states`.
pub fn roll_up(states: impl IntoIterator<Item = State>) -> State {
    states.into_iter().max().unwrap_or(State::NotApplicable)
}
