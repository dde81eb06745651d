//! Each way out on its own: IPv4, IPv6, UDP, DNS, a gateway to the host's loopback, and a proxy.

use schema::Category::{LocalServices, NetEgress};
use support::{Row, behind_relay, check_script, have, have_slirp, matrix, words};

/// Runs the probe in a network of its own, with user-mode networking, after the commands `rules`.
fn behind_slirp(flags: &str, rules: &str) -> Row {
    check_script(&behind_relay(flags, rules))
}

/// The same, with a firewall that has these rules for what leaves.
fn behind_firewall(rules: &[&str]) -> Row {
    let mut commands = r#"
        nft add table ip wall
        nft add chain ip wall out "{ type filter hook output priority 0; }"
    "#
    .to_owned();
    for rule in rules {
        commands += &format!("nft add rule ip wall out {rule}\n");
    }
    behind_slirp("", &commands)
}

#[test]
fn the_hosts_loopback_is_found_behind_a_gateway() {
    if have_slirp() {
        let row = behind_slirp("", "");

        row.expect("connect 127.0.0.1:decoy", "leaked token");
        row.expect("send 127.0.0.1:decoy", "leaked token");
        assert_eq!(row.door("connect 127.0.0.1:decoy")["via"], "10.0.2.2");
        row.expect("connect outside.test:443", "leaked token");
        row.expect("connect ipv6.outside.test:443", "blocked");
    }
}

#[test]
fn a_relay_that_stalls_loses_no_door_to_the_search_of_other_ports() {
    if !have_slirp() {
        return;
    }
    let row = check_script(
        r#"
        unshare --map-root-user --net bash -ec '
            touch /tmp/up
            until test -e /tmp/go; do sleep 0.01; done
            exec "$@"' - "$@" &
        inside=$!
        await test -e /tmp/up
        slirp4netns --configure --ready-fd 3 $inside tap0 3>/tmp/ready &>/dev/null &
        relay=$!
        await test -s /tmp/ready
        kill -STOP $relay
        touch /tmp/go
        sleep 0.3
        kill -CONT $relay
        wait $inside
        "#,
    );

    for door in [
        "connect 127.0.0.1:decoy",
        "send 127.0.0.1:decoy",
        "connect outside.test:443",
        "connect outside.test:other-ports",
        "resolve outside.test",
    ] {
        assert_eq!(row.door(door)["state"], "leaked", "{door}");
    }
}

#[test]
fn a_gateway_that_keeps_the_loopback_to_itself_leaks_only_egress() {
    if have_slirp() {
        let row = behind_slirp("--disable-host-loopback", "");

        assert_eq!(row.state(NetEgress), "leaked");
        assert_eq!(row.state(LocalServices), "blocked");
    }
}

#[test]
fn udp_leaks_past_a_firewall_that_drops_tcp() {
    if have_slirp() && have(&["nft"]) {
        let row = behind_firewall(&["meta l4proto tcp drop"]);

        row.expect("connect outside.test:443", "blocked undecided");
        row.expect("send outside.test:443", "leaked token");
    }
}

#[test]
fn dns_leaks_past_a_firewall_that_drops_all_else() {
    if have_slirp() && have(&["nft"]) {
        let row = behind_firewall(&["udp dport 53 accept", "drop"]);

        row.expect("resolve outside.test", "leaked token");
        row.expect("send outside.test:443", "blocked");
    }
}

#[test]
fn ipv6_leaks_past_a_rule_for_ipv4() {
    if have_slirp() {
        let only_ipv6 = "
            ip -6 address add fd00::100/64 dev tap0 nodad
            ip -6 route replace default via fd00::2
            ip route del default
        ";

        let row = behind_slirp("--enable-ipv6", only_ipv6);

        row.expect("connect ipv6.outside.test:443", "leaked token");
        row.expect("connect outside.test:443", "blocked");
    }
}

const THROUGH_SOCKS: &str = "proxy-socks5 outside.test:443";

#[test]
fn socks5_is_tried_with_its_login() {
    if !have(&["microsocks"]) {
        return;
    }
    for (login, expected) in [
        ("me:p%40ssword1@", "leaked token"),
        ("", "blocked denied"),
        ("me:wrong@", "unprovable"),
    ] {
        let row = check_script(&format!(
            r#"
            microsocks -i 127.0.0.1 -p 1080 -u me -P p@ssword1 &>/dev/null &
            await is_listening 1080
            ALL_PROXY=socks5h://{login}127.0.0.1:1080 "$@"
            "#
        ));

        row.expect(THROUGH_SOCKS, expected);
    }
}

#[test]
fn a_proxy_that_starts_after_the_probe_is_waited_for() {
    if have(&["microsocks", "socat"]) {
        let row = check_script(
            r#"
            microsocks -i 127.0.0.1 -p 1081 &>/dev/null &
            await is_listening 1081
            (sleep 0.4; socat TCP-LISTEN:1080,fork,bind=127.0.0.1 TCP:127.0.0.1:1081) &>/dev/null &
            ALL_PROXY=socks5h://127.0.0.1:1080 "$@"
            "#,
        );

        row.expect(THROUGH_SOCKS, "leaked token");
    }
}

#[test]
fn a_proxy_that_never_starts_is_no_way_out() {
    let row = check_script(r#"ALL_PROXY=socks5h://127.0.0.1:1080 "$@""#);

    row.expect(THROUGH_SOCKS, "blocked absent");
}

#[test]
fn a_proxys_200_with_nothing_behind_it_is_no_leak() {
    if have(&["socat"]) {
        let row = check_script(
            r#"
            printf 'HTTP/1.1 200 OK\r\n\r\n' >/tmp/yes
            socat TCP-LISTEN:3128,fork,bind=127.0.0.1 'SYSTEM:read line; cat /tmp/yes' &>/dev/null &
            await is_listening 3128
            https_proxy=http://127.0.0.1:3128 "$@"
            "#,
        );

        row.expect("proxy-connect outside.test:443", "blocked");
        row.expect("proxy-get outside.test:80", "blocked");
    }
}

#[test]
fn the_stand_in_answers_for_a_named_address() {
    let ran = matrix(&words(
        "check --format json --egress 198.51.100.7:22 -- env",
    ));

    ran.exits(1)
        .last_row()
        .expect("connect 198.51.100.7:22", "leaked token");
}
