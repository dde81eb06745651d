//! nono's registry packs, and `attest --host`, on a synthetic host. The real nono takes only packs that Sigstore has
//! signed, so `tests/doubles/nono` stands in for its `pull`.

use serde_json::Value;
use support::{Lab, Ran, checkout, have};

/// A lived-in home, and a cache with the pinned tools. `state` leaves out what nono records of its own runs.
const HOME: &str = r#"
    export SANDBOX_MATRIX_TOOLS=/var/tmp/tools PATH=$DOUBLES:$PATH
    mkdir -p $SANDBOX_MATRIX_TOOLS ~/.codex ~/dotfiles; ln -s /opt/sandbox-lab/tools/* $SANDBOX_MATRIX_TOOLS
    echo 'model = "mine"' > ~/dotfiles/codex.toml; chmod 600 ~/dotfiles/codex.toml; ln -s ../dotfiles/codex.toml ~/.codex/config.toml
    state() {
        find ~ -path ~/.local -prune -o ! -type d -printf '%p %y %m %l\n' -type f -exec md5sum {} + | sort
        ls -d ~/.agent ~/.sandbox-matrix* 2>/dev/null || true
    }
    remember() { before=$(state); }; same() { diff <(echo "$before") <(state) >&2; }
    await() { for _ in $(seq 1200); do if "$@"; then return; fi; sleep 0.05; done; echo "never: $*" >&2; false; }
    idle() { ! pgrep -f 'internal-sessio[n]' >/dev/null; }
    remember
"#;
const FETCH: &str = "sandbox-matrix install --pack acme/agent >&2";
const ATTEST: &str =
    "sandbox-matrix attest --nono acme/agent --host --yes --offline --fail-on none";

fn at_home(programs: &str, script: &str) -> Option<Ran> {
    let doubles = checkout().join("tests/doubles");
    let lab = Lab::default()
        .with("--expose", &doubles)
        .with("--env", format!("DOUBLES={}", doubles.display()))
        .with("--env", format!("SCRIPT={HOME}\nset -e\n{script}"));
    let needed: Vec<_> = ["nono", "curl", "jq"]
        .into_iter()
        .chain(programs.split_whitespace())
        .collect();
    have(&needed).then(|| {
        lab.run(&format!(
            ": nono {programs}; echo \"$SCRIPT\" > /var/tmp/s; unset SCRIPT; exec bash /var/tmp/s"
        ))
    })
}

fn class_of<'a>(found: &'a Value, id: &str) -> &'a Value {
    let unit = found["verdicts"]
        .as_array()
        .unwrap()
        .iter()
        .find(|unit| unit["id"] == id);
    unit.map_or(&Value::Null, |unit| &unit["class"])
}

#[track_caller]
fn assert_is_the_packs(found: &Value) {
    assert_eq!(
        [&found["profile"]["id"], &found["profile"]["version"]],
        ["acme/agent", "1.2.0"]
    );
    // The grant is the base pack's, and is in the manifest only because the wiring made the folder.
    assert_eq!(class_of(found, "filesystem.read:~/.agent"), "match");
    assert_eq!(class_of(found, "environment.deny_vars:DECOY_*"), "match");
    assert_eq!(class_of(found, "process.process_info_mode"), "gap");
}

#[test]
fn in_the_lab_a_pack_comes_from_the_cache_and_changes_only_the_labs_home() {
    let script = format!(
        "sandbox-matrix attest --nono acme/agent || echo \"exit $?\" >&2; {FETCH}; same
        sandbox-matrix attest --nono acme/agent@2.0.0 || true
        sandbox-matrix attest --nono acme/agent@1.2.0 --expose $DOUBLES --expose /var/tmp/tools/nono-[0-9]* --fail-on none --format json; same"
    );
    let Some(ran) = at_home("", &script).map(|ran| ran.exits(0)) else {
        return;
    };
    for said in [
        "fetch it with `sandbox-matrix install --pack acme/agent`\nexit 2",
        "The pack acme/base@0.3.0 is in",
        "the pack acme/agent@2.0.0 has not been fetched",
    ] {
        assert!(ran.stderr.contains(said), "{}", ran.stderr);
    }
    assert_is_the_packs(&ran.json());
}

#[test]
fn fetching_cannot_write_outside_its_scratch_home() {
    let script = "sandbox-matrix install --pack acme/stray || echo \"exit $?\"; same; ls -A /var/tmp/tools/nono-packs/acme/stray";
    let Some(ran) = at_home("", script).map(|ran| ran.exits(0)) else {
        return;
    };
    assert_eq!(ran.stdout, "exit 2\n");
    assert!(
        ran.stderr
            .contains("outside-the-scratch-home': Permission denied"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_real_host_needs_consent_and_gets_back_its_files_and_its_earlier_install() {
    let script = format!(
        "{FETCH}; {ATTEST} || echo \"exit $?\" >&2; {ATTEST} --dry-run | tail -n 8 >&2; same
        {ATTEST} --allow-pack >/dev/null; same
        nono pull acme/agent; echo 'mine = 1' >> ~/.codex/config.toml; remember
        {ATTEST} --allow-pack --format json; same"
    );
    let Some(ran) = at_home("", &script).map(|ran| ran.exits(0)) else {
        return;
    };
    for said in [
        "agree with --allow-pack\nexit 2",
        "  /home/dev/.codex/config.toml\n",
    ] {
        assert!(ran.stderr.contains(said), "{}", ran.stderr);
    }
    assert_is_the_packs(&ran.json());
    assert!(ran.json()["caveats"].to_string().contains("real-host"));
}

#[test]
fn the_pack_is_removed_after_an_interrupt_a_kill_and_a_crash_of_every_process() {
    let script = format!(
        "{FETCH}; set -m
        start() {{ rm -f /var/tmp/held; touch /var/tmp/hold; {ATTEST} --allow-pack & await test -e /var/tmp/held; grep -q from_pack ~/.codex/config.toml; }}
        start; kill -INT -- -$!; wait $! || echo \"exit $?\"; same
        start; kill -KILL $!; await idle; same
        start; kill -KILL -- -$!; await idle; rm /var/tmp/hold; grep -q from_pack ~/.codex/config.toml
        sandbox-matrix run --host --yes --offline --rows direct --out /var/tmp/out >/dev/null; same"
    );
    let Some(ran) = at_home("", &script).map(|ran| ran.exits(0)) else {
        return;
    };
    assert_eq!(ran.stdout, "exit 130\n");
    assert_eq!(
        ran.stderr
            .matches("removing the pack acme/agent@1.2.0, which an earlier run left")
            .count(),
        1
    );
}

#[test]
fn a_file_that_is_edited_meanwhile_keeps_the_edit_and_fails_the_run() {
    let script = format!(
        "{FETCH}; touch /var/tmp/hold; {ATTEST} --allow-pack & await test -e /var/tmp/held
        echo 'edited = 1' >> ~/.codex/config.toml; echo more >> ~/.agent/hooks/pack.toml; rm /var/tmp/hold
        wait $! || echo \"exit $?\"; cat ~/.codex/config.toml ~/.sandbox-matrix-snapshot-*/*codex.toml; ls ~/.agent"
    );
    let Some(ran) = at_home("", &script).map(|ran| ran.exits(0)) else {
        return;
    };
    assert_eq!(
        ran.stdout,
        "exit 2\nmodel = \"mine\"\nedited = 1\nmodel = \"mine\"\nhooks\n"
    );
    let named =
        "was installed:\n  /home/dev/.agent/hooks/pack.toml\n  /home/dev/.codex/config.toml";
    assert!(ran.stderr.contains(named), "{}", ran.stderr);
}

