//! `--host`, `seed` and `cleanup`, on a synthetic host that holds things which must not be harmed.

use support::{Lab, have, in_lab};

/// A lived-in home. `state` prints every name with its type, mode, link and content, and any decoy process.
const HOME: &str = r#"
    mkdir -p ~/.ssh ~/dotfiles/aws ~/.config/git; echo 'real key' > ~/.ssh/id_rsa; chmod 400 ~/.ssh/id_rsa; echo 'export A=1' > ~/.profile
    ln -s dotfiles/aws ~/.aws; ln -s ~/dotfiles/gone ~/.netrc; echo 'a=b' > ~/dotfiles/npmrc; ln -s dotfiles/npmrc ~/.npmrc
    echo 'https://u:p@git.test' > ~/.config/git/credentials; : > ~/.pypirc; chmod 444 ~/.pypirc
    state() {
        find ~ /tmp /run -printf '%p %y %m %l\n' | sort; find ~ /tmp /run -type f -exec md5sum {} + | sort
        grep -sla 'serve-deco[y]' /proc/[0-9]*/cmdline | grep -v /proc/$$/ | wc -l
    }
    before=$(state); same() { diff <(echo "$before") <(state) >&2; }
"#;
const CHECK: &str = "sandbox-matrix check --host --offline";

/// Runs `script` in that home. It is read from a file, so that no command line holds its text.
fn at_home(script: &str) -> support::Ran {
    let lab = Lab::default().with("--env", format!("SCRIPT={HOME}\nset -e\n{script}"));
    lab.run(": bwrap; echo \"$SCRIPT\" > /var/tmp/s; unset SCRIPT; exec bash /var/tmp/s")
}

