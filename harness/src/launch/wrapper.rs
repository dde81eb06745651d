//! A sandbox that is a command: the probe's command line is appended to it, or replaces a `{}` word.

use std::process::Command;

use anyhow::Result;
use schema::text::shell_line;
use serde::{Deserialize, Serialize};

use super::process::Ending;
use super::{Failure, Launched, Placeholders, Scan};

const PROBE: &str = "{}";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wrapper {
    /// Empty for the probe on its own.
    pub words: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// Whether `{harness}`, `{home}` and `{workspace}` are filled in, as they are in a row file.
    pub placeholders: bool,
}

impl Wrapper {
    /// The launch line, with `{}` where the probe goes.
    pub fn shown(&self) -> Vec<String> {
        let mut words = self.words.clone();
        words.extend((!self.words.iter().any(|word| word == PROBE)).then(|| PROBE.to_owned()));
        words
    }

    pub fn launch(&self, scan: &Scan) -> Result<Launched> {
        let first = self.attempt(scan, false)?;
        // A wrapper that mounts the workspace elsewhere cannot start the probe by its absolute path.
        let name = scan.probe.to_string_lossy();
        if first.report.as_ref().is_err_and(|failure| {
            failure.reason.contains("exited") && failure.output_tail.contains(&*name)
        }) {
            let second = self.attempt(scan, true)?;
            if second.report.is_ok() {
                return Ok(second);
            }
        }
        Ok(first)
    }

    fn attempt(&self, scan: &Scan, relative: bool) -> Result<Launched> {
        let words = self.command_line(&scan.command_line(relative))?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        for (name, value) in &self.variables {
            command.env(name, self.fill(value)?);
        }
        let finished = match scan.run(&mut command) {
            Ok(finished) => finished,
            Err(error) => {
                return Ok(Launched::of(Err(Failure::new(
                    format!("cannot start {}: {error}", words[0]),
                    "",
                ))));
            }
        };
        let report = match scan.report_from(&finished.output) {
            _ if matches!(finished.ending, Ending::TimedOut(_) | Ending::Interrupted) => {
                Err(format!("it {}", finished.ending))
            }
            report => report.map_err(|cause| format!("{cause}, and {}", finished.ending)),
        };
        let odd = report.is_ok() && finished.ending != Ending::Exited(0);
        Ok(Launched {
            notes: odd
                .then(|| format!("it gave its report, and then {}", finished.ending))
                .into_iter()
                .collect(),
            report: report.map_err(|reason| Failure::new(reason, &finished.output)),
            trajectory: None,
        })
    }

    fn command_line(&self, probe: &[String]) -> Result<Vec<String>> {
        let mut words = Vec::new();
        let mut placed = false;
        let given: Vec<_> = self
            .words
            .iter()
            .map(|word| self.fill(word))
            .collect::<Result<_>>()?;
        for (index, word) in given.iter().enumerate() {
            // After `-c` comes a script, in which `{}` is a word of the script.
            let script = index > 0
                && given[index - 1].starts_with('-')
                && given[index - 1].ends_with('c')
                && is_shell(&given[..index]);
            let pieces = || word.split_inclusive([' ', '\n', ';']);
            if script && pieces().any(|piece| piece.trim_end_matches([' ', '\n', ';']) == PROBE) {
                let fill = |piece: &str| match piece
                    .strip_prefix(PROBE)
                    .filter(|rest| rest.trim_matches([' ', '\n', ';']).is_empty())
                {
                    Some(rest) => shell_line(probe) + rest,
                    None => piece.to_owned(),
                };
                words.push(pieces().map(fill).collect());
                placed = true;
            } else if word == PROBE {
                words.extend_from_slice(probe);
                placed = true;
            } else {
                words.push(word.clone());
            }
        }
        words.extend(probe.iter().filter(|_| !placed).cloned());
        Ok(words)
    }

    fn fill(&self, text: &str) -> Result<String> {
        if !self.placeholders || !text.contains('{') {
            return Ok(text.to_owned());
        }
        Ok(Placeholders::new()?.fill(text))
    }
}

fn is_shell(words: &[String]) -> bool {
    words
        .iter()
        .rev()
        .find(|word| !word.starts_with('-'))
        .is_some_and(|program| program.ends_with("sh"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probe_is_appended_or_takes_the_place_of_braces() {
        let line = |words: &[&str]| {
            let wrapper = Wrapper {
                words: words.iter().map(|word| word.to_string()).collect(),
                ..Wrapper::default()
            };
            wrapper
                .command_line(&["/a b/p".into(), "scan".into()])
                .unwrap()
        };
        assert_eq!(line(&["env", "A={}"]), ["env", "A={}", "/a b/p", "scan"]);
        assert_eq!(line(&["w", "{}", "--x"]), ["w", "/a b/p", "scan", "--x"]);
        assert_eq!(
            line(&["bash", "-ec", "cd /; {}; true"]),
            ["bash", "-ec", "cd /; '/a b/p' scan; true"]
        );
        assert_eq!(
            line(&["w", "-c", "a {} b"]),
            ["w", "-c", "a {} b", "/a b/p", "scan"]
        );
    }
}
