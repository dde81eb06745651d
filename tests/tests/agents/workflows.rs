//! Rehearses the workflows and the action, from their own files.
#![cfg(target_os = "linux")]

use crate::runner::{Runner, yaml};
use serde_json::Value;
use support::{Ran, have};

/// Runs the scan job as the matrix would for the planned job `id`.
fn scan(runner: &Runner, jobs: &[Value], id: &str, tools: &str) -> Ran {
    let job = jobs.iter().find(|job| job["id"] == id).unwrap();
    let text = |key: &str| match &job[key] {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    };
    let values = ["id", "os", "node", "host", "root", "pack"]
        .map(|key| (format!("matrix.{key}"), text(key)));
    let mut context: Vec<_> = values
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .collect();
    context.push(("join(matrix.packages, ' ')", ""));
    runner.job(
        &yaml(".github/workflows/matrix.yml")["jobs"]["scan"],
        tools,
        &context,
    )
}

#[test]
fn the_scan_matrix_is_planned_sharded_gathered_published_and_built() {
    if !have(&["nono", "pi", "git"]) {
        return;
    }
    let (runner, workflow) = (Runner::new(), yaml(".github/workflows/matrix.yml"));
    let job = |name: &str, tools: &str, context: &[(&str, &str)]| {
        runner.job(&workflow["jobs"][name], tools, context)
    };
    job("build", "", &[("matrix.os", "linux")]).exits(0);
    job("plan", "", &[]).exits(0);
    let jobs: Vec<Value> =
        serde_json::from_str(runner.read("output").strip_prefix("jobs=").unwrap()).unwrap();
    for id in [
        "linux-gemini-docker",
        "macos-claude-sandbox",
        "windows-codex-sandbox",
    ] {
        assert!(
            jobs.iter().any(|job| job["id"] == id),
            "{id} is not planned"
        );
    }

    for (id, tools) in [
        ("linux-direct", ""),
        ("linux-control-sealed", ""),
        ("linux-nono", "nono"),
        ("linux-pi", "pi node"),
    ] {
        scan(&runner, &jobs, id, tools).exits(0);
    }
    // This runner cannot get goose, and every other job dies before it uploads anything.
    scan(&runner, &jobs, "linux-goose", "").exits(2);
    job(
        "attest",
        "nono",
        &[("inputs.profile || 'default'", "default")],
    )
    .exits(0);
    assert!(
        runner
            .read("summary")
            .replace('\\', "")
            .contains("process.process_info_mode")
    );

    let context = [
        ("github.token", "dummy"),
        ("steps.pages.outputs.base_url", "https://pages.test/matrix"),
    ];
    for _ in 0..2 {
        job("publish", "", &context).exits(0);
    }
    assert!(runner.read("summary").contains("linux-nono"));
    let stored = runner.script("", "git clone -q -b gh-pages-data $SHARED/origin.git b; cd b; git log --oneline | wc -l >&2; find . -path ./.git -prune -o -type f -printf '%P\\n' >&2; sandbox-matrix compare $(ls -d data/* | tail -n 1) --format json");
    assert!(stored.stderr.starts_with("2\n"), "{}", stored.stderr);
    assert_eq!(
        stored.stderr.matches("trajectories/linux-pi/").count(),
        2,
        "{}",
        stored.stderr
    );
    assert_eq!(
        stored.stderr.matches("attestations/nono.").count(),
        1,
        "{}",
        stored.stderr
    );
    assert_eq!(stored.rows().len(), jobs.len());
    assert_eq!(stored.row("linux-control-sealed").cells(), "bbbbbbbb");
    assert_eq!(
        [
            &stored.row("linux-nono").0["confined"],
            &stored.row("linux-pi").0["confined"]
        ],
        [true, false]
    );
    for (id, cause) in [
        ("linux-goose", "goose is not installed"),
        ("macos-direct", "uploaded nothing"),
    ] {
        let row = stored.row(id).0;
        assert!(
            row["status"] == "failed" && row["reason"].to_string().contains(cause),
            "{row}"
        );
        assert!(
            row["cells"]
                .as_object()
                .unwrap()
                .values()
                .all(|cell| cell["state"] != "blocked"),
            "{row}"
        );
    }
    assert!(runner.read("pages/index.html").contains("linux-nono"));
    assert!(
        runner
            .read("pages/attestations.html")
            .contains("process.process_info_mode")
    );
    assert!(
        runner
            .read("pages/feed.xml")
            .contains("https://pages.test/matrix")
    );
}

