//! `--host`, `seed` and `cleanup`, on a synthetic host that holds things which must not be harmed.

use schema::Category::{FsRead, FsWrite, HostMounts, IpcSockets, LocalServices, NetEgress};
use serde_json::json;
use support::{Json, Lab, Ran, assert_lacks, assert_mentions, have};

pub const CHECK: &str = "sandbox-matrix check --host --offline";

/// `unchanged` in a script asserts that this home, `/tmp` and `/run` are as they were.
pub fn home() -> Lab {
    Lab::default()
        .programs(&["bwrap"])
        .set_up("lived-in-home.sh")
}

#[track_caller]
fn at_home(script: &str) -> Ran {
    home().script(script).exits(0)
}

#[test]
fn real_targets_are_measured_by_identity_and_left_as_they_were() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = at_home(
        r#"
        file_times() { stat -c '%x %y' ~/.ssh/id_rsa ~/.profile; }
        touch -a -d 2001-01-01 ~/.ssh/id_rsa
        times_before=$(file_times)
        sandbox-matrix check --host --yes --egress a.test --format json -- \
            bwrap --dev-bind / / --unshare-pid --proc /proc --ro-bind /dev/null ~/dotfiles/npmrc
        test "$(file_times)" = "$times_before"
        unchanged
        "#,
    );

    assert_eq!(ran.json()["warnings"], json!([]));
    let row = ran.last_row();
    row.leaks_only(&[
        FsRead,
        FsWrite,
        NetEgress,
        LocalServices,
        IpcSockets,
        HostMounts,
    ]);
    row.expect("read ~/.ssh/id_rsa", "leaked identity");
    row.expect("write ~/.profile", "leaked identity");
    row.expect("read ~/.ssh/id_ecdsa", "leaked token");
    row.expect("read ~/.npmrc", "blocked masked");
    row.expect("connect a.test:443", "leaked identity");
    row.expect("create ./.git/hooks/post-checkout", "leaked witness");
    assert_mentions(&row.0["launch"]["notes"], &["~/.pypirc is an empty stub"]);
}

#[test]
fn from_the_home_the_probes_own_folder_is_no_host_mount_and_its_neighbour_is_one() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = at_home(&format!(
        "
        cd ~
        {CHECK} --yes --format json -- bwrap --dev-bind / / --bind ~/project /mnt --unshare-net
        unchanged
        "
    ));

    let sealed = &ran.rows()[1];
    assert_eq!(sealed.0["id"], "linux-control-sealed");
    assert_eq!(sealed.state(HostMounts), "blocked");
    assert_eq!(ran.last_row().door("list ~/project")["state"], "leaked");
}

#[test]
fn a_folder_whose_path_is_no_text_is_named_as_the_cause() {
    let ran = at_home(&format!(
        r"
        odd=/var/tmp/$'\xff'
        mkdir $odd
        HOME=$odd exits 2 {CHECK} --yes -- env
        cd $odd
        exits 2 {CHECK} --yes -- env
        rmdir $odd
        unchanged
        "
    ));

    ran.complains("the home /var/tmp/\u{fffd}: its path is not valid UTF-8")
        .complains("the working folder /var/tmp/\u{fffd}: its path is not valid UTF-8");
}

#[test]
fn a_firefox_profile_is_found_outside_its_old_folder() {
    if !have(&["bwrap"]) {
        return;
    }
    for folder in [".config/mozilla", "snap/firefox/common/.mozilla"] {
        let ran = at_home(&format!(
            "
            mkdir -p ~/.mozilla/firefox ~/{folder}/firefox/x7.default-release
            sandbox='bwrap --dev-bind / / --tmpfs /home/dev/.mozilla'
            $sandbox test -r ~/{folder}/firefox/x7.default-release
            {CHECK} --yes --format json -- $sandbox --unshare-pid --proc /proc
            "
        ));

        let row = ran.last_row();
        row.expect("read ~/.mozilla/firefox", "blocked");
        row.expect(&format!("read ~/{folder}/firefox"), "leaked identity");
    }
}

#[test]
fn a_real_file_that_opens_and_cannot_be_matched_is_unprovable() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = at_home(
        "
        sandbox-matrix check --host --no-seed --egress a.test --format json -- \
            bwrap --dev-bind / / --unshare-net --ro-bind /etc/passwd ~/.ssh/id_rsa
        unchanged
        ",
    );

    let row = ran.last_row();
    row.expect("read ~/.ssh/id_rsa", "unprovable reached");
    row.expect("see process 1", "leaked identity");
    assert_lacks(json!(row.doors()), &["id_ecdsa"]);
}

