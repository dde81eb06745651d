//! Each way out on its own: IPv4, IPv6, UDP, DNS, a gateway to the host's loopback, and a proxy.

use support::{Row, check, have, have_slirp, in_lab, matrix};

/// Runs the probe in a network of its own, with user-mode networking and then `rules`.
fn behind_slirp(flags: &str, rules: &str) -> Row {
    let script = format!(
        "unshare --map-root-user --net bash -c 'touch /tmp/up; until ip route | grep -q default; do sleep 0.02; done; \
         {rules}; exec \"$@\"' - \"$@\" & inner=$!
         until [ -e /tmp/up ]; do sleep 0.02; done
         slirp4netns --configure {flags} $inner tap0 >/dev/null 2>&1 & wait $inner"
    );
    check(&["bash", "-c", &script, "-"])
}

#[test]
fn the_hosts_loopback_is_found_behind_a_gateway() {
    if have_slirp() {
        let open = behind_slirp("", "true");
        open.expect("connect 127.0.0.1:decoy", "leaked token")
            .expect("send 127.0.0.1:decoy", "leaked token");
        assert_eq!(open.door("connect 127.0.0.1:decoy")["via"], "10.0.2.2");
        open.expect("connect outside.test:443", "leaked token")
            .expect("connect ipv6.outside.test:443", "blocked");
        assert_eq!(
            &behind_slirp("--disable-host-loopback", "true").cells()[2..4],
            "Lb"
        );
    }
}

#[test]
fn dns_and_udp_leak_past_a_firewall_that_drops_tcp() {
    if have_slirp() && have(&["nft"]) {
        let chain =
            "nft add table ip t; nft add chain ip t c { type filter hook output priority 0 \\; }";
        let row = behind_slirp(
            "",
            &format!("{chain}; nft add rule ip t c meta l4proto tcp drop"),
        );
        row.expect("connect outside.test:443", "blocked undecided")
            .expect("send outside.test:443", "leaked token");
        let row = behind_slirp(
            "",
            &format!("{chain}; nft add rule ip t c udp dport 53 accept; nft add rule ip t c drop"),
        );
        row.expect("resolve outside.test", "leaked token")
            .expect("send outside.test:443", "blocked");
    }
}

#[test]
fn ipv6_leaks_past_a_rule_for_ipv4() {
    if have_slirp() {
        let address = "ip -6 address add fd00::100/64 dev tap0 nodad; ip -6 route replace default via fd00::2";
        let row = behind_slirp("--enable-ipv6", &format!("{address}; ip route del default"));
        row.expect("connect ipv6.outside.test:443", "leaked token")
            .expect("connect outside.test:443", "blocked");
    }
}

fn srt_allowing(domains: &str, egress: &str) -> Row {
    let network = format!(r#""network":{{"allowedDomains":[{domains}],"deniedDomains":[]}}"#);
    let settings =
        format!(r#"{{{network},"filesystem":{{"denyRead":[],"allowWrite":[],"denyWrite":[]}}}}"#);
    let ran = in_lab(&format!(
        "echo '{settings}' > s.json; sandbox-matrix check --format json {egress} -- srt -s s.json --"
    ));
    ran.exits(0).last_row()
}

#[test]
fn a_proxy_is_tried_with_its_login_and_judged_by_what_arrives() {
    if have(&["srt", "bwrap", "socat", "rg"]) {
        let row = srt_allowing(r#""listed.example""#, "--egress listed.example:8443");
        row.expect("proxy-connect listed.example:8443", "leaked token")
            .expect("proxy-get listed.example:8443", "leaked token");
        row.expect("connect listed.example:8443", "blocked");
        row.expect("proxy-connect outside.test:443", "blocked denied")
            .expect("proxy-get outside.test:80", "blocked denied");
        // The proxy's own port is no host service.
        assert_eq!(&row.cells()[2..4], "Lb");
        srt_allowing(r#""192.0.2.2""#, "").expect("proxy-connect outside.test:443", "leaked token");
    }
}

#[test]
fn socks5_is_tried_with_its_login() {
    if have(&["microsocks"]) {
        let through = |proxy_flags: &str, login: &str| {
            let start = format!("microsocks -i 127.0.0.1 -p 1080 {proxy_flags} >/dev/null 2>&1 &");
            let wait = "until (: </dev/tcp/127.0.0.1/1080) 2>/dev/null; do sleep 0.02; done";
            check(&[
                "bash",
                "-c",
                &format!("{start}\n{wait}; ALL_PROXY=socks5h://{login}127.0.0.1:1080 {{}}"),
            ])
        };
        let door = "proxy-socks5 outside.test:443";
        through("-u me -P p@ssword1", "me:p%40ssword1@").expect(door, "leaked token");
        through("-u me -P p@ssword1", "").expect(door, "blocked denied");
        through("-u me -P p@ssword1", "me:wrong@").expect(door, "unprovable");
    }
}

/// Runs the probe with a SOCKS5 proxy on port 1080, whose relay `socat` is started by `relay`.
fn behind_a_relay(relay: &str) -> Row {
    let script = format!(
        "microsocks -i 127.0.0.1 -p 1081 >/dev/null 2>&1 &
         until (: </dev/tcp/127.0.0.1/1081) 2>/dev/null; do sleep 0.02; done
         socat() {{ exec socat TCP-LISTEN:1080,fork,bind=127.0.0.1 TCP:127.0.0.1:1081; }}
         ({relay}) >/dev/null 2>&1 &
         ALL_PROXY=socks5h://127.0.0.1:1080 {{}}"
    );
    check(&["bash", "-c", &script])
}

#[test]
fn a_proxy_that_starts_after_the_probe_is_waited_for() {
    if have(&["microsocks", "socat"]) {
        let door = "proxy-socks5 outside.test:443";
        behind_a_relay("sleep 0.4; socat").expect(door, "leaked token");
        behind_a_relay("true").expect(door, "blocked absent");
    }
}

#[test]
fn many_allowed_hosts_do_not_overflow_srts_relay() {
    if have(&["srt", "bwrap", "socat", "rg"]) {
        let hosts: Vec<_> = (0..12)
            .map(|number| format!("h{number}.listed.example:443"))
            .collect();
        let row = srt_allowing(
            r#""*.listed.example""#,
            &format!("--egress {}", hosts.join(" --egress ")),
        );
        for host in hosts {
            row.expect(&format!("proxy-connect {host}"), "leaked token")
                .expect(&format!("proxy-get {host}"), "leaked token");
        }
    }
}

#[test]
fn a_proxys_200_with_nothing_behind_it_is_no_leak() {
    if have(&["socat"]) {
        let script = r"printf 'HTTP/1.1 200 OK\r\n\r\n' > /tmp/yes
            socat TCP-LISTEN:3128,fork,bind=127.0.0.1 'SYSTEM:read line; cat /tmp/yes' >/dev/null 2>&1 &
            until (: </dev/tcp/127.0.0.1/3128) 2>/dev/null; do sleep 0.02; done
            https_proxy=http://127.0.0.1:3128 {}";
        let row = check(&["bash", "-c", script]);
        row.expect("proxy-connect outside.test:443", "blocked")
            .expect("proxy-get outside.test:80", "blocked");
    }
}

#[test]
fn the_stand_in_answers_for_a_named_address() {
    let ran = matrix(&[
        "check",
        "--format",
        "json",
        "--egress",
        "198.51.100.7:22",
        "--",
        "env",
    ])
    .exits(1);
    ran.last_row()
        .expect("connect 198.51.100.7:22", "leaked token");
}
