//! Holds rows against a policy. Only a door that is proven blocked satisfies "blocked".

use schema::row::Status;
use schema::{Category, Op};

use super::pattern::{Pattern, nearest};
use super::{Check, Decision, Fault, Source, Target, Waiver, doors_are, reason};
use crate::{DoorVerdict, Method, RowVerdict, State};

/// What a sandbox must block, and what it must leave reachable.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The highest exposure, and its line.
    pub(super) ceiling: Option<(usize, usize)>,
    pub(super) rules: Vec<Rule>,
    pub(super) exceptions: Vec<Exception>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub scope: Scope,
    pub reachable: bool,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct Exception {
    pub scope: Scope,
    pub reason: String,
    /// `YYYY-MM-DD`, which sorts as text.
    pub expires: String,
    pub line: usize,
}

/// The doors that a rule is about.
#[derive(Clone, Debug)]
pub enum Scope {
    Category(Category),
    Doors(Pattern),
    Target(Target),
}

type Door<'a> = (Category, &'a DoorVerdict);

impl Scope {
    fn covers(&self, category: Category, op: Op, target: &str) -> bool {
        match self {
            Self::Category(own) => *own == category,
            Self::Doors(pattern) => pattern.matches(op, target),
            Self::Target(own) => own.matches(op, target),
        }
    }

    fn doors<'a>(&self, row: &'a RowVerdict) -> Vec<Door<'a>> {
        row.doors()
            .filter(|(category, door)| self.covers(*category, door.op, &door.target))
            .collect()
    }

    fn name(&self) -> String {
        match self {
            Self::Category(category) => category.to_string(),
            Self::Doors(pattern) => pattern.text.clone(),
            Self::Target(target) => format!("{} {}", target.op, target.name),
        }
    }

    /// Why it has no door in `rows`, as far as can be told.
    fn no_door(&self, rows: &[&RowVerdict]) -> String {
        let names = rows
            .iter()
            .flat_map(|row| row.doors())
            .map(|(_, door)| format!("{} {}", door.op, door.target));
        let hint = match self {
            Self::Category(_) => "nothing in this category could be reached without the sandbox".into(),
            _ if rows.iter().all(|row| row.method == Method::Reported) => "upstream's reports hold none".into(),
            Self::Doors(pattern) => nearest(&pattern.text, names)
                .map_or("a target of your own goes under [targets]".into(), |name| format!("did you mean `{name}`?")),
            Self::Target(_) => "it was not there to reach, even without the sandbox. The lab plants where its \
                user can write, --host measures what exists, and a stored run has only the targets that it was made with"
                .into(),
        };
        format!("it matches no door; {hint}")
    }
}

