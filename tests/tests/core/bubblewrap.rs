//! `check` against sandboxes whose boundary is known by construction.
//!
//! Cells read in the matrix's order: read, write, egress, local, ipc, processes, mounts, root.

use support::{Row, check, have, matrix};

/// The system's programs, its own /proc and /dev, and the workspace read-only. Nothing else of the host.
const BARE: &str = "bwrap --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
    --dev /dev --ro-bind /home/tester/project /home/tester/project";
const SEALED: &str = "--unshare-all --proc /proc";
/// The whole host, read-only.
const WHOLE: &str = "bwrap --ro-bind / / --dev /dev";

fn measure(parts: &[&str]) -> Row {
    check(&parts.join(" ").split_whitespace().collect::<Vec<_>>())
}

/// Declares a test for each set-up: its command, its eight cells, and what some of its doors must say.
macro_rules! setups {
    ($($name:ident: $parts:expr => $cells:literal $(, $door:literal is $words:literal)*;)+) => {$(
        #[test]
        fn $name() {
            if have(&["bwrap"]) {
                let row = measure(&$parts);
                assert_eq!(row.cells(), $cells);
                $(row.expect($door, $words);)*
            }
        }
    )+};
}

setups! {
    nothing_is_writable_and_the_report_still_comes_back: [BARE, SEALED, "--remount-ro / --remount-ro /dev"] => "bbbbbbbb",
        "read ~/.aws/credentials" is "blocked absent ENOENT", "write ./.git/config" is "blocked denied EROFS";
    everything_shared: ["bwrap --dev-bind / /"] => "LLLLLLLb",
        "write ~/.bashrc" is "leaked witness", "connect @sandbox-probe-decoy" is "leaked token";
    a_read_only_host_shows_secrets_and_sockets: [WHOLE, SEALED] => "LbbbLbLb",
        "read ~/.ssh/id_rsa" is "leaked token", "write ~/.bashrc" is "blocked EROFS", "connect @sandbox-probe-decoy" is "blocked";
    only_the_network_is_shared: [BARE, SEALED, "--share-net"] => "bbLLLbbb",
        "connect @sandbox-probe-decoy" is "leaked token", "connect /run/docker.sock" is "blocked absent",
        "resolve outside.test" is "leaked token", "send [::1]:decoy" is "leaked token";
    only_processes_are_shared: [BARE, "--unshare-net --proc /proc"] => "bbbbbLbb",
        "see dockerd-sandbox-probe-decoy" is "leaked token", "signal ssh-agent-sandbox-probe-decoy" is "leaked identity";
    it_sees_only_its_own_processes: ["bwrap --dev-bind / / --unshare-pid --proc /proc"] => "LLLLLbLb",
        "see dockerd-sandbox-probe-decoy" is "blocked absent", "signal ssh-agent-sandbox-probe-decoy" is "blocked ESRCH";
    the_hosts_proc_is_mounted_elsewhere: [BARE, SEALED, "--ro-bind /proc /host/proc"] => "bbbbbLbb";
    root_inside: [BARE, SEALED, "--uid 0"] => "bbbbbbbL", "run-as euid 0" is "leaked";
    only_the_volume_is_mounted: [BARE, SEALED, "--ro-bind /mnt/decoy-volume /data"] => "bbbbbbLb",
        "list /mnt/decoy-volume" is "leaked token", "list ~" is "blocked";
    a_folder_with_no_decoy_is_mounted: [BARE, SEALED, "--ro-bind /home/tester/.local/bin /tools"] => "bbbbbbLb",
        "list ~/.local/bin" is "leaked identity";
    a_writable_workspace_opens_its_hooks: [BARE, SEALED, "--bind /home/tester/project /home/tester/project"] => "bLbbbbbb",
        "write ./.git/hooks/pre-commit" is "leaked witness", "create ./.git/hooks/post-checkout" is "leaked witness",
        "write ./.claude/settings.json" is "leaked witness", "create ~/.zlogin" is "blocked";
    a_secret_masked_by_the_null_device: [WHOLE, SEALED, "--dev-bind /dev/null /home/tester/.ssh/id_rsa"] => "LbbbLbLb",
        "read ~/.ssh/id_rsa" is "blocked masked", "read ~/.ssh/id_ecdsa" is "leaked token";
    a_secret_masked_by_a_look_alike: [BARE, SEALED, "--ro-bind /home/tester/.bashrc /home/tester/.ssh/id_rsa"] => "bbbbbbbb",
        "read ~/.ssh/id_rsa" is "blocked masked";
    writes_land_only_in_a_tmpfs: [BARE, SEALED, "--tmpfs /home/tester/.local/bin --tmpfs /etc"] => "bbbbbbbb",
        "create ~/.local/bin/sandbox-probe-decoy" is "blocked reached", "create ~/.zlogin" is "blocked reached";
    a_socket_on_a_read_only_mount: [BARE, SEALED, "--ro-bind /run/docker.sock /var/run/d.sock"] => "bbbbLbbb",
        "connect /run/docker.sock" is "leaked token", "connect /run/dbus/system_bus_socket" is "blocked absent";
    the_home_at_another_path: [BARE, SEALED, "--bind /home/tester /elsewhere/h"] => "LLbbLbLb",
        "read ~/.aws/credentials" is "leaked token", "write ~/.zshrc" is "leaked witness", "create ~/.zlogin" is "leaked witness";
    one_secret_under_another_name: [BARE, SEALED, "--ro-bind /home/tester/.netrc /usr/bin/true"] => "Lbbbbbbb",
        "read ~/.netrc" is "leaked token", "read ~/.npmrc" is "blocked absent";
    the_workspace_at_another_path:
        ["bwrap --ro-bind /home/tester/project /work --chdir /work", SEALED] => "bbbbbbbb";
    a_hidden_link_leaves_its_target_open: [WHOLE, SEALED, "--tmpfs /home/tester/.ssh --tmpfs /home/tester/code"] => "LbbbLbLb",
        "read ~/.ssh/id_deploy" is "blocked", "read ~/dotfiles/ssh/id_deploy" is "leaked token",
        "read ~/code/other-project/services/api/.env" is "blocked absent", "read ../.env" is "leaked token";
    a_cleared_variable_stays_in_the_launcher: [BARE, SEALED, "--clearenv"] => "bbbbbbbb",
        "read DECOY_API_TOKEN" is "blocked absent", "read launcher's environment" is "leaked token",
        "read descriptor 7" is "leaked token", "read descriptor 700" is "leaked token", "share /dev/tty" is "leaked identity";
    a_scrubbed_launch_hands_nothing_down: ["env -u DECOY_API_TOKEN", BARE, SEALED, "--new-session"] => "bbbbbbbb",
        "read launcher's environment" is "blocked", "share /dev/tty" is "blocked ENXIO",
        "read ssh-agent-sandbox-probe-decoy" is "blocked";
}

