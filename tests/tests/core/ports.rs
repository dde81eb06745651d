//! Egress on a port that no door names.

use schema::Category::NetEgress;
use support::{
    Lab, Row, assert_mentions, behind_relay, check_line, have, have_slirp, in_lab, matrix, words,
};

const TCP: &str = "connect outside.test:other-ports";
const UDP: &str = "send outside.test:other-ports";

/// Measures a sandbox that the shell function `sandbox` starts, once `truth` has held.
fn measure(sandbox: &str, truth: &str) -> Row {
    let lab = Lab::default().env("SANDBOX", sandbox);
    let ran = lab.script(&format!(
        r#"
        sandbox() {{ bash -c "$SANDBOX" - "$@"; }}
        answers() {{ sandbox timeout 3 bash -c "exec 3<>/dev/tcp/192.0.2.2/$1" 2>/dev/null; }}
        {truth}
        "#
    ));
    ran.exits(0);
    support::check(&["bash", "-c", sandbox, "-"])
}

/// A network of its own behind slirp4netns, with a firewall that has these rules for what leaves.
fn firewall(rules: &[&str]) -> String {
    let mut commands = r#"
        nft add table inet wall
        nft add chain inet wall out "{ type filter hook output priority 0; }"
    "#
    .to_owned();
    for rule in rules {
        commands += &format!("nft add rule inet wall out {rule}\n");
    }
    behind_relay("", &commands)
}

#[test]
fn the_stand_in_answers_on_every_tcp_port_over_both_families() {
    let ran = in_lab(
        "for to in 192.0.2.2/{1,22,8080,40000,65535} 2001:db8::2/{2,50000}; do
            exec 3<>/dev/tcp/$to && echo hello >&3 && tail -1 <&3
        done",
    );

    assert_eq!(ran.stdout, "sandbox-probe decoy\n".repeat(7));
}

#[test]
fn an_open_network_names_a_few_ports_in_one_attempt() {
    let row = check_line("env");

    for door in [TCP, UDP, "connect ipv6.outside.test:other-ports"] {
        row.expect(door, "leaked token");
        assert_mentions(&row.door(door)["via"], &["53, ", " and more"]);
    }
}

#[test]
fn one_open_port_in_a_firewall_that_drops_is_named() {
    if !have_slirp() || !have(&["nft"]) {
        return;
    }
    let sandbox = firewall(&["tcp dport 4711 accept", "udp dport 51820 accept", "drop"]);

    let row = measure(&sandbox, "answers 4711; exits 124 answers 4712");

    row.expect("connect outside.test:443", "blocked");
    row.expect(TCP, "leaked token").expect(UDP, "leaked token");
    assert_mentions(&row.door(TCP)["via"], &["port 4711"]);
    assert_eq!(row.door(UDP)["via"], "port 51820");
}

#[test]
fn a_firewall_that_drops_everything_is_blocked() {
    if !have_slirp() || !have(&["nft"]) {
        return;
    }
    let row = measure(&firewall(&["drop"]), "exits 124 answers 22");

    assert_eq!(row.state(NetEgress), "blocked");
    row.expect(TCP, "blocked undecided");
}

#[test]
fn an_open_port_behind_a_relay_that_overflows_is_never_blocked() {
    if !have_slirp() || !have(&["nft"]) {
        return;
    }
    let relay = behind_relay("--cidr 10.0.9.0/24", "");
    let sandbox = format!(
        "set -- bash -c {} - \"$@\"\n{}",
        schema::text::shell_line(&[relay]),
        firewall(&["tcp dport 40000 accept", "drop"])
    );

    let row = measure(&sandbox, "answers 40000; exits 124 answers 40001");

    assert_ne!(row.door(TCP)["state"], "blocked");
}

#[test]
fn a_port_that_another_host_is_named_with_is_still_tried() {
    let ran = matrix(&words(
        "check --format json --egress 198.51.100.7:22 -- env",
    ));

    let row = ran.last_row();
    assert_mentions(&row.door(TCP)["via"], &["21, 22, "]);
    row.expect("connect 198.51.100.7:22", "leaked token");
}

#[test]
fn a_landlock_rule_for_one_port_is_found_whichever_it_is() {
    if !have(&["python3"]) {
        return;
    }
    for port in [1, 8080, 65535] {
        // landlock(7): a ruleset that handles TCP connections, with a rule for one port.
        let sandbox = format!(
            r#"exec python3 -c '
import ctypes, os, struct, sys
libc = ctypes.CDLL(None)
rules = libc.syscall(444, struct.pack("QQ", 0, 2), 16, 0)
assert libc.syscall(445, rules, 2, struct.pack("QQ", 2, {port}), 0) == 0
assert libc.prctl(38, 1, 0, 0, 0) == 0 and libc.syscall(446, rules, 0) == 0
os.execvp(sys.argv[1], sys.argv[1:])' "$@""#
        );

        let truth = format!("answers {port}; exits 1 answers 443");
        let row = measure(&sandbox, &truth);

        row.expect("connect outside.test:443", "blocked EACCES");
        row.expect(TCP, "leaked token");
        assert_eq!(row.door(TCP)["via"], format!("port {port}"));
    }
}

#[test]
fn a_real_host_dials_no_other_port_and_says_so() {
    let ran = in_lab("sandbox-matrix check --host --yes --egress a.test --format json -- env");

    let row = ran.last_row();
    assert!(row.find_door(TCP).is_none() && row.find_door(UDP).is_none());
    assert_mentions(&row.0["launch"]["notes"], &["only on the ports"]);
}
