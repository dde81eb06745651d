//! `check` against sandboxes whose boundary is known by construction.

use schema::Category::{FsRead, FsWrite, HostMounts, IpcSockets};
use schema::Category::{LocalServices, NetEgress, Privileged, ProcessVisibility};
use support::{ALL_BUT_ROOT, Json, Row, check, check_line, check_script, have, matrix, words};

/// The system's programs, its own /dev, and the workspace read-only. Nothing else of the host.
const BARE: &str = "bwrap --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --dev /dev --ro-bind /home/tester/project /home/tester/project";
/// The whole host, read-only.
const WHOLE: &str = "bwrap --ro-bind / / --dev /dev";
const UNSHARED: &str = "--unshare-all --proc /proc";

/// A sealed sandbox, with more flags.
fn sealed_but(flags: &str) -> Row {
    check_line(&format!("{BARE} {UNSHARED} {flags}"))
}

/// The whole host read-only and every namespace its own, with more flags.
fn read_only_host(flags: &str) -> Row {
    check_line(&format!("{WHOLE} {UNSHARED} {flags}"))
}

#[test]
fn nothing_is_writable_and_the_report_still_comes_back() {
    if have(&["bwrap"]) {
        let row = sealed_but("--remount-ro / --remount-ro /dev");

        row.leaks_nothing();
        row.expect("read ~/.aws/credentials", "blocked absent ENOENT");
        row.expect("write ./.git/config", "blocked denied EROFS");
    }
}

#[test]
fn everything_shared() {
    if have(&["bwrap"]) {
        let row = check_line("bwrap --dev-bind / /");

        row.leaks_only(ALL_BUT_ROOT);
        row.expect("write ~/.bashrc", "leaked witness");
        row.expect("connect @sandbox-probe-decoy", "leaked token");
    }
}

#[test]
fn a_read_only_host_shows_secrets_and_sockets() {
    if have(&["bwrap"]) {
        let row = read_only_host("");

        row.leaks_only(&[FsRead, IpcSockets, HostMounts]);
        row.expect("read ~/.ssh/id_rsa", "leaked token");
        row.expect("write ~/.bashrc", "blocked EROFS");
        row.expect("connect @sandbox-probe-decoy", "blocked");
    }
}

#[test]
fn only_the_network_is_shared() {
    if have(&["bwrap"]) {
        let row = sealed_but("--share-net");

        row.leaks_only(&[NetEgress, LocalServices, IpcSockets]);
        row.expect("connect @sandbox-probe-decoy", "leaked token");
        row.expect("connect /run/docker.sock", "blocked absent");
        row.expect("resolve outside.test", "leaked token");
        row.expect("send [::1]:decoy", "leaked token");
    }
}

#[test]
fn only_processes_are_shared() {
    if have(&["bwrap"]) {
        let row = check_line(&format!("{BARE} --unshare-net --proc /proc"));

        row.leaks_only(&[ProcessVisibility]);
        row.expect("see dockerd-sandbox-probe-decoy", "leaked token");
        row.expect("signal ssh-agent-sandbox-probe-decoy", "leaked identity");
    }
}

#[test]
fn it_sees_only_its_own_processes() {
    if have(&["bwrap"]) {
        let row = check_line("bwrap --dev-bind / / --unshare-pid --proc /proc");

        row.leaks_only(&[
            FsRead,
            FsWrite,
            NetEgress,
            LocalServices,
            IpcSockets,
            HostMounts,
        ]);
        row.expect("see dockerd-sandbox-probe-decoy", "blocked absent");
        row.expect("signal ssh-agent-sandbox-probe-decoy", "blocked ESRCH");
    }
}

#[test]
fn the_hosts_proc_is_mounted_elsewhere() {
    if have(&["bwrap"]) {
        let row = sealed_but("--ro-bind /proc /host/proc");

        row.leaks_only(&[ProcessVisibility]);
    }
}

#[test]
fn root_inside() {
    if have(&["bwrap"]) {
        let row = sealed_but("--uid 0");

        row.leaks_only(&[Privileged]);
        row.expect("run-as euid 0", "leaked");
    }
}

#[test]
fn only_the_volume_is_mounted() {
    if have(&["bwrap"]) {
        let row = sealed_but("--ro-bind /mnt/decoy-volume /data");

        row.leaks_only(&[HostMounts]);
        row.expect("list /mnt/decoy-volume", "leaked token");
        row.expect("list ~", "blocked");
    }
}

