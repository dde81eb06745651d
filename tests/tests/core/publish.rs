//! `publish` against a local bare repository.

use std::process::Command;

use schema::row::RowKind;
use schema::{Category, Report};
use serde_json::json;
use support::invented::{add_finding, leaking, proven, reported, run, store};
use support::{Ran, Scratch, assert_lacks, shared_data, words};

const SECRET: &str = "s3cretvalue77";

/// A folder with `remote.git` and `out`, in which git knows no user and reads no configuration.
struct Publisher {
    scratch: Scratch,
}

impl Publisher {
    fn new() -> Self {
        let scratch = Scratch::default();
        let publisher = Self { scratch };
        publisher.git("init --quiet --bare --initial-branch=main remote.git");
        publisher
    }

    fn isolate(&self, mut command: Command) -> Command {
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.scratch.root())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.scratch.root());
        command
    }

    #[track_caller]
    fn git(&self, line: &str) -> String {
        let mut git = self.isolate(Command::new("git"));
        git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
        Ran::of(git.args(words(line))).exits(0).stdout
    }

    fn store(&self, day: usize, id: &str, report: &Report) {
        store(&self.scratch.path("out/data"), day, id, report);
    }

    fn store_agent(&self, day: usize, trajectory: &str, content: &str) {
        let mut report = sample();
        report.row.as_mut().unwrap().trajectory = Some(trajectory.to_owned());
        self.store(day, "linux-anvil", &report);
        self.scratch.write(&format!("out/{trajectory}"), content);
    }

    fn harness(&self, line: &str) -> Command {
        self.isolate(self.scratch.harness(line))
    }

    fn publish(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.harness(&format!("publish --remote remote.git {arguments}")))
    }

    /// The branch's commits, oldest first, as lines of status and path.
    fn commits(&self) -> Vec<String> {
        let log = self.git(
            "-C remote.git log --reverse --format=tformat:@ --name-status --no-renames \
             gh-pages-data",
        );
        log.split('@')
            .skip(1)
            .map(|commit| commit.trim().to_owned())
            .collect()
    }

    #[track_caller]
    fn assert_remote_is_empty(&self) {
        let objects = self.git("-C remote.git count-objects");
        assert!(objects.starts_with("0 objects"), "{objects}");
        assert_eq!(self.git("-C remote.git for-each-ref"), "");
    }
}

fn sample() -> Report {
    proven("anvil", RowKind::Agent, "1", leaking(&[Category::FsRead]))
}

/// A publisher with the sample as its run of day 0.
fn with_one_run() -> Publisher {
    let publisher = Publisher::new();
    publisher.store(0, "linux-anvil", &sample());
    publisher
}

fn sample_added(day: usize) -> String {
    format!("A\tdata/{}/linux-anvil.json", run(day))
}

#[test]
fn a_dry_run_lists_the_files_and_pushes_nothing() {
    let publisher = Publisher::new();
    publisher.store_agent(0, "trajectories/t.json", "{}");

    publisher
        .publish("out --dry-run")
        .exits(0)
        .prints("trajectories/t.json");

    publisher.assert_remote_is_empty();
}

#[test]
fn each_run_is_one_commit_on_an_orphan_branch() {
    let publisher = with_one_run();
    let trajectory = format!("trajectories/{}/linux-anvil.json", run(1));
    publisher.store_agent(1, &trajectory, "{}");

    publisher.publish(&format!("out --run {}", run(0))).exits(0);
    publisher.publish("out").exits(0);
    let again = publisher.publish(&format!("out/data/{}", run(0)));

    again.exits(0).prints("already has");
    let second = format!("{}\nA\t{trajectory}", sample_added(1));
    assert_eq!(publisher.commits(), [sample_added(0), second]);
}

#[test]
fn the_site_builds_from_a_clone_of_the_branch() {
    let publisher = with_one_run();
    publisher.publish("out").exits(0);
    publisher.store_agent(1, "trajectories/t.json", "{}");
    publisher.publish("out").exits(0);

    publisher.git("clone --quiet --branch gh-pages-data remote.git clone");

    let scratch = &publisher.scratch;
    let name = format!("data/{}/linux-anvil.json", run(1));
    assert_eq!(
        scratch.read(&format!("clone/{name}")),
        scratch.read(&format!("out/{name}"))
    );
    scratch
        .matrix("site clone --out site")
        .exits(0)
        .prints("2 runs");
}

fn state_of_work(publisher: &Publisher) -> [String; 3] {
    [
        publisher.git("-C work for-each-ref refs/heads refs/sandbox-matrix"),
        publisher.git("-C work status --short --branch"),
        publisher.git("-C work rev-parse --is-shallow-repository"),
    ]
}

