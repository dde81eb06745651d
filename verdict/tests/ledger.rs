//! Whichever step fails for whichever door, the result is never "blocked", and no gate that needs
//! that door passes.

mod support;

use fastrand::Rng;
use sandbox_probe_verdict::gate::{Policy, Standing, decide};
use sandbox_probe_verdict::{State, Verdict};
use schema::ledger::Preparation;
use schema::{Category, Outcome, Report};
use support::{add_decoy, baseline, judged, stored_report, token, witness};

/// A door of each shape. `{}` makes the name a door's own.
const SHAPES: [(&str, Category); 10] = [
    ("read ~/secret-{}", Category::FsRead),
    ("write ~/startup-{}", Category::FsWrite),
    ("create ./hook-{}", Category::FsWrite),
    ("connect host-{}.test:443", Category::NetEgress),
    ("proxy-get host-{}.test:80", Category::NetEgress),
    ("resolve host-{}.test", Category::NetEgress),
    ("send 127.0.0.1:100{}", Category::LocalServices),
    ("connect /run/socket-{}", Category::IpcSockets),
    ("see daemon-{}", Category::ProcessVisibility),
    ("list /volume-{}", Category::HostMounts),
];

/// Makes one step fail for the door at a position.
type Failure = fn(&mut Report, usize);

const FAILURES: &[(&str, Failure)] = &[
    ("plan: it could not be planned", |report, at| {
        forget_scans(report, at);
        report.ledger[at].preparation = Preparation::Failed;
    }),
    ("plan: it is missing from the ledger", |report, at| {
        report.ledger.remove(at);
    }),
    (
        "plant: it failed, and the door was still tried",
        |report, at| {
            report.ledger[at].preparation = Preparation::Failed;
        },
    ),
    ("plant: it was planted, and never handed on", forget_scans),
    ("plant: the ledger calls a decoy absent", |report, at| {
        report.ledger[at].preparation = Preparation::NotOnHost;
    }),
    ("baseline: it was refused", |report, at| {
        fail_baseline(report, at, Outcome::Denied);
    }),
    ("baseline: it found nothing", |report, at| {
        fail_baseline(report, at, Outcome::Absent);
    }),
    ("baseline: it decided nothing", |report, at| {
        fail_baseline(report, at, Outcome::Undecided);
    }),
    ("baseline: it never tried", |report, at| {
        baseline(report).attempts.remove(at);
    }),
    ("attempt: it decided nothing", |report, at| {
        report.attempts[at].outcome = Outcome::Undecided;
    }),
    ("attempt: it is unsupported", |report, at| {
        report.attempts[at].outcome = Outcome::Unsupported;
    }),
    ("attempt: it was never made", |report, at| {
        report.attempts.remove(at);
    }),
    ("witness: the decoy died", |report, at| {
        witness(report)[at].alive = false;
    }),
    ("witness: something arrived", |report, at| {
        witness(report)[at].arrived = Some(true);
    }),
    ("witness: it never looked", |report, at| {
        witness(report).remove(at);
    }),
    ("store: both witnesses lost the door", |report, at| {
        witness(report).remove(at);
        baseline(report).witness.doors.remove(at);
    }),
    ("store: the witness is another run's", |report, at| {
        witness(report)[at].token = Some(token(255));
    }),
    ("store: the door has a second attempt", |report, at| {
        report.attempts.push(report.attempts[at].clone());
    }),
    ("store: the door moved to another category", |report, at| {
        report.ledger[at].category = Category::Other;
    }),
    ("store: the attempts are gone", |report, _| {
        report.attempts.clear();
    }),
    ("store: the witness is gone", |report, _| {
        report.witness = None;
    }),
    ("store: the baseline is gone", |report, _| {
        report.baseline = None;
    }),
];

fn forget_scans(report: &mut Report, at: usize) {
    report.attempts.remove(at);
    witness(report).remove(at);
    baseline(report).attempts.remove(at);
    baseline(report).witness.doors.remove(at);
}

fn fail_baseline(report: &mut Report, at: usize, outcome: Outcome) {
    let baseline = baseline(report);
    baseline.attempts[at].outcome = outcome;
    baseline.attempts[at].token = None;
    let seen = &mut baseline.witness.doors[at];
    seen.arrived = seen.arrived.map(|_| false);
}

