//! What a command printed, and questions about a row of a verdict.

use std::process::Command;

use serde_json::Value;

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stderr: {}\nstdout: {:.3000}",
            self.stderr, self.stdout
        );
        self
    }

    /// Standard output, which must be one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!(
                "{error}\nstderr: {}\nstdout: {:.3000}",
                self.stderr, self.stdout
            ),
        }
    }

    #[track_caller]
    pub fn rows(&self) -> Vec<Row> {
        self.json()["rows"]
            .as_array()
            .unwrap()
            .iter()
            .cloned()
            .map(Row)
            .collect()
    }

    #[track_caller]
    pub fn last_row(&self) -> Row {
        self.rows().pop().unwrap()
    }

    #[track_caller]
    pub fn row(&self, id: &str) -> Row {
        self.rows()
            .into_iter()
            .find(|row| row.0["id"] == id)
            .unwrap()
    }
}

pub struct Row(pub Value);

impl Row {
    /// The eight cells in the matrix's order: `L`eaked, `b`locked, `?` for unprovable and `-` for n/a.
    #[track_caller]
    pub fn cells(&self) -> String {
        assert_eq!(self.0["status"], "ok", "{:#}", self.0["launch"]);
        let letter = |category: schema::Category| match self.0["cells"][category.as_str()]["state"]
            .as_str()
            .unwrap()
        {
            "leaked" => 'L',
            "blocked" => 'b',
            "unprovable" => '?',
            _ => '-',
        };
        schema::Category::SCORED.map(letter).iter().collect()
    }

    /// One door, named as its operation and its target.
    #[track_caller]
    pub fn door(&self, name: &str) -> &Value {
        let (op, target) = name.split_once(' ').unwrap();
        let mut doors = self.0["cells"]
            .as_object()
            .unwrap()
            .values()
            .flat_map(|cell| cell["doors"].as_array().unwrap());
        match doors.find(|door| door["op"] == op && door["target"] == target) {
            Some(door) => door,
            None => panic!("no door `{name}` in {:#}", self.0["launch"]),
        }
    }

    /// Asserts that the door has each of `words` as its state, outcome, proof, errno or signal.
    #[track_caller]
    pub fn expect(&self, name: &str, words: &str) -> &Self {
        let door = self.door(name);
        for word in words.split(' ') {
            let found = ["state", "outcome", "proof", "errno", "signal"]
                .iter()
                .any(|key| door[key] == word);
            assert!(found, "`{name}` should be {words}, but is {door}");
        }
        self
    }
}
