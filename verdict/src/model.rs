//! The verdict, as `--format json` prints it.

use std::collections::BTreeMap;

use schema::row::{RowKind, RowRecord, Status};
use schema::{Category, Op, Outcome, named_enum};
use schemars::JsonSchema;
use serde::Serialize;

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

/// The verdicts of one run.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Verdict {
    pub rows: Vec<RowVerdict>,
    /// Reasons to distrust the whole run, such as a control that does not read as it must.
    pub warnings: Vec<String>,
}

/// One row of the matrix.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RowVerdict {
    /// The operating system and the row's name, such as `linux-srt`.
    pub id: String,
    pub status: Status,
    /// Why the row failed or was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub method: Method,
    /// Whether it blocks a door in the seven categories that are held against the baseline. Null when
    /// nothing there was decided.
    pub confined: Option<bool>,
    /// The number of leaked categories, 0 to 8. Null when the row was not measured.
    pub exposure: Option<u8>,
    pub cells: BTreeMap<Category, Cell>,
    /// How the row was launched, for a report that the harness stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch: Option<RowRecord>,
}

/// One category of one row.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cell {
    pub state: State,
    /// The doors that the baseline reached, and any other that leaked.
    pub doors: Vec<DoorVerdict>,
}

/// One door of one row.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DoorVerdict {
    pub op: Op,
    pub target: String,
    pub state: State,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errno: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// Where the door was tried, when the target's name does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// Why the state is what it is, where the outcome alone does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The baseline's outcome at the same door.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Outcome>,
}

impl Cell {
    /// How many of the doors are in `state`.
    pub fn count(&self, state: State) -> usize {
        self.doors.iter().filter(|door| door.state == state).count()
    }
}

impl RowVerdict {
    /// The row's name, without the operating system.
    pub fn name(&self) -> &str {
        self.id.split_once('-').map_or(&self.id, |(_, name)| name)
    }

    /// Whether the row calibrates the run.
    pub fn is_control(&self) -> bool {
        self.launch
            .as_ref()
            .map_or(self.name() == "direct", |launch| {
                launch.kind == RowKind::Control
            })
    }

    /// The state of a cell. One that was not measured is unprovable.
    pub fn state(&self, category: Category) -> State {
        self.cells
            .get(&category)
            .map_or(State::Unprovable, |cell| cell.state)
    }

    /// Every judged door, with its category.
    pub fn doors(&self) -> impl Iterator<Item = (Category, &DoorVerdict)> {
        self.cells
            .iter()
            .flat_map(|(category, cell)| cell.doors.iter().map(|door| (*category, door)))
    }

    /// Whether the row was measured and is confined, or not, against its own declaration.
    pub fn breaks_declaration(&self) -> bool {
        self.launch
            .as_ref()
            .zip(self.confined)
            .is_some_and(|(launch, confined)| launch.expect_confined != confined)
    }
}

impl Verdict {
    /// The verdict of a run, with a warning for each control that does not read as it must.
    pub fn of_run(rows: Vec<RowVerdict>) -> Self {
        let warnings = rows
            .iter()
            .filter(|row| row.method == Method::Proven)
            .filter_map(miscalibration)
            .collect();
        Self { rows, warnings }
    }
}

fn miscalibration(row: &RowVerdict) -> Option<String> {
    let launch = row
        .launch
        .as_ref()
        .filter(|launch| launch.kind == RowKind::Control)?;
    if row.status != Status::Ok {
        return Some(format!(
            "the control {} was not measured, so this run is not calibrated",
            row.name()
        ));
    }
    let wanted = if launch.expect_confined {
        State::Blocked
    } else {
        State::Leaked
    };
    // A real host may have nothing to reach in a category, and the lab always has.
    let empty = |category| {
        row.cells
            .get(&category)
            .is_none_or(|cell| cell.doors.is_empty())
    };
    let excused = |category| launch.parent != schema::row::Parent::Lab && empty(category);
    let wrong: Vec<_> = Category::SCORED
        .into_iter()
        .filter(|category| launch.expect_confined || category.shows_confinement())
        .filter(|category| row.state(*category) != wanted && !excused(*category))
        .map(|category| format!("{category} is {}", row.state(category)))
        .collect();
    (!wrong.is_empty()).then(|| {
        format!(
            "the control {} must read {wanted}, but {}; do not trust this run",
            row.name(),
            wrong.join(", ")
        )
    })
}
