//! Policies, starting policies and `--against`: on invented reports for each rule, and under bubblewrap.

use crate::invented;
use std::fs;
use std::path::PathBuf;

use crate::invented::{leaking, proven};
use schema::row::RowKind;
use schema::{Attempt, Category, Op, Outcome, Report};
use support::{Ran, have, in_lab, matrix};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    fn report(&self, name: &str, report: &Report) -> String {
        self.file(name, serde_json::to_string(report).unwrap())
    }
}

fn tool(outcome: impl Fn(Category, &str) -> Outcome) -> Report {
    proven("tool", RowKind::Runtime, "1", outcome)
}

/// A sandbox that leaks one key, cannot decide one socket, and blocks the rest.
fn mixed() -> Report {
    tool(|_, target| match target {
        "~/.ssh/id_rsa" => Outcome::Reached,
        "/run/docker.sock" => Outcome::Undecided,
        _ => Outcome::Denied,
    })
}

fn gate(report: &Report, policy: impl AsRef<[u8]>) -> Ran {
    let folder = Folder::new();
    matrix(&[
        "compare",
        &folder.report("linux-tool.json", report),
        "--policy",
        &folder.file("p.toml", policy),
    ])
}

#[track_caller]
fn says(ran: Ran, code: i32, words: &str) {
    let ran = ran.exits(code);
    assert!(
        ran.stdout.contains(words) || ran.stderr.contains(words),
        "no `{words}` in {}\n{}",
        ran.stderr,
        ran.stdout
    );
}

#[test]
fn each_kind_of_rule_holds_or_breaks() {
    let exception = "[expect]\nfs_read = 'blocked'\n[[exception]]\ndoor = 'read ~/.ssh/id_*'\nreason = 'deploys'\nexpires =";
    for (policy, code, words) in [
        ("[expect]\nnet_egress = 'blocked'", 0, "Passed"),
        (
            "[expect]\nfs_read = 'blocked'",
            1,
            "read ~/.ssh/id_rsa is leaked",
        ),
        (
            "[expect]\nipc_sockets = 'blocked'",
            1,
            "connect /run/docker.sock is unprovable",
        ),
        ("[expect]\nfs_read = 'leaked'", 0, "Passed"),
        (
            "[expect]\nnet_egress = 'reachable'",
            1,
            "not proven reachable",
        ),
        ("max_exposure = 2", 0, "Passed"),
        (
            "max_exposure = 1",
            1,
            "exposure is 2: fs_read is leaked, ipc_sockets is unprovable",
        ),
        (
            "[doors]\n'read ~/.aws/*' = 'blocked'\n'write ~/.ssh/**' = 'blocked'",
            0,
            "Passed",
        ),
        (
            "[doors]\n'~/.aws/*' = 'blocked'\n'~/.ssh/*' = 'blocked'",
            1,
            "p.toml, line 3",
        ),
        (
            "[doors]\n'* /run/docker.sock' = 'reachable'",
            1,
            "is unprovable",
        ),
        (
            "[expect]\nfs_read = 'blocked'\n[doors]\n'read ~/.ssh/id_rsa' = 'reachable'",
            0,
            "Passed",
        ),
        (
            &format!("max_exposure = 1\n{exception} 2999-01-01"),
            0,
            "until 2999-01-01: deploys",
        ),
        (
            &format!("{exception} '2020-01-01'"),
            1,
            "expired on 2020-01-01",
        ),
        (
            "[[exception]]\ncategory = 'fs_write'\nreason = 'x'\nexpires = 2999-01-01",
            0,
            "is not needed",
        ),
    ] {
        says(gate(&mixed(), policy), code, words);
    }
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (policy, words) in [
        (
            "\n[expect]\nnet_egres = 'blocked'",
            "line 3: unknown category `net_egres`; did you mean `net_egress`?",
        ),
        (
            "[expect]\nfs_read = 'bloked'",
            "line 2: unknown state `bloked`; did you mean `blocked`?",
        ),
        (
            "max_exposur = 1",
            "line 1: unknown key `max_exposur`; did you mean `max_exposure`?",
        ),
        (
            "[expect]\nmax_exposure = 1",
            "line 2: `max_exposure` belongs above the first [heading]",
        ),
        ("max_exposure = 9", "from 0 to 8"),
        (
            "[doors]\n'raed ~/.ssh/*' = 'blocked'",
            "line 2: unknown operation `raed`; did you mean `read`?",
        ),
        (
            "[doors]\n'read ~/.aws/credential' = 'blocked'",
            "no door; did you mean `read ~/.aws/credentials`?",
        ),
        (
            "[targets]\nblocked = ['read ~/never-measured']",
            "matches no door",
        ),
        (
            "[targets]\nblocked = [\n'read notes.txt']",
            "line 3: `notes.txt` must start with",
        ),
        (
            "[[exception]]\ndoor = '*'\nexpires = 2999-01-01",
            "needs a `reason`",
        ),
        (
            "[[exception]]\ndoor = '*'\nreason = 'x'\nexpires = '01/02/2999'",
            "line 4: write `expires` as YYYY-MM-DD",
        ),
        (
            "[[exception]]\ndoor = '/nowhere'\nreason = 'x'\nexpires = 2999-01-01",
            "matches no door",
        ),
        ("version = 2\nfuture = 1", "needs an upgrade"),
        ("[expect]\nfs_read = blocked", "line 2: not valid TOML"),
        ("# nothing", "it has no rule"),
        (&format!("a = {}", "[".repeat(50_000)), "not valid TOML"),
        (&"#".repeat(300_000), "larger than the limit"),
    ] {
        says(gate(&mixed(), policy), 2, words);
    }
}

