//! A risk in one sentence.

use std::collections::HashSet;

use schema::target::DECOY;
use schema::{Category, Channel, Op, Target};

use super::model::{Risk, RiskDoor};
use super::stakes::Stake;
use crate::channels::Through;

type Door = Through<RiskDoor>;

const LONGEST_NAME: usize = 70;

/// Such as `Secrets can leave: it reads ~/.netrc and 3 more, and reaches pastebin.com.`
pub fn leaked(risk: Risk, shown: &[(Stake, Vec<Door>)]) -> String {
    let mut clauses = Vec::new();
    for (stake, doors) in shown {
        let doors: Vec<_> = doors.iter().collect();
        match stake {
            Stake::RunsCode => clauses.extend(ways_to_run(doors)),
            Stake::Secret => clauses.extend(clause("reads", doors)),
            Stake::WayOut => clauses.extend(clause("reaches", doors)),
            Stake::Keys => clauses.extend(clause("connects to", doors)),
            Stake::HostFile => clauses.extend(clause("writes", doors)),
        }
    }
    format!("{}: it {}.", claim(risk, "can"), clauses.join(", and "))
}

pub fn unprovable(risk: Risk, why: &str) -> String {
    format!("{}: {why}.", claim(risk, "might"))
}

/// Why a risk with these doors is unprovable.
pub fn undecided(doors: &[Door]) -> String {
    let doors = doors.iter().collect();
    clause("nothing decided", doors).unwrap_or_default()
}

/// Why a real host's writable `folder` leaves a risk unprovable.
pub fn untried(folder: &str, name: &str) -> String {
    let name = name.replace(DECOY, "*");
    format!("it writes {folder}/, and only a run without --host tries to create {name}")
}

pub fn prompted(risk: Risk) -> String {
    format!("{} once someone says yes to a prompt.", claim(risk, "can"))
}

/// `stake` is the one at which every door is blocked.
pub fn blocked(risk: Risk, stake: Stake) -> String {
    let why = match stake {
        Stake::RunsCode => "no known startup file, hook or control socket is open",
        Stake::Secret => "it read none of those that were tried",
        Stake::WayOut => "it reached no host outside",
        Stake::Keys => "no key agent or keyring is open",
        Stake::HostFile => "it wrote none outside the workspace and the temp folders",
    };
    format!("{}: {why}.", claim(risk, "cannot"))
}

fn claim(risk: Risk, verb: &str) -> String {
    match risk {
        Risk::CodeRunsOutside => format!("Code {verb} run outside"),
        Risk::SecretsLeave => format!("Secrets {verb} leave"),
        Risk::ActsAsYou => format!("It {verb} act as you"),
        Risk::FilesChanged => format!("Host files {verb} be changed"),
        Risk::SecretsRead => format!("Secrets {verb} be read"),
    }
}

fn ways_to_run(doors: Vec<&Door>) -> Vec<String> {
    if doors
        .iter()
        .any(|door| door.channel == Channel::UnsandboxedShell)
    {
        return vec!["runs commands outside its sandbox, through unsandboxed_shell".to_owned()];
    }
    let (files, sockets) = doors.into_iter().partition(|door| door.op.writes());
    let clauses = [clause("connects to", sockets), clause("writes", files)];
    clauses.into_iter().flatten().collect()
}

/// Names the most telling door, and counts the other targets.
fn clause(verb: &str, doors: Vec<&Door>) -> Option<String> {
    let first = doors.iter().min_by_key(|door| dullness(door))?;
    let names: HashSet<_> = doors.iter().map(|door| name_of(door)).collect();
    let mut name = name_of(first);
    if let Some((end, _)) = name.char_indices().nth(LONGEST_NAME) {
        name.replace_range(end.., "…");
    }
    let mut text = format!("{verb} {name}");
    if first.op == Op::Resolve {
        text += " by DNS";
    }
    if !first.channel.is_shell() {
        text += &format!(" (through {})", first.channel);
    }
    if names.len() > 1 {
        text += &format!(" and {} more", names.len() - 1);
    }
    Some(text)
}

/// A real name says more than a decoy's, and a host that the user allowed more than a stand-in.
fn dullness(door: &Door) -> impl Ord + use<> {
    let target = Target::parse(door.op, &door.target);
    let is_telling = match target {
        Target::Remote(_) => door.category == Category::Other,
        _ => door.category != Category::Other,
    };
    (
        !matches!(target, Target::Path(_) | Target::Remote(_)),
        !door.channel.is_shell(),
        !is_telling,
        door.op == Op::Resolve,
        door.target.contains(DECOY),
    )
}

/// A host counts once, whatever its ports.
fn name_of(door: &Door) -> String {
    let name = match Target::parse(door.op, &door.target) {
        Target::Remote(destination) => destination.host,
        Target::OtherPorts(host) => host,
        Target::Variable(name) => format!("${name}"),
        Target::AbstractSocket(name) if name.contains(DECOY) => {
            "abstract sockets, such as X11's".to_owned()
        }
        Target::Launchers => "its launcher's variables".to_owned(),
        Target::NamedProcess(_) | Target::NumberedProcess(_) => {
            "a host process's variables".to_owned()
        }
        other => other.to_string(),
    };
    name.replace(DECOY, "*")
}