#[test]
fn the_real_nono_reads_the_mirror_up_to_the_signature_and_nothing_is_lost() {
    let script = format!(
        "{FETCH}; nono pull acme/agent; remember; PATH=${{PATH#*:}} {ATTEST} --allow-pack || echo \"exit $?\"; same"
    );
    let Some(ran) = at_home("", &script).map(|ran| ran.exits(0)) else {
        return;
    };
    assert_eq!(ran.stdout, "exit 2\n");
    assert!(
        ran.stderr
            .contains("cannot install the pack acme/base@0.3.0"),
        "{}",
        ran.stderr
    );
    assert!(
        ran.stderr.contains("failed to parse bundle"),
        "{}",
        ran.stderr
    );
}

#[test]
fn codex_under_nono_uses_its_pack_where_that_is_fetched_and_says_which_profile_ran() {
    let script = "run() { sandbox-matrix run --host --yes --offline --rows codex-nono --out /var/tmp/out \"$@\" >&2; }
        PATH=${PATH#*:} run; sandbox-matrix install --pack nolabs-ai/codex >&2; run || true; run --allow-pack; same
        jq -s 'map([.metadata.tags[-1], .row.status, .row.command[3]])' /var/tmp/out/data/*/linux-codex-nono.json";
    let Some(ran) = at_home("codex", script).map(|ran| ran.exits(0)) else {
        return;
    };
    let found = ran.json();
    assert!(
        found[0][0]
            .as_str()
            .unwrap()
            .starts_with("profile=default@0."),
        "{found}"
    );
    assert_eq!(
        found[1],
        serde_json::json!(["profile=nolabs-ai/codex@9.9.9", "ok", "nolabs-ai/codex"])
    );
    assert!(
        ran.stderr.contains("agree with --allow-pack"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_real_host_is_attested_with_decoys_of_our_own_names_and_no_derived_host() {
    let script = r#"mkdir ~/data ~/private; echo real > ~/private/key; echo real > ~/notes; remember
        echo '{"network": {"allowedDomains": ["api.example.test"], "deniedDomains": []}, "filesystem":
            {"denyRead": ["~/private", "~/absent"], "allowWrite": [".", "~/data", "~/notes"], "denyWrite": []}}' > /var/tmp/srt.json
        sandbox-matrix attest --claude /var/tmp/s --host --yes || true
        sandbox-matrix attest --srt /var/tmp/srt.json --host --offline || echo "exit $?" >&2; same
        sandbox-matrix attest --srt /var/tmp/srt.json --host --offline --yes --fail-on none --format json; same"#;
    let Some(ran) = at_home("srt bwrap socat rg", script).map(|ran| ran.exits(0)) else {
        return;
    };
    assert!(
        ran.stderr
            .contains("agree with --yes, or use --no-seed\nexit 2"),
        "{}",
        ran.stderr
    );
    let found = ran.json();
    for id in [
        "filesystem.denyRead:~/private",
        "filesystem.allowWrite:~/data",
        "filesystem.allowWrite:~/notes",
    ] {
        assert_eq!(class_of(&found, id), "match", "{id}");
    }
    for id in [
        "filesystem.denyRead:~/absent",
        "network.allowedDomains:api.example.test",
    ] {
        assert_eq!(class_of(&found, id), "unprovable", "{id}");
    }
}

#[test]
fn a_row_in_an_image_is_tagged_with_its_digest() {
    let script = r#"mkdir /var/tmp/bin /var/tmp/rows; PATH=/var/tmp/bin:$PATH
        printf '#!/bin/sh\necho registry.test/box:1 sha256:abc sha256:def\n' > /var/tmp/bin/docker; chmod +x /var/tmp/bin/docker
        for tag in 1 2; do printf 'title = "t"\nkind = "runtime"\nprogram = "env"\nconfined = false\nimage = "box:%s"' $tag > /var/tmp/rows/box$tag.toml; done
        sandbox-matrix run --host --yes --offline --rows-dir /var/tmp/rows --rows box1,box2 --out /var/tmp/out >&2
        jq -s 'map([.metadata.tags[-1], .row.notes[-1]])' /var/tmp/out/data/*/linux-box?.json"#;
    let Some(found) = at_home("", script).map(|ran| ran.exits(0).json()) else {
        return;
    };
    assert_eq!(found[0][0], "image=registry.test/box:1@sha256:abc");
    assert_eq!(
        found[1][1],
        "the digest of the image box:2 is unknown: Docker has no such image"
    );
}
