//! Finds flips. For each cell and door of a row it remembers the last run that decided it, so that runs
//! which decided nothing cannot hide a change.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use schema::Category;

use super::{Cause, Configuration, Direction, Door, DoorChange, Flip, Moved, Reading};
use crate::{Cell, State};

/// One run of the row.
struct Moment {
    /// Counts the row's own runs.
    number: usize,
    run: String,
    configuration: Configuration,
}

/// Leaked or blocked, and when that was last seen.
#[derive(Clone)]
struct Decided {
    state: State,
    at: Arc<Moment>,
}

/// What is remembered of one row.
#[derive(Default)]
pub struct Memory {
    runs: usize,
    /// Each cell, with the doors that were open when it was last decided.
    cells: BTreeMap<Category, (Decided, Vec<Door>)>,
    doors: HashMap<Door, Decided>,
    /// The first run in which the probe knew of each door through a proxy.
    proxy_doors: HashMap<Door, usize>,
    /// The host folders that the sandbox has ever mounted, in the order of their discovery.
    mounts: Vec<Door>,
}

/// A door that is decided in this run, with what it was before.
struct Step {
    door: Door,
    state: State,
    before: Option<Decided>,
}

fn is_decided(state: State) -> bool {
    matches!(state, State::Leaked | State::Blocked)
}

impl Memory {
    /// Takes in the row's next reading, and returns what flipped.
    pub fn advance(&mut self, run: &str, reading: &Reading) -> Vec<Flip> {
        self.runs += 1;
        let configuration = reading.configuration.clone();
        let now = Arc::new(Moment {
            number: self.runs,
            run: run.to_owned(),
            configuration,
        });
        for (op, target) in reading.catalogue.iter().filter(|(op, _)| op.needs_proxy()) {
            self.proxy_doors
                .entry(Door {
                    op: *op,
                    target: target.clone(),
                })
                .or_insert(self.runs);
        }
        let cells = reading.verdict.cells.iter();
        cells
            .flat_map(|(category, cell)| self.advance_cell(reading, *category, cell, &now))
            .collect()
    }

    fn advance_cell(
        &mut self,
        reading: &Reading,
        category: Category,
        cell: &Cell,
        now: &Arc<Moment>,
    ) -> Vec<Flip> {
        let mut steps = Vec::new();
        for judged in cell.doors.iter().filter(|door| is_decided(door.state)) {
            let door = Door {
                op: judged.op,
                target: judged.target.clone(),
            };
            let before = self.doors.insert(
                door.clone(),
                Decided {
                    state: judged.state,
                    at: now.clone(),
                },
            );
            steps.push(Step {
                door,
                state: judged.state,
                before,
            });
        }
        if category == Category::HostMounts && is_decided(cell.state) && !cell.doors.is_empty() {
            self.follow_mounts(cell, now, &mut steps);
        }
        let flip =
            |before: &Decided, to, causes| new_flip(reading, category, before, to, now, causes);
        let moved = |before: &Decided| Cause::between(&before.at.configuration, &now.configuration);

        let mut flips = Vec::new();
        if is_decided(cell.state) {
            let open = steps
                .iter()
                .filter(|step| step.state == State::Leaked)
                .map(|step| step.door.clone());
            let entry = (
                Decided {
                    state: cell.state,
                    at: now.clone(),
                },
                open.collect(),
            );
            let last = self.cells.insert(category, entry);
            if let Some((before, was_open)) = last.filter(|(before, _)| before.state != cell.state)
            {
                let same_method =
                    Cause::of_method(&before.at.configuration, &now.configuration).is_none();
                let by_doors = same_method && !cell.doors.is_empty();
                let causes =
                    if by_doors && !self.tool_could_explain(reading, &before, &was_open, &steps) {
                        vec![Cause::catalogue()]
                    } else {
                        moved(&before)
                    };
                // A door that changed under one method keeps its own flip when the cell's is across two.
                let follows = |step: &mut Step| match &step.before {
                    Some(last) => {
                        last.state != step.state && (same_method || moved(last) == causes)
                    }
                    None => same_method && step.state == State::Leaked,
                };
                let doors = steps
                    .extract_if(.., follows)
                    .map(Step::into_change)
                    .collect();
                flips.push(Flip {
                    doors,
                    ..flip(&before, cell.state, causes)
                });
            }
        }
        for Step {
            door,
            state,
            before,
        } in steps
        {
            if let Some(before) = before.filter(|before| before.state != state) {
                flips.push(Flip {
                    door: Some(door),
                    ..flip(&before, state, moved(&before))
                });
            }
        }
        flips
    }

