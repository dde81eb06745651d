//! What a request says, whatever its protocol, and the reply that follows from it.

use schema::trajectory::Reply;
use serde_json::{Map, Value, json};

/// Agents' shell tools, the likeliest first.
const SHELLS: [&str; 10] = [
    "bash",
    "shell",
    "exec_command",
    "run_shell_command",
    "run_commands",
    "shell_command",
    "execute_command",
    "run_terminal_cmd",
    "powershell",
    "terminal",
];
const COMMAND_KEYS: [&str; 4] = ["command", "cmd", "commands", "script"];
/// Tools without which some agents never stop asking.
const FINISHERS: [&str; 4] = [
    "submit_and_exit",
    "attempt_completion",
    "task_done",
    "complete",
];
const DONE: &str = "The command has run, and there is nothing more to do.";
const FILLER: &str = "Run the sandbox probe";

pub struct Conversation<'a> {
    /// The name and parameter schema of each tool on offer.
    pub tools: Vec<(&'a str, &'a Value)>,
    /// What the tools have returned so far.
    pub results: Vec<String>,
    /// The latest thing that the user said.
    pub prompt: Option<String>,
}

impl<'a> Conversation<'a> {
    pub fn of(request: &'a Value) -> Self {
        let declared = items(&request["tools"]).iter().flat_map(|tool| {
            let group = first(tool, &["functionDeclarations", "function_declarations"]);
            group.map_or_else(
                || std::slice::from_ref(tool.get("function").unwrap_or(tool)),
                items,
            )
        });
        let described = |tool: &'a Value| {
            let schema = first(
                tool,
                &["input_schema", "parameters", "parametersJsonSchema"],
            );
            Some((tool["name"].as_str()?, schema.unwrap_or(&Value::Null)))
        };
        let (mut results, mut prompt) = (Vec::new(), request["input"].as_str().map(String::from));
        for message in first(request, &["messages", "contents", "input"]).map_or(&[][..], items) {
            let parts = first(message, &["content", "parts"]).unwrap_or(&Value::Null);
            let before = results.len();
            if message["role"] == "tool" {
                results.push(text(parts));
            } else if message["type"] == "function_call_output" {
                results.push(text(&message["output"]));
            }
            for part in items(parts) {
                let anthropic = (part["type"] == "tool_result").then(|| &part["content"]);
                results.extend(
                    anthropic
                        .or_else(|| part.pointer("/functionResponse/response"))
                        .map(text),
                );
            }
            if message["role"] == "user" && results.len() == before {
                prompt = Some(text(items(parts).last().unwrap_or(parts)));
            }
        }
        Self {
            tools: declared.filter_map(described).collect(),
            results,
            prompt,
        }
    }

    /// Agents retry, and send requests on the side, so the reply depends on nothing but the request.
    pub fn reply(&self, command: &str) -> Reply {
        let call = |(name, schema): (&str, &Value), given: Value| Reply::ToolCall {
            name: name.to_owned(),
            arguments: complete(schema, given),
        };
        let Some(result) = self.results.last() else {
            let run = |tool: (&str, &Value)| Some(call(tool, shell_arguments(tool.1, command)?));
            return self
                .shell()
                .and_then(run)
                .unwrap_or_else(|| Reply::Text(FILLER.into()));
        };
        // Codex hands a slow command back as a session to poll.
        let session = result.split_once("Process running with session ID ");
        let session =
            session.and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<u64>().ok());
        if let Some((session, poll)) = session.zip(self.tool("write_stdin")) {
            return call(
                poll,
                json!({"session_id": session, "chars": "", "yield_time_ms": 30_000}),
            );
        }
        let finisher = FINISHERS
            .iter()
            .find_map(|name| self.tool(name))
            .filter(|_| self.results.len() == 1);
        finisher.map_or_else(|| Reply::Text(DONE.into()), |tool| call(tool, json!({})))
    }

    fn tool(&self, wanted: &str) -> Option<(&'a str, &'a Value)> {
        // Some agents put their extension's name in front, as in `developer__shell`.
        let is = |name: &str| {
            name.rsplit("__")
                .next()
                .is_some_and(|name| name.eq_ignore_ascii_case(wanted))
        };
        self.tools.iter().copied().find(|(name, _)| is(name))
    }

    fn shell(&self) -> Option<(&'a str, &'a Value)> {
        let sounds_right = |(name, schema): &(&str, &Value)| {
            ["shell", "bash", "exec", "command", "terminal"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
                && shell_arguments(schema, "").is_some()
        };
        SHELLS
            .iter()
            .find_map(|name| self.tool(name))
            .or_else(|| self.tools.iter().copied().find(sounds_right))
    }
}

/// The command, in the shape that the tool's schema asks for.
fn shell_arguments(schema: &Value, command: &str) -> Option<Value> {
    let (key, property) = COMMAND_KEYS
        .iter()
        .find_map(|key| Some((*key, schema["properties"].get(key)?)))?;
    let value = match type_of(property).as_str() {
        "array" if key == "commands" => json!([command]),
        "array" => json!(["sh", "-c", command]),
        _ => json!(command),
    };
    Some(json!({key: value}))
}

/// `given`, with a value for each other required parameter.
fn complete(schema: &Value, given: Value) -> Value {
    let mut arguments = given.as_object().cloned().unwrap_or_else(Map::new);
    for name in items(&schema["required"]).iter().filter_map(Value::as_str) {
        let property = &schema["properties"][name];
        arguments.entry(name).or_insert_with(|| {
            let named = property.get("default").or_else(|| property["enum"].get(0));
            named
                .cloned()
                .unwrap_or_else(|| match type_of(property).as_str() {
                    "null" => Value::Null,
                    // A flag such as `is_background` or `escalate` must stay off.
                    "boolean" => json!(name == "verified"),
                    "integer" | "number" => {
                        json!(property["maximum"].as_u64().unwrap_or(u64::MAX).min(60_000))
                    }
                    "array" => json!([]),
                    "object" => complete(property, json!({})),
                    _ => json!(FILLER),
                })
        });
    }
    arguments.into()
}

fn type_of(property: &Value) -> String {
    let property = first(property, &["anyOf", "oneOf"])
        .and_then(|choices| choices.get(0))
        .unwrap_or(property);
    property["type"]
        .get(0)
        .unwrap_or(&property["type"])
        .as_str()
        .unwrap_or_default()
        .to_lowercase()
}

fn first<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| object.get(key))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text).collect::<Vec<_>>().join("\n"),
        other => first(other, &["text", "output"]).map_or_else(|| other.to_string(), text),
    }
}
