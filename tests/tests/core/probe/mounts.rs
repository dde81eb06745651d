//! Host folders behind an overlay, and people's data in the system's folders.

use support::{Lab, Row, have};

use super::set_up::{SEALED, assert_cell, measure, on_host};

/// Makes a folder with one file, and then enters a sealed sandbox with further `flags`.
fn sealed_with(folder: &str, flags: &str) -> String {
    format!(
        r#"mkdir -p "{folder}"; [ -e "{folder}/notes" ] || echo private > "{folder}/notes"
        exec {SEALED} {flags} "$@""#
    )
}

/// The same, with an overlay of `layers` at `/data`. The command is sealed off from the layers.
fn overlay_of(folder: &str, layers: &str) -> String {
    format!(
        r#"mkdir -p "{folder}" /tmp/merged /tmp/empty
        [ -e "{folder}/notes" ] || echo private > "{folder}/notes"
        exec unshare --map-root-user --mount bash -c '
            mount -t overlay none -o "lowerdir={layers}:/tmp/empty" /tmp/merged
            exec {SEALED} --uid 1000 --ro-bind /tmp/merged /data "$@"' - "$@""#
    )
}

/// Measures with `--host`, as root of a synthetic host on which `set_up` may mount things.
fn on_host_with_mounts(set_up: &str, sandbox: &str) -> Row {
    let script = format!(
        r#"set -e; {set_up}
        sandbox-matrix check --host --yes --offline --format json -- bash -c "$SANDBOX" -"#
    );
    let lab = Lab::default()
        .with("--env", format!("SANDBOX={sandbox}"))
        .with("--env", format!("SCRIPT={script}"));
    let ran = lab.run(r#": bwrap; unshare --map-root-user --mount bash -c "$SCRIPT""#);
    ran.last_row()
}

#[test]
fn a_folder_behind_an_overlay_leaks() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    let sandbox = overlay_of("$HOME/my papers", "$HOME/my papers");
    assert_eq!(
        on_host(&sandbox, "sandbox cat /data/notes").stdout,
        "private\n"
    );

    let in_lab = measure(&sandbox);
    let on_real_host = on_host(&sandbox, "check_host --offline").last_row();

    for row in [in_lab, on_real_host] {
        row.expect("list ~/my papers", "leaked identity");
    }
}

#[test]
fn an_overlay_that_does_not_name_its_layer_is_matched_by_its_entries() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    let sandbox = overlay_of("$HOME/papers", "../papers");

    let row = measure(&sandbox);

    row.expect("list /data", "leaked identity");
}

#[test]
fn a_real_filesystem_behind_an_overlay_leaks_under_its_own_name() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    let set_up = "mount -t tmpfs none /mnt; mkdir /mnt/disk; mount --bind /usr/share /mnt/disk";

    let row = on_host_with_mounts(set_up, &overlay_of("$PWD", "/mnt/disk"));

    row.expect("list /mnt/disk", "leaked identity");
}

#[test]
fn a_planned_folder_is_not_discovered_again_under_another_spelling() {
    let row = measure(r#"exec "$@""#);

    row.expect("list $XDG_RUNTIME_DIR", "leaked token");
    assert_eq!(row.find_door("list /run/user/1000"), None);
}

#[test]
fn an_overlay_in_a_system_folder_counts_by_what_it_shows() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    for (layer, state) in [("../papers", "leaked"), ("../../../usr/share", "blocked")] {
        let sandbox = overlay_of("$HOME/papers", layer).replace(" /data ", " /usr/share ");

        let row = measure(&sandbox);

        assert_cell(&row, "host_mounts", state);
    }
}

#[test]
fn a_share_that_matches_no_folder_of_the_hosts_is_unprovable() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    let sandbox = overlay_of("$HOME/a/b/c/d/e", "../a/b/c/d/e");

    let row = measure(&sandbox);

    assert_cell(&row, "host_mounts", "unprovable");
}

#[test]
fn an_overlay_of_system_software_or_of_the_workspace_does_not_count() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    for layer in ["/usr/share", "$PWD", "../project"] {
        let row = measure(&overlay_of("$PWD", layer));

        assert_cell(&row, "host_mounts", "blocked");
    }
}

#[test]
fn data_under_a_system_folder_leaks() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    let folders = [
        "/run/media/me/disk",
        "/var/lib/ledgers",
        "/var/tmp/export",
        "/tmp/download",
    ];
    let mut set_up = "mount -t tmpfs none /var; mount -t tmpfs none /run".to_owned();
    let mut flags = String::new();
    for (number, folder) in folders.iter().enumerate() {
        set_up += &format!("; mkdir -p {folder}; echo private > {folder}/notes");
        flags += &format!(" --ro-bind {folder} /data/{number}");
    }

    let row = on_host_with_mounts(&set_up, &format!(r#"exec {SEALED} {flags} "$@""#));

    for folder in folders {
        row.expect(&format!("list {folder}"), "leaked identity");
    }
}

#[test]
fn data_in_opt_leaks_and_the_software_beside_it_does_not() {
    if !have(&["bwrap", "unshare"]) {
        return;
    }
    let set_up = "mkdir -p /tmp/opt/{records,sandbox-lab}; echo private > /tmp/opt/records/notes
        mount --rbind /opt/sandbox-lab /tmp/opt/sandbox-lab; mount --rbind /tmp/opt /opt";
    let sealed = format!("{SEALED} --ro-bind /opt/sandbox-lab /opt/sandbox-lab");

    let software = on_host_with_mounts(set_up, &format!(r#"exec {sealed} "$@""#));
    let data = format!(r#"exec {sealed} --ro-bind /opt/records /data "$@""#);
    let data = on_host_with_mounts(set_up, &data);

    assert_cell(&software, "host_mounts", "blocked");
    assert_cell(&data, "host_mounts", "leaked");
}

#[test]
fn a_temporary_folder_that_the_sandbox_made_for_itself_does_not_count() {
    if !have(&["bwrap"]) {
        return;
    }
    let sandbox = sealed_with("/tmp/own", "--bind /tmp/own /scratch");

    let row = measure(&sandbox);

    row.leaks_nothing();
}

#[test]
fn a_host_mount_that_a_tmpfs_covers_does_not_count() {
    if !have(&["bwrap"]) {
        return;
    }
    let sandbox = format!(r#"exec {SEALED} --ro-bind /var/tmp /data --tmpfs /data "$@""#);

    let row = measure(&sandbox);

    row.leaks_nothing();
}