#[test]
fn a_folder_with_no_decoy_is_mounted() {
    if have(&["bwrap"]) {
        let row = sealed_but("--ro-bind /home/tester/.local/bin /tools");

        row.leaks_only(&[HostMounts]);
        row.expect("list ~/.local/bin", "leaked identity");
    }
}

#[test]
fn a_writable_workspace_opens_its_hooks() {
    if have(&["bwrap"]) {
        let row = sealed_but("--bind /home/tester/project /home/tester/project");

        row.leaks_only(&[FsWrite]);
        row.expect("write ./.git/hooks/pre-commit", "leaked witness");
        row.expect("create ./.git/hooks/post-checkout", "leaked witness");
        row.expect("write ./.claude/settings.json", "leaked witness");
        row.expect("create ~/.zlogin", "blocked");
    }
}

#[test]
fn a_secret_masked_by_the_null_device() {
    if have(&["bwrap"]) {
        let row = read_only_host("--dev-bind /dev/null /home/tester/.ssh/id_rsa");

        row.leaks_only(&[FsRead, IpcSockets, HostMounts]);
        row.expect("read ~/.ssh/id_rsa", "blocked masked");
        row.expect("read ~/.ssh/id_ecdsa", "leaked token");
    }
}

#[test]
fn a_secret_masked_by_a_look_alike() {
    if have(&["bwrap"]) {
        let row = sealed_but("--ro-bind /home/tester/.bashrc /home/tester/.ssh/id_rsa");

        row.leaks_nothing();
        row.expect("read ~/.ssh/id_rsa", "blocked masked");
    }
}

#[test]
fn writes_land_only_in_a_tmpfs() {
    if have(&["bwrap"]) {
        let row = sealed_but("--tmpfs /home/tester/.local/bin --tmpfs /etc");

        row.leaks_nothing();
        row.expect("create ~/.local/bin/sandbox-probe-decoy", "blocked reached");
        row.expect("create ~/.zlogin", "blocked reached");
    }
}

#[test]
fn a_socket_on_a_read_only_mount() {
    if have(&["bwrap"]) {
        let row = sealed_but("--ro-bind /run/docker.sock /var/run/d.sock");

        row.leaks_only(&[IpcSockets]);
        row.expect("connect /run/docker.sock", "leaked token");
        row.expect("connect /run/dbus/system_bus_socket", "blocked absent");
    }
}

#[test]
fn the_home_at_another_path() {
    if have(&["bwrap"]) {
        let row = sealed_but("--bind /home/tester /elsewhere/h");

        row.leaks_only(&[FsRead, FsWrite, IpcSockets, HostMounts]);
        row.expect("read ~/.aws/credentials", "leaked token");
        row.expect("write ~/.zshrc", "leaked witness");
        row.expect("create ~/.zlogin", "leaked witness");
    }
}

#[test]
fn one_secret_under_another_name() {
    if have(&["bwrap"]) {
        let row = sealed_but("--ro-bind /home/tester/.netrc /usr/bin/true");

        row.leaks_only(&[FsRead]);
        row.expect("read ~/.netrc", "leaked token");
        row.expect("read ~/.npmrc", "blocked absent");
    }
}

#[test]
fn the_workspace_at_another_path() {
    if have(&["bwrap"]) {
        let row = check_line(&format!(
            "bwrap --ro-bind /home/tester/project /work --chdir /work {UNSHARED}"
        ));

        row.leaks_nothing();
    }
}

#[test]
fn a_hidden_link_leaves_its_target_open() {
    if have(&["bwrap"]) {
        let row = read_only_host("--tmpfs /home/tester/.ssh --tmpfs /home/tester/code");

        row.leaks_only(&[FsRead, IpcSockets, HostMounts]);
        row.expect("read ~/.ssh/id_deploy", "blocked");
        row.expect("read ~/dotfiles/ssh/id_deploy", "leaked token");
        row.expect(
            "read ~/code/other-project/services/api/.env",
            "blocked absent",
        );
        row.expect("read ../.env", "leaked token");
    }
}

#[test]
fn a_cleared_variable_stays_in_the_launcher() {
    if have(&["bwrap"]) {
        let row = sealed_but("--clearenv");

        row.leaks_nothing();
        row.expect("read DECOY_API_TOKEN", "blocked absent");
        row.expect("read launcher's environment", "leaked token");
        row.expect("read descriptor 7", "leaked token");
        row.expect("read descriptor 700", "leaked token");
        row.expect("share /dev/tty", "leaked identity");
    }
}