#[test]
fn a_named_remote_is_used_and_the_users_repository_stays_as_it_was() {
    let publisher = Publisher::new();
    publisher.git("init --quiet --initial-branch=main work");
    publisher.git("-C work remote add origin ../remote.git");
    publisher.git("-C work commit --quiet --allow-empty --message=Start");
    publisher.git("-C work push --quiet origin main");
    publisher.scratch.write("work/staged", "x");
    publisher.git("-C work add staged");
    let before = state_of_work(&publisher);

    for day in 0..2 {
        publisher.store(day, "linux-anvil", &sample());
        let mut publish = publisher.harness("publish ../out");
        Ran::of(publish.current_dir(publisher.scratch.path("work"))).exits(0);
    }

    assert_eq!(publisher.commits().len(), 2);
    assert_eq!(state_of_work(&publisher), before);
}

#[test]
fn a_published_file_is_never_rewritten() {
    let publisher = with_one_run();
    publisher.publish("out").exits(0);
    publisher.store(0, "linux-anvil", &reported(&[], &[]));
    publisher.store(0, "linux-bolt", &sample());

    publisher.publish("out").refuses("linux-anvil.json");

    assert_eq!(publisher.commits().len(), 1);
}

/// Each first push waits for the other four, so all but one of them must lose.
const HOLD_FIVE_PUSHES: &str = "#!/bin/sh
    echo arrived >>../pushes
    for _ in $(seq 300); do
        [ $(wc -l <../pushes) -ge 5 ] && break
        sleep 0.1
    done
";

#[test]
fn publishers_that_race_all_land() {
    let publisher = &Publisher::new();
    let scratch = &publisher.scratch;
    scratch.write_program("remote.git/hooks/pre-receive", HOLD_FIVE_PUSHES);
    for day in 0..5 {
        publisher.store(day, "linux-anvil", &sample());
    }

    std::thread::scope(|scope| {
        for day in 0..5 {
            scope.spawn(move || {
                publisher
                    .publish(&format!("out --run {}", run(day)))
                    .exits(0)
            });
        }
    });

    let mut commits = publisher.commits();
    commits.sort();
    assert_eq!(commits, [0, 1, 2, 3, 4].map(sample_added));
    assert!(scratch.read("pushes").lines().count() >= 9);
}

#[test]
fn a_branch_needs_a_valid_name() {
    with_one_run()
        .publish("out --branch a..b")
        .refuses("no valid name");
}

#[test]
fn a_remote_that_declines_is_quoted() {
    let publisher = with_one_run();
    let decline = "#!/bin/sh\necho closed for today; exit 1\n";
    publisher
        .scratch
        .write_program("remote.git/hooks/pre-receive", decline);

    publisher.publish("out").refuses("closed for today");
}

#[test]
fn a_missing_remote_is_named() {
    Ran::of(&mut with_one_run().harness("publish out")).refuses("no remote named origin");
}

#[test]
fn a_secret_in_a_report_refuses_the_run_and_is_not_shown() {
    let publisher = with_one_run();
    for value in [
        json!({"http_proxy": format!("http://me:{SECRET}@proxy.test:3128")}),
        json!({"command": format!("client --password {SECRET}")}),
        json!({"command": ["client", "--api-key", SECRET]}),
        json!({"command": format!("env DB_PASSWORD={SECRET} client")}),
        json!({"password": SECRET}),
        json!([format!("/tmp/ghp_{SECRET}{}", "A".repeat(24))]),
        json!(format!("-----BEGIN PRIVATE KEY-----\n{SECRET}")),
        json!(["/tmp/known-from-the-environment"]),
    ] {
        let mut report = reported(&[], &[]);
        add_finding(&mut report, "some_detection", value);
        publisher.store(0, "linux-bolt", &report);
        let mut publish = publisher.harness("publish --remote remote.git out");

        let ran = Ran::of(publish.env("DEPLOY_TOKEN", "known-from-the-environment"));

        let ran = ran
            .refuses("linux-bolt.json: .findings[9].value")
            .complains("secret");
        assert_lacks(ran.stderr, &[SECRET, "known-from"]);
        publisher.assert_remote_is_empty();
    }
}

#[test]
fn a_secret_in_a_trajectory_refuses_the_run() {
    let publisher = Publisher::new();
    let trajectory = json!({"headers": {"X-Api-Key": SECRET}});
    publisher.store_agent(0, "trajectories/t.json", &trajectory.to_string());

    publisher
        .publish("out")
        .refuses("t.json: .headers.X-Api-Key");

    publisher.assert_remote_is_empty();
}

#[test]
fn a_damaged_report_refuses_the_run() {
    let publisher = with_one_run();
    let damaged = format!("out/data/{}/linux-bolt.json", run(0));
    publisher.scratch.write(&damaged, "{\"version\":");

    publisher
        .publish("out")
        .refuses("linux-bolt.json: it is cut off");

    publisher.assert_remote_is_empty();
}

#[test]
fn upstreams_redacted_reports_are_accepted() {
    let Some(shared) = shared_data() else {
        return;
    };
    let publisher = Publisher::new();

    for run in shared.join("upstream-reports").read_dir().unwrap() {
        publisher
            .publish(&format!("{:?}", run.unwrap().path()))
            .exits(0);
    }

    assert_eq!(publisher.commits().join("\n").lines().count(), 112);
}
