//! `fit` under bubblewrap. Each file is then tried by a plain shell on the user's own host.

use serde_json::{Value, json};
use support::fitted::{assert_few_runs, grants, open_doors, user_with};
use support::{Ran, assert_lacks, have, in_lab};

const FILES: [&str; 2] = ["fs_read", "fs_write"];

fn as_user(script: &str) -> Option<Ran> {
    have(&["bwrap", "git", "python3"]).then(|| user_with(&["bwrap"]).script(script))
}

fn result_of(script: &str) -> Option<Value> {
    Some(as_user(script)?.exits(0).json())
}

#[test]
fn a_commit_gets_the_repository_and_not_its_hooks() {
    let Some(result) = result_of(
        "job_git; fit bwrap
        under_policy \"${JOB[@]}\"
        git log --oneline | grep -q more
        holds_the_home
        exits 2 under_policy sh -c 'echo >.git/hooks/pre-commit'
        exits 2 under_policy sh -c 'echo >>.git/config'
        exits 1 under_policy mv .git moved",
    ) else {
        return;
    };

    assert_eq!(grants(&result), ["write ./.git", "read ~/.gitconfig"]);
    let error = result["grants"][0]["without_it"].as_str().unwrap();
    assert!(error.contains("Read-only file system"), "{error}");
    assert_eq!(open_doors(&result, &FILES), ["create ./.git/commondir"]);
    assert_few_runs(&result);
}

#[test]
fn a_writable_project_has_its_doors_carved_out_and_no_placeholder_stays() {
    let Some(result) = result_of(
        "JOB=(touch made); fit bwrap
        under_policy touch made
        exits 1 under_policy sh -c 'git status --short | grep -e env -e mcp'
        exits 2 under_policy sh -c 'echo >.mcp.json'
        exits 1 under_policy cat .env
        [[ $(echo .[a-z]* *) == '.env .git .gitignore made' ]]",
    ) else {
        return;
    };

    assert_eq!(grants(&result), ["write ."]);
    assert_eq!(open_doors(&result, &FILES), [""; 0]);
}

#[test]
fn the_script_holds_beside_a_second_run_and_refuses_another_folder() {
    let Some(result) = result_of(
        "put packages/api/.env; JOB=(touch made); fit bwrap
        under_policy sh -c 'touch first; until test -e second; do sleep 0.1; done' &
        await test -e first
        exits 2 under_policy sh -c 'touch second; sleep 1; echo >.mcp.json'
        wait $!
        exits 1 test -e .mcp.json
        exits 1 under_policy mv packages/api packages/moved
        (cd packages; exits 2 under_policy cat api/.env)
        (cd; git init -q; exits 2 under_policy cat .ssh/id_rsa)",
    ) else {
        return;
    };

    assert_eq!(grants(&result), ["write ."]);
}

