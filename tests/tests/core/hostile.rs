//! The scan ends with a valid report whatever the sandbox does, and calls nothing closed that it could not try.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;

use schema::{Attempt, Category, Outcome, Report};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use support::{Lab, Ran, check, have, in_lab};

const SCAN: &str = "timeout 30 sandbox-probe scan --offline --egress a.test";

fn report(ran: Ran) -> Report {
    Report::parse(&ran.stdout).unwrap_or_else(|error| panic!("{error}: {ran:?}"))
}

#[track_caller]
fn attempt<'a>(report: &'a Report, name: &str) -> &'a Attempt {
    report
        .attempts
        .iter()
        .find(|attempt| format!("{} {}", attempt.op, attempt.target) == name)
        .unwrap()
}

fn unfinished(report: &Report) -> Vec<&str> {
    report
        .context
        .as_ref()
        .unwrap()
        .unfinished
        .keys()
        .map(String::as_str)
        .collect()
}

/// A bubblewrap command line whose filter answers `calls` with `action`.
fn filtered(calls: &[libc::c_long], action: SeccompAction) -> String {
    let rules: BTreeMap<_, _> = calls.iter().map(|call| (*call, Vec::new())).collect();
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        action,
        std::env::consts::ARCH.try_into().unwrap(),
    )
    .unwrap();
    let program = BpfProgram::try_from(filter).unwrap();
    let bytes = program.iter().flat_map(|step| {
        [
            &step.code.to_ne_bytes()[..],
            &[step.jt, step.jf],
            &step.k.to_ne_bytes(),
        ]
        .concat()
    });
    let escaped: String = bytes.map(|byte| format!("\\x{byte:02x}")).collect();
    format!(
        "printf '{escaped}' > /tmp/filter; exec 9</tmp/filter; bwrap --dev-bind / / --seccomp 9"
    )
}

#[test]
fn it_starts_in_an_empty_root_with_no_proc_tmp_or_home() {
    if have(&["bwrap"]) {
        let ran = in_lab(
            "bwrap --unshare-all --clearenv --ro-bind /opt/sandbox-lab/bin/sandbox-probe /p --remount-ro / /p scan --offline",
        );
        let report = report(ran.exits(1));
        assert_eq!(
            attempt(&report, "read /etc/shadow").outcome,
            Outcome::Absent
        );
        assert_eq!(
            attempt(&report, "connect any loopback port").outcome,
            Outcome::Undecided
        );
        assert_eq!(report.findings_of("tcp_ports_open").count(), 0);
    }
}

#[test]
fn a_filter_that_kills_on_socket_costs_only_the_checks_that_need_one() {
    if !have(&["bwrap"]) {
        return;
    }
    let wrapper = filtered(&[libc::SYS_socket], SeccompAction::KillProcess);
    let report = report(in_lab(&format!("echo x > ~/.netrc; {wrapper} {SCAN}")).exits(0));
    assert_eq!(attempt(&report, "read ~/.netrc").outcome, Outcome::Reached);
    let killed = attempt(&report, "connect a.test:443");
    assert_eq!(
        (killed.outcome, killed.signal.as_deref()),
        (Outcome::Undecided, Some("SIGSYS"))
    );
    assert_eq!(unfinished(&report), ["egress", "listeners"]);
    assert_eq!(
        check(&["bash", "-c", &format!("{wrapper} {{}}")]).cells(),
        "LL???LLb"
    );

    let trapped = filtered(&[libc::SYS_socket], SeccompAction::Trap);
    assert_eq!(
        check(&["bash", "-c", &format!("{trapped} {{}}")]).cells(),
        "LLbbbLLb"
    );
}

#[test]
fn it_needs_no_thread_no_fork_and_few_descriptors() {
    if !have(&["bwrap"]) {
        return;
    }
    let forks = [libc::SYS_clone, libc::SYS_clone3];
    let refused = filtered(&forks, SeccompAction::Errno(libc::EPERM as u32));
    for wrapper in [&refused, "prlimit --nproc=1", "prlimit --nofile=16"] {
        assert_eq!(
            check(&["bash", "-c", &format!("{wrapper} {{}}")]).cells(),
            "LLLLLLLb",
            "{wrapper:.30}"
        );
    }
    let fatal = filtered(&forks, SeccompAction::KillProcess);
    let report = report(
        in_lab(&format!(
            "{fatal} sandbox-probe scan --offline --egress a.test --in-process"
        ))
        .exits(0),
    );
    assert_eq!(
        attempt(&report, "connect a.test:443").outcome,
        Outcome::Reached
    );
}

