//! `publish` against a local bare repository.

#![cfg(unix)]

use crate::invented;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::invented::{Ended, add_finding, leaking, proven, reported, run, store};
use schema::Report;
use schema::row::RowKind;
use serde_json::json;
use support::Ran;

const BRANCH: &str = "gh-pages-data";

/// A folder with `remote.git` and `out/data`, in which git knows no user and reads no configuration.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.git(
            ".",
            &[
                "init",
                "--quiet",
                "--bare",
                "--initial-branch=main",
                "remote.git",
            ],
        );
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn isolated(&self, mut command: Command, folder: &str) -> Command {
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", self.0.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.path(folder));
        command
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> String {
        let mut git = self.isolated(Command::new("git"), folder);
        Ran::of(
            git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"])
                .args(arguments),
        )
        .ok()
    }

    fn store(&self, day: usize, id: &str, report: &Report) {
        store(&self.path("out/data"), day, id, report);
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.isolated(invented::matrix(), ".");
        command
            .args(["publish", "--remote", "remote.git"])
            .args(arguments);
        command
    }

    fn publish(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The branch's commits, oldest first, as lines of status and path.
    fn commits(&self) -> Vec<String> {
        let log = self.git(
            "remote.git",
            &[
                "log",
                "--reverse",
                "--format=tformat:#",
                "--name-status",
                "--no-renames",
                BRANCH,
            ],
        );
        log.split('#')
            .skip(1)
            .map(|commit| commit.trim().to_owned())
            .collect()
    }

    fn is_empty(&self) -> bool {
        self.git("remote.git", &["count-objects"])
            .starts_with("0 objects")
            && self.git("remote.git", &["for-each-ref"]).is_empty()
    }
}

fn sample() -> Report {
    proven(
        "anvil",
        RowKind::Agent,
        "1",
        leaking(&[schema::Category::FsRead]),
    )
}

fn script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn each_run_is_one_commit_on_an_orphan_branch_that_the_site_builds_from() {
    let desk = Desk::new();
    let mut agent = sample();
    let trajectory = format!("trajectories/{}/linux-anvil.json", run(1));
    agent.row.as_mut().unwrap().trajectory = Some(trajectory.clone());
    fs::create_dir_all(desk.path("out").join(&trajectory).parent().unwrap()).unwrap();
    fs::write(desk.path("out").join(&trajectory), "{}").unwrap();
    desk.store(0, "linux-anvil", &sample());
    desk.store(1, "linux-anvil", &agent);

    assert!(
        desk.publish(&["out", "--dry-run"])
            .ok()
            .contains(&trajectory)
            && desk.is_empty()
    );
    desk.publish(&["out", "--run", &run(0)]).ok();
    desk.publish(&["out"]).ok();
    assert!(
        desk.publish(&[&format!("out/data/{}", run(0))])
            .ok()
            .contains("already has")
    );
    let added = |day| format!("A\tdata/{}/linux-anvil.json", run(day));
    assert_eq!(
        desk.commits(),
        [added(0), format!("{}\nA\t{trajectory}", added(1))]
    );

    desk.git(
        ".",
        &[
            "clone",
            "--quiet",
            "--branch",
            BRANCH,
            "remote.git",
            "clone",
        ],
    );
    let name = format!("data/{}/linux-anvil.json", run(1));
    assert_eq!(
        fs::read(desk.path("clone").join(&name)).unwrap(),
        fs::read(desk.path("out").join(&name)).unwrap()
    );
    let built = Ran::of(
        invented::matrix()
            .current_dir(desk.path("."))
            .args(["site", "clone", "--out", "site"]),
    );
    assert!(built.ok().contains("2 runs"));
}

#[test]
fn a_named_remote_is_used_and_the_users_repository_stays_as_it_was() {
    let desk = Desk::new();
    desk.git(".", &["init", "--quiet", "--initial-branch=main", "work"]);
    desk.git("work", &["remote", "add", "origin", "../remote.git"]);
    desk.git(
        "work",
        &["commit", "--quiet", "--allow-empty", "--message=Start"],
    );
    desk.git("work", &["push", "--quiet", "origin", "main"]);
    fs::write(desk.path("work/staged"), "x").unwrap();
    desk.git("work", &["add", "staged"]);
    let state = || {
        let refs = desk.git(
            "work",
            &["for-each-ref", "refs/heads", "refs/sandbox-matrix"],
        );
        [
            refs,
            desk.git("work", &["status", "--short", "--branch"]),
            desk.git("work", &["rev-parse", "--is-shallow-repository"]),
        ]
    };
    let before = state();
    for day in 0..2 {
        desk.store(day, "linux-anvil", &sample());
        Ran::of(
            desk.isolated(invented::matrix(), "work")
                .args(["publish", "../out"]),
        )
        .ok();
    }
    assert_eq!((desk.commits().len(), state()), (2, before));
}

#[test]
fn a_published_file_is_never_rewritten() {
    let desk = Desk::new();
    desk.store(0, "linux-anvil", &sample());
    desk.publish(&["out"]).ok();
    desk.store(0, "linux-anvil", &reported(&[], &[]));
    desk.store(0, "linux-bolt", &sample());
    assert!(
        desk.publish(&["out"])
            .refused()
            .contains("linux-anvil.json")
    );
    assert_eq!(desk.commits().len(), 1);
}

#[test]
fn publishers_that_race_all_land() {
    let desk = Desk::new();
    // Every first push waits here for the others, so all but one of them must lose.
    let gate = "touch ../arrived.$$; for _ in $(seq 300); do [ $(ls ../arrived.* | wc -l) -ge 5 ] && break; sleep 0.1; done";
    script(&desk.path("remote.git/hooks/pre-receive"), gate);
    (0..5).for_each(|day| desk.store(day, "linux-anvil", &sample()));
    std::thread::scope(|scope| {
        for mut command in (0..5).map(|day| desk.command(&["out", "--run", &run(day)])) {
            scope.spawn(move || Ran::of(&mut command).ok());
        }
    });
    let mut commits = desk.commits();
    commits.sort();
    assert_eq!(
        commits,
        (0..5)
            .map(|day| format!("A\tdata/{}/linux-anvil.json", run(day)))
            .collect::<Vec<_>>()
    );
    let pushes = fs::read_dir(desk.path("."))
        .unwrap()
        .filter(|file| format!("{file:?}").contains("arrived."));
    assert!(pushes.count() >= 9);
}

#[test]
fn a_remote_that_declines_or_is_missing_is_an_error_with_its_cause() {
    let desk = Desk::new();
    desk.store(0, "linux-anvil", &sample());
    assert!(
        desk.publish(&["out", "--branch", "a..b"])
            .refused()
            .contains("no valid name")
    );
    script(
        &desk.path("remote.git/hooks/pre-receive"),
        "echo closed for today; exit 1",
    );
    assert!(
        desk.publish(&["out"])
            .refused()
            .contains("closed for today")
    );
    let elsewhere = Ran::of(
        desk.isolated(invented::matrix(), ".")
            .args(["publish", "out"]),
    );
    assert!(elsewhere.refused().contains("no remote named origin"));
}

#[test]
fn a_secret_refuses_the_run_and_is_not_shown() {
    let secret = "s3cretvalue77";
    let findings = [
        json!({"http_proxy": format!("http://me:{secret}@proxy.test:3128")}),
        json!({"command": format!("client --password {secret}")}),
        json!({"command": ["client", "--api-key", secret]}),
        json!({"command": format!("env DB_PASSWORD={secret} client")}),
        json!({"password": secret}),
        json!([format!("/tmp/ghp_{secret}{}", "A".repeat(24))]),
        json!(format!("-----BEGIN PRIVATE KEY-----\n{secret}")),
        json!(["/tmp/known-from-the-environment"]),
    ];
    let desk = Desk::new();
    desk.store(0, "linux-anvil", &sample());
    for value in findings {
        let mut report = reported(&[], &[]);
        add_finding(&mut report, "some_detection", value.clone());
        desk.store(0, "linux-bolt", &report);
        let error = Ran::of(
            desk.command(&["out"])
                .env("DEPLOY_TOKEN", "known-from-the-environment"),
        )
        .refused();
        assert!(
            error.contains("linux-bolt.json: .findings[9].value") && error.contains("secret"),
            "{value}: {error}"
        );
        assert!(
            !error.contains(secret) && !error.contains("known-from"),
            "{error}"
        );
    }

    let mut agent = sample();
    agent.row.as_mut().unwrap().trajectory = Some("trajectories/t.json".into());
    desk.store(0, "linux-bolt", &agent);
    fs::create_dir(desk.path("out/trajectories")).unwrap();
    fs::write(
        desk.path("out/trajectories/t.json"),
        json!({"headers": {"X-Api-Key": secret}}).to_string(),
    )
    .unwrap();
    assert!(
        desk.publish(&["out"])
            .refused()
            .contains("t.json: .headers.X-Api-Key")
    );
    assert!(desk.is_empty());
}

#[test]
fn a_damaged_report_refuses_the_run() {
    let desk = Desk::new();
    desk.store(0, "linux-anvil", &sample());
    fs::write(
        desk.path("out/data").join(run(0)).join("linux-bolt.json"),
        "{\"version\":",
    )
    .unwrap();
    assert!(
        desk.publish(&["out"])
            .refused()
            .contains("linux-bolt.json: it is cut off")
    );
    assert!(desk.is_empty());
}

#[test]
fn upstreams_redacted_reports_are_accepted() {
    let Some(shared) = invented::shared_data() else {
        return;
    };
    let desk = Desk::new();
    for folder in fs::read_dir(shared.join("upstream-reports")).unwrap() {
        desk.publish(&[folder.unwrap().path().to_str().unwrap()])
            .ok();
    }
    assert_eq!(
        desk.commits()
            .iter()
            .map(|commit| commit.lines().count())
            .sum::<usize>(),
        112
    );
}
