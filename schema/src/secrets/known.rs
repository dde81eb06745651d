//! Secrets whose values are known, since variables hold them.

use super::rules::{SHORTEST_VALUE, is_real, kind_of_variable, url_logins};
use crate::Token;

/// The secrets among some variables. A decoy's token is none.
#[derive(Default)]
pub struct KnownSecrets {
    variables: Vec<Variable>,
}

struct Variable {
    name: String,
    value: String,
}

impl KnownSecrets {
    pub(super) fn among(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut known = Self::default();
        for (name, value) in variables {
            if kind_of_variable(&name, &value).is_some() && !Token::is_token(&value) {
                known.variables.push(Variable { name, value });
            }
        }
        known
    }

    /// The secrets in this process's environment.
    pub fn from_environment() -> Self {
        Self::among(std::env::vars_os().map(|(name, value)| {
            let name = name.to_string_lossy().into_owned();
            (name, value.to_string_lossy().into_owned())
        }))
    }

    /// Forgets the values that only stand in for a secret, such as `dummy-key`.
    pub fn without_placeholders(mut self) -> Self {
        self.variables.retain(|variable| is_real(&variable.value));
        self
    }

    /// The name of a variable whose whole value is in `text`.
    pub fn variable_in(&self, text: &str) -> Option<&str> {
        let mut variables = self.variables.iter();
        let found = variables.find(|variable| text.contains(&variable.value))?;
        Some(&found.name)
    }

    /// What to hide wherever it stands: each value, or only the passwords of one that holds URLs.
    pub(super) fn to_hide(&self) -> Vec<String> {
        let mut secrets = Vec::new();
        for Variable { value, .. } in &self.variables {
            let passwords: Vec<_> = url_logins(value)
                .filter_map(|login| value[login].split_once(':'))
                .map(|(_, password)| password.to_owned())
                .collect();
            if passwords.is_empty() {
                secrets.push(value.clone());
            }
            secrets.extend(passwords);
        }
        secrets.retain(|secret| secret.len() >= SHORTEST_VALUE);
        secrets
    }
}
