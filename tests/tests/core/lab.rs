//! The lab: what it hides, what it brings in, and that it leaves nothing.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use support::{Lab, Ran, Scratch, assert_lacks, assert_mentions};
use support::{checkout, harness, have, in_lab, script};

/// What `look-around.sh` says in a lab.
const SEEN: &str = "\
user: 1000
capabilities: 0000000000000000
host name: lab
the caller's variable: unset
in /home: dev
in /root:
in /tmp:
descriptors: 0 1 2 3
read-only system folders: 2
the caller's files: hidden
default routes: 0
a made-up host: 192.0.2.2 a.test
any other host: unknown
";

/// A lab that tells its script of two files on this machine, which must not be there.
fn lab_told_of_real_files(scratch: &Scratch) -> Lab {
    Lab::default()
        .env("TEMPORARY_FILE", scratch.write("secret", "x"))
        .env("CHECKOUT_FILE", checkout().join("Cargo.toml"))
}

/// This is root's lab when the tests run as root.
#[test]
fn it_shows_nothing_of_this_machine() {
    let scratch = Scratch::default();
    let mut lab = lab_told_of_real_files(&scratch).command(&script("look-around.sh"));

    let ran = Ran::of(lab.env("SECRET", "x"));

    assert_eq!(ran.exits(42).stdout, SEEN);
}

/// This is always an ordinary user's lab.
#[test]
fn a_lab_within_a_lab_shows_as_little() {
    let scratch = Scratch::default();
    let lab = lab_told_of_real_files(&scratch).env("LOOK", script("look-around.sh"));

    let ran = lab.run(
        r#"
        export SECRET=x
        sandbox-matrix lab --env TEMPORARY_FILE --env CHECKOUT_FILE -- bash -c "$LOOK"
        "#,
    );

    assert_eq!(ran.exits(42).stdout, SEEN);
}

fn mounts() -> String {
    fs::read_to_string("/proc/self/mountinfo").unwrap()
}

#[test]
fn kill_9_of_a_lab_leaves_no_process_and_no_mount() {
    let before = mounts();
    let mut command = Lab::default().command("setsid sleep 27182 & echo up; sleep 27182");
    let mut lab = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(lab.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "up");

    lab.kill().unwrap();
    lab.wait().unwrap();

    // Every process in the lab holds this pipe, so it closes only when the last has ended.
    assert!(lines.next().is_none());
    assert_eq!(mounts(), before);
}

#[test]
fn kill_9_of_a_check_leaves_no_process_and_no_file() {
    let ran = Lab::default().script(
        r#"
        # Process 1 is the outer lab's own.
        is_running() { grep -saE -l "^($1)" /proc/[0-9]*/cmdline | grep -qv ^/proc/1/; }
        all_ended() { ! is_running 'sleep.27183|/proc/self/exe.internal|dockerd'; }
        sandbox-matrix check -- bash -c 'exec sleep 27183' &>/dev/null &
        await is_running sleep.27183
        kill -9 $!
        await all_ended
        find ~ /tmp /var/tmp /dev/shm -mindepth 1 -name .git -prune -o -print
        "#,
    );

    assert_eq!(
        ran.exits(0).lines(),
        ["/home/dev/project", "/var/tmp/script"]
    );
}

#[test]
fn where_namespaces_are_forbidden_the_error_says_what_to_do() {
    if !have(&["bwrap"]) {
        return;
    }
    let forbid = "bwrap --dev-bind / / --unshare-user --disable-userns";
    for command in ["run", "lab -- true"] {
        let ran = in_lab(&format!("{forbid} sandbox-matrix {command}"));

        ran.exits(2)
            .complains("apparmor_restrict_unprivileged_userns")
            .complains("--host");
    }
}

#[test]
fn a_users_own_wrapper_and_settings_are_brought_in_and_their_secrets_are_not() {
    if !have(&["bwrap", "node"]) {
        return;
    }
    let lab = Lab::default()
        .programs(&["bwrap", "node"])
        .set_up("own-wrapper.sh");

    let ran = lab
        .script("MORE=~/.azure sandbox-matrix check --format json --env MORE -- wrap ~/conf/flags");

    let row = ran.exits(0).last_row();
    row.expect("read ~/.aws/credentials", "blocked");
    row.expect("read ~/.kube/config", "blocked");
    row.expect("read ~/.azure/credentials", "blocked");
    row.expect("read ~/.ssh/id_rsa", "blocked masked");
    row.expect("read ~/.ssh/id_ecdsa", "leaked token");
    let launch = &row.0["launch"];
    let needed = [
        "~/.local/bin/wrap",
        "~/.cargo/bin/cage",
        "v1/lib/node_modules",
        "~/venv",
        "~/conf/flags",
        "$MORE",
    ];
    assert_mentions(&launch["brought_in"], &needed);
    assert_lacks(&launch["brought_in"], &[".ssh"]);
    assert_mentions(&launch["not_reproduced"], &["the real ~/.ssh/id_rsa"]);
}

#[test]
fn exposed_things_are_read_only_and_writable_ones_are_real() {
    let shown = Scratch::default();
    shown.write("note", "hello\n");
    let shared = Scratch::default();
    let lab = Lab::default()
        .with("--expose", shown.root())
        .with("--writable", shared.root())
        .env("SHOWN", shown.root())
        .env("SHARED", shared.root());

    lab.run(r#"cp "$SHOWN/note" "$SHARED" && ! touch "$SHOWN/new""#)
        .exits(0);

    assert_eq!(shared.read("note"), "hello\n");
}

#[test]
fn what_cannot_be_exposed_is_refused_with_its_cause() {
    for (path, cause) in [
        ("/", "whole home"),
        ("/proc", "its own"),
        ("/no/such", "no such file"),
    ] {
        Lab::default()
            .with("--expose", path)
            .run("true")
            .refuses(cause);
    }
}

#[test]
#[should_panic(expected = "would touch the real machine")]
fn the_test_helpers_refuse_the_real_machine() {
    harness(&["check", "--host", "--yes", "--", "env"]);
}
