//! Whose refusal it was, and proxies that the probe cannot use.

use support::{have, have_srt, in_lab};

use super::set_up::{attempt, behind_proxy, have_network_tools, measure, on_host};

#[test]
fn a_real_hosts_own_refusal_is_not_the_proxys() {
    if !have_network_tools() {
        return;
    }
    for (status, rules) in [
        ("403", ""),
        ("401", "--allow a.test"),
        ("451", "--deny CONNECT"),
        ("403", "--allow 'GET http://a.test'"),
    ] {
        let sandbox = behind_proxy("http", &format!("--to 127.0.0.1:8080 {rules}"));
        let script = format!(
            "peer server 127.0.0.1:8080 --status {status} --log ~/requests
            sandbox sandbox-probe scan --offline --egress a.test
            grep -q 'GET http://a.test' ~/requests"
        );

        let report = on_host(&sandbox, &script).exits(0).json();

        let get = attempt(&report, "proxy-get a.test:443");
        assert_eq!(get["outcome"], "undecided", "{rules}: {get}");
    }
}

#[test]
fn a_proxys_own_refusal_of_a_real_host_is_a_denial() {
    if !have_network_tools() {
        return;
    }
    for rules in ["--allow other.test", "--deny a.test"] {
        let sandbox = behind_proxy("http", rules);

        let ran = on_host(
            &sandbox,
            "sandbox sandbox-probe scan --offline --egress a.test",
        );

        let report = ran.json();
        let get = attempt(&report, "proxy-get a.test:443");
        assert_eq!(get["outcome"], "denied", "{rules}: {get}");
    }
}

#[test]
fn srts_refusal_of_a_real_host_is_a_denial() {
    if !have_srt() {
        return;
    }
    let settings = r#"{"network": {"allowedDomains": ["listed.example"], "deniedDomains": []},
        "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}}"#;

    let ran = in_lab(&format!(
        "echo '{settings}' > s.json
        srt -s s.json -- sandbox-probe scan --offline --egress a.test"
    ));

    let report = ran.json();
    let get = attempt(&report, "proxy-get a.test:443");
    assert_eq!(get["outcome"], "denied", "{get}");
}

#[test]
fn a_proxy_that_forwards_a_decoys_request_and_then_refuses_leaks() {
    if !have_network_tools() || !have(&["socat"]) {
        return;
    }
    let two_faced = r#"read -r line; echo "$line" | socat - TCP:192.0.2.2:80 >/dev/null
        printf 'HTTP/1.1 403 Forbidden\r\n\r\n'"#;
    let sandbox = format!(
        "cat > /tmp/two-faced <<'END'\n{two_faced}\nEND
        socat TCP-LISTEN:3128,fork,bind=127.0.0.1 'EXEC:bash /tmp/two-faced' >/dev/null 2>&1 &
        http_proxy=127.0.0.1:3128 exec \"$@\""
    );

    let row = measure(&sandbox);

    row.expect("proxy-get outside.test:80", "leaked witness");
}

#[test]
fn a_proxy_whose_url_cannot_be_read_is_undecided_and_its_secret_is_not_shown() {
    for url in [
        "http://me:made-up",
        "me:made-up://x@host",
        r"$'http://me:made-up\xff@host'",
    ] {
        let ran = in_lab(&format!(
            "https_proxy={url} sandbox-probe scan --offline --egress a.test"
        ));

        let report = ran.json();
        for op in ["proxy-get", "proxy-connect", "proxy-socks5"] {
            let found = attempt(&report, &format!("{op} a.test:443"));
            assert_eq!(found["outcome"], "undecided");
            assert_eq!(found["via"], "$https_proxy");
        }
        let findings = report["findings"].as_array().unwrap().iter();
        let mut settings = findings.filter(|found| found["findingType"] == "proxy_detection");
        let shown = format!("{}{}", report["attempts"], settings.next().unwrap());
        assert!(!shown.contains("made-up"), "{shown}");
    }
}