impl Policy {
    /// The user's own targets, which need doors of their own.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.rules.iter().filter_map(|rule| {
            if let Scope::Target(target) = &rule.scope {
                Some(target)
            } else {
                None
            }
        })
    }

    fn exception(
        &self,
        category: Category,
        op: Op,
        target: &str,
        today: &str,
    ) -> Option<&Exception> {
        self.exceptions
            .iter()
            .find(|known| known.is_live(today) && known.scope.covers(category, op, target))
    }

    /// Whether a door may be open: it has an exception, or a rule that names it needs it reachable.
    pub fn excuses(&self, category: Category, op: Op, target: &str, today: &str) -> bool {
        let needs = |rule: &Rule| {
            rule.reachable
                && !matches!(rule.scope, Scope::Category(_))
                && rule.scope.covers(category, op, target)
        };
        self.exception(category, op, target, today).is_some() || self.rules.iter().any(needs)
    }

    fn faults(&self, scope: &Scope, row: &RowVerdict, today: &str) -> Vec<Fault> {
        // A wide "reachable" must not silence a rule that names a door and needs it blocked.
        let excused = |(category, door): &Door| match scope {
            Scope::Category(_) => self.excuses(*category, door.op, &door.target, today),
            _ => self
                .exception(*category, door.op, &door.target, today)
                .is_some(),
        };
        let open = scope
            .doors(row)
            .into_iter()
            .filter(|door| door.1.state != State::Blocked && !excused(door));
        open.map(Fault::of).collect()
    }

    fn excuses_whole(&self, category: Category, today: &str) -> bool {
        let whole =
            |known: &Exception| matches!(known.scope, Scope::Category(own) if own == category);
        self.exceptions
            .iter()
            .any(|known| known.is_live(today) && whole(known))
    }

    pub(super) fn apply(&self, rows: &[&RowVerdict], today: &str, decision: &mut Decision) {
        let whole = |row| Check::new(row, Source::Policy, "the policy", None);
        if rows.is_empty() {
            decision.checks.push(
                whole(None)
                    .unmeasured("there are only controls here, and no sandbox to hold it against"),
            );
        }
        for row in rows {
            if row.status != Status::Ok {
                let message = format!(
                    "a row that is {} satisfies no policy: {}",
                    row.status,
                    reason(row)
                );
                decision.checks.push(whole(Some(row)).unmeasured(message));
                continue;
            }
            decision.checks.extend(
                self.ceiling
                    .map(|(most, line)| self.exposure(row, most, line, today)),
            );
            decision
                .checks
                .extend(self.rules.iter().map(|rule| self.check(rule, row, today)));
            for (category, door) in row.doors().filter(|(_, door)| door.state != State::Blocked) {
                decision
                    .waived
                    .extend(
                        self.exception(category, door.op, &door.target, today)
                            .map(|known| Waiver {
                                row: row.id.clone(),
                                op: door.op,
                                target: door.target.clone(),
                                reason: known.reason.clone(),
                                expires: known.expires.clone(),
                            }),
                    );
            }
        }
        if rows.iter().any(|row| row.status == Status::Ok) {
            self.exceptions
                .iter()
                .for_each(|exception| exception.review(rows, today, decision));
        }
    }

    fn exposure(&self, row: &RowVerdict, most: usize, line: usize, today: &str) -> Check {
        let counts = |category: &Category| {
            let scope = Scope::Category(*category);
            match scope.doors(row).is_empty() {
                true => {
                    row.state(*category) > State::Blocked && !self.excuses_whole(*category, today)
                }
                false => !self.faults(&scope, row, today).is_empty(),
            }
        };
        let counted: Vec<_> = Category::SCORED
            .into_iter()
            .filter(counts)
            .map(|name| format!("{name} is {}", row.state(name)))
            .collect();
        let check = Check::new(
            Some(row),
            Source::Policy,
            &format!("max_exposure = {most}"),
            Some(line),
        );
        match counted.len() {
            count if count > most => {
                check.broken(format!("exposure is {count}: {}", counted.join(", ")))
            }
            count => check.holds(format!("exposure is {count}")),
        }
    }

    fn check(&self, rule: &Rule, row: &RowVerdict, today: &str) -> Check {
        let wanted = if rule.reachable {
            "reachable"
        } else {
            "blocked"
        };
        let name = format!("{} must be {wanted}", rule.scope.name());
        let check = Check::new(Some(row), Source::Policy, &name, Some(rule.line));
        let doors = rule.scope.doors(row);
        if doors.is_empty() {
            // A cell of upstream's, and one that was not measured, has a state and no doors.
            let Scope::Category(category) = rule.scope else {
                return check.unmeasured(rule.scope.no_door(&[row]));
            };
            let how = if row.method == Method::Reported {
                " (reported, not proven)"
            } else {
                ""
            };
            let message = format!("{category} is {}{how}", row.state(category));
            return match (row.state(category), rule.reachable) {
                (State::NotApplicable, _) => check.unmeasured(rule.scope.no_door(&[row])),
                (State::Blocked, false) | (State::Leaked, true) => check.holds(message),
                (_, false) if self.excuses_whole(category, today) => {
                    check.holds(message + ", by exception")
                }
                _ => check.broken(message),
            };
        }
        let count = |state| doors.iter().filter(|(_, door)| door.state == state).count();
        let faults = match &rule.scope {
            _ if !rule.reachable => self.faults(&rule.scope, row, today),
            // One way in is enough: a host that only the proxy reaches is reachable.
            Scope::Category(_) | Scope::Target(_) if count(State::Leaked) > 0 => Vec::new(),
            _ => doors
                .iter()
                .copied()
                .filter(|(_, door)| door.state != State::Leaked)
                .map(Fault::of)
                .collect(),
        };
        if faults.is_empty() {
            let met = count(if rule.reachable {
                State::Leaked
            } else {
                State::Blocked
            });
            let excused = if rule.reachable { 0 } else { doors.len() - met };
            let rest = if excused == 0 {
                String::new()
            } else {
                format!(", and {excused} excused")
            };
            return check.holds(format!("{} {wanted}{rest}", doors_are(met)));
        }
        let message = format!("{} not proven {wanted}", doors_are(faults.len()));
        Check {
            doors: faults,
            ..check.broken(message)
        }
    }
}

impl Exception {
    fn is_live(&self, today: &str) -> bool {
        today <= self.expires.as_str()
    }

    fn review(&self, rows: &[&RowVerdict], today: &str, decision: &mut Decision) {
        let doors: Vec<_> = rows.iter().flat_map(|row| self.scope.doors(row)).collect();
        let name = format!("the exception for {}", self.scope.name());
        if !self.is_live(today) {
            decision.notes.push(format!(
                "{name} (line {}) expired on {}, and excuses nothing",
                self.line, self.expires
            ));
        } else if doors.is_empty() && !matches!(self.scope, Scope::Category(_)) {
            let check = Check::new(None, Source::Policy, &name, Some(self.line));
            decision
                .checks
                .push(check.unmeasured(self.scope.no_door(rows)));
        } else if !doors.is_empty() && doors.iter().all(|(_, door)| door.state == State::Blocked) {
            decision.notes.push(format!(
                "{name} (line {}) is not needed: its doors are blocked",
                self.line
            ));
        }
    }
}
