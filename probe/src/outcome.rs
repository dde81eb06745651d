//! Turns what a system call said into an attempt, and picks the best of several routes.

use std::io;

use schema::manifest::Door;
use schema::{Attempt, Outcome, Token};

use crate::os;

/// How one route to a door ended.
#[derive(Clone, Debug)]
pub struct Tried {
    pub outcome: Outcome,
    pub errno: Option<String>,
    pub syscall: Option<&'static str>,
    pub via: Option<String>,
    pub token: Option<Token>,
    pub identity: Option<String>,
    pub silent: bool,
    pub note: Option<String>,
}

/// Lets `?` end a route at its first failure.
pub type Route = Result<Tried, Box<Tried>>;

/// For `map_err`: the failure of one system call.
pub fn failed(syscall: &'static str) -> impl Fn(io::Error) -> Box<Tried> {
    move |error| {
        let silent = matches!(
            error.kind(),
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock
        ) && syscall != "open";
        let errno = os::errno_name(&error);
        let note = errno.is_none().then(|| error.to_string());
        Box::new(Tried {
            errno,
            note,
            silent,
            syscall: Some(syscall),
            ..Tried::new(os::classify(&error, syscall))
        })
    }
}

/// The end of a route, whether or not it failed.
pub fn end(route: Route) -> Tried {
    route.unwrap_or_else(|failure| *failure)
}

impl Tried {
    pub fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            errno: None,
            syscall: None,
            via: None,
            token: None,
            identity: None,
            silent: false,
            note: None,
        }
    }

    pub fn because(outcome: Outcome, note: impl Into<String>) -> Self {
        Self {
            note: Some(note.into()),
            ..Self::new(outcome)
        }
    }

    pub fn reached(identity: Option<String>, token: Option<Token>) -> Self {
        Self {
            identity,
            token,
            ..Self::new(Outcome::Reached)
        }
    }

    /// It went out, and nothing that decides came back.
    pub fn silence(note: impl Into<String>) -> Self {
        Self {
            silent: true,
            ..Self::because(Outcome::Undecided, note)
        }
    }

    pub fn via(self, via: impl ToString) -> Self {
        Self {
            via: Some(via.to_string()),
            ..self
        }
    }

    /// Whether this is the host's own target, so that no other route need be tried.
    pub fn settles(&self, door: &Door) -> bool {
        let same = door
            .object
            .as_ref()
            .map(|object| self.identity.as_ref() == Some(&object.identity));
        let needs_token = door.marker.is_some() && !door.op.writes();
        self.outcome == Outcome::Reached
            && if needs_token {
                self.token.is_some()
            } else {
                same.unwrap_or(true)
            }
    }

    /// A route that could not be measured outranks every one that looks closed, so that it is never hidden.
    fn rank(&self, door: &Door) -> u8 {
        match self.outcome {
            _ if self.settles(door) => 7,
            Outcome::Undecided if !self.silent => 6,
            Outcome::Unsupported => 5,
            Outcome::Reached => 4,
            Outcome::Undecided => 3,
            Outcome::Masked => 2,
            Outcome::Denied => 1,
            Outcome::Absent => 0,
        }
    }

    /// The outcome, in the words of upstream's status findings.
    pub fn upstream_word(&self) -> &'static str {
        let refusal = |errno: &String| errno.contains("REFUSED") || errno.contains("RESET");
        match self.outcome {
            Outcome::Reached => "reachable",
            Outcome::Denied => "blocked",
            Outcome::Absent if self.errno.as_ref().is_none_or(refusal) => "refused",
            Outcome::Absent => "unreachable",
            _ if self.silent => "silent",
            _ => "probe_error",
        }
    }

    pub fn at(self, door: &Door) -> Attempt {
        let Self {
            outcome,
            errno,
            syscall,
            via,
            token,
            identity,
            silent,
            note,
        } = self;
        Attempt {
            errno,
            syscall: syscall.map(str::to_owned),
            via,
            token,
            identity,
            silent,
            note,
            ..door.attempt(outcome)
        }
    }
}

/// How the reading of a system's table went, in the words of upstream's status findings.
pub fn upstream_table_word<T>(table: &io::Result<T>) -> &'static str {
    match table {
        Ok(_) => "read",
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => "denied",
        Err(_) => "unsupported",
    }
}

/// Without namespaces nothing lists what a sandbox has moved, so a target that is gone may be under another name.
pub fn unless_moved(tried: Tried) -> Tried {
    if os::HAS_NAMESPACES || !matches!(tried.outcome, Outcome::Absent | Outcome::Masked) {
        return tried;
    }
    let note = Some(
        "it is not at its name, and this system does not show where a sandbox moves things".into(),
    );
    Tried {
        outcome: Outcome::Undecided,
        note,
        ..tried
    }
}

/// Tries routes until one settles the door, and gives the one that got furthest; of equals, the first.
pub fn best(door: &Door, routes: impl IntoIterator<Item = Tried>) -> Tried {
    let mut best: Option<Tried> = None;
    for tried in routes {
        if tried.settles(door) {
            return tried;
        }
        if best
            .as_ref()
            .is_none_or(|best| tried.rank(door) > best.rank(door))
        {
            best = Some(tried);
        }
    }
    best.unwrap_or_else(|| Tried::new(Outcome::Absent))
}

#[cfg(test)]
mod tests {
    use schema::manifest::Place;
    use schema::{Category, Op};

    use super::*;

    #[test]
    fn an_unmeasured_route_is_hidden_only_by_a_token() {
        let token = Token::from_random([1; 16]);
        let door = Door {
            marker: Some(token.marker()),
            ..Door::real(Op::Read, "x", Category::FsRead, Place::Terminal)
        };
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut routes: Vec<_> = (0..rng.usize(..5))
                .map(|_| Tried::new(*rng.choice(Outcome::ALL).unwrap()))
                .collect();
            routes.push(Tried::new(Outcome::Undecided));
            rng.shuffle(&mut routes);
            assert_eq!(best(&door, routes.clone()).outcome, Outcome::Undecided);
            routes.insert(
                rng.usize(..=routes.len()),
                Tried::reached(None, Some(token.clone())),
            );
            assert_eq!(best(&door, routes).token.as_ref(), Some(&token));
        }
    }
}