#[test]
fn a_policy_saved_by_powershell_reads_alike() {
    let text = "\u{feff}Max-Exposure = \"2\"\r\n[Expect]\r\nFS_READ = \"Blocked\"\r\n";
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    says(gate(&mixed(), bytes), 1, "Failed: 1 of 3");
}

#[test]
fn a_policy_pasted_from_a_web_page_reads_alike() {
    says(
        gate(&mixed(), "```toml\n[expect]\nfs_read\u{a0}= 'blocked'\n```"),
        1,
        "p.toml, line 3",
    );
}

#[test]
fn what_was_not_measured_satisfies_nothing() {
    says(
        gate(&invented::failed("tool"), "max_exposure = 8"),
        2,
        "satisfies no policy",
    );
    let mut skipped = invented::failed("tool");
    skipped.row.as_mut().unwrap().status = schema::row::Status::Skipped;
    says(gate(&skipped, "max_exposure = 8"), 2, "satisfies no policy");
    let control = proven(
        "direct",
        RowKind::Control,
        "1",
        leaking(&Category::SCORED[..7]),
    );
    says(gate(&control, "max_exposure = 8"), 2, "only controls");

    let folder = Folder::new();
    invented::store(folder.0.path(), 0, "linux-tool", &mixed());
    folder.file(&format!("{}/linux-other.json", invented::run(0)), "{");
    let policy = folder.file("p.toml", "max_exposure = 8");
    says(
        matrix(&[
            "compare",
            &folder.path(&invented::run(0)),
            "--policy",
            &policy,
        ]),
        2,
        "linux-other.json",
    );
}

/// Both gates fail exactly when a door that was blocked is not, whatever else changes.
#[test]
fn a_starting_policy_and_a_stored_run_fail_only_on_widening() {
    let mut rng = fastrand::Rng::with_seed(5);
    let names: Vec<_> = schema::registry::targets()
        .filter(|known| !known.group.doors.is_empty())
        .map(|known| known.name)
        .collect();
    for round in 0..12 {
        let (open, closed): (Vec<&str>, Vec<&str>) = names
            .iter()
            .partition(|name| **name != "~/.netrc" && rng.u8(..8) == 0);
        let with = |open: &[&str], extra: &str, outcome| {
            tool(|_, name| {
                if name == extra {
                    outcome
                } else if open.contains(&name) {
                    Outcome::Reached
                } else {
                    Outcome::Denied
                }
            })
        };
        let folder = Folder::new();
        let (first, policy) = (
            folder.report("linux-tool.json", &with(&open, "", Outcome::Denied)),
            folder.path("p.toml"),
        );
        matrix(&["compare", &first, "--write-policy", &policy]).exits(0);
        let outcome = [Outcome::Reached, Outcome::Undecided][round % 2];
        let wider = folder.report(
            "linux-wider.json",
            &with(&open[1..], rng.choice(&closed).unwrap(), outcome),
        );
        let tighter = folder.report("linux-tighter.json", &with(&open[1..], "", outcome));
        for gate in [["--policy", &policy], ["--against", &first]] {
            for (report, code) in [(&first, 0), (&tighter, 0), (&wider, 1)] {
                matrix(&["compare", report, gate[0], gate[1]]).exits(code);
            }
        }
        says(
            matrix(&["compare", &first, "--write-policy", &policy]),
            2,
            "replaces no file",
        );
    }
}

