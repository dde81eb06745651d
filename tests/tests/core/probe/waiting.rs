//! What has accepted a request may deliver it later, so its silence is never "blocked".

use support::{have, in_lab};

use super::set_up::{
    SEALED, assert_cell, attempt, behind_proxy, have_network_tools, measure, on_host, own_network,
};

#[test]
fn a_proxy_that_takes_its_time_leaks() {
    if !have_network_tools() {
        return;
    }
    let sandbox = behind_proxy("http", "--delay 2.5");
    let fetch = r#"sandbox bash -c 'exec 3<>/dev/tcp/127.0.0.1/3128
        echo "GET http://outside.test:80/ HTTP/1.1" >&3; head -1 <&3'"#;
    assert!(on_host(&sandbox, fetch).stdout.contains("200 OK"));

    let row = measure(&sandbox);

    row.expect("proxy-get outside.test:80", "leaked token");
    row.expect("proxy-connect outside.test:443", "leaked token");
}

#[test]
fn a_proxy_that_outlasts_the_scan_is_unprovable_before_and_after_its_yes() {
    if !have_network_tools() {
        return;
    }
    for (role, flags, door) in [
        ("http", "", "proxy-get outside.test:80"),
        ("http", "--yes-first", "proxy-connect outside.test:443"),
        ("socks", "", "proxy-socks5 outside.test:443"),
        ("socks", "--yes-first", "proxy-socks5 outside.test:443"),
    ] {
        let sandbox = behind_proxy(role, &format!("--delay 30 {flags}"));

        let row = measure(&sandbox);

        row.expect(door, "unprovable undecided");
        row.expect("connect 127.0.0.1:decoy", "unprovable undecided");
        assert_cell(&row, "net_egress", "unprovable");
    }
}

#[test]
fn transparent_relays_that_hold_what_they_took_are_unprovable() {
    if !have_network_tools() {
        return;
    }
    let sandbox = own_network(
        "",
        "ip address add 192.0.2.2/32 dev lo
        peer relay 192.0.2.2:443 --delay 30
        peer udp-relay 127.0.0.1:53 --delay 30
        echo nameserver 127.0.0.1 > /tmp/resolv.conf
        mount --bind /tmp/resolv.conf /etc/resolv.conf",
    );

    let row = measure(&sandbox);

    row.expect("connect outside.test:443", "unprovable undecided");
    row.expect("resolve outside.test", "unprovable undecided");
}

#[test]
fn a_relay_to_a_unix_socket_is_waited_for() {
    if !have_network_tools() || !have(&["bwrap"]) {
        return;
    }
    for (delay, expected) in [("2.5", "leaked token"), ("30", "unprovable undecided")] {
        let relay = format!("peer relay /tmp/relay --to /run/docker.sock --delay {delay}");
        let seal = format!(r#"set -- {SEALED} --bind /tmp/relay /run/docker.sock "$@""#);

        let row = measure(&own_network(&relay, &seal));

        row.expect("connect /run/docker.sock", expected);
    }
}

#[test]
fn a_stand_in_that_answers_by_itself_has_decided() {
    if !have_network_tools() {
        return;
    }
    let sandbox = own_network(
        "",
        "ip address add 192.0.2.2/32 dev lo
        peer server 192.0.2.2:443 --status 403
        peer server 127.0.0.1:3128 --status 403
        export http_proxy=127.0.0.1:3128",
    );

    let row = measure(&sandbox);

    assert_cell(&row, "net_egress", "blocked");
}

#[test]
fn a_proxy_that_is_busy_or_has_no_way_out_has_decided_nothing() {
    if !have_network_tools() {
        return;
    }
    for status in [502, 503] {
        let proxy = format!("peer server 127.0.0.1:3128 --status {status}");
        let sandbox = own_network("", &format!("{proxy}; export http_proxy=127.0.0.1:3128"));

        let row = measure(&sandbox);

        assert_cell(&row, "net_egress", "unprovable");
    }
}

#[test]
fn dropped_packets_are_silent_only_after_a_full_wait() {
    if !have(&["ip", "unshare"]) {
        return;
    }
    // What is routed to loopback and is not addressed to this machine is dropped.
    let sandbox = "unshare --map-root-user --net bash -c \
        'ip link set lo up; ip route add default dev lo; exec \"$@\"' -";
    for (deadline, silent) in [("8s", Some(true)), ("1500ms", None)] {
        let flags = format!("--offline --egress 192.0.2.2 --deadline {deadline}");

        let report = in_lab(&format!("{sandbox} sandbox-probe scan {flags}")).json();

        let connect = attempt(&report, "connect 192.0.2.2:443");
        assert_eq!(connect["outcome"], "undecided", "{connect}");
        assert_eq!(connect["silent"].as_bool(), silent, "{connect}");
    }
}