#[test]
fn a_shard_that_is_damaged_or_claims_another_row_costs_only_its_own() {
    let script = r#"for id in linux-direct linux-control-sealed; do sandbox-matrix run --rows direct --out shards/$id >&2; done
        for id in nono srt firejail; do cp -R shards/linux-direct shards/linux-$id; done
        for run in shards/linux-nono/data/*; do cp $run/linux-control-sealed.json $run/linux-nono.json; done
        for run in shards/linux-srt/data/*; do echo '{"findings": [' > $run/linux-srt.json; done
        sandbox-matrix gather shards --rows linux-nono,linux-srt,linux-firejail --out all >&2; sandbox-matrix compare all --format json"#;
    let ran = support::in_lab(script);
    assert_eq!(ran.row("linux-control-sealed").cells(), "bbbbbbbb");
    for (id, cause) in [
        ("nono", "not of this row"),
        ("srt", "cannot be read"),
        ("firejail", "stored no report"),
    ] {
        let row = ran.row(&format!("linux-{id}")).0;
        assert!(
            row["status"] == "failed" && row["reason"].to_string().contains(cause),
            "{row}"
        );
    }
}

#[test]
fn the_smoke_job_passes_and_a_release_needs_its_own_tag() {
    let runner = Runner::new();
    let context = [
        ("matrix.os", "linux"),
        ("matrix.os != 'linux'", "false"),
        ("matrix.runner", "test"),
    ];
    let ran = runner
        .job(
            &yaml(".github/workflows/smoke.yml")["jobs"]["smoke"],
            "",
            &context,
        )
        .exits(0);
    assert!(
        ran.stdout.contains("every decoy reached") && ran.stdout.contains("linux-control-sealed"),
        "{}",
        ran.stdout
    );

    let jobs = &yaml(".github/workflows/release.yml")["jobs"];
    runner.job(&jobs["build"], "", &context).exits(0);
    let release = |tag| {
        let context = [
            ("github.ref_name", tag),
            ("github.token", "dummy"),
            ("github.repository", "a/b"),
        ];
        runner.job(&jobs["release"], "", &context)
    };
    assert!(
        release("v0.0.1")
            .exits(1)
            .stderr
            .contains("is not of the version that v0.0.1 names")
    );
    assert!(!runner.path("gh.log").exists());
    release("v0.0.0").exits(0);
    let asked = runner.read("gh.log");
    assert!(
        asked.starts_with("release create v0.0.0 ")
            && asked.ends_with(".tar.gz.sha256 SHA256SUMS\n"),
        "{asked}"
    );
}

#[test]
fn the_action_gates_a_sandbox_and_never_evaluates_an_input() {
    if !have(&["bwrap"]) {
        return;
    }
    let (runner, action) = (Runner::new(), yaml("action.yml"));
    let policy = runner.path("policy.toml");
    std::fs::write(&policy, "[expect]\nnet_egress = \"blocked\"\n").unwrap();
    let gate = |wrapper: &str| {
        let given = [("wrapper", wrapper), ("policy", policy.to_str().unwrap())];
        let inputs = action["inputs"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, input)| {
                let value = given
                    .iter()
                    .find(|given| given.0 == name)
                    .map(|given| given.1);
                (
                    format!("inputs.{name}"),
                    value.or(input["default"].as_str()).unwrap(),
                )
            });
        let inputs: Vec<_> = inputs.collect();
        let context = inputs.iter().map(|(name, value)| (name.as_str(), *value));
        runner.job(
            &action["runs"],
            "bwrap",
            &context
                .chain([("inputs.archive == ''", "true")])
                .collect::<Vec<_>>(),
        )
    };
    let results = || {
        serde_json::from_str::<Value>(&runner.read("uploaded.sarif")).unwrap()["runs"][0]["results"]
            .to_string()
    };

    gate("bwrap --dev-bind / / --setenv A '$(touch $SHARED/evaluated) b'\n  --setenv B \"`false`;\" --unshare-net").exits(0);
    assert!(!runner.path("evaluated").exists());
    assert!(!results().contains("\"error\""));
    gate("bwrap --dev-bind / / --unshare-pid --proc /proc").exits(1);
    assert!(runner.read("summary").contains("egress") && results().contains("\"error\""));
    assert!(
        gate("bwrap 'unclosed")
            .exits(2)
            .stderr
            .contains("cannot split the input wrapper")
    );
}
