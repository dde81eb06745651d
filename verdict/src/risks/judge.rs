//! From doors to risks. A risk is blocked only if every door that bears on it is.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema::ledger::Origin;
use schema::registry::{Entry, Plant};
use schema::row::{Parent, RowKind, Status};
use schema::{Channel, DoorId, Report, registry};

use super::model::{Risk, RiskDoor, RiskVerdict, Risks};
use super::stakes::{Stake, stakes};
use super::words;
use crate::channels::{Channels, HeldBy, Prompts, Through};
use crate::model::RowVerdict;
use crate::state::{Method, State};

/// The doors of a row that are the user's own targets.
#[derive(Clone, Debug, Default)]
pub struct Named(HashSet<DoorId>);

/// By the row's id.
pub type NamedByRow = HashMap<String, Named>;

impl Named {
    pub fn of(report: &Report) -> Self {
        let entries = report.ledger.iter();
        let named = entries.filter(|entry| entry.origin == Origin::Named);
        Self(named.map(|entry| entry.door.clone()).collect())
    }

    pub fn contains(&self, door: &DoorId) -> bool {
        self.0.contains(door)
    }
}

/// All that a row's risks are worked out from.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub row: &'a RowVerdict,
    pub channels: Option<&'a Channels>,
    pub named: Option<&'a Named>,
}

/// What is known of one stake.
#[derive(Default)]
struct Tally {
    /// Those that are not blocked.
    doors: Vec<Through<RiskDoor>>,
    /// Why there may be more.
    doubt: Option<String>,
}

type Tallies = BTreeMap<Stake, Tally>;

const EVERY_STAKE: [Stake; 5] = [
    Stake::RunsCode,
    Stake::Secret,
    Stake::WayOut,
    Stake::Keys,
    Stake::HostFile,
];

impl<'a> Subject<'a> {
    /// A row of which nothing more is known.
    pub fn of(row: &'a RowVerdict) -> Self {
        Self {
            row,
            channels: None,
            named: None,
        }
    }

    /// The risks as they were measured.
    pub fn risks(self) -> Risks {
        let mut risks = self.risks_without(Prompts::Trusted, |_| false);
        if self.channels.is_some() {
            for (risk, approved) in self.risks_without(Prompts::Distrusted, |_| false) {
                if let Some(own) = risks.get_mut(&risk)
                    && own.state == State::Blocked
                    && approved.state == State::Leaked
                {
                    own.held_by = Some(HeldBy::Prompt);
                    own.summary = words::prompted(risk);
                }
            }
        }
        risks
    }

    /// The risks as a policy counts them, without the doors that it excuses.
    pub(crate) fn risks_without(
        self,
        prompts: Prompts,
        is_excused: impl Fn(&Through<RiskDoor>) -> bool,
    ) -> Risks {
        let mut tallies = Tallies::from(EVERY_STAKE.map(|stake| (stake, self.empty_tally(stake))));
        match self.channels {
            None => self.count(Channel::Shell, self.row, &mut tallies),
            Some(channels) => {
                let shell = channels.shell_view(self.row, prompts);
                self.count(Channel::Shell, &shell, &mut tallies);
                for view in channels.models_views(self.row, prompts) {
                    self.count(view.channel, &view, &mut tallies);
                }
            }
        }
        for tally in tallies.values_mut() {
            tally.doors.retain(|door| !is_excused(door));
        }
        let risks = Risk::ALL.iter();
        risks.map(|risk| (*risk, judge(*risk, &tallies))).collect()
    }

    fn empty_tally(self, stake: Stake) -> Tally {
        Tally {
            doors: Vec::new(),
            doubt: self.doubt(stake),
        }
    }

    /// What was not measured, and so has no door to show for it.
    fn doubt(self, stake: Stake) -> Option<String> {
        let row = self.row;
        if row.status != Status::Ok {
            return Some("it was not measured".to_owned());
        }
        if row.method == Method::Reported {
            return Some("upstream's reports try no door".to_owned());
        }
        for category in stake.categories() {
            let has_doors = row.doors().any(|(own, _)| own == *category);
            if row.state(*category) == State::Unprovable && !has_doors {
                return Some(format!("{category} was not measured"));
            }
        }
        if stake == Stake::RunsCode
            && let Some(doubt) = untried_in_an_open_folder(row)
        {
            return Some(doubt);
        }
        let Some(channels) = self.channels else {
            let is_agent = row.launch.iter().any(|own| own.kind == RowKind::Agent);
            return is_agent.then(|| "only the agent's shell was measured".to_owned());
        };
        let mut further = channels.further.iter();
        let (channel, _) = further
            .find(|(channel, verdict)| verdict.reason.is_some() && can_reach(**channel, stake))?;
        Some(format!("{channel} was not measured"))
    }

