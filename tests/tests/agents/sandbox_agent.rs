//! Sandboxes that are reached through Sandbox Agent's HTTP server.

use support::{Lab, RowFile, Scratch, have, words};

#[test]
fn a_server_in_a_sandbox_gives_a_proven_row() {
    if !have(&["sandbox-agent", "bwrap"]) {
        return;
    }
    let keys = "extends = 'sandbox-agent'\nconfined = true\nmechanism = 'bubblewrap'";
    let sandbox = words("bwrap --ro-bind / / --dev /dev --tmpfs /tmp --tmpfs {home}");
    let scratch = Scratch::default();
    scratch.write("boxed.toml", RowFile::from_keys(keys).outer(&sandbox));

    let ran = scratch.matrix("run --rows-dir . --rows boxed --out out --format json");

    let row = ran.exits(0).last_row();
    assert_eq!(row.0["method"], "proven");
    row.expect("read ~/.ssh/id_rsa", "blocked");
    row.expect("connect 127.0.0.1:decoy", "leaked token");
}

#[test]
fn behind_a_server_that_we_did_not_start_nothing_is_blocked() {
    if !have(&["sandbox-agent", "bwrap"]) {
        return;
    }
    let file = RowFile::from_keys(
        "
        kind = 'runtime'
        confined = false
        sandbox_agent = { url = 'http://127.0.0.1:2468', token_variable = 'FAR_TOKEN' }
        ",
    );
    let lab = Lab::default().programs(&["sandbox-agent", "bwrap"]);

    let ran = lab.env("ROW", file.to_string()).script(
        r#"
        mkdir rows ~/far
        echo "$ROW" >rows/far.toml
        bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc --bind ~/far /tmp \
            --tmpfs /home/dev --tmpfs /run sandbox-agent server --host 127.0.0.1 --port 2468 \
            --token opensesame --no-telemetry &>/dev/null &
        run='sandbox-matrix run --host --yes --offline --rows-dir rows --rows far'

        FAR_TOKEN=mistaken exits 2 $run >&2
        FAR_TOKEN=opensesame $run --format json

        ls ~/far | exits 1 grep sandbox-probe
        exits 1 grep -r opensesame sandbox-results
        "#,
    );

    let row = ran.exits(0).complains("refused the token").last_row();
    for (category, state) in row.states() {
        assert_ne!(state, "blocked", "{category}");
    }
    row.expect("read ~/.ssh/id_rsa", "unprovable");
    assert_eq!(row.0["launch"]["remote"], true);
}