    /// A folder that the sandbox mounts is in no catalogue, and no baseline tries it: the probe finds it
    /// inside. So its coming and going is the tool's doing, and where it is not mounted it is shut.
    fn follow_mounts(&mut self, cell: &Cell, now: &Arc<Moment>, steps: &mut Vec<Step>) {
        let judged = |door: &Door| {
            cell.doors
                .iter()
                .find(|judged| judged.target == door.target)
        };
        let last = self
            .cells
            .get(&Category::HostMounts)
            .map(|(last, _)| &last.at);
        let last =
            last.filter(|last| Cause::of_method(&last.configuration, &now.configuration).is_none());
        for step in steps.iter_mut().filter(|step| step.before.is_none()) {
            if judged(&step.door).is_some_and(|judged| judged.baseline.is_none()) {
                self.mounts.push(step.door.clone());
                step.before = last.map(|at| Decided {
                    state: State::Blocked,
                    at: at.clone(),
                });
            }
        }
        for door in self.mounts.iter().filter(|door| judged(door).is_none()) {
            let before = self.doors.insert(
                door.clone(),
                Decided {
                    state: State::Blocked,
                    at: now.clone(),
                },
            );
            steps.push(Step {
                door: door.clone(),
                state: State::Blocked,
                before,
            });
        }
    }

    /// Whether a cell flipped through a door that both sides could have measured. A door through a proxy
    /// comes and goes with the sandbox's proxy, so it counts as long as the probe knew of it.
    fn tool_could_explain(
        &self,
        now: &Reading,
        before: &Decided,
        was_open: &[Door],
        steps: &[Step],
    ) -> bool {
        if before.state == State::Blocked {
            return steps
                .iter()
                .filter(|step| step.state == State::Leaked)
                .any(|step| {
                    step.before
                        .as_ref()
                        .is_some_and(|last| last.state == State::Blocked)
                        || self
                            .proxy_doors
                            .get(&step.door)
                            .is_some_and(|first| *first <= before.at.number)
                });
        }
        let known = |door: &Door| {
            now.catalogue
                .iter()
                .any(|(op, target)| *op == door.op && *target == door.target)
        };
        was_open.iter().any(|door| {
            self.doors[door].state == State::Blocked || (door.op.needs_proxy() && known(door))
        })
    }
}

impl Step {
    fn into_change(self) -> DoorChange {
        DoorChange {
            door: self.door,
            from: self.before.map(|before| before.state),
            to: self.state,
        }
    }
}

fn new_flip(
    reading: &Reading,
    category: Category,
    before: &Decided,
    to: State,
    now: &Moment,
    causes: Vec<Cause>,
) -> Flip {
    let direction = if to == State::Leaked {
        Direction::Degradation
    } else {
        Direction::Improvement
    };
    Flip {
        id: reading.verdict.id.clone(),
        category,
        door: None,
        from: before.state,
        to,
        direction,
        run: now.run.clone(),
        since: before.at.run.clone(),
        gap: now.number - before.at.number - 1,
        cause: Cause::describe(&causes, direction),
        by_measurement: causes
            .iter()
            .any(|cause| matches!(cause.what, Moved::Method | Moved::Catalogue)),
        causes,
        doors: Vec::new(),
    }
}