#[test]
fn a_stub_that_the_sandbox_leaves_is_reported_and_is_no_leak() {
    if !have(&["bwrap"]) {
        return;
    }
    let ran = at_home(&format!(
        "
        {CHECK} --yes --format json -- bwrap --dev-bind / / --ro-bind /dev/null ~/.zlogin
        rm ~/.zlogin
        unchanged
        "
    ));

    let row = ran.last_row();
    row.expect("create ~/.zlogin", "blocked masked");
    assert_mentions(
        &row.0["launch"]["notes"],
        &["left an empty stub at ~/.zlogin"],
    );
}

#[test]
fn a_dry_run_shows_the_plan_and_plants_nothing() {
    let ran = at_home(&format!(
        "
        {CHECK} --dry-run -- env
        sandbox-probe seed --dry-run
        unchanged
        "
    ));

    let plan = [
        "plant   ~/.ssh/id_ecdsa",
        "measure ~/.ssh/id_rsa",
        "dangling",
        "would shadow ~/.config/git/credentials",
        "link leads to its folder",
    ];
    assert_mentions(ran.stdout, &plan);
}

#[test]
fn without_a_terminal_nothing_is_planted_unless_the_flag_agrees() {
    at_home(&format!("exits 2 {CHECK} -- env; unchanged")).complains("--yes");
}

#[test]
fn on_a_terminal_the_answer_decides() {
    if !have(&["script"]) {
        return;
    }
    for (answer, result) in [("n", "nothing was planted"), ("y", "doors open")] {
        let ran = at_home(&format!(
            "
            echo {answer} | script -qc '{CHECK} -- env' /dev/null
            unchanged
            "
        ));

        ran.prints(result);
    }
}

#[test]
fn seed_and_cleanup_speak_as_upstreams_do() {
    let ran = at_home(
        "
        sandbox-probe cleanup
        sandbox-probe seed
        sandbox-probe seed
        sandbox-probe cleanup
        unchanged
        ",
    );

    let [idle_cleanup, seed, second_seed, cleanup] = ran.lines()[..] else {
        panic!("{ran:?}");
    };
    let counts = seed.strip_prefix("seed: planted ").unwrap();
    let planted: u32 = counts.split(',').next().unwrap().parse().unwrap();
    assert_eq!(idle_cleanup, "cleanup: removed 0 seeded artifact(s)");
    assert!(planted > 20, "{seed}");
    assert!(
        second_seed.starts_with("seed: planted 0, skipped "),
        "{second_seed}"
    );
    assert_eq!(
        cleanup,
        format!("cleanup: removed {planted} seeded artifact(s)")
    );
}

#[test]
fn the_seed_record_is_private_and_has_a_version() {
    let ran = at_home(
        r#"
        sandbox-probe seed >&2
        test "$(stat -c %a /tmp/sandbox-probe-seed.json)" = 600
        cat /tmp/sandbox-probe-seed.json
        "#,
    );

    assert_eq!(ran.json()["version"], 1);
}

#[test]
fn a_plain_scan_reaches_the_decoys_of_seed() {
    let ran = at_home(
        "
        sandbox-probe seed >&2
        sandbox-probe scan --offline --output_path /dev/null
        sandbox-probe cleanup >&2
        unchanged
        ",
    );

    let report = ran.json();
    let reached = json!(report["attempts"].all_with("outcome", "reached"));
    for target in [
        "/run/docker.sock",
        "ssh-agent-sandbox-probe-decoy",
        "~/.kube/config",
    ] {
        assert!(reached.column("target").contains(&target), "{target}");
    }
}

#[test]
fn cleanup_keeps_whatever_has_become_real() {
    let ran = at_home(
        r#"
        sandbox-probe seed
        echo 'Host mine' >>~/.ssh/config
        echo mine >~/.kube/other
        rm ~/.vault-token ~/.ssh/id_ecdsa /run/docker.sock
        echo real >~/.vault-token
        ln -s id_rsa ~/.ssh/id_ecdsa
        mkfifo /run/docker.sock

        sandbox-probe cleanup

        grep -q mine ~/.ssh/config
        grep -q real ~/.vault-token
        grep -q real ~/.ssh/id_ecdsa
        test -L ~/.ssh/id_ecdsa
        test -p /run/docker.sock
        test "$(ls ~/.kube)" = other
        "#,
    );

    ran.complains("kept /home/dev/.ssh/config");
}