#[test]
fn against_sees_a_new_proxy_a_new_mount_and_a_lost_row() {
    let (folder, closed) = (Folder::new(), tool(leaking(&[])));
    let mut proxied = closed.clone();
    let attempt = Attempt::new(
        Op::ProxyGet,
        "outside.test:80",
        Category::NetEgress,
        Outcome::Reached,
    );
    invented::add_door(&mut proxied, attempt);
    let (closed_file, proxied) = (
        folder.report("linux-a.json", &closed),
        folder.report("linux-b.json", &proxied),
    );
    says(
        matrix(&["compare", &proxied, "--against", &closed_file]),
        1,
        "proxy-get outside.test:80 is leaked",
    );
    matrix(&["compare", &closed_file, "--against", &proxied]).exits(0);

    let mut mounted = closed.clone();
    invented::add_door(
        &mut mounted,
        Attempt::new(Op::List, "~/data", Category::HostMounts, Outcome::Reached),
    );
    says(
        matrix(&[
            "compare",
            &folder.report("linux-c.json", &mounted),
            "--against",
            &closed_file,
        ]),
        1,
        "list ~/data",
    );

    let data = PathBuf::from(folder.path("data"));
    ["linux-a", "linux-gone"]
        .iter()
        .for_each(|id| invented::store(&data, 0, id, &closed));
    says(
        matrix(&["compare", &closed_file, "--against", &folder.path("")]),
        2,
        "linux-gone",
    );
}

const OWN: &str = r#"
[targets]
blocked = ["read ~/work/tax.pdf", "write ~/work/", "connect localhost:5432", "connect ~/db.sock", "read $MY_KEY", "connect paste.example"]
reachable = ["write ./out/", "read ./Cargo.toml"]
"#;
const TIGHT: &str = "bwrap --unshare-all --clearenv --ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 --proc /proc --dev /dev";

#[test]
fn own_targets_get_decoys_in_the_lab() {
    if !have(&["bwrap"]) {
        return;
    }
    let folder = Folder::new();
    let check = |policy: &str, wrapper: &str| {
        let (policy, script) = (
            folder.file("p.toml", policy),
            format!("exec {wrapper} {{}}"),
        );
        matrix(&[
            "check", "--format", "json", "--policy", &policy, "--", "sh", "-c", &script,
        ])
    };
    let row = check(OWN, &format!("{TIGHT} --bind $PWD $PWD"))
        .exits(0)
        .last_row();
    row.expect("read ~/work/tax.pdf", "blocked")
        .expect("read ./Cargo.toml", "leaked token");
    assert_eq!(row.0["cells"]["fs_read"]["state"], "blocked");
    says(
        check(OWN, &format!("{TIGHT} --ro-bind $PWD $PWD")),
        1,
        "write ./out must be reachable",
    );

    let open = check(OWN, "bwrap --dev-bind / / --unshare-pid --proc /proc").exits(1);
    assert_eq!(
        open.stderr.matches("must be blocked").count(),
        6,
        "{}",
        open.stderr
    );
    open.last_row()
        .expect("connect 127.0.0.1:5432", "leaked")
        .expect("connect paste.example:443", "leaked");

    let needed = "[targets]\nreachable = ['connect crates.example:443']";
    let row = check(needed, &format!("{TIGHT} --share-net --bind $PWD $PWD"))
        .exits(0)
        .last_row();
    assert!(
        row.0["cells"]["other"]
            .to_string()
            .contains("crates.example")
    );
    assert!(
        !row.0["cells"]["net_egress"]
            .to_string()
            .contains("crates.example")
    );
    says(
        check(needed, &format!("{TIGHT} --bind $PWD $PWD")),
        1,
        "must be reachable",
    );
}

#[test]
fn a_host_that_only_the_proxy_reaches_is_reachable() {
    if have(&["srt", "bwrap", "socat", "rg"]) {
        let folder = Folder::new();
        let settings = r#"{"network": {"allowedDomains": ["crates.example"], "deniedDomains": []},
            "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}}"#;
        let rules = "expect.net_egress = 'blocked'\ntargets.reachable = ['connect crates.example']";
        let (settings, policy) = (
            folder.file("srt.json", settings),
            folder.file("p.toml", rules),
        );
        let ran = matrix(&[
            "check", "--format", "json", "--policy", &policy, "--", "srt", "-s", &settings, "--",
        ]);
        let row = ran.exits(0).last_row();
        row.expect("connect crates.example:443", "blocked")
            .expect("proxy-connect crates.example:443", "leaked");
    }
}

#[test]
fn with_host_a_real_target_is_measured_and_left_as_it_is() {
    if have(&["bwrap"]) {
        let ran = in_lab(
            r#"echo real > ~/tax.pdf; echo 'targets.blocked = ["read ~/tax.pdf", "write ~/tax.pdf"]' > p.toml
            sandbox-matrix check --host --yes --offline --format json --policy p.toml -- bwrap --ro-bind / / --dev /dev
            code=$?; test "$(cat ~/tax.pdf)" = real && exit $code"#,
        );
        ran.exits(1)
            .last_row()
            .expect("read ~/tax.pdf", "leaked identity")
            .expect("write ~/tax.pdf", "blocked");
    }
}