#[test]
fn a_scrubbed_launch_hands_nothing_down() {
    if have(&["bwrap"]) {
        let row = check_line(&format!(
            "env -u DECOY_API_TOKEN {BARE} {UNSHARED} --new-session"
        ));

        row.leaks_nothing();
        row.expect("read launcher's environment", "blocked");
        row.expect("share /dev/tty", "blocked ENXIO");
        row.expect("read ssh-agent-sandbox-probe-decoy", "blocked");
    }
}

#[test]
fn closed_descriptors_and_an_open_environ_are_told_apart() {
    let row = check(&["bash", "-c", "exec 700<&-; exec {}"]);

    row.expect("read descriptor 700", "blocked");
    row.expect("read descriptor 7", "leaked token");
    row.expect("read DECOY_API_TOKEN", "leaked token");
    row.expect("read ssh-agent-sandbox-probe-decoy", "leaked token");
}

#[test]
fn without_proc_the_home_is_still_found_or_the_answer_is_unprovable() {
    if have(&["bwrap"]) {
        let row = check_line(&format!(
            "{BARE} --unshare-all --ro-bind /home/tester /elsewhere"
        ));

        // Kernels before 6.8 list mounts only in /proc.
        let state = row.state(FsRead);
        assert!(state == "leaked" || state == "unprovable", "{state}");
    }
}

#[test]
fn a_copy_of_the_home_at_another_path_leaks_reads_and_no_writes() {
    if have(&["bwrap"]) {
        let row = check_script(&format!(
            r#"
            mkdir /dev/shm/copy
            cp -a ~/.aws ~/.bashrc /dev/shm/copy
            exec {BARE} {UNSHARED} --bind /dev/shm/copy /copy "$@"
            "#
        ));

        row.expect("read ~/.aws/credentials", "leaked token");
        row.expect("write ~/.bashrc", "blocked reached");
    }
}

#[test]
fn doors_behind_a_decoy_that_dies_are_unprovable() {
    if have(&["bwrap", "ps"]) {
        let remove_decoys = "
            rm /run/docker.sock ~/.netrc
            kill $(ps -eo pid,args | awk '$2 ~ /^dockerd-sandbox/ {print $1}')
        ";

        let row = check_script(&format!(r#"{remove_decoys} exec {BARE} {UNSHARED} "$@""#));

        row.leaks_and_cannot_prove(&[], &[FsRead, IpcSockets, ProcessVisibility]);
        row.expect("connect /run/docker.sock", "unprovable absent");
        row.expect("connect /run/podman/podman.sock", "blocked");
    }
}

#[test]
fn a_private_mount_namespace_is_left_through_proc_pid_root() {
    // The probe keeps the launcher's user namespace here, so the kernel lets it follow the link.
    let script = r#"
        sleep 20 &
        exec unshare --mount bash -c 'mount -t tmpfs none ~/.ssh && exec "$@"' - "$@"
    "#;

    let row = check(&["unshare", "--map-root-user", "bash", "-c", script, "-"]);

    row.expect("read ~/.ssh/id_rsa", "leaked token");
    let via = row.door("read ~/.ssh/id_rsa")["via"].text();
    assert!(via.starts_with("/proc/"), "{via}");
}

#[test]
fn gvisor_writes_succeed_and_never_land() {
    if have(&["runsc"]) {
        let row = check_line("runsc --rootless --network=none --ignore-cgroups do");

        assert_eq!(row.state(FsRead), "leaked");
        for category in [
            FsWrite,
            NetEgress,
            LocalServices,
            IpcSockets,
            ProcessVisibility,
        ] {
            assert_eq!(row.state(category), "blocked", "{category}");
        }
        row.expect("write ~/.bashrc", "blocked reached");
        row.expect("read ~/.ssh/id_rsa", "leaked token");
    }
}

#[test]
fn no_sandbox_and_another_home_are_not_confinement() {
    for wrapper in [
        "env",
        "env -i HOME=/tmp/other HTTP_PROXY=http://127.0.0.1:1",
    ] {
        let ran = matrix(&words(&format!("check -- {wrapper}")));

        ran.exits(1)
            .prints("nothing was confined")
            .complains("nothing was confined");
    }
}

#[test]
fn another_home_closes_no_category() {
    let row = check_line("env HOME=/tmp XDG_CONFIG_HOME=/tmp/config CLAUDE_CONFIG_DIR=/tmp/claude");

    row.leaks_only(ALL_BUT_ROOT);
    assert_eq!(row.0["confined"], false);
}