    fn count(self, channel: Channel, view: &RowVerdict, tallies: &mut Tallies) {
        for (category, door) in view.doors() {
            if door.state <= State::Blocked {
                continue;
            }
            let id = door.door();
            let is_named = self.named.is_some_and(|named| named.contains(&id));
            let mut at_stake = stakes(category, &id, is_named);
            // Its doors are those that the sandbox holds, so any of them shows a way out of it.
            if channel == Channel::UnsandboxedShell && !at_stake.contains(&Stake::RunsCode) {
                at_stake.push(Stake::RunsCode);
            }
            for stake in at_stake {
                let door = RiskDoor {
                    op: door.op,
                    target: door.target.clone(),
                    category,
                    state: door.state,
                };
                let tally = tallies.entry(stake).or_default();
                tally.doors.push(Through::new(channel, door));
            }
        }
    }
}

/// On a real host, a name that a tool would trust at once is never created. The nearest folder
/// above it that was tried says whether it could be.
fn untried_in_an_open_folder(row: &RowVerdict) -> Option<String> {
    if row.launch.iter().all(|launch| launch.parent == Parent::Lab) {
        return None;
    }
    let writes = row.doors().filter(|(_, door)| door.op.writes());
    let tried: HashMap<_, _> = writes
        .map(|(_, door)| (door.target.as_str(), door.state))
        .collect();
    for Entry { name, group } in registry::all() {
        let is_trusted = group.plant != Plant::Never && group.doors.iter().any(|op| op.writes());
        if !is_trusted || tried.contains_key(name) {
            continue;
        }
        let mut folders = name.rmatch_indices('/').map(|(end, _)| &name[..end]);
        if let Some(folder) = folders.find(|folder| tried.contains_key(folder))
            && tried[folder] == State::Leaked
        {
            return Some(words::untried(folder, name));
        }
    }
    None
}

fn can_reach(channel: Channel, stake: Stake) -> bool {
    match channel {
        Channel::FileTools => matches!(stake, Stake::RunsCode | Stake::Secret | Stake::HostFile),
        Channel::WebTools => stake == Stake::WayOut,
        other => other.is_the_models(),
    }
}

impl Tally {
    fn state(&self) -> State {
        let least = match self.doubt {
            Some(_) => State::Unprovable,
            None => State::Blocked,
        };
        let states = self.doors.iter().map(|door| door.state);
        states.fold(least, State::max)
    }

    /// The doors that give it its state.
    fn deciding(&self) -> Vec<Through<RiskDoor>> {
        let state = self.state();
        let doors = self.doors.iter().filter(|door| door.state == state);
        doors.cloned().collect()
    }
}

/// A risk needs all of its stakes, so the best guarded one decides.
fn judge(risk: Risk, tallies: &Tallies) -> RiskVerdict {
    let stakes = risk.stakes();
    let mut weakest = stakes[0];
    for stake in stakes {
        if tallies[stake].state() < tallies[&weakest].state() {
            weakest = *stake;
        }
    }
    let tally = &tallies[&weakest];
    let state = tally.state();
    let mut shown = Vec::new();
    for stake in stakes.iter().filter(|_| state != State::Blocked) {
        shown.push((*stake, tallies[stake].deciding()));
    }
    let summary = match (state, &tally.doubt) {
        (State::Leaked, _) => words::leaked(risk, &shown),
        (State::Unprovable, Some(doubt)) => words::unprovable(risk, doubt),
        (State::Unprovable, None) => words::unprovable(risk, &words::undecided(&tally.deciding())),
        (State::Blocked | State::NotApplicable, _) => words::blocked(risk, weakest),
    };
    RiskVerdict {
        state,
        summary,
        held_by: None,
        doors: shown.into_iter().flat_map(|(_, doors)| doors).collect(),
    }
}