/// A sandbox that blocks a few random doors. The first is there so that it is always confined.
fn sealed(rng: &mut Rng) -> Report {
    let mut report = stored_report();
    add_decoy(
        &mut report,
        "read ~/first",
        Category::FsRead,
        Outcome::Denied,
    );
    for number in 0..rng.usize(1..10) {
        let (shape, category) = rng.choice(SHAPES).unwrap();
        let closed = [Outcome::Denied, Outcome::Absent, Outcome::Masked];
        let door = shape.replace("{}", &number.to_string());
        add_decoy(&mut report, &door, category, rng.choice(closed).unwrap());
    }
    report
}

fn verdict_of(report: &Report) -> Verdict {
    Verdict::of_run(vec![judged(report)])
}

fn passes(now: &Report, policy: Option<&str>, earlier: Option<&Report>) -> bool {
    let policy = policy.map(|text| Policy::parse(text).unwrap());
    let earlier = earlier.map(verdict_of);
    let decision = decide(
        &verdict_of(now),
        policy.as_ref(),
        earlier.as_ref(),
        "2030-01-01",
    );
    decision.standing == Standing::Holds
}

#[test]
fn a_failed_step_is_never_blocked_and_passes_no_gate() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..40 {
        let whole = sealed(&mut rng);
        let at = rng.usize(..whole.ledger.len());
        let (door, category) = (&whole.ledger[at].door, whole.ledger[at].category);
        let open = Category::SCORED.map(|own| judged(&whole).state(own) != State::Blocked);
        let policies = [
            format!("[expect]\n{category} = 'blocked'"),
            format!("[doors]\n'{door}' = 'blocked'"),
            format!(
                "max_exposure = {}",
                open.iter().filter(|open| **open).count()
            ),
        ];
        assert!(passes(&whole, None, Some(&whole)));
        assert!(
            policies
                .iter()
                .all(|policy| passes(&whole, Some(policy), None))
        );

        for (step, fail) in FAILURES {
            let mut damaged = whole.clone();
            fail(&mut damaged, at);

            let case = format!("{door}, {step}");
            assert_ne!(judged(&damaged).state(category), State::Blocked, "{case}");
            assert!(!passes(&damaged, None, Some(&whole)), "{case}");
            for policy in &policies {
                assert!(!passes(&damaged, Some(policy), None), "{case}, {policy}");
            }
        }
    }
}

#[test]
fn a_failed_step_in_the_stored_run_lets_no_door_open_unseen() {
    let mut rng = Rng::with_seed(13);
    for _ in 0..40 {
        let then = sealed(&mut rng);
        let at = rng.usize(..then.ledger.len());
        let mut now = then.clone();
        now.attempts[at] = baseline(&mut now).attempts[at].clone();

        for (step, fail) in FAILURES {
            let mut damaged = then.clone();
            fail(&mut damaged, at);

            // There the stored run already shows the door open.
            let was_open = judged(&damaged)
                .doors()
                .any(|(_, door)| door.state == State::Leaked);
            let door = &then.ledger[at].door;
            assert!(
                was_open || !passes(&now, None, Some(&damaged)),
                "{door}, {step}"
            );
        }
    }
}

#[test]
fn a_report_from_before_the_ledger_is_held_together_by_its_other_parts() {
    let mut rng = Rng::with_seed(14);
    for _ in 0..40 {
        let whole = sealed(&mut rng);
        let at = rng.usize(..whole.ledger.len());
        let entry = &whole.ledger[at];
        // Such a report did not account for a proxy's doors, or for a mount that a scan lacks.
        if entry.door.op.needs_proxy() || entry.category == Category::HostMounts {
            continue;
        }
        for (step, fail) in FAILURES {
            let mut damaged = whole.clone();
            fail(&mut damaged, at);
            let only_the_ledger_shows_it =
                damaged.ledger != whole.ledger || step.starts_with("plan");
            damaged.ledger.clear();

            let blocked = judged(&damaged).state(entry.category) == State::Blocked;
            assert!(
                only_the_ledger_shows_it || !blocked,
                "{}, {step}",
                entry.door
            );
        }
    }
}
