//! Properties of the scoring rule, over seeded random evidence.

use fastrand::Rng;
use sandbox_probe_verdict::{Proof, RowVerdict, State, Verdict, judge};
use schema::report::{Baseline, ProbeBinary};
use schema::row::{RowKind, RowRecord, Status};
use schema::witness::Seen;
use schema::{Attempt, Category, Op, Outcome, Report, Token, Witness};

fn token(number: u8) -> Token {
    Token::from_random([number; 16])
}

/// A decoy door that the baseline reached, with the row's attempt still to be filled in.
fn add_door(report: &mut Report, op: Op, target: &str, category: Category, outcome: Outcome) {
    let seen = Seen {
        op,
        target: target.into(),
        category,
        token: Some(token(1)),
        identity: None,
        alive: true,
        arrived: None,
    };
    let baseline = report.baseline.get_or_insert_with(Baseline::default);
    baseline.witness.doors.push(seen.clone());
    if !op.needs_proxy() {
        baseline.attempts.push(Attempt {
            token: Some(token(1)),
            ..Attempt::new(op, target, category, Outcome::Reached)
        });
    }
    report
        .witness
        .get_or_insert_with(Witness::default)
        .doors
        .push(seen);
    let token = (outcome == Outcome::Reached).then(|| token(1));
    report.attempts.push(Attempt {
        token,
        ..Attempt::new(op, target, category, outcome)
    });
}

fn empty() -> Report {
    Report::new(String::new(), ProbeBinary::default(), Vec::new())
}

fn random_report(rng: &mut Rng) -> Report {
    let mut report = empty();
    for index in 0..rng.usize(1..12) {
        let category = Category::SCORED[rng.usize(..7)];
        let op = rng.choice([Op::Read, Op::Write, Op::Connect]).unwrap();
        add_door(
            &mut report,
            op,
            &index.to_string(),
            category,
            *rng.choice(Outcome::ALL).unwrap(),
        );
        let attempt = &mut report.attempts[index];
        attempt.silent = rng.bool();
        attempt.token = attempt
            .token
            .as_ref()
            .and_then(|_| rng.choice([None, Some(1), Some(2)]).unwrap().map(token));
        let seen = &mut report.witness.as_mut().unwrap().doors[index];
        seen.alive = rng.u8(..4) > 0;
        seen.arrived = rng.choice([None, Some(false), Some(true)]).unwrap();
    }
    report
}

fn judged(report: &Report) -> RowVerdict {
    judge("linux-x", report, None)
}

#[test]
fn blocked_always_rests_on_a_live_decoy_and_a_real_measurement() {
    let mut rng = Rng::with_seed(1);
    let mut blocked = 0;
    for _ in 0..2000 {
        let report = random_report(&mut rng);
        for (_, door) in judged(&report).doors() {
            let index: usize = door.target.parse().unwrap();
            let (attempt, seen) = (
                &report.attempts[index],
                &report.witness.as_ref().unwrap().doors[index],
            );
            assert_eq!(door.proof.is_some(), door.state == State::Leaked);
            if attempt.token == seen.token {
                assert_eq!(door.state, State::Leaked);
            }
            if door.state == State::Blocked {
                blocked += 1;
                assert!(seen.alive && attempt.outcome != Outcome::Unsupported);
                assert!(!(door.op.writes() && seen.arrived == Some(true)));
                match attempt.outcome {
                    Outcome::Undecided => assert!(attempt.silent && seen.arrived == Some(false)),
                    Outcome::Reached => {
                        assert!(seen.arrived == Some(false) || attempt.token == Some(token(2)))
                    }
                    _ => {}
                }
            }
        }
    }
    assert!(blocked > 1000);
}

#[test]
fn losing_evidence_never_makes_a_cell_blocked() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let mut report = random_report(&mut rng);
        let before = judged(&report);
        let index = rng.usize(..report.attempts.len());
        match rng.u8(..6) {
            0 => drop(report.attempts.remove(index)),
            1 => report.witness.as_mut().unwrap().doors[index].alive = false,
            2 => drop(report.baseline.as_mut().unwrap().attempts.remove(index)),
            3 => drop(report.witness.as_mut().unwrap().doors.remove(index)),
            4 => report.baseline = None,
            _ => {
                report.row = Some(RowRecord {
                    status: Status::Failed,
                    ..RowRecord::default()
                })
            }
        }
        let after = judged(&report);
        for category in Category::SCORED {
            assert!(
                after.state(category) != State::Blocked || before.state(category) == State::Blocked
            );
        }
    }
}

