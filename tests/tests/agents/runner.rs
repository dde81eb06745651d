//! Enough of GitHub's runner to rehearse our workflows. Each job gets a fresh lab, and its `run`
//! steps run as they are written. Artifacts are folders, and the repository is a bare one.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use schema::text::shell_line;
use serde_json::Value;
use support::{Json, Lab, Ran, Scratch, checkout};

/// The step that compiles. scripts/test-install runs it; here it gives the programs under test.
const BUILD: &str = "scripts/archive";

pub fn yaml(path: &str) -> Value {
    serde_norway::from_str(&fs::read_to_string(checkout().join(path)).unwrap()).unwrap()
}

/// The value of each `${{ expression }}` of a job.
#[derive(Default)]
pub struct Context(BTreeMap<String, String>);

impl Context {
    pub fn with(mut self, expression: &str, value: &str) -> Self {
        self.0.insert(expression.to_owned(), value.to_owned());
        self
    }

    fn fill(&self, text: &str) -> String {
        let mut filled = text.to_owned();
        for (expression, value) in &self.0 {
            filled = filled.replace(&format!("${{{{ {expression} }}}}"), value);
        }
        assert!(
            !filled.contains("${{"),
            "the rehearsal has no value for {text}"
        );
        filled
    }

    /// What a step gives its action under `key`.
    fn input(&self, step: &Value, key: &str, default: &str) -> String {
        self.fill(step["with"][key].as_str().unwrap_or(default))
    }
}

pub struct Runner {
    /// What all jobs share, such as `summary`, `output` and `artifacts/NAME`.
    pub shared: Scratch,
}

impl Runner {
    pub fn new() -> Self {
        let shared = Scratch::default();
        fs::set_permissions(shared.root(), Permissions::from_mode(0o777)).unwrap();
        let runner = Self { shared };
        runner.lab().set_up("runner-set-up.sh").script("").exits(0);
        runner
    }

    pub fn lab(&self) -> Lab {
        let scripts = checkout().join("scripts");
        Lab::default()
            .with("--writable", self.shared.root())
            .with("--expose", &scripts)
            .env("SHARED", self.shared.root())
            .env("SCRIPTS", &scripts)
    }

    /// Runs a job's steps, on a machine that has the pinned `tools`.
    pub fn job(&self, job: &Value, tools: &[&str], context: &Context) -> Ran {
        let mut script = String::new();
        for step in job["steps"].items() {
            let condition = step["if"].as_str().unwrap_or_default();
            if condition.contains("!cancelled()") {
                script += &format!("{}\n", step_command(job, step, context));
            } else if condition.is_empty() || context.fill(condition) == "true" {
                let command = step_command(job, step, context);
                script += &format!("if ((failed == 0)); then {command}; fi\n");
            }
        }
        script += "exit $failed";
        self.lab()
            .programs(tools)
            .set_up("runner-job.sh")
            .script(&script)
    }
}

fn step_command(job: &Value, step: &Value, context: &Context) -> String {
    let body = match step["run"].as_str() {
        Some(run) if run.contains(BUILD) => {
            let folder = run.rsplit(' ').next().unwrap();
            format!("cp -R \"$SHARED/archive\" {folder}")
        }
        Some(run) => run.to_owned(),
        None => action(step, context),
    };
    assert!(
        !body.contains("${{"),
        "a value is pasted into the script {body}"
    );

    let mut words = vec!["step".to_owned(), body];
    for variables in [&job["env"], &step["env"]] {
        for (name, value) in variables.as_object().into_iter().flatten() {
            words.push(format!("{name}={}", context.fill(value.text())));
        }
    }
    if step["continue-on-error"] == true {
        shell_line(&words) + " || true"
    } else {
        shell_line(&words) + " || failed=$?"
    }
}

/// What a step that `uses` an action does, as a script.
fn action(step: &Value, context: &Context) -> String {
    let path = context.input(step, "path", ".");
    let name = context.input(step, "name", &context.input(step, "pattern", ""));
    match step["uses"].text().split('@').next().unwrap() {
        "actions/checkout" => {
            let branch = context.input(step, "ref", "main");
            format!("git clone -q -b {branch} $SHARED/origin.git {path}")
        }
        "actions/upload-artifact" => format!("cp -RT {path} $SHARED/artifacts/{name}"),
        "actions/download-artifact" => {
            format!("for artifact in $SHARED/artifacts/{name}; do cp -RT $artifact {path}; done")
        }
        "actions/upload-pages-artifact" => format!("cp -RT {path} $SHARED/pages"),
        "actions/attest-build-provenance" => {
            format!("ls {} >&2", context.input(step, "subject-path", ""))
        }
        "github/codeql-action/upload-sarif" => {
            r#"cp "$(sed -n 's/^sarif=//p' $GITHUB_OUTPUT)" $SHARED/uploaded.sarif"#.into()
        }
        "actions/setup-node" | "actions/configure-pages" => String::new(),
        other => panic!("the rehearsal does not know {other}"),
    }
}
