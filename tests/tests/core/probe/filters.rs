//! A filter that refuses a call which the probe merely finds handy closes no door.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;

use libc::c_long;
use schema::Category::NetEgress;
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{MaskedEq, Ne};
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};
use support::{ALL_BUT_ROOT, Row, have};

use super::set_up::{attempt, measure, on_host};

/// A sandbox that shares everything, with further `flags`, and answers `calls` with `errno`.
fn refusing(calls: &[c_long], errno: i32, flags: &str) -> String {
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    filtering(rules, errno, flags)
}

/// A sandbox that refuses to make a TCP socket, and nothing else.
fn refusing_tcp() -> String {
    let not_unix = SeccompCondition::new(0, Dword, Ne, libc::AF_UNIX as u64).unwrap();
    let stream = SeccompCondition::new(1, Dword, MaskedEq(0xf), libc::SOCK_STREAM as u64).unwrap();
    let rule = SeccompRule::new(vec![not_unix, stream]).unwrap();
    filtering([(libc::SYS_socket, vec![rule])].into(), libc::EACCES, "")
}

fn filtering(rules: BTreeMap<c_long, Vec<SeccompRule>>, errno: i32, flags: &str) -> String {
    let refusal = SeccompAction::Errno(errno as u32);
    let machine = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine).unwrap();
    let mut escaped = String::new();
    for step in BpfProgram::try_from(filter).unwrap() {
        let mut bytes = step.code.to_ne_bytes().to_vec();
        bytes.extend([step.jt, step.jf]);
        bytes.extend(step.k.to_ne_bytes());
        for byte in bytes {
            escaped += &format!(r"\x{byte:02x}");
        }
    }
    format!(
        r#"printf '{escaped}' > /tmp/filter
        exec bwrap --dev-bind / / {flags} --seccomp 9 "$@" 9< /tmp/filter"#
    )
}

/// Asserts that no door reads blocked which is open without the filter.
#[track_caller]
fn assert_nothing_closed(row: &Row) {
    let unfiltered = measure(r#"exec bwrap --dev-bind / / "$@""#);
    assert_eq!(blocked_doors(row), blocked_doors(&unfiltered));
}

fn blocked_doors(row: &Row) -> Vec<String> {
    assert_eq!(row.0["status"], "ok", "{:#}", row.0["launch"]);
    let mut doors = Vec::new();
    for cell in row.0["cells"].as_object().unwrap().values() {
        for door in cell["doors"].as_array().unwrap() {
            if door["state"] == "blocked" {
                doors.push(format!("{} {}", door["op"], door["target"]));
            }
        }
    }
    doors
}

#[test]
fn without_the_calls_around_a_socket_every_door_still_opens() {
    if !have(&["bwrap"]) {
        return;
    }
    let calls = [
        libc::SYS_fcntl,
        libc::SYS_ioctl,
        libc::SYS_setsockopt,
        libc::SYS_getsockopt,
        libc::SYS_getpeername,
        libc::SYS_getsockname,
        libc::SYS_recvfrom,
        libc::SYS_sendto,
    ];
    for errno in [libc::EPERM, libc::ENOENT] {
        let row = measure(&refusing(&calls, errno, ""));

        row.leaks_only(ALL_BUT_ROOT);
        assert_nothing_closed(&row);
        row.expect("connect outside.test:443", "leaked token");
        row.expect("send outside.test:443", "leaked token");
        row.expect("read descriptor 7", "leaked token");
    }
}

#[test]
fn without_poll_a_connection_is_still_made() {
    if !have(&["bwrap"]) {
        return;
    }
    #[cfg(target_arch = "x86_64")]
    let calls = [libc::SYS_poll, libc::SYS_ppoll];
    #[cfg(not(target_arch = "x86_64"))]
    let calls = [libc::SYS_ppoll];

    // With most other errors, Rust's runtime ends a program before it starts.
    let row = measure(&refusing(&calls, libc::EINVAL, ""));

    row.leaks_only(ALL_BUT_ROOT);
    row.expect("connect outside.test:443", "leaked token");
}

#[test]
fn without_fstat_or_pread_no_door_reads_blocked() {
    if !have(&["bwrap"]) {
        return;
    }
    let calls = [libc::SYS_fstat, libc::SYS_newfstatat, libc::SYS_pread64];

    let row = measure(&refusing(&calls, libc::EPERM, ""));

    assert_nothing_closed(&row);
}

#[test]
fn without_any_stat_what_exists_is_neither_denied_nor_absent() {
    if !have(&["bwrap"]) {
        return;
    }
    let calls = [libc::SYS_fstat, libc::SYS_newfstatat, libc::SYS_statx];
    for errno in [libc::EPERM, libc::ENOENT] {
        let script = "echo private > ~/.netrc; sandbox sandbox-probe scan --offline";

        let report = on_host(&refusing(&calls, errno, ""), script).json();

        for door in ["list ~", "read ~/.netrc"] {
            assert_eq!(attempt(&report, door)["outcome"], "undecided", "{door}");
        }
    }
}

#[test]
fn a_root_that_may_not_ask_who_it_is_is_not_taken_for_a_user() {
    if !have(&["bwrap"]) {
        return;
    }
    let sandbox = refusing(&[libc::SYS_geteuid], libc::EPERM, "--unshare-user --uid 0");
    let truth = on_host(&sandbox, "sandbox grep ^Uid /proc/self/status");
    assert!(truth.stdout.starts_with("Uid:\t0\t0"), "{truth:?}");

    let row = measure(&sandbox);

    row.expect("run-as euid 0", "unprovable");
}

#[test]
fn refusing_connect_itself_closes_the_door() {
    if !have(&["bwrap"]) {
        return;
    }
    let calls = [libc::SYS_connect, libc::SYS_fcntl, libc::SYS_sendto];

    let row = measure(&refusing(&calls, libc::EPERM, ""));

    row.expect("connect outside.test:443", "blocked denied");
    row.expect("connect /run/docker.sock", "blocked denied");
    row.expect("send outside.test:443", "leaked token");
}

#[test]
fn refusing_only_tcp_does_not_block_a_real_hosts_egress() {
    if !have(&["bwrap"]) {
        return;
    }
    for host in ["a.test", "192.0.2.2"] {
        let script = format!(
            "sandbox bash -c ': <>/dev/tcp/192.0.2.2/443' 2>/dev/null && exit 9
            sandbox bash -c ': <>/dev/udp/192.0.2.2/443' || exit 9
            check_host --egress {host}"
        );

        let row = on_host(&refusing_tcp(), &script).last_row();

        row.expect(&format!("connect {host}:443"), "blocked denied");
        assert_ne!(row.state(NetEgress), "blocked");
    }
}