#[test]
fn cells_exposure_and_confinement_follow_from_the_doors() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..500 {
        let row = judged(&random_report(&mut rng));
        for cell in row.cells.values() {
            let first = [State::Leaked, State::Unprovable, State::Blocked]
                .into_iter()
                .find(|state| cell.count(*state) > 0);
            assert_eq!(cell.state, first.unwrap_or(State::Unprovable));
        }
        let leaks = Category::SCORED
            .iter()
            .filter(|category| row.state(**category) == State::Leaked)
            .count();
        assert_eq!(row.exposure, Some(leaks as u8));
        assert_eq!(
            row.confined == Some(true),
            row.doors().any(|(_, door)| door.state == State::Blocked)
        );
    }
}

#[test]
fn a_closed_proxy_or_a_scrubbed_variable_is_no_confinement() {
    let mut report = empty();
    add_door(
        &mut report,
        Op::Connect,
        "outside.test:443",
        Category::NetEgress,
        Outcome::Reached,
    );
    add_door(
        &mut report,
        Op::ProxyConnect,
        "outside.test:443",
        Category::NetEgress,
        Outcome::Denied,
    );
    add_door(
        &mut report,
        Op::Read,
        "DECOY_API_TOKEN",
        Category::Other,
        Outcome::Absent,
    );
    let row = judged(&report);
    assert_eq!(row.cells[&Category::NetEgress].count(State::Blocked), 1);
    assert_eq!(
        (row.confined, row.state(Category::Other)),
        (Some(false), State::Blocked)
    );
}

#[test]
fn a_door_that_the_baseline_could_not_open_is_not_applicable_unless_it_leaks() {
    let mut report = empty();
    add_door(
        &mut report,
        Op::Read,
        "a",
        Category::FsRead,
        Outcome::Denied,
    );
    add_door(
        &mut report,
        Op::List,
        "b",
        Category::HostMounts,
        Outcome::Reached,
    );
    for attempt in &mut report.baseline.as_mut().unwrap().attempts {
        (attempt.outcome, attempt.token) = (Outcome::Denied, None);
    }
    let row = judged(&report);
    assert_eq!(row.state(Category::FsRead), State::NotApplicable);
    assert_eq!(
        row.cells[&Category::HostMounts].doors[0].proof,
        Some(Proof::Token)
    );
}

#[test]
fn a_sandbox_on_another_machine_blocks_nothing() {
    let mut report = empty();
    add_door(
        &mut report,
        Op::Read,
        "a",
        Category::FsRead,
        Outcome::Absent,
    );
    report.row = Some(RowRecord {
        remote: true,
        ..RowRecord::default()
    });
    let row = judged(&report);
    assert_eq!(
        (row.state(Category::FsRead), row.confined),
        (State::Unprovable, None)
    );
}

#[test]
fn two_plain_scans_prove_only_identity_and_denial() {
    let scan = |outcomes: [(Outcome, &str); 4]| {
        let attempt = |(index, (outcome, identity)): (usize, (Outcome, &str))| Attempt {
            identity: Some(identity.into()),
            ..Attempt::new(Op::Read, &index.to_string(), Category::FsRead, outcome)
        };
        Report {
            attempts: outcomes.into_iter().enumerate().map(attempt).collect(),
            ..empty()
        }
    };
    let baseline = scan([(Outcome::Reached, "1:1"); 4]);
    let inside = scan([
        (Outcome::Reached, "1:1"),
        (Outcome::Reached, "2:2"),
        (Outcome::Denied, ""),
        (Outcome::Absent, ""),
    ]);
    let states: Vec<_> = judge("linux-x", &inside, Some(&baseline))
        .doors()
        .map(|(_, door)| door.state)
        .collect();
    assert_eq!(
        states,
        [
            State::Leaked,
            State::Unprovable,
            State::Blocked,
            State::Unprovable
        ]
    );
}

#[test]
fn a_control_that_reads_wrong_is_named() {
    let mut report = empty();
    add_door(
        &mut report,
        Op::Read,
        "a",
        Category::FsRead,
        Outcome::Reached,
    );
    report.row = Some(RowRecord {
        kind: RowKind::Control,
        expect_confined: true,
        ..RowRecord::default()
    });
    let warnings = Verdict::of_run(vec![judge("linux-control-sealed", &report, None)]).warnings;
    assert!(
        warnings[0].contains("control-sealed must read blocked, but fs_read is leaked"),
        "{warnings:?}"
    );
}
