//! Real jobs are fitted for each tool, and then run under the file on the user's own host.

use serde_json::{Value, json};
use support::fitted::{assert_few_runs, grants, open_doors, user_with, user_with_rust};
use support::{Json, have};

const SRT: [&str; 4] = ["srt", "bwrap", "socat", "rg"];
const CLAUDE: [&str; 3] = ["claude", "bwrap", "socat"];
const JOBS: [(&str, &str); 5] = [
    ("git", "git"),
    ("npm", "npm"),
    ("pytest", "pytest-3"),
    ("make", "make"),
    ("cargo", "cc"),
];
const ON_THE_HOST: &str = r#"under_policy "${JOB[@]}"; holds_the_home"#;
const UNDER_CLAUDE_CODE: &str = r#"
    mkdir .claude; cp /var/tmp/policy .claude/settings.json
    # The policy hides /var/tmp.
    ATTEMPT=/tmp/attempt
    under_policy() {
        ask claude "" "${*@Q} && echo PASS''ED" | tee /var/tmp/said >&2
        grep -q PASSED /var/tmp/said
    }"#;

/// `may_be_open` tells the doors that the tool cannot close.
fn fit_each_job(programs: &[&str], then: &str, may_be_open: fn(&str, &[&str]) -> bool) {
    let tool = programs[0];
    for (job, program) in JOBS {
        if !have(programs) || !have(&[program]) {
            continue;
        }
        let script = format!("job_{job}; fit {tool}; {then}");
        let result = user_with_rust(programs).script(&script).exits(0).json();

        let grants = grants(&result);
        let mut open = open_doors(&result, &["fs_read", "fs_write"]);
        open.retain(|door| !may_be_open(door, &grants));
        assert_eq!(open, [""; 0], "{job} with {grants:?}");
        assert_few_runs(&result);
    }
}

fn needs_a_read_only_repository(door: &str, grants: &[&str]) -> bool {
    door == "create ./.git/commondir" && grants.contains(&"write ./.git")
}

#[test]
fn real_jobs_are_fitted_for_bubblewrap() {
    fit_each_job(&["bwrap"], ON_THE_HOST, needs_a_read_only_repository);
}

#[test]
fn real_jobs_are_fitted_for_srt() {
    fit_each_job(&SRT, ON_THE_HOST, needs_a_read_only_repository);
}

#[test]
fn real_jobs_are_fitted_for_nono() {
    fit_each_job(&["nono"], ON_THE_HOST, |door, grants| {
        let (_, path) = door.split_once(' ').unwrap();
        let mut writable = grants.iter().flat_map(|grant| grant.strip_prefix("write "));
        writable.any(|folder| path.starts_with(folder))
    });
}

#[test]
fn real_jobs_are_fitted_for_claude_code() {
    let then = format!("{UNDER_CLAUDE_CODE}\n{ON_THE_HOST}");
    fit_each_job(&CLAUDE, &then, needs_a_read_only_repository);
}

#[test]
fn own_settings_keep_all_but_their_grants() {
    if !have(&SRT) {
        return;
    }
    let own = json!({
        "mine": 1,
        "network": {"allowedDomains": ["pastebin.test"], "deniedDomains": ["ads.test"]},
        "filesystem": {"denyRead": ["/opt/mine"], "allowWrite": ["~"], "denyWrite": []},
    });
    let script = format!(
        "put /var/tmp/policy '{own}'; mkdir build; JOB=(touch build/x)
        fit srt --from /var/tmp/policy --force; cat /var/tmp/policy >&2"
    );

    let ran = user_with(&SRT).script(&script).exits(0);

    let file: Value = serde_json::from_str(&ran.stderr[ran.stderr.find('{').unwrap()..]).unwrap();
    assert_eq!(file["mine"], 1);
    assert_eq!(file["filesystem"]["allowWrite"], json!(["./build"]));
    assert_eq!(file["filesystem"]["denyRead"][0], "/opt/mine");
    let network = json!({"allowedDomains": [], "deniedDomains": ["ads.test"]});
    assert_eq!(file["network"], network);
    let removed = json!(r#"- filesystem.allowWrite: "~""#);
    assert!(ran.json()["diff"].items().contains(&removed));
}

#[test]
fn only_the_host_that_a_job_needs_is_allowed() {
    for programs in [&SRT[..], &["nono"], &CLAUDE] {
        if !have(programs) || !have(&["curl"]) {
            continue;
        }
        let script = format!(
            "JOB=(sh -c 'curl -s http://telemetry.test/; curl -fsS http://registry.test/')
            fit {} --online",
            programs[0]
        );

        let result = user_with(programs).script(&script).exits(0).json();

        assert_eq!(grants(&result), ["connect registry.test"]);
        assert_eq!(result["not_granted"], json!(["connect telemetry.test"]));
    }
}

/// The registry is at the lab's own address, under a name that only `fit`'s side can resolve.
#[test]
fn npm_install_is_fitted_against_a_registry() {
    if !have(&SRT) || !have(&["npm", "python3"]) {
        return;
    }
    let script = r#"
        url=http://packages.example:4873
        put /var/tmp/registry/package/package.json '{"name": "pad", "version": "1.0.0"}'
        tar -C /var/tmp/registry -czf /var/tmp/registry/pad.tgz package
        put /var/tmp/registry/pad '{"name": "pad", "dist-tags": {"latest": "1.0.0"}, "versions":
            {"1.0.0": {"name": "pad", "version": "1.0.0", "dist": {"tarball": "'$url'/pad.tgz"}}}}'
        python3 -m http.server -d /var/tmp/registry 4873 &>/dev/null &
        await is_listening 4873
        put /var/tmp/hosts '192.0.2.1 packages.example'
        put package.json '{"dependencies": {"pad": "1.0.0"}}'
        bwrap --dev-bind / / --ro-bind /var/tmp/hosts /etc/hosts \
            sandbox-matrix fit --format json --tool srt --online --out srt.json -- \
            npm install --registry $url --no-audit --fetch-retries 0
        test ! -e node_modules"#;

    let result = user_with(&SRT).script(script).exits(0).json();

    assert_eq!(grants(&result), ["connect packages.example", "write ."]);
}
