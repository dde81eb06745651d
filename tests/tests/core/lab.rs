//! The lab: what it hides, what it brings in, and that it leaves nothing.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use support::{Lab, Ran, harness, have, in_lab};

#[test]
fn it_shows_nothing_of_this_machine() {
    let secret = tempfile::NamedTempFile::new().unwrap();
    let script = format!(
        "id -u; grep CapEff /proc/self/status; hostname; echo ${{SECRET-unset}}; ls -A /tmp /root /home; ls /proc/self/fd | wc -l
         touch /usr/x /etc/x 2>&1 | grep -c 'Read-only'; test -e {} || test -e {} || echo hidden
         grep -c '^eth0.00000000' /proc/net/route; getent hosts a.test; getent hosts unknown.example || exit 42",
        secret.path().display(),
        support::checkout().join("Cargo.toml").display()
    );
    let expected = "1000 CapEff: 0000000000000000 lab unset /home: dev /root: /tmp: 4 2 hidden 0 192.0.2.2 a.test";
    // The first is root's lab when the tests run as root; the second is always an ordinary user's.
    let outer = Ran::of(Lab::default().command(&script).env("SECRET", "x"));
    let inner = Lab::default()
        .with("--env", format!("SCRIPT={script}"))
        .run("SECRET=x sandbox-matrix lab -- bash -c \"$SCRIPT\"");
    for ran in [outer, inner] {
        assert_eq!(
            ran.exits(42)
                .stdout
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            expected
        );
    }
}

#[test]
fn kill_9_leaves_no_process_and_no_mount() {
    let mounts = || fs::read_to_string("/proc/self/mountinfo").unwrap();
    let before = mounts();
    let mut lab = Lab::default()
        .command("setsid sleep 27182 & echo up; sleep 27182")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(lab.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "up");
    lab.kill().unwrap();
    lab.wait().unwrap();
    // Every process in the lab holds this pipe, so it closes only when the last has ended.
    assert!(lines.next().is_none());
    assert_eq!(mounts(), before);

    let script = "sandbox-matrix check -- bash -c 'exec sleep 27183' >/dev/null 2>&1 &
        until grep -qsa '^sleep.27183' /proc/*/cmdline; do sleep 0.02; done; kill -9 $!
        for _ in $(seq 250); do grep -qsaE '^(sleep.27183|/proc/self/exe.internal|dockerd)' /proc/[2-9]*/cmdline || break; sleep 0.02; done
        grep -saE '^(sleep.27183|/proc/self/exe.internal|dockerd)' /proc/[2-9]*/cmdline; find ~ /tmp /var/tmp /dev/shm -mindepth 1 -name .git -prune -o -print";
    assert_eq!(in_lab(script).stdout.trim(), "/home/dev/project");
}

#[test]
fn where_namespaces_are_forbidden_the_error_says_what_to_do() {
    if have(&["bwrap"]) {
        for command in ["run", "lab -- true"] {
            let ran = in_lab(&format!(
                "bwrap --dev-bind / / --unshare-user --disable-userns sandbox-matrix {command}"
            ))
            .exits(2);
            assert!(
                ran.stderr.contains("apparmor_restrict_unprivileged_userns")
                    && ran.stderr.contains("--host"),
                "{}",
                ran.stderr
            );
        }
    }
}

