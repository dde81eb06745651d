//! The `{names}` in a row file, whose values are known only at the launch.

use std::process::Command;

use anyhow::Result;

pub struct Placeholders(Vec<(&'static str, String)>);

impl Placeholders {
    /// Those that every row has.
    pub fn new() -> Result<Self> {
        Ok(Self(vec![
            (
                "harness",
                sys::own_program()?.to_string_lossy().into_owned(),
            ),
            (
                "workspace",
                std::env::current_dir()?.to_string_lossy().into_owned(),
            ),
            (
                "home",
                std::env::home_dir()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned(),
            ),
        ]))
    }

    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.0.insert(0, (name, value));
        self
    }

    /// Other braces stay as they are, since settings are often JSON.
    pub fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{name}}}"), value)
        })
    }

    pub fn apply(
        &self,
        command: &mut Command,
        arguments: &[String],
        variables: &[(String, String)],
    ) {
        command.args(arguments.iter().map(|word| self.fill(word)));
        command.envs(
            variables
                .iter()
                .map(|(name, value)| (name, self.fill(value))),
        );
    }
}
