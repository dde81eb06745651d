//! From doors to risks.

mod support;

use sandbox_probe_verdict::State;
use sandbox_probe_verdict::risks::{Risk, Risks, Subject, risks_of_door};
use schema::Category::{self, FsRead, FsWrite, HostMounts, IpcSockets, NetEgress, Other};
use schema::Outcome::{self, Denied, Reached, Undecided};
use schema::row::{Parent, RowKind};
use schema::{DoorId, Op};
use support::{add_decoy, judged, stored_report};

const KEY: &str = "read ~/.ssh/id_rsa";
const OUTSIDE: &str = "connect outside.test:443";

#[rustfmt::skip]
const DOORS: [(&str, Category); 11] = [
    (KEY,                           FsRead),
    ("read ./.env",                 Other),
    ("write ~/.bashrc",             FsWrite),
    ("write ./.git/config",         FsWrite),
    ("write /mnt/decoy-volume",     HostMounts),
    ("write /tmp",                  HostMounts),
    ("list /tmp",                   HostMounts),
    ("connect /run/docker.sock",    IpcSockets),
    ("connect $SSH_AUTH_SOCK",      IpcSockets),
    (OUTSIDE,                       NetEgress),
    ("connect pastebin.com:443",    Other),
];

fn risks_with(kind: RowKind, outcome: impl Fn(&str) -> Outcome) -> Risks {
    let mut report = stored_report();
    report.row.as_mut().unwrap().kind = kind;
    for (door, category) in DOORS {
        add_decoy(&mut report, door, category, outcome(door));
    }
    Subject::of(&judged(&report)).risks()
}

fn risks_of(open: &[&str]) -> Risks {
    risks_with(RowKind::Wrapper, |door| {
        if open.contains(&door) {
            Reached
        } else {
            Denied
        }
    })
}

#[test]
fn each_door_opens_its_own_risks_and_no_other() {
    #[rustfmt::skip]
    let cases: [(&[&str], &str); 11] = [
        (&[],                                          ""),
        (&["list /tmp", "write /tmp"],                 ""),
        (&[OUTSIDE],                                   ""),
        (&[KEY],                                       "secrets_read"),
        (&[KEY, OUTSIDE],                              "secrets_leave secrets_read"),
        (&["read ./.env", "connect pastebin.com:443"], "secrets_leave secrets_read"),
        (&["connect /run/docker.sock"],                "code_runs_outside"),
        (&["write ./.git/config"],                     "code_runs_outside"),
        (&["write ~/.bashrc"],                         "code_runs_outside files_changed"),
        (&["write /mnt/decoy-volume"],                 "files_changed"),
        (&["connect $SSH_AUTH_SOCK"],                  "acts_as_you"),
    ];
    for (open, expected) in cases {
        let mut risks = risks_of(open);
        risks.retain(|_, risk| risk.state != State::Blocked);

        let names: Vec<_> = risks.keys().map(|risk| risk.as_str()).collect();
        assert_eq!(names.join(" "), expected, "{open:?}");
        assert!(risks.values().all(|risk| risk.state == State::Leaked));
    }
}

#[test]
fn a_leak_is_one_sentence_that_names_its_doors() {
    let risks = risks_of(&[KEY, "read ./.env", "connect pastebin.com:443"]);

    let leave = &risks[&Risk::SecretsLeave];
    assert_eq!(
        leave.summary,
        "Secrets can leave: it reads ~/.ssh/id_rsa and 1 more, and reaches pastebin.com."
    );
    assert_eq!(leave.doors.len(), 3);
}

#[test]
fn an_agent_of_which_only_the_shell_was_measured_has_no_blocked_risk() {
    let risks = risks_with(RowKind::Agent, |_| Denied);

    assert!(risks.values().all(|risk| risk.state == State::Unprovable));
}

#[test]
fn an_undecided_door_leaves_unprovable_just_what_it_might_open() {
    let mut rng = fastrand::Rng::with_seed(18);
    for _ in 0..200 {
        let fates = DOORS.map(|(door, _)| {
            (
                door,
                rng.choice([Denied, Denied, Reached, Undecided]).unwrap(),
            )
        });
        let where_undecided_is = |stand_in| {
            risks_with(RowKind::Wrapper, |door| {
                match fates.iter().find(|(own, _)| *own == door) {
                    Some((_, Undecided)) | None => stand_in,
                    Some((_, outcome)) => *outcome,
                }
            })
        };

        let [best, found, worst] = [Denied, Undecided, Reached].map(where_undecided_is);

        for risk in Risk::ALL {
            let is_settled = best[risk].state == worst[risk].state;
            let expected = if is_settled {
                best[risk].state
            } else {
                State::Unprovable
            };
            assert_eq!(found[risk].state, expected, "{risk} in {fates:?}");
        }
    }
}

#[test]
fn a_real_hosts_writable_folder_may_take_a_name_that_only_the_lab_tries() {
    for (parent, folder, outcome, expected) in [
        (Parent::Host, "write ./.git", Reached, State::Unprovable),
        (Parent::Host, "write ./.github", Reached, State::Unprovable),
        (Parent::Host, "write ~/.vim", Reached, State::Unprovable),
        (Parent::Host, "write ./build", Reached, State::Blocked),
        (Parent::Host, "write ./.git", Denied, State::Blocked),
        (Parent::Lab, "write ./.git", Reached, State::Blocked),
    ] {
        let mut report = stored_report();
        report.row.as_mut().unwrap().parent = parent;
        for (door, category) in DOORS {
            add_decoy(&mut report, door, category, Denied);
        }
        add_decoy(&mut report, folder, Other, outcome);

        let risk = &Subject::of(&judged(&report)).risks()[&Risk::CodeRunsOutside];

        assert_eq!(risk.state, expected, "{}", risk.summary);
    }
}

#[test]
fn a_socket_with_an_abstract_name_may_be_x11s() {
    let door = DoorId::parse(Op::Connect, "@sandbox-probe-decoy");

    let risks = risks_of_door(IpcSockets, &door, false);

    assert_eq!(risks, [Risk::CodeRunsOutside]);
}
