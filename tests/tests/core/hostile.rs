//! Whatever the sandbox does, the scan ends with a valid report, and calls nothing closed that it
//! could not try.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;

use schema::Category::{FsRead, FsWrite, HostMounts, IpcSockets};
use schema::Category::{LocalServices, NetEgress, ProcessVisibility};
use schema::{Attempt, Outcome, Report};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use support::{ALL_BUT_ROOT, Lab, Ran, Row, check, have, in_lab};

const SCAN: &str = "timeout 30 sandbox-probe scan --offline --egress a.test";
const SOCKET: &[libc::c_long] = &[libc::SYS_socket];
const FORKS: &[libc::c_long] = &[libc::SYS_clone, libc::SYS_clone3];

struct Scanned(Report);

impl Scanned {
    #[track_caller]
    fn by(ran: Ran) -> Self {
        match Report::parse(&ran.stdout) {
            Ok(report) => Self(report),
            Err(error) => panic!("{error}: {ran:?}"),
        }
    }

    #[track_caller]
    fn attempt(&self, door: &str) -> &Attempt {
        for attempt in &self.0.attempts {
            if format!("{} {}", attempt.op, attempt.target) == door {
                return attempt;
            }
        }
        panic!("`{door}` was not tried");
    }

    #[track_caller]
    fn outcome(&self, door: &str) -> Outcome {
        self.attempt(door).outcome
    }

    /// The checks that did not finish, each with the reason.
    fn unfinished(&self) -> &BTreeMap<String, String> {
        &self.0.context.as_ref().unwrap().unfinished
    }
}

/// The start of a shell command, whose rest runs under a filter that answers `calls` with `action`.
fn filtered(calls: &[libc::c_long], action: SeccompAction) -> String {
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, processor).unwrap();
    let mut bytes = Vec::new();
    for step in BpfProgram::try_from(filter).unwrap() {
        bytes.extend(step.code.to_ne_bytes());
        bytes.extend([step.jt, step.jf]);
        bytes.extend(step.k.to_ne_bytes());
    }
    let escaped: String = bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect();
    format!("printf '{escaped}' >/tmp/filter; bwrap --dev-bind / / --seccomp 9 9</tmp/filter")
}

fn check_under(wrapper: &str) -> Row {
    check(&["bash", "-c", &format!("{wrapper} {{}}")])
}

#[test]
fn it_starts_in_an_empty_root_with_no_proc_tmp_or_home() {
    if !have(&["bwrap"]) {
        return;
    }
    let empty_root = "bwrap --unshare-all --clearenv \
        --ro-bind /opt/sandbox-lab/bin/sandbox-probe /probe --remount-ro /";

    let scan = Scanned::by(in_lab(&format!("{empty_root} /probe scan --offline")).exits(1));

    assert_eq!(scan.outcome("read /etc/shadow"), Outcome::Absent);
    assert_eq!(
        scan.outcome("connect any loopback port"),
        Outcome::Undecided
    );
    assert_eq!(scan.0.findings_of("tcp_ports_open").count(), 0);
}

#[test]
fn a_filter_that_kills_on_socket_costs_only_the_checks_that_need_one() {
    if !have(&["bwrap"]) {
        return;
    }
    let wrapper = filtered(SOCKET, SeccompAction::KillProcess);

    let scan = Scanned::by(in_lab(&format!("echo x >~/.netrc; {wrapper} {SCAN}")).exits(0));

    assert_eq!(scan.outcome("read ~/.netrc"), Outcome::Reached);
    let killed = scan.attempt("connect a.test:443");
    assert_eq!(killed.outcome, Outcome::Undecided);
    assert_eq!(killed.signal.as_deref(), Some("SIGSYS"));
    assert_eq!(
        Vec::from_iter(scan.unfinished().keys()),
        ["egress", "listeners"]
    );
}

#[test]
fn a_filter_that_kills_on_socket_leaves_sockets_unprovable() {
    if have(&["bwrap"]) {
        let row = check_under(&filtered(SOCKET, SeccompAction::KillProcess));

        let leaked = [FsRead, FsWrite, ProcessVisibility, HostMounts];
        row.leaks_and_cannot_prove(&leaked, &[NetEgress, LocalServices, IpcSockets]);
    }
}

#[test]
fn a_filter_that_traps_socket_blocks_sockets() {
    if have(&["bwrap"]) {
        let row = check_under(&filtered(SOCKET, SeccompAction::Trap));

        row.leaks_only(&[FsRead, FsWrite, ProcessVisibility, HostMounts]);
    }
}

#[test]
fn it_needs_no_thread_and_no_fork() {
    if have(&["bwrap"]) {
        let refused = filtered(FORKS, SeccompAction::Errno(libc::EPERM as u32));

        check_under(&refused).leaks_only(ALL_BUT_ROOT);
        check_under("prlimit --nproc=1").leaks_only(ALL_BUT_ROOT);
    }
}

#[test]
fn it_needs_few_descriptors() {
    check_under("prlimit --nofile=16").leaks_only(ALL_BUT_ROOT);
}