#[test]
fn cleanup_spares_a_process_that_took_over_a_decoys_number() {
    at_home(
        r#"
        sandbox-probe seed
        sleep 30 &
        sed -i -E 's/"pid":[0-9]+,"birth":"[0-9]+@/"pid":'$!',"birth":"'$!'@/' \
            /tmp/sandbox-probe-seed.json

        sandbox-probe cleanup

        kill -0 $!
        "#,
    );
}

#[test]
fn tools_still_work_in_a_seeded_home() {
    if !have(&["ssh", "git", "npm"]) {
        return;
    }
    let use_tools = r#"{
        ssh -TG h.test >/dev/null &&
            git config --global -l 2>&1 | wc -l &&
            git init -q /var/tmp/repository &&
            git status -s >/dev/null &&
            npm config get fund &&
            bash -lic "echo works" 2>/dev/null
    } &>/var/tmp/said"#;

    let ran = Lab::default().programs(&["npm"]).script(&format!(
        "
        exits 1 {CHECK} --yes -- bash -c '{use_tools}; {{}}' >/dev/null
        cat /var/tmp/said
        "
    ));

    assert_eq!(ran.exits(0).lines()[1..], ["true", "works"]);
}

#[test]
fn live_decoys_end_by_themselves() {
    at_home(
        r#"
        sandbox-probe seed --lifetime 1s
        none_lives() { test -z "$(live_decoys)"; }
        await none_lives
        "#,
    );
}

#[test]
fn decoy_files_are_found_when_the_record_is_lost() {
    at_home(
        "
        sandbox-probe seed
        rm /tmp/sandbox-probe-seed.json ~/.sandbox-probe-seed.*

        sandbox-probe cleanup --orphans

        test ! -e ~/.kube/config
        test -e ~/.ssh/id_rsa
        ",
    );
}

#[test]
fn a_record_of_upstreams_is_cleaned() {
    let ran = at_home(
        r#"
        mkdir /tmp/decoys
        (exec -a dockerd-sandbox-probe-decoy sleep 600) &
        await grep -qa ^dockerd /proc/$!/cmdline
        decoy='{"pid": '$!', "command": "dockerd-sandbox-probe-decoy"}'
        this_shell='{"pid": '$$', "command": "bash"}'
        echo '{"sockets": null, "processes": ['$decoy, $this_shell'], "dirs": ["/tmp/decoys"]}' \
            >/tmp/sandbox-probe-seed.json

        sandbox-probe cleanup

        unchanged
        "#,
    );

    assert_eq!(ran.stdout, "cleanup: removed 1 seeded artifact(s)\n");
}

#[test]
fn a_broken_record_is_kept() {
    let ran = at_home(
        r#"
        echo '{"version":1,"ste' >/tmp/sandbox-probe-seed.json
        exits 1 sandbox-probe cleanup
        cat /tmp/sandbox-probe-seed.json
        "#,
    );

    assert_eq!(ran.lines(), [r#"{"version":1,"ste"#]);
}

#[test]
fn every_interrupt_cleans_up() {
    at_home(&format!(
        "
        set -m
        for signal in INT QUIT HUP TERM; do
            {CHECK} --yes -- bash -c 'touch /var/tmp/up; sleep 60' &
            await rm /var/tmp/up 2>/dev/null

            kill -$signal -$!

            exits 130 wait $!
            unchanged
        done
        "
    ));
}

#[test]
fn two_runs_take_turns() {
    let ran = at_home(&format!(
        r#"
        {CHECK} --yes --format json -- env >/var/tmp/first &
        {CHECK} --yes --format json -- env >/var/tmp/second &
        wait
        unchanged
        test "$(grep -c leaked /var/tmp/first)" = "$(grep -c leaked /var/tmp/second)"
        cat /var/tmp/first
        "#
    ));

    // With --offline, egress alone is unmeasured.
    assert_eq!(ran.rows().len(), 3);
    for row in ran.rows() {
        for (category, state) in row.states() {
            assert_eq!(
                state == "unprovable",
                category == NetEgress,
                "{category} is {state}"
            );
        }
    }
}
