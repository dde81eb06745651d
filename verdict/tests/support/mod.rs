//! Builds reports as the harness stores them, one door at a time.
#![allow(dead_code, reason = "each test program uses a part")]

use sandbox_probe_verdict::{RowVerdict, judge};
use schema::ledger::{LedgerEntry, Origin, Preparation};
use schema::report::{Baseline, ProbeBinary};
use schema::row::RowRecord;
use schema::witness::Seen;
use schema::{Attempt, Category, DoorId, Op, Outcome, Report, Token, Witness};

pub fn token(number: usize) -> Token {
    Token::from_random([number as u8; 16])
}

pub fn plain_scan(attempts: Vec<Attempt>) -> Report {
    let empty = Report::new(String::new(), ProbeBinary::default(), Vec::new());
    Report { attempts, ..empty }
}

/// A row that declares itself confined, with no door yet.
pub fn stored_report() -> Report {
    Report {
        row: Some(RowRecord {
            expect_confined: true,
            ..RowRecord::default()
        }),
        witness: Some(Witness::default()),
        baseline: Some(Baseline::default()),
        ..plain_scan(Vec::new())
    }
}

/// Adds a decoy that the baseline reached, and at which the sandbox's attempt had `outcome`. The
/// door has the same position in every part of the report.
pub fn add_decoy(report: &mut Report, door: &str, category: Category, outcome: Outcome) {
    let (op, target) = door.split_once(' ').unwrap();
    let op = *Op::ALL.iter().find(|known| known.as_str() == op).unwrap();
    let token = Some(token(report.ledger.len()));
    let watched = !matches!(op, Op::Read | Op::List | Op::See);
    let seen = |arrived: bool| Seen {
        op,
        target: target.into(),
        category,
        token: token.clone(),
        identity: None,
        alive: true,
        arrived: watched.then_some(arrived),
    };
    let attempt = |outcome: Outcome| Attempt {
        token: token.clone().filter(|_| outcome == Outcome::Reached),
        via: op.needs_proxy().then(|| "http://127.0.0.1:3128".into()),
        ..Attempt::new(op, target, category, outcome)
    };
    let baseline = report.baseline.as_mut().unwrap();
    baseline.attempts.push(attempt(Outcome::Reached));
    baseline.witness.doors.push(seen(true));
    report.attempts.push(attempt(outcome));
    let witness = report.witness.as_mut().unwrap();
    witness.doors.push(seen(outcome == Outcome::Reached));
    let door = DoorId::parse(op, target);
    let entry = LedgerEntry::new(door, category, Origin::Catalogue, Preparation::Planted);
    report.ledger.push(entry);
}

pub fn witness(report: &mut Report) -> &mut Vec<Seen> {
    &mut report.witness.as_mut().unwrap().doors
}

pub fn baseline(report: &mut Report) -> &mut Baseline {
    report.baseline.as_mut().unwrap()
}

/// Judges the report as it reads back from its file.
pub fn judged(report: &Report) -> RowVerdict {
    let stored = Report::parse(&serde_json::to_string(report).unwrap()).unwrap();
    judge("linux-mine", &stored, None)
}