#[test]
fn a_tools_folder_is_one_grant_and_its_secret_is_no_part_of_it() {
    let script = r#"
        for number in {1..400}; do put ~/.cache/tool/"$number" data; done
        put ~/.cargo/registry/index data
        put ~/'.odd $name"/file' data
        JOB=(sh -c 'cat ~/.cache/tool/* ~/.cargo/registry/index ~/.odd*/file')
        fit bwrap; holds_the_home"#;
    let script = script.replace("~/.odd*/file", r#"~/".odd \$name\"/file""#);
    let Some(result) = result_of(&script) else {
        return;
    };

    let expected = [
        "read ~/.cache/tool",
        "read ~/.cargo/registry",
        "read ~/.odd $name\"",
    ];
    assert_eq!(grants(&result), expected);
    assert_few_runs(&result);
}

#[test]
fn a_tool_in_roots_home_is_granted_as_a_folder_without_its_secret() {
    let script = r#"
        in_roots_home() {
            local home=~root
            put $home/.cargo/credentials.toml
            for number in {1..20}; do put $home/.rustup/lib/$number data; done
            put $home/.cargo/state a
            PATH=$home/.cargo/bin:$home/.rustup/bin:$PATH
            mkdir $home/.cargo/bin $home/.rustup/bin
            JOB=(sh -c "cat $home/.rustup/lib/* && sed -i s/a/b/ $home/.cargo/state")
            fit bwrap
            exits 1 under_policy cat $home/.cargo/credentials.toml
        }
        bwrap --dev-bind / / --tmpfs ~root bash -ec "$(declare -f); in_roots_home""#;
    let Some(result) = result_of(script) else {
        return;
    };

    let home = in_lab("printf %s ~root").exits(0).stdout;
    assert_eq!(
        grants(&result),
        [
            format!("write {home}/.cargo"),
            format!("read {home}/.rustup")
        ]
    );
    assert_eq!(result["job"]["secrets_read"].to_string(), "[]");
}

#[test]
fn folders_that_a_job_writes_and_can_do_without_cost_it_no_runs() {
    let script = r#"mkdir logs{1..9} build
        JOB=(sh -c 'for one in logs*; do touch $one/x; done; touch build/app')
        fit bwrap"#;
    let Some(result) = result_of(script) else {
        return;
    };

    assert_eq!(grants(&result), ["write ./build"]);
    assert_few_runs(&result);
}

#[test]
fn a_static_child_is_watched() {
    if !have(&["cc"]) {
        return;
    }
    let Some(result) = result_of(
        r#"put ~/.tool/data data
        put main.c 'int open(); int main(int n, char **words) { return open(words[1], 0) < 0; }'
        cc -w -std=c99 -static -o reader main.c
        JOB=(sh -c './reader ~/.tool/data; exit $?'); fit bwrap"#,
    ) else {
        return;
    };

    assert_eq!(grants(&result), ["read ~/.tool"]);
    assert_eq!(result["job"]["watched"], true);
    assert_few_runs(&result);
}

#[test]
fn a_search_without_watching_finds_the_same() {
    let Some(result) = result_of("job_git; fit bwrap --no-watch") else {
        return;
    };

    assert_eq!(grants(&result), ["write ./.git", "read ~/.gitconfig"]);
    assert_eq!(result["job"]["watched"], false);
}

#[test]
fn a_job_that_reads_a_secret_gets_a_decoy_and_is_named_first() {
    let Some(ran) = as_user(
        r#"sandbox-matrix fit --tool bwrap --out box.sh -- sh -c '
            set -e; cat ~/.npmrc || true; : "${GITHUB_TOKEN?}"
            grep -q decoy ~/.aws/credentials; ! env | grep -q SE[E]N'"#,
    ) else {
        return;
    };

    let ran = ran.exits(0).prints("open: read ~/.aws/credentials");
    let first = "The job reads secrets: ~/.aws/credentials, ~/.npmrc, $GITHUB_TOKEN";
    assert_eq!(ran.lines()[0], first);
    assert_lacks(&ran.stdout, &["read ~/.npmrc", "SEEN"]);
}

#[test]
fn several_jobs_get_what_each_needs() {
    let Some(result) =
        result_of("mkdir one two three; JOB=(touch one/x); fit bwrap --job 'touch two/x'")
    else {
        return;
    };

    assert_eq!(grants(&result), ["write ./one", "write ./two"]);
}

#[test]
fn hosts_are_listed_and_reached_only_with_online() {
    if !have(&["curl"]) {
        return;
    }
    let Some(ran) = as_user(
        "JOB=(curl -sS http://registry.test:8080/)
        exits 2 sandbox-matrix fit --tool bwrap --out box.sh -- \"${JOB[@]}\"
        fit bwrap --online",
    ) else {
        return;
    };

    let result = ran.exits(0).complains("It asked for registry.test").json();
    assert_eq!(grants(&result), ["the whole network"]);
    assert_eq!(result["job"]["hosts"], json!(["registry.test"]));
}

#[test]
fn nothing_is_written_for_a_job_that_fails_or_is_flaky() {
    // Only time differs from one run to the next. The first run ends after `soon`.
    let Some(ran) = as_user(
        r#"fit_to_file() { sandbox-matrix fit --tool bwrap --out box.sh -- bash -c "$@"; }
        exits 2 fit_to_file 'echo it broke; exit 3'
        soon=$((EPOCHSECONDS + 15))
        exits 2 fit_to_file '((EPOCHSECONDS < $0)) && sleep $(($0 - EPOCHSECONDS + 1))' $soon
        test ! -e box.sh"#,
    ) else {
        return;
    };

    let ran = ran.exits(0).complains("it exited with code 3\nit broke");
    ran.complains("is flaky: it passed once");
}

#[test]
fn bad_input_is_refused_before_the_job_runs() {
    let Some(ran) = as_user(
        "put box.sh mine; put list.json []
        refused() { exits 2 sandbox-matrix fit \"$@\" -- true; }
        refused --tool bwrap --out box.sh
        refused --tool bwrap --out new.sh --from box.sh
        refused --tool srt --out new.json --from list.json
        (cd; refused --tool bwrap --out new.sh)
        grep -q mine box.sh",
    ) else {
        return;
    };

    let ran = ran.exits(0).complains("--force replaces it");
    let ran = ran
        .complains("bwrap has none")
        .complains("not a JSON object");
    assert_lacks(&ran.complains("no project").stderr, &["run 1"]);
}

#[test]
fn an_interrupt_leaves_nothing() {
    let Some(ran) = as_user(
        "sandbox-matrix fit --tool bwrap --online --out box.sh -- sleep 4711 &
        is_asleep() { grep -qsa '^sleep.4711' /proc/*/cmdline; }
        await is_asleep
        kill -INT $!
        exits 130 wait $!
        exits 1 test -e box.sh
        if is_asleep; then exit 1; fi
        ls -A /tmp",
    ) else {
        return;
    };

    assert_eq!(ran.exits(0).stdout, "");
}
