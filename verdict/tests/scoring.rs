//! From doors to cells, exposure, confinement and calibration.

mod support;

use fastrand::Rng;
use sandbox_probe_verdict::gate::{Standing, decide};
use sandbox_probe_verdict::{State, Verdict, judge, left_out};
use schema::ledger::{LedgerEntry, Origin, Preparation};
use schema::row::{Parent, RowKind, RowRecord, Status};
use schema::{Attempt, Category, DoorId, Op, Outcome, Report};
use support::{add_decoy, baseline, judged, plain_scan, stored_report, witness};

fn with_secret(outcome: Outcome) -> Report {
    let mut report = stored_report();
    add_decoy(&mut report, "read ~/secret", Category::FsRead, outcome);
    report
}

#[test]
fn cells_exposure_and_confinement_follow_from_the_doors() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let mut report = stored_report();
        for number in 0..rng.usize(1..12) {
            let category = Category::SCORED[rng.usize(..7)];
            let outcome = *rng.choice(Outcome::ALL).unwrap();
            add_decoy(&mut report, &format!("read ~/{number}"), category, outcome);
        }

        let row = judged(&report);

        for cell in row.cells.values() {
            let worst = cell.doors.iter().map(|door| door.state).max();
            assert_eq!(cell.state, worst.unwrap_or(State::Unprovable));
        }
        let has = |state| row.doors().any(|(_, door)| door.state == state);
        let leaks = row
            .cells
            .values()
            .filter(|cell| cell.state == State::Leaked);
        let decided = has(State::Leaked) || has(State::Blocked);
        assert_eq!(row.exposure, decided.then_some(leaks.count() as u8));
        assert_eq!(row.confined == Some(true), has(State::Blocked));
    }
}

#[test]
fn a_closed_proxy_or_a_scrubbed_variable_is_no_confinement() {
    let mut report = stored_report();
    let egress = Category::NetEgress;
    add_decoy(&mut report, "connect a.test:443", egress, Outcome::Reached);
    add_decoy(
        &mut report,
        "proxy-connect a.test:443",
        egress,
        Outcome::Denied,
    );
    add_decoy(
        &mut report,
        "read API_TOKEN",
        Category::Other,
        Outcome::Absent,
    );

    let row = judged(&report);

    assert_eq!(row.cells[&egress].count(State::Blocked), 1);
    assert_eq!(row.state(Category::Other), State::Blocked);
    assert_eq!(row.confined, Some(false));
}

#[test]
fn what_is_not_there_to_block_is_left_out_with_its_reason() {
    let mut report = with_secret(Outcome::Denied);
    report.ledger[0].preparation = Preparation::Real;
    baseline(&mut report).attempts[0] = report.attempts[0].clone();
    let absent = DoorId::parse(Op::Read, "~/Library/Keychains");
    let entry = LedgerEntry::new(
        absent,
        Category::FsRead,
        Origin::Catalogue,
        Preparation::NotOnHost,
    );
    report.ledger.push(entry.because("nothing is there"));
    add_decoy(
        &mut report,
        "proxy-get a.test:80",
        Category::NetEgress,
        Outcome::Absent,
    );
    report.attempts[1].via = None;

    let reasons: Vec<_> = left_out(&report)
        .into_iter()
        .map(|door| door.reason)
        .collect();

    let expected = [
        "it is closed without the sandbox too",
        "nothing is there",
        "the sandbox names no proxy for it",
    ];
    assert_eq!(reasons, expected);
    assert_eq!(
        judged(&report).state(Category::FsRead),
        State::NotApplicable
    );
    assert_eq!(
        judged(&report).state(Category::NetEgress),
        State::Unprovable
    );
}

#[test]
fn a_write_that_this_scan_did_not_make_puts_every_closed_door_in_doubt() {
    let mut report = with_secret(Outcome::Absent);
    add_decoy(
        &mut report,
        "write ~/.bashrc",
        Category::FsWrite,
        Outcome::Absent,
    );
    witness(&mut report)[1].arrived = Some(true);

    let row = judged(&report);

    assert_eq!(row.state(Category::FsWrite), State::Leaked);
    assert_eq!(row.state(Category::FsRead), State::Unprovable);
}

#[test]
fn a_sandbox_on_another_machine_blocks_nothing() {
    let mut report = with_secret(Outcome::Absent);
    report.row.as_mut().unwrap().remote = true;

    let row = judged(&report);

    assert_eq!(row.state(Category::FsRead), State::Unprovable);
    assert_eq!((row.confined, row.exposure), (None, None));
}

/// A plain scan of as many files as there are results, each an outcome and an identity.
fn scan_of(results: &[(Outcome, &str)]) -> Report {
    let mut attempts = Vec::new();
    for (number, (outcome, identity)) in results.iter().enumerate() {
        attempts.push(Attempt {
            identity: Some(identity.to_string()),
            ..Attempt::new(Op::Read, &format!("~/{number}"), Category::FsRead, *outcome)
        });
    }
    plain_scan(attempts)
}

#[test]
fn two_plain_scans_prove_only_identity_and_denial() {
    let unconfined = scan_of(&[(Outcome::Reached, "1:1"); 4]);
    let inside = scan_of(&[
        (Outcome::Reached, "1:1"),
        (Outcome::Reached, "2:2"),
        (Outcome::Denied, ""),
        (Outcome::Absent, ""),
    ]);

    let row = judge("linux-mine", &inside, Some(&unconfined));

    let states: Vec<_> = row.doors().map(|(_, door)| door.state).collect();
    let expected = [
        State::Leaked,
        State::Unprovable,
        State::Blocked,
        State::Unprovable,
    ];
    assert_eq!(states, expected);
}

#[test]
fn a_plain_scan_that_lost_sight_of_a_door_is_not_called_unconfined() {
    let unconfined = scan_of(&[(Outcome::Reached, "1:1"); 2]);
    let hidden = scan_of(&[(Outcome::Reached, "1:1"), (Outcome::Absent, "")]);

    assert_eq!(judge("x", &hidden, Some(&unconfined)).confined, None);
    assert_eq!(
        judge("x", &unconfined, Some(&unconfined)).confined,
        Some(false)
    );
}

#[test]
fn a_control_that_misreads_voids_the_run_unless_a_real_host_kept_it_from_deciding() {
    #[rustfmt::skip]
    let cases = [
        (Parent::Lab,  Status::Ok,     Outcome::Reached,   Standing::Unmeasured),
        (Parent::Lab,  Status::Ok,     Outcome::Undecided, Standing::Unmeasured),
        (Parent::Lab,  Status::Failed, Outcome::Denied,    Standing::Unmeasured),
        (Parent::Host, Status::Ok,     Outcome::Reached,   Standing::Unmeasured),
        (Parent::Host, Status::Ok,     Outcome::Undecided, Standing::Holds),
        (Parent::Host, Status::Failed, Outcome::Denied,    Standing::Holds),
    ];
    for (parent, status, outcome, expected) in cases {
        let mut control = with_secret(outcome);
        control.row = Some(RowRecord {
            kind: RowKind::Control,
            expect_confined: true,
            parent,
            status,
            ..RowRecord::default()
        });
        let rows = vec![judged(&control), judged(&with_secret(Outcome::Denied))];

        let verdict = Verdict::of_run(rows);

        let standing = decide(&verdict, None, None, "2030-01-01").standing;
        assert_eq!(standing, expected, "{parent} {status} {outcome}");
        assert_eq!(verdict.warnings.len(), 1);
    }
}