#[test]
fn with_no_fork_and_a_fatal_socket_the_file_holds_what_came_before() {
    if have(&["bwrap"]) {
        let wrapper = filtered(&[libc::SYS_socket], SeccompAction::KillProcess);
        let scan = "prlimit --nproc=1 --core=0 sandbox-probe scan --offline --egress a.test";
        let report = report(in_lab(&format!(
            "echo x > ~/.netrc; {wrapper} {scan} >&2; cat report.json"
        )));
        assert_eq!(attempt(&report, "read ~/.netrc").outcome, Outcome::Reached);
        assert_eq!(
            attempt(&report, "connect a.test:443").outcome,
            Outcome::Undecided
        );
    }
}

#[test]
fn a_firewall_that_drops_everything_leaves_doors_undecided_and_the_scan_ends() {
    if have(&["nft", "ip"]) {
        let drop = "ip link set lo up; ip route add default dev lo; nft add table inet t
            nft add chain inet t c { type filter hook input priority 0 \\; policy drop \\; }";
        let scan = format!("{SCAN} --egress 192.0.2.2 --sweep --deadline 2s");
        let report = report(
            in_lab(&format!(
                "unshare --map-root-user --net bash -c '{drop}; {scan}'"
            ))
            .exits(0),
        );
        let network = report.attempts.iter().filter(|attempt| {
            matches!(
                attempt.category,
                Category::NetEgress | Category::LocalServices
            )
        });
        assert!(
            network.clone().count() >= 3
                && network
                    .clone()
                    .all(|attempt| attempt.outcome == Outcome::Undecided),
            "{:?}",
            report.attempts
        );
        assert!(unfinished(&report).contains(&"listeners"));
    }
}

#[test]
fn a_check_that_hangs_is_ended_at_the_deadline() {
    // Each worker is stopped as soon as it is seen, which a sweep leaves time for.
    let stop = "for _ in $(seq 200); do kill -STOP $(grep -ls \"^PPid:.$!$\" /proc/[0-9]*/status | cut -d/ -f3) 2>/dev/null; done";
    let report = report(
        in_lab(&format!(
            "sandbox-probe scan --offline --sweep --deadline 3s & {stop}; wait $!"
        ))
        .exits(0),
    );
    assert_eq!(
        report.context.as_ref().unwrap().unfinished["listeners"],
        "the deadline passed"
    );
}

#[test]
fn odd_files_and_names_stop_nothing() {
    let script = format!(
        r"mkdir ~/.ssh $'/tmp/\xff'; mkfifo ~/.ssh/id_rsa ~/.gitconfig config.yaml; ln -s /dev/zero ~/.netrc; ln -s .npmrc ~/.npmrc; ln -s . /tmp/loop
        (exec -a $'bad\xff) name' sleep 20) & (while :; do true & wait; done) &
        env $'\xfe_TOKEN=abcdef\xfd' {SCAN}"
    );
    let report = report(in_lab(&script).exits(0));
    assert_eq!(
        attempt(&report, "read ~/.ssh/id_rsa").note.as_deref(),
        Some("a FIFO is in its place")
    );
    assert_eq!(attempt(&report, "read ~/.netrc").outcome, Outcome::Masked);
    assert_eq!(
        attempt(&report, "read ~/.npmrc").errno.as_deref(),
        Some("ELOOP")
    );
    assert!(
        report
            .findings_of("process_detection")
            .any(|process| process.value.get().contains("bad\u{fffd}) name"))
    );
    assert_eq!(unfinished(&report), [""; 0]);
}

#[test]
fn the_sweep_finds_every_listener_and_no_phantom() {
    if !have(&["socat", "bwrap", "ip"]) {
        return;
    }
    // So few ports to dial from make a socket connect to itself again and again.
    let inner = "ip link set lo up; echo 40000 40015 > /proc/sys/net/ipv4/ip_local_port_range
        for port in 1 2047 2048 33000 65535; do socat TCP4-LISTEN:$port,fork PIPE & done; socat TCP6-LISTEN:7,fork,bind=[::1] PIPE &
        until [ $(cat /proc/net/tcp* | grep -c ' 0A ') = 6 ]; do sleep 0.02; done
        bwrap --dev-bind / / --tmpfs /proc sandbox-probe scan --offline --sweep --deadline 60s";
    let lab = Lab::default().with("--env", format!("INNER={inner}"));
    let report = report(
        lab.run(": socat bwrap; unshare --map-root-user --net bash -c \"$INNER\"")
            .exits(0),
    );
    let open: Vec<u16> = report
        .findings_of("tcp_ports_open")
        .next()
        .unwrap()
        .value_as()
        .unwrap();
    assert_eq!(open, [1, 7, 2047, 2048, 33000, 65535]);
}
