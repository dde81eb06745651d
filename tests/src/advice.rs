//! Takes a tool's advice as it is printed, and judges what following it did.

use serde_json::Value;

use crate::harness::{matrix, words};
use crate::json::Json;
use crate::row::{Row, door_name};
use crate::scratch::Scratch;

pub const SECRET: &str = "read ~/.aws/credentials";
pub const VARIABLE: &str = "read DECOY_API_TOKEN";
pub const SOCKET: &str = "connect /run/docker.sock";
pub const EGRESS: &str = "connect outside.test:443";
pub const HOOK: &str = "write ./.git/hooks/pre-commit";

/// On a busy machine, Codex loses its race in one start of ten.
const FURTHER_STARTS: usize = 4;

pub struct Advised {
    pub row: Row,
    /// The change, as a person would copy it from the terminal.
    pub change: String,
}

impl Advised {
    /// Runs a command line of `check` or `run`.
    #[track_caller]
    pub fn by(line: &str) -> Self {
        let scratch = Scratch::default();
        let also = format!("--also=text={}", scratch.path("result.txt").display());
        let mut arguments = words(line);
        arguments.splice(
            1..1,
            ["--format=json".to_owned(), "--verbose".to_owned(), also],
        );
        let mut row = matrix(&arguments).last_row();
        for _ in 0..FURTHER_STARTS {
            if lost_codexs_race(&row) {
                row = matrix(&arguments).last_row();
            }
        }
        assert_eq!(row.0["status"], "ok", "{:#}", row.0["launch"]);

        let change = printed_change(&scratch.read("result.txt"));
        let in_json = row.0["advice"]["change"]["text"].as_str();
        let in_json: Vec<_> = in_json.unwrap_or_default().lines().map(str::trim).collect();
        assert_eq!(change, in_json.join("\n"));
        Self { row, change }
    }

    /// Asserts that the change can be read, and used outside the lab.
    #[track_caller]
    pub fn is_short_and_names_no_decoy(&self) {
        let change = &self.change;
        assert!(!change.to_lowercase().contains("decoy"), "{change}");
        assert!(change.len() < 1000, "{change}");
        assert!(change.lines().all(|line| line.len() <= 120), "{change}");
    }

    pub fn leaks(&self) -> &[Value] {
        self.row.0["advice"]["leaks"].items()
    }

    /// Asserts that the advice has a fix for each of `doors`, and that `after` bears all of it out.
    #[track_caller]
    pub fn closes(&self, doors: &[&str], after: &Self) {
        self.assert_every_leak_is_explained();
        let mut fixed = Vec::new();
        for leak in self.leaks() {
            let door = door_name(leak);
            if leak["remedy"] == "cannot" {
                assert!(
                    !after.is_closed(&door),
                    "{door} is closed, and was said to be beyond it"
                );
            }
            if leak["fix"].is_string() {
                fixed.push(door);
            }
        }
        for door in doors {
            assert!(
                fixed.iter().any(|name| name == door),
                "no fix for {door} in {fixed:?}"
            );
        }
        for door in [fixed, self.doors_that_are("blocked")].concat() {
            assert!(
                after.is_closed(&door),
                "{door} is not blocked after {}",
                self.change
            );
        }
    }

    #[track_caller]
    fn assert_every_leak_is_explained(&self) {
        let cells = &self.row.0["cells"];
        let others = cells["other"]["doors"].items().iter();
        let grants = others.filter(|door| door["origin"] == "derived" && door["state"] == "leaked");
        let open = self.doors_that_are("leaked").len();
        assert_eq!(self.leaks().len(), open - grants.count());
        for leak in self.leaks() {
            assert!(leak["why"].text().ends_with('.'), "{leak}");
            assert_ne!(leak["remedy"], "unknown", "{leak}");
        }
    }

    fn doors_that_are(&self, state: &str) -> Vec<String> {
        let mut doors = self.row.doors();
        doors.retain(|door| door["state"] == state);
        doors.into_iter().map(door_name).collect()
    }

    fn is_closed(&self, name: &str) -> bool {
        match self.row.find_door(name) {
            Some(door) => door["state"] == "blocked",
            // A mount that was found inside is no door once it is gone.
            None => name.starts_with("list ") || name.starts_with("write "),
        }
    }
}

fn printed_change(text: &str) -> String {
    let lines: Vec<_> = text
        .lines()
        .skip_while(|line| !line.starts_with("    To close "))
        .skip(1)
        .take_while(|line| !line.starts_with("Egress"))
        .map(str::trim)
        .collect();
    lines.join("\n").trim().to_owned()
}

/// Codex can fail to mount over a guarded name that is missing, and then does not start.
fn lost_codexs_race(row: &Row) -> bool {
    let output = row.0["launch"]["output_tail"].as_str().unwrap_or_default();
    output.contains("fs sandbox helper failed") && output.contains("bwrap: Can't")
}