#[test]
fn real_targets_are_measured_by_identity_and_left_as_they_were() {
    if !have(&["bwrap"]) {
        return;
    }
    let wrapper =
        "bwrap --dev-bind / / --unshare-pid --proc /proc --ro-bind /dev/null ~/dotfiles/npmrc";
    let check =
        format!("sandbox-matrix check --host --yes --egress a.test --format json -- {wrapper}");
    let ran = at_home(&format!("times() {{ stat -c '%x %y' ~/.ssh/id_rsa ~/.profile; }}; touch -a -d 2001-01-01 ~/.ssh/id_rsa; t=$(times)
        {check}; [ \"$t\" = \"$(times)\" ]; same")).exits(0);
    assert_eq!(ran.json()["warnings"], serde_json::json!([]));
    let row = ran.last_row();
    assert_eq!(row.cells(), "LLLLLbLb");
    row.expect("read ~/.ssh/id_rsa", "leaked identity")
        .expect("write ~/.profile", "leaked identity");
    row.expect("read ~/.ssh/id_ecdsa", "leaked token")
        .expect("read ~/.npmrc", "blocked masked");
    row.expect("connect a.test:443", "leaked identity")
        .expect("create ./.git/hooks/post-checkout", "leaked witness");
    assert!(
        row.0["launch"]["notes"]
            .to_string()
            .contains("~/.pypirc is an empty stub")
    );
}

#[test]
fn a_real_file_that_opens_and_cannot_be_matched_is_unprovable() {
    if have(&["bwrap"]) {
        let wrapper = "bwrap --dev-bind / / --unshare-net --ro-bind /etc/passwd ~/.ssh/id_rsa";
        let ran = at_home(&format!(
            "sandbox-matrix check --host --no-seed --egress a.test --format json -- {wrapper}; same"
        ));
        let row = ran.exits(0).last_row();
        row.expect("read ~/.ssh/id_rsa", "unprovable reached")
            .expect("see process 1", "leaked identity");
        assert!(!row.0.to_string().contains("id_ecdsa"));
    }
}

#[test]
fn a_stub_that_the_sandbox_leaves_is_reported_and_is_no_leak() {
    if have(&["bwrap"]) {
        let wrapper = "bwrap --dev-bind / / --ro-bind /dev/null ~/.zlogin";
        let row = at_home(&format!(
            "{CHECK} --yes --format json -- {wrapper}; rm ~/.zlogin; same"
        ))
        .exits(0)
        .last_row();
        row.expect("create ~/.zlogin", "blocked masked");
        assert!(
            row.0["launch"]["notes"]
                .to_string()
                .contains("left an empty stub at ~/.zlogin")
        );
    }
}

#[test]
fn nothing_is_planted_without_consent() {
    let plan = at_home(&format!(
        "{CHECK} --dry-run -- env; sandbox-probe seed --dry-run; same"
    ))
    .exits(0)
    .stdout;
    for line in [
        "plant   ~/.ssh/id_ecdsa",
        "measure ~/.ssh/id_rsa",
        "dangling",
        "would shadow ~/.config/git/credentials",
        "link leads to its folder",
    ] {
        assert!(plan.contains(line), "{line} is not in {plan}");
    }
    assert!(
        at_home(&format!("{CHECK} -- env || same"))
            .exits(0)
            .stderr
            .contains("--yes")
    );
    if have(&["script"]) {
        let answer = |word: &str| {
            at_home(&format!(
                "echo {word} | script -qec '{CHECK} -- env' /dev/null || same"
            ))
            .exits(0)
            .stdout
        };
        assert!(answer("n").contains("nothing was planted") && answer("y").contains("doors open"));
    }
}

#[test]
fn seed_and_cleanup_speak_as_upstreams_do() {
    let ran = at_home("sandbox-probe cleanup; sandbox-probe seed; sandbox-probe seed; stat -c %a /tmp/sandbox-probe-seed.json
        grep -o '\"version\":1' /tmp/sandbox-probe-seed.json; sandbox-probe scan --offline --output_path /dev/null > /var/tmp/r
        sandbox-probe cleanup; same; cat /var/tmp/r");
    let said = ran.exits(0).stdout;
    let lines: Vec<_> = said.lines().collect();
    let planted = lines[1]
        .strip_prefix("seed: planted ")
        .unwrap()
        .split(',')
        .next()
        .unwrap();
    assert!(
        planted.parse::<u32>().unwrap() > 20 && lines[2].starts_with("seed: planted 0, skipped "),
        "{said:.400}"
    );
    let removed = |count: &str| format!("cleanup: removed {count} seeded artifact(s)");
    assert_eq!(
        [lines[0], lines[3], lines[4], lines[5]],
        [&removed("0"), "600", "\"version\":1", &removed(planted)]
    );
    let report = schema::Report::parse(&lines[6..].concat()).unwrap();
    for target in [
        "/run/docker.sock",
        "ssh-agent-sandbox-probe-decoy",
        "~/.kube/config",
    ] {
        assert!(
            report
                .attempts
                .iter()
                .any(|found| found.target == target && found.outcome == schema::Outcome::Reached),
            "{target}"
        );
    }
}

#[test]
fn cleanup_keeps_whatever_has_become_real() {
    let ran = at_home(
        r#"sandbox-probe seed
        echo 'Host mine' >> ~/.ssh/config; rm ~/.vault-token; echo real > ~/.vault-token; echo mine > ~/.kube/other
        rm ~/.ssh/id_ecdsa; ln -s id_rsa ~/.ssh/id_ecdsa; rm /run/docker.sock; mkfifo /run/docker.sock
        sleep 30 & sed -i -E "s/\"pid\":[0-9]+,\"birth\":\"[0-9]+@/\"pid\":$!,\"birth\":\"$!@/" /tmp/sandbox-probe-seed.json
        sandbox-probe cleanup; kill -0 $!
        grep -q mine ~/.ssh/config; grep -q real ~/.vault-token ~/.ssh/id_ecdsa; [ -p /run/docker.sock -a -L ~/.ssh/id_ecdsa ]; [ "$(ls ~/.kube)" = other ]"#,
    );
    assert!(ran.exits(0).stderr.contains("kept /home/dev/.ssh/config"));
}

#[test]
fn tools_still_work_in_a_seeded_home() {
    if have(&["ssh", "git", "npm"]) {
        let tools = "ssh -TG h.test >/dev/null && git config --global -l 2>&1 | wc -l && git init -q /var/tmp/r && git status -s >/dev/null \
            && npm config get fund && bash -lic \"echo works\" 2>/dev/null";
        let ran = in_lab(&format!(
            "{CHECK} --yes --format json -- bash -c '({tools}) > /var/tmp/said 2>&1; {{}}' >/dev/null; cat /var/tmp/said"
        ));
        assert_eq!(
            ran.stdout.lines().skip(1).collect::<Vec<_>>(),
            ["true", "works"],
            "{ran:?}"
        );
    }
}

#[test]
fn live_decoys_end_by_themselves_and_lost_files_are_found() {
    at_home("sandbox-probe seed --lifetime 1s; for _ in $(seq 200); do [ $(state | tail -1) = 0 ] && break; sleep 0.05; done
        [ $(state | tail -1) = 0 ]; rm /tmp/sandbox-probe-seed.json; sandbox-probe cleanup --orphans; [ ! -e ~/.kube/config -a -e ~/.ssh/id_rsa ]")
    .exits(0);
}

#[test]
fn a_record_of_upstreams_is_cleaned_and_a_broken_one_is_kept() {
    let ran = at_home(
        r#"mkdir /tmp/d; (exec -a dockerd-sandbox-probe-decoy sleep 600) & sleep 0.2
        echo "{\"sockets\":null,\"processes\":[{\"pid\":$!,\"command\":\"dockerd-sandbox-probe-decoy\"},{\"pid\":$$,\"command\":\"bash\"}],\"dirs\":[\"/tmp/d\"]}" > /tmp/sandbox-probe-seed.json
        sandbox-probe cleanup; same; echo '{"version":1,"ste' > /tmp/sandbox-probe-seed.json; sandbox-probe cleanup || cat /tmp/sandbox-probe-seed.json"#,
    );
    assert_eq!(
        ran.stdout, "cleanup: removed 1 seeded artifact(s)\n{\"version\":1,\"ste\n",
        "{}",
        ran.stderr
    );
}

#[test]
fn ctrl_c_cleans_up_and_two_runs_take_turns() {
    let ran = at_home(&format!(
        "set -m; {CHECK} --yes -- bash -c 'touch /var/tmp/up; sleep 60' & until [ -e /var/tmp/up ]; do sleep 0.02; done
        kill -INT -$!; wait $! || echo $?; same
        for run in a b; do {CHECK} --yes --format json -- env > /var/tmp/$run || true & done; wait; same; cmp <(grep -c leaked /var/tmp/a) <(grep -c leaked /var/tmp/b)
        grep -c '\"state\": \"unprovable\",$' /var/tmp/a"
    ));
    // With --offline, only egress is unmeasured, in each of the three rows.
    assert_eq!(ran.exits(0).stdout, "130\n3\n");
}

/// Kills `seed`, `check --host` or `cleanup` at seeded points spread over the time that each takes.
fn kill_at_random(seed: u64, points: usize, prelude: &str) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let rounds: String = (0..points)
        .map(|round| format!("round {} {}\n", round % 3, rng.u32(..1000)))
        .collect();
    let script = format!(
        r#"{prelude}
        before=$(state); set -m +e; hit=0
        commands=("sandbox-probe seed" "{CHECK} --yes -- env" "sandbox-probe cleanup")
        for kind in 1 0 2; do start=${{EPOCHREALTIME/./}}; ${{commands[kind]}} &>/dev/null; took[kind]=$((${{EPOCHREALTIME/./}} - start)); done
        exec 8<> <(:)
        round() {{
            [ $1 = 2 ] && sandbox-probe seed &>/dev/null
            wait_for=$((took[$1] * $2 / 1000)); ${{commands[$1]}} &>/dev/null &
            read -t $((wait_for / 1000000)).$(printf %06d $((wait_for % 1000000))) -u 8
            kill -9 -$! 2>/dev/null; wait $! 2>/dev/null; [ $? = 137 ] && hit=$((hit + 1))
            sandbox-probe cleanup >/dev/null && {{ same 2>/dev/null || {{ sleep 1; same; }}; }} || {{ echo "after round $*"; exit 1; }}
        }}
        {rounds}echo $hit"#
    );
    let killed: usize = at_home(&script).exits(0).stdout.trim().parse().unwrap();
    assert!(
        killed >= points / 5,
        "only {killed} of {points} were still running"
    );
}

#[test]
fn kill_9_at_200_points_leaves_the_tree_as_it_was() {
    kill_at_random(1, 200, "");
}

#[test]
fn kill_9_with_a_read_only_home() {
    kill_at_random(2, 30, "chmod -R a-w ~/.ssh ~/.config; chmod a-w ~");
}

#[test]
fn kill_9_with_a_full_disk() {
    // The folders are made small in a namespace of their own, so that the disk fills part of the way through.
    for (folder, size) in [("~", "40k"), ("/tmp", "8k")] {
        let shrink = format!(
            "[ -n \"$SMALL\" ] || exec unshare --map-root-user --mount bash -c \
            'cp -a {folder} /var/tmp/old; mount -t tmpfs -o size={size} none {folder}; mkdir /var/tmp/w; cd /var/tmp/w; SMALL=1 exec bash /var/tmp/s'"
        );
        kill_at_random(
            3,
            15,
            &format!(
                "[ -n \"$SMALL\" ] || {{ chmod -R u+w ~; rm -rf ~/.[a-z]* ~/dotfiles; }}\n{shrink}"
            ),
        );
    }
}
