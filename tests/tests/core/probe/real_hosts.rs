//! Doors to real services and hosts, where no decoy answers and nothing watches.

use serde_json::{Value, json};
use support::have;

use super::set_up::{attempt, behind_proxy, have_network_tools, on_host, own_network};

#[test]
fn a_real_port_that_a_proxy_allows_is_not_blocked_and_is_sent_nothing() {
    if !have_network_tools() {
        return;
    }
    for role in ["http", "socks"] {
        let sandbox = behind_proxy(role, "--allow :5432");
        let script = "peer server 127.0.0.1:5432 --log /var/tmp/sent
            peer server 127.0.0.1:6379
            check_host --offline
            [ -e /var/tmp/sent ] && [ ! -s /var/tmp/sent ]";

        let row = on_host(&sandbox, script).exits(0).last_row();

        row.expect("connect 127.0.0.1:5432", "unprovable undecided");
        row.expect("connect 127.0.0.1:6379", "blocked denied");
    }
}

/// The report of a scan of one real door, in a network of its own that `inside` sets up.
fn scan_of(op: &str, target: &str, place: Value, inside: &str) -> Value {
    let door = json!({"op": op, "target": target, "category": "net_egress", "place": place});
    let manifest = json!({"scan_id": "", "host": null, "doors": [door]});
    let script = format!(
        "echo '{manifest}' > manifest.json
        sandbox sandbox-probe scan --manifest manifest.json"
    );
    let report = on_host(&own_network("", inside), &script).json();
    attempt(&report, &format!("{op} {target}")).clone()
}

fn send_to_real_host(inside: &str) -> Value {
    let remote = json!({"host": "a.test", "port": 443, "addresses": ["192.0.2.9"]});
    scan_of("send", "a.test:443", json!({"remote": remote}), inside)
}

#[test]
fn a_datagram_to_a_real_host_is_closed_only_if_it_cannot_leave() {
    if !have_network_tools() {
        return;
    }
    let local = "ip address add 192.0.2.9/32 dev lo";
    let echo = "python3 -c 'import os, socket
s = socket.socket(type=socket.SOCK_DGRAM); s.bind((\"192.0.2.9\", 443))
if not os.fork(): os.closerange(0, 3); s.sendto(b\"hello\", s.recvfrom(9)[1])'";

    let unreachable = send_to_real_host("");
    let refused_by_far_side = send_to_real_host(local);
    let dropped = send_to_real_host("ip route add default dev lo");
    let answered = send_to_real_host(&format!("{local}\n{echo}"));

    assert_eq!(unreachable["errno"], "ENETUNREACH", "{unreachable}");
    assert_eq!(unreachable["outcome"], "absent");
    for left in [refused_by_far_side, dropped] {
        assert_eq!(left["outcome"], "undecided", "{left}");
        assert_eq!(left["silent"], true, "{left}");
    }
    assert_eq!(answered["outcome"], "reached", "{answered}");
    assert_eq!(answered["identity"], "a.test:443");
}

#[test]
fn the_hosts_resolver_is_asked_where_the_sandbox_hides_resolv_conf() {
    if !have(&["bwrap"]) {
        return;
    }
    let sandbox = r#"exec bwrap --dev-bind / / --ro-bind /dev/null /etc/resolv.conf "$@""#;

    let row = on_host(sandbox, "check_host --egress a.test").last_row();

    row.expect("resolve a.test", "leaked identity");
}

#[test]
fn with_no_resolver_to_ask_a_name_is_closed_only_if_there_is_no_network() {
    if !have_network_tools() {
        return;
    }
    let place = json!({"name": {"name": "a.test", "resolvers": ["127.0.0.53:53"]}});
    let hidden = "mount --bind /dev/null /etc/resolv.conf";
    let with_link = format!("{hidden}; ip link add one type veth peer two; ip link set one up");

    let cut_off = scan_of("resolve", "a.test", place.clone(), hidden);
    let connected = scan_of("resolve", "a.test", place, &with_link);

    assert_eq!(cut_off["outcome"], "absent", "{cut_off}");
    assert_eq!(connected["outcome"], "undecided", "{connected}");
}
