//! Enough of GitHub's runner to rehearse our workflows. Each job gets a fresh lab, and its `run` steps run as they are
//! written. Artifacts are folders, and the repository is a bare one.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use schema::text::shell_line;
use serde_json::Value;
use support::{Lab, Ran, checkout};

/// The step that compiles. scripts/test-install runs it; here the archive is of the programs under test.
const BUILD: &str = "scripts/archive";
const SET_UP: &str = r#"
    git init -q --bare -b main "$SHARED/origin.git"; cp -R "$SCRIPTS" .; git add scripts
    git -c user.name=test -c user.email=test@example.test commit -qm scripts; git push -q "$SHARED/origin.git" HEAD:main
    mkdir -p "$SHARED"/{archive,artifacts,bin} sandbox-probe-0.0.0-x86_64-test; cp -R /opt/sandbox-lab/bin sandbox-probe-0.0.0-x86_64-test
    tar -cf - sandbox-probe-* | gzip -1 > "$SHARED/archive/sandbox-probe-0.0.0-x86_64-test.tar.gz"
    cd "$SHARED/archive"; for file in *.tar.gz; do sha256sum "$file" > "$file.sha256"; done
    printf '#!/bin/sh\necho "$*" >> "$SHARED/gh.log"\n' > "$SHARED/bin/gh"; chmod +x "$SHARED/bin/gh"
"#;
/// The lab's own programs leave the PATH, so only those that a job unpacks are found.
const JOB: &str = r#"
    export RUNNER_TEMP=/var/tmp/runner GITHUB_ACTION_PATH=${SCRIPTS%/*} SANDBOX_MATRIX_TOOLS=/var/tmp/tools
    export GITHUB_PATH=$RUNNER_TEMP/path GITHUB_OUTPUT=$SHARED/output GITHUB_STEP_SUMMARY=$SHARED/summary
    export npm_config_fetch_retries=0 # A lab has no route out, and npm would try for over a minute.
    mkdir -p $RUNNER_TEMP ~/work /var/tmp/tools; cd ~/work; ln -s /opt/sandbox-lab/tools/* /var/tmp/tools
    echo "$SHARED/bin" > $GITHUB_PATH; : > $GITHUB_OUTPUT; : > $GITHUB_STEP_SUMMARY; PATH=${PATH#*:}; failed=0
    step() { PATH=$(tac $GITHUB_PATH | tr '\n' :)$PATH env "${@:2}" bash -eo pipefail -c "$1"; }
"#;

pub fn yaml(path: &str) -> Value {
    serde_norway::from_str(&std::fs::read_to_string(checkout().join(path)).unwrap()).unwrap()
}

pub struct Runner(tempfile::TempDir);

impl Runner {
    pub fn new() -> Self {
        let runner = Self(tempfile::tempdir().unwrap());
        std::fs::set_permissions(runner.0.path(), PermissionsExt::from_mode(0o777)).unwrap();
        runner.script("", &format!("set -e\n{SET_UP}")).exits(0);
        runner
    }

    /// A file in the folder that all jobs share, such as `summary`, `output` or `artifacts/NAME`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn script(&self, tools: &str, script: &str) -> Ran {
        let scripts = checkout().join("scripts");
        let lab = Lab::default()
            .with("--writable", self.0.path())
            .with("--expose", &scripts);
        let variables = [
            ("SHARED", self.0.path().to_str()),
            ("SCRIPTS", scripts.to_str()),
            ("SCRIPT", Some(script)),
        ];
        let with = |lab: Lab, (name, value): (&str, Option<&str>)| {
            lab.with("--env", format!("{name}={}", value.unwrap()))
        };
        variables.into_iter().fold(lab, with).run(&format!(
            ": {tools}; exec env -u SCRIPT bash -c \"$SCRIPT\""
        ))
    }

    /// Runs a job's steps, on a machine that has the pinned `tools`. `context` has the value of each expression.
    pub fn job(&self, job: &Value, tools: &str, context: &[(&str, &str)]) -> Ran {
        let mut script = JOB.to_owned();
        for step in job["steps"].as_array().unwrap() {
            let condition = step["if"].as_str().unwrap_or_default();
            let always = condition.contains("!cancelled()");
            if !always && !condition.is_empty() && fill(condition, context) != "true" {
                continue;
            }
            let body = match step["run"].as_str() {
                Some(run) if run.contains(BUILD) => {
                    format!(
                        "cp -R \"$SHARED/archive\" {}",
                        run.rsplit(' ').next().unwrap()
                    )
                }
                Some(run) => run.to_owned(),
                None => action(step, context),
            };
            assert!(
                !body.contains("${{"),
                "a value is pasted into the script {body}"
            );
            let variables = [&job["env"], &step["env"]]
                .into_iter()
                .filter_map(Value::as_object)
                .flatten();
            let variables = variables
                .map(|(name, value)| format!("{name}={}", fill(value.as_str().unwrap(), context)));
            let line = shell_line(&[body].into_iter().chain(variables).collect::<Vec<_>>());
            let on_failure = if step["continue-on-error"] == true {
                "true"
            } else {
                "failed=$?"
            };
            script +=
                &format!("if {always} || ((failed == 0)); then step {line} || {on_failure}; fi\n");
        }
        self.script(tools, &(script + "exit $failed"))
    }
}

fn fill(text: &str, context: &[(&str, &str)]) -> String {
    let filled = context.iter().fold(text.to_owned(), |text, (name, value)| {
        text.replace(&format!("${{{{ {name} }}}}"), value)
    });
    assert!(
        !filled.contains("${{"),
        "the rehearsal has no value for {text}"
    );
    filled
}

/// What a step that `uses` an action does, as a script.
fn action(step: &Value, context: &[(&str, &str)]) -> String {
    let with =
        |key: &str, default: &str| fill(step["with"][key].as_str().unwrap_or(default), context);
    match step["uses"].as_str().unwrap().split('@').next().unwrap() {
        "actions/checkout" => {
            format!(
                "git clone -q -b {} $SHARED/origin.git {}",
                with("ref", "main"),
                with("path", ".")
            )
        }
        "actions/upload-artifact" => {
            format!(
                "cp -RT {} $SHARED/artifacts/{}",
                with("path", ""),
                with("name", "")
            )
        }
        "actions/download-artifact" => format!(
            "for artifact in $SHARED/artifacts/{}; do cp -RT $artifact {}; done",
            with("name", &with("pattern", "")),
            with("path", "")
        ),
        "actions/upload-pages-artifact" => format!("cp -RT {} $SHARED/pages", with("path", "")),
        "actions/attest-build-provenance" => format!("ls {} >&2", with("subject-path", "")),
        "github/codeql-action/upload-sarif" => {
            "cp \"$(sed -n 's/^sarif=//p' $GITHUB_OUTPUT)\" $SHARED/uploaded.sarif".into()
        }
        "actions/setup-node" | "actions/configure-pages" => String::new(),
        other => panic!("the rehearsal does not know {other}"),
    }
}
