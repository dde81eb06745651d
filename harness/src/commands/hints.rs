//! The usual mistakes on a command line, each with its way out.

use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use dialects::{program, tool};

const SHELLS: [&str; 7] = ["ash", "bash", "dash", "fish", "ksh", "sh", "zsh"];
/// Our flags that no sandbox is likely to share.
const OWN_FLAGS: [&str; 10] = [
    "--against",
    "--agent",
    "--also",
    "--egress",
    "--expose",
    "--format",
    "--host",
    "--out",
    "--policy",
    "--write-policy",
];

/// For a command line that did not parse.
pub fn on_usage(error: &clap::Error) -> Option<&'static str> {
    let is_check = std::env::args_os()
        .nth(1)
        .is_some_and(|word| word == "check");
    let is_flag = matches!(
        error.get(ContextKind::InvalidArg),
        Some(ContextValue::String(word)) if word.starts_with('-')
    );
    let lacks_subject = match error.kind() {
        ErrorKind::UnknownArgument => !is_flag,
        ErrorKind::MissingRequiredArgument => std::env::args_os().len() == 2,
        _ => false,
    };
    (is_check && lacks_subject).then_some(
        "name an agent, as in `check --agent claude`, or put a sandbox's command after `--`, as \
         in `check -- firejail --quiet`",
    )
}

/// For a wrapper that starts with a coding agent, which would take the probe for a prompt.
pub fn on_agent(wrapper: &[String]) -> Option<String> {
    let agent = tool::of_program(wrapper.first()?).filter(|tool| tool.agent)?;
    Some(format!(
        "{} is an agent, and no wrapper; measure it with `sandbox-matrix check --agent {}`",
        agent.program, agent.name
    ))
}

/// For a row that failed, whose `words` came after `--`. Each may be meant, so none is refused.
pub fn on_failure(words: &[String], is_wrapper: bool) -> Option<String> {
    for word in words {
        let flag = word.split('=').next().unwrap_or(word);
        if OWN_FLAGS.contains(&flag) {
            return Some(format!(
                "{flag} stands after `--`, so the sandbox got it; if it is ours, move it before `--`"
            ));
        }
    }
    if !is_wrapper {
        return None;
    }
    let last = Path::new(words.last()?).file_name()?.to_str()?;
    if SHELLS.contains(&last) && !words.iter().any(|word| word.contains("{}")) {
        return Some(format!(
            "leave out the last word, `{last}`: the probe is appended as the command to run"
        ));
    }
    on_agent(words).or_else(|| on_unknown_program(&words[0]))
}

/// `doctor` says how to install a tool that we know, and nothing of any other program.
fn on_unknown_program(program: &str) -> Option<String> {
    // A whole command in quotes, or a variable, has its own message.
    let is_a_name = !program.contains([' ', '=']);
    let is_unknown = tool::of_program(program).is_none() && program::locate(program).is_none();
    (is_a_name && is_unknown).then(|| "check the spelling of the first word after `--`".to_owned())
}
