//! After a `kill -9` at any point of seeding, scanning or cleaning up, the next run mends the tree.

use support::{Lab, have};

use crate::real_host::{CHECK, home};

/// Kills `seed`, `check --host` and `cleanup` in turns, at random points of the time each takes.
fn kill_at_random(seed: u64, points: usize, set_up: &str) {
    kill_in_turns(home(), &["seed", "check", "cleanup"], seed, points, set_up);
}

fn kill_in_turns(lab: Lab, commands: &[&str], seed: u64, points: usize, set_up: &str) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut script = format!("{set_up}\nbegin_rounds\n");
    for command in commands.iter().cycle().take(points) {
        script += &format!("round {command} {}\n", random.u32(..1000));
    }
    script += "echo $killed";

    let ran = lab.set_up("kill-rounds.sh").script(&script).exits(0);

    let killed: usize = ran.stdout.trim().parse().unwrap();
    assert!(
        killed >= points / 5,
        "only {killed} of {points} were still running"
    );
}

#[test]
fn kill_9_leaves_the_tree_as_it_was() {
    kill_at_random(4, 21, "");
}

#[test]
#[ignore = "slow; scripts/test --all runs it"]
fn kill_9_at_200_more_points_leaves_the_tree_as_it_was() {
    kill_at_random(1, 200, "");
}

#[test]
fn kill_9_with_a_read_only_home() {
    kill_at_random(2, 30, "chmod -R a-w ~/.ssh ~/.config; chmod a-w ~");
}

#[test]
fn kill_9_with_a_home_that_fills_up() {
    kill_at_random(3, 15, "on_small_disk ~ 40k");
}

#[test]
fn kill_9_with_a_temporary_folder_that_fills_up() {
    kill_at_random(3, 15, "on_small_disk /tmp 8k");
}

/// Kills all of `check --host` at random points, and once just as the scan has written.
fn kill_with_a_persistent_home(sandbox: &str, seed: u64) {
    if !have(&["bwrap"]) {
        return;
    }
    let set_up = format!("commands[check]='{CHECK} --yes -- {sandbox}'; kill_after_scan {sandbox}");
    kill_in_turns(
        home().set_up("other-homes.sh"),
        &["check"],
        seed,
        10,
        &set_up,
    );
}

#[test]
fn kill_9_with_a_sandbox_that_has_its_own_home() {
    kill_with_a_persistent_home("own-home", 5);
}

#[test]
fn kill_9_with_such_a_sandbox_that_cannot_write_the_project() {
    kill_with_a_persistent_home("own-home-and-read-only-project", 6);
}

#[test]
fn kill_9_with_a_sandbox_whose_home_is_an_overlay() {
    kill_with_a_persistent_home("overlaid-home-and-real-project", 7);
}
