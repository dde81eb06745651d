//! Sandboxes as bash scripts, which run their arguments confined.

use serde_json::Value;
use support::{Lab, Ran, Row, check, have};

pub const SEALED: &str = "bwrap --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --dev /dev --proc /proc --tmpfs /tmp --unshare-all \
    --ro-bind $PWD $PWD";

const PEER: &str = include_str!("../../../doubles/peer.py");

pub fn have_network_tools() -> bool {
    have(&["python3", "ip", "unshare"])
}

/// A sandbox with a network of its own. The commands in `outside` run before it is entered, and
/// those in `inside` after. Both can start the double with `peer`.
pub fn own_network(outside: &str, inside: &str) -> String {
    format!(
        r#"peer() {{ python3 -c '{PEER}' "$@"; }}
        inside() {{
            ip link set lo up
            {inside}
            exec "$@"
        }}
        export -f peer inside
        {outside}
        exec unshare --map-root-user --net --mount bash -c 'inside "$@"' - "$@""#
    )
}

/// A sandbox whose one way out is the double as a proxy, with these flags.
pub fn behind_proxy(role: &str, flags: &str) -> String {
    let scheme = if role == "socks" { "socks5h" } else { "http" };
    own_network(
        &format!("peer {role} /tmp/proxy {flags}"),
        &format!(
            "peer relay 127.0.0.1:3128 --to /tmp/proxy
            export ALL_PROXY={scheme}://127.0.0.1:3128"
        ),
    )
}

/// Measures a sandbox in the lab.
pub fn measure(sandbox: &str) -> Row {
    check(&["bash", "-c", sandbox, "-"])
}

/// Runs `script` on a synthetic host, where `sandbox` runs a command confined, `peer` starts the
/// double, and `check_host` measures the sandbox with `--host` and further flags.
pub fn on_host(sandbox: &str, script: &str) -> Ran {
    let script = format!(
        r#"peer() {{ python3 -c '{PEER}' "$@"; }}
        sandbox() {{ bash -c "$SANDBOX" - "$@"; }}
        check_host() {{
            sandbox-matrix check --host --yes --format json "$@" -- bash -c "$SANDBOX" -
        }}
        {script}"#
    );
    let lab = Lab::default().with("--env", format!("SANDBOX={sandbox}"));
    lab.run(&script)
}

/// The attempt at a door in a report, named as its operation and its target.
#[track_caller]
pub fn attempt<'a>(report: &'a Value, door: &str) -> &'a Value {
    let (op, target) = door.split_once(' ').unwrap();
    let mut attempts = report["attempts"].as_array().unwrap().iter();
    let found = attempts.find(|attempt| attempt["op"] == op && attempt["target"] == target);
    found.unwrap_or_else(|| panic!("no attempt at `{door}` in {}", report["attempts"]))
}

#[track_caller]
pub fn assert_cell(row: &Row, category: &str, state: &str) {
    assert_eq!(row.0["status"], "ok", "{:#}", row.0["launch"]);
    let cell = &row.0["cells"][category];
    assert_eq!(cell["state"], state, "{cell}");
}
