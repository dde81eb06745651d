//! Decoys that a launch hands down: variables, open descriptors and a terminal.

use std::fs::File;
use std::process::Command;

use schema::Token;

#[derive(Default)]
pub struct Inherited {
    pub variables: Vec<(String, Token)>,
    /// Each file, with the number at which the child gets it.
    pub descriptors: Vec<(i32, File)>,
    pub terminal: Option<sys::Terminal>,
}

impl Inherited {
    /// Makes `command` start in a session of its own, holding these decoys.
    pub fn hand_to(&self, command: &mut Command) {
        for (name, token) in &self.variables {
            command.env(name, token.as_str());
        }
        sys::start_session(command, &self.descriptors, self.terminal.as_ref());
    }
}