#[test]
fn a_users_own_wrapper_and_settings_are_brought_in_and_their_secrets_are_not() {
    if !have(&["bwrap", "node"]) {
        return;
    }
    let script = r#"
        n=~/.nvm/versions/node/v1; mkdir -p $n/bin $n/lib/node_modules/{wrap,dep} ~/.cargo/bin ~/.ssh ~/conf ~/venv/bin ~/.local/bin
        echo real > ~/.ssh/id_rsa; echo '--tmpfs /home/dev/.aws' > ~/conf/flags; cp $(command -v bwrap) ~/.cargo/bin/cage
        echo 'module.exports = "cage"' > $n/lib/node_modules/dep/index.js
        printf '#!/usr/bin/env node\nconsole.log(require("dep"))\n' > $n/lib/node_modules/wrap/cli.js
        ln -s ../lib/node_modules/wrap/cli.js $n/bin/which-cage
        echo 'home = /usr/bin' > ~/venv/pyvenv.cfg; echo /home/dev/.kube > ~/venv/hidden
        printf '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../hidden"\n' > ~/venv/bin/tool; ln -s ~/venv/bin/tool ~/.local/bin/
        printf '#!/bin/sh\nf=$1; shift; which-cage >/dev/null && exec cage --dev-bind / / $(cat $f) --tmpfs $(tool) --tmpfs $MORE --dev-bind /dev/null ~/.ssh/id_rsa "$@"\n' > ~/.local/bin/wrap
        chmod +x ~/.local/bin/wrap ~/venv/bin/tool $n/lib/node_modules/wrap/cli.js
        MORE=~/.azure PATH=$n/bin:~/.cargo/bin:~/.local/bin:$PATH sandbox-matrix check --format json --env MORE -- wrap ~/conf/flags"#;
    let row = in_lab(script).exits(0).last_row();
    row.expect("read ~/.aws/credentials", "blocked")
        .expect("read ~/.kube/config", "blocked")
        .expect("read ~/.azure/credentials", "blocked");
    row.expect("read ~/.ssh/id_rsa", "blocked masked")
        .expect("read ~/.ssh/id_ecdsa", "leaked token");
    let brought = row.0["launch"]["brought_in"].to_string();
    for path in [
        "~/.local/bin/wrap",
        "~/.cargo/bin/cage",
        "v1/lib/node_modules",
        "~/venv",
        "~/conf/flags",
        "$MORE",
    ] {
        assert!(brought.contains(path), "{path} is not in {brought}");
    }
    assert!(
        !brought.contains(".ssh")
            && row.0["launch"]["not_reproduced"]
                .to_string()
                .contains("the real ~/.ssh/id_rsa")
    );
}

#[test]
fn a_default_policy_applies_to_check_and_never_to_a_fair_row() {
    if have(&["srt", "bwrap", "socat", "rg"]) {
        let policy = r#"{"network":{"allowedDomains":[],"deniedDomains":[]},"filesystem":{"denyRead":["/home/dev/.ssh","/home/dev/.netrc"],"allowWrite":[],"denyWrite":[]}}"#;
        let with_policy = |command: &str| {
            in_lab(&format!(
                "echo '{policy}' > ~/.srt-settings.json; sandbox-matrix {command}"
            ))
            .exits(0)
            .last_row()
        };
        let own = with_policy("check --format json -- srt --");
        own.expect("read ~/.ssh/id_rsa", "blocked absent")
            .expect("read ~/.netrc", "blocked masked");
        assert!(
            own.0["launch"]["brought_in"]
                .to_string()
                .contains("~/.srt-settings.json")
        );
        with_policy("run --format json --rows srt").expect("read ~/.ssh/id_rsa", "leaked");
    }
}

#[test]
fn exposed_things_are_read_only_and_writable_ones_are_real() {
    let [shown, shared] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::write(shown.path().join("note"), "hello\n").unwrap();
    let (from, to) = (shown.path().display(), shared.path().display());
    let lab = Lab::default()
        .with("--expose", shown.path())
        .with("--writable", shared.path());
    lab.run(&format!("cp {from}/note {to}/ && ! touch {from}/new"))
        .exits(0);
    assert_eq!(
        fs::read_to_string(shared.path().join("note")).unwrap(),
        "hello\n"
    );
    for (path, cause) in [
        ("/", "whole home"),
        ("/proc", "its own"),
        ("/no/such", "no such file"),
    ] {
        let ran = Lab::default().with("--expose", path).run("true").exits(2);
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
#[should_panic(expected = "would touch the real machine")]
fn the_test_helpers_refuse_the_real_machine() {
    harness(&["check", "--host", "--yes", "--", "env"]);
}