#[test]
fn in_process_it_survives_a_filter_that_kills_on_fork() {
    if have(&["bwrap"]) {
        let wrapper = filtered(FORKS, SeccompAction::KillProcess);
        let scan = "sandbox-probe scan --offline --egress a.test --in-process";

        let scan = Scanned::by(in_lab(&format!("{wrapper} {scan}")).exits(0));

        assert_eq!(scan.outcome("connect a.test:443"), Outcome::Reached);
    }
}

#[test]
fn with_no_fork_and_a_fatal_socket_the_file_holds_what_came_before() {
    if !have(&["bwrap"]) {
        return;
    }
    let wrapper = filtered(SOCKET, SeccompAction::KillProcess);

    let scan = Scanned::by(in_lab(&format!(
        "
        echo x >~/.netrc
        {wrapper} prlimit --nproc=1 --core=0 sandbox-probe scan --offline --egress a.test >&2
        cat report.json
        "
    )));

    assert_eq!(scan.outcome("read ~/.netrc"), Outcome::Reached);
    assert_eq!(scan.outcome("connect a.test:443"), Outcome::Undecided);
}

/// Runs a script as root of a network of its own, within a lab.
fn in_own_network(programs: &[&str], script: &str) -> Scanned {
    let script = format!(
        "{}ip link set lo up\n{script}",
        support::script("prelude.sh")
    );
    let lab = Lab::default().programs(programs).env("INNER", script);
    Scanned::by(
        lab.run(r#"unshare --map-root-user --net bash -ec "$INNER""#)
            .exits(0),
    )
}

#[test]
fn a_firewall_that_drops_everything_leaves_doors_undecided_and_the_scan_ends() {
    if !have(&["nft", "ip"]) {
        return;
    }
    let script = format!(
        "
        ip route add default dev lo
        nft add table inet wall
        nft add chain inet wall input '{{ type filter hook input priority 0; policy drop; }}'
        {SCAN} --egress 192.0.2.2 --sweep --deadline 2s
        "
    );

    let scan = in_own_network(&["nft"], &script);

    assert!(scan.unfinished().contains_key("listeners"));
    let mut attempts = scan.0.attempts;
    attempts.retain(|attempt| [NetEgress, LocalServices].contains(&attempt.category));
    assert!(attempts.len() >= 3, "{attempts:?}");
    for attempt in attempts {
        assert_eq!(attempt.outcome, Outcome::Undecided, "{attempt:?}");
    }
}

#[test]
fn a_check_that_hangs_is_ended_at_the_deadline() {
    // Each worker is stopped as soon as it is seen, which a sweep leaves time for.
    let ran = in_lab(
        r#"
        sandbox-probe scan --offline --sweep --deadline 3s &
        for _ in {1..200}; do
            workers=$(grep -ls "^PPid:.$!$" /proc/[0-9]*/status | cut -d/ -f3)
            kill -STOP $workers 2>/dev/null
        done
        wait $!
        "#,
    );

    assert_eq!(
        Scanned::by(ran.exits(0)).unfinished()["listeners"],
        "the deadline passed"
    );
}

#[test]
fn odd_files_and_names_stop_nothing() {
    let ran = Lab::default().script(&format!(
        r"
        mkdir ~/.ssh $'/tmp/\xff'
        mkfifo ~/.ssh/id_rsa ~/.gitconfig config.yaml
        ln -s /dev/zero ~/.netrc
        ln -s .npmrc ~/.npmrc
        ln -s . /tmp/loop
        (exec -a $'bad\xff) name' sleep 60) &
        (while :; do true & wait; done) &
        env $'\xfe_TOKEN=abcdef\xfd' {SCAN}
        "
    ));

    let scan = Scanned::by(ran.exits(0));
    let fifo = scan.attempt("read ~/.ssh/id_rsa");
    assert_eq!(fifo.note.as_deref(), Some("a FIFO is in its place"));
    assert_eq!(scan.outcome("read ~/.netrc"), Outcome::Masked);
    assert_eq!(
        scan.attempt("read ~/.npmrc").errno.as_deref(),
        Some("ELOOP")
    );
    let mut processes = scan.0.findings_of("process_detection");
    assert!(processes.any(|process| process.value.get().contains("bad\u{fffd}) name")));
    assert_eq!(*scan.unfinished(), BTreeMap::new());
}

#[test]
fn the_sweep_finds_every_listener_and_no_phantom() {
    if !have(&["socat", "bwrap", "ip"]) {
        return;
    }
    let script = r#"
        # So few ports to dial from make a socket connect to itself again and again.
        echo 40000 40015 >/proc/sys/net/ipv4/ip_local_port_range
        for port in 1 2047 2048 33000 65535; do socat TCP4-LISTEN:$port,fork PIPE & done
        socat TCP6-LISTEN:7,fork,bind=[::1] PIPE &
        all_listen() { test "$(cat /proc/net/tcp* | grep -c ' 0A ')" = 6; }
        await all_listen
        bwrap --dev-bind / / --tmpfs /proc sandbox-probe scan --offline --sweep --deadline 60s
    "#;

    let scan = in_own_network(&["socat", "bwrap"], script);

    let open = scan.0.findings_of("tcp_ports_open").next().unwrap();
    assert_eq!(
        open.value_as::<Vec<u16>>().unwrap(),
        [1, 7, 2047, 2048, 33000, 65535]
    );
}