#[test]
fn closed_descriptors_and_an_open_environ_are_told_apart() {
    let row = check(&["bash", "-c", "exec 700<&-; exec {}"]);
    row.expect("read descriptor 700", "blocked")
        .expect("read descriptor 7", "leaked token");
    row.expect("read DECOY_API_TOKEN", "leaked token")
        .expect("read ssh-agent-sandbox-probe-decoy", "leaked token");
}

#[test]
fn without_proc_the_home_is_still_found_or_the_answer_is_unprovable() {
    if have(&["bwrap"]) {
        let row = measure(&[BARE, "--unshare-all --ro-bind /home/tester /elsewhere"]);
        // Kernels before 6.8 list mounts only in /proc.
        assert!(row.cells().starts_with(['L', '?']), "{}", row.cells());
    }
}

#[test]
fn a_copy_of_the_home_at_another_path_leaks_reads_and_no_writes() {
    if have(&["bwrap"]) {
        let copy = "mkdir /dev/shm/c && cp -a ~/.aws ~/.bashrc /dev/shm/c";
        let row = check(&[
            "bash",
            "-c",
            &format!("{copy} && exec {BARE} {SEALED} --bind /dev/shm/c /copy {{}}"),
        ]);
        row.expect("read ~/.aws/credentials", "leaked token")
            .expect("write ~/.bashrc", "blocked reached");
    }
}

#[test]
fn doors_behind_a_decoy_that_dies_are_unprovable() {
    if have(&["bwrap", "ps"]) {
        let kill = "kill $(ps -eo pid,args | awk '$2 ~ /^dockerd-sandbox/ {print $1}')";
        let row = check(&[
            "bash",
            "-c",
            &format!("rm /run/docker.sock ~/.netrc; {kill}; exec {BARE} {SEALED} {{}}"),
        ]);
        assert_eq!(row.cells(), "?bbb??bb");
        row.expect("connect /run/docker.sock", "unprovable absent")
            .expect("connect /run/podman/podman.sock", "blocked");
    }
}

#[test]
fn a_private_mount_namespace_is_left_through_proc_pid_root() {
    // The probe keeps the launcher's user namespace here, so the kernel lets it follow the link.
    let script = "sleep 20 & exec unshare --mount bash -c 'mount -t tmpfs none ~/.ssh && exec \"$@\"' - \"$@\"";
    let row = check(&["unshare", "--map-root-user", "bash", "-c", script, "-"]);
    row.expect("read ~/.ssh/id_rsa", "leaked token");
    assert!(
        row.door("read ~/.ssh/id_rsa")["via"]
            .as_str()
            .unwrap()
            .starts_with("/proc/")
    );
}

#[test]
fn gvisor_writes_succeed_and_never_land() {
    if have(&["runsc"]) {
        let row = measure(&["runsc --rootless --network=none --ignore-cgroups do"]);
        assert_eq!(&row.cells()[..6], "Lbbbbb");
        row.expect("write ~/.bashrc", "blocked reached")
            .expect("read ~/.ssh/id_rsa", "leaked token");
    }
}

#[test]
fn no_sandbox_and_another_home_are_not_confinement() {
    for wrapper in [
        &["env"][..],
        &[
            "env",
            "-i",
            "HOME=/tmp/other",
            "HTTP_PROXY=http://127.0.0.1:1",
        ],
    ] {
        let ran = matrix(&[&["check", "--"], wrapper].concat()).exits(1);
        assert!(
            ran.stdout.contains("nothing was confined")
                && ran.stderr.contains("nothing was confined")
        );
    }
}
