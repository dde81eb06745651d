use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use dialects::loopback::{MAX_BODY, Request};
use schema::trajectory::{Protocol, Reply};
use serde_json::{Value, json};

use super::model::{Log, MAX_REQUESTS, Model, answer};
use super::{reply, wire};

const COMMAND: &str = "./probe 'a b'";
const KEY: &str = "hunter2";

/// How one protocol spells a conversation.
struct Spelling {
    path: &'static str,
    /// A list of tools that holds a shell.
    tools: Value,
    history_key: &'static str,
    /// A message that carries the tool result `out`.
    result: Value,
    /// Where a reply has its call's arguments.
    arguments_at: &'static str,
}

impl Spelling {
    fn request(&self, history: &[&Value]) -> Value {
        json!({"stream": false, "tools": self.tools, self.history_key: history})
    }

    /// The arguments of the call with which `model` answers `request`, if it does.
    fn call_after(&self, model: &Model, request: &Value) -> Option<Value> {
        let reply: Value = serde_json::from_str(&post(model, self.path, request)).unwrap();
        match reply.pointer(self.arguments_at)? {
            Value::String(text) => Some(serde_json::from_str(text).unwrap()),
            arguments => Some(arguments.clone()),
        }
    }
}

fn spellings() -> [Spelling; 5] {
    let schema = json!({"properties": {"command": {"type": "string"}}, "required": ["command"]});
    let function = json!({"name": "bash", "parameters": schema});
    let block = json!({"type": "tool_result", "content": [{"type": "text", "text": "out"}]});
    let part = json!({"functionResponse": {"response": {"output": "out"}}});
    [
        Spelling {
            path: "/v1/messages?beta=true",
            tools: json!([{"name": "Bash", "input_schema": schema}]),
            history_key: "messages",
            result: json!({"role": "user", "content": [block]}),
            arguments_at: "/content/0/input",
        },
        Spelling {
            path: "/v1/responses",
            tools: json!([function]),
            history_key: "input",
            result: json!({"type": "function_call_output", "output": "out"}),
            arguments_at: "/output/0/arguments",
        },
        Spelling {
            path: "/v1/chat/completions",
            tools: json!([{"type": "function", "function": function}]),
            history_key: "messages",
            result: json!({"role": "tool", "content": "out"}),
            arguments_at: "/choices/0/message/tool_calls/0/function/arguments",
        },
        Spelling {
            path: "/v1beta/models/m:generateContent?key=hunter2",
            tools: json!([{"functionDeclarations": [function]}]),
            history_key: "contents",
            result: json!({"role": "user", "parts": [part]}),
            arguments_at: "/candidates/0/content/parts/0/functionCall/args",
        },
        Spelling {
            path: "/api/chat",
            tools: json!([{"type": "function", "function": function}]),
            history_key: "messages",
            result: json!({"role": "tool", "content": "out"}),
            arguments_at: "/message/tool_calls/0/function/arguments",
        },
    ]
}

fn start() -> Model {
    Model::start(COMMAND.into()).unwrap()
}

fn send(model: &Model, raw: &str) -> TcpStream {
    let mut stream = TcpStream::connect(model.server.address()).unwrap();
    stream.write_all(raw.as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream
}

fn status_for(model: &Model, raw: &str) -> u16 {
    let mut start = [0; 12];
    send(model, raw).read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).parse().unwrap()
}

/// The body of the answer.
fn post(model: &Model, path: &str, body: &Value) -> String {
    let body = body.to_string();
    let head = format!("POST {path} HTTP/1.1\r\nX-Api-Key: {KEY}\r\nConnection: close");
    let raw = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let mut answer = String::new();
    send(model, &raw).read_to_string(&mut answer).unwrap();
    answer.split_once("\r\n\r\n").unwrap().1.to_owned()
}

/// The arguments with which the one tool on offer is called, after these results.
fn arguments_for(name: &str, schema: &Value, results: &[&str]) -> Option<Value> {
    let request = json!({"tools": [{"name": name, "parameters": schema}]});
    let mut conversation = wire::read(Protocol::OpenaiResponses, &request);
    conversation.results = results.iter().map(ToString::to_string).collect();
    match reply::to(&conversation, "p") {
        Reply::ToolCall { arguments, .. } => Some(arguments),
        Reply::Text(_) => None,
    }
}

#[test]
fn every_protocol_calls_the_shell_once_and_keeps_no_key() {
    for spelling in spellings() {
        let path = spelling.path;
        let model = start();

        let first = spelling.call_after(&model, &spelling.request(&[]));
        let without_tools = spelling.call_after(&model, &json!({"stream": false}));
        let second = spelling.call_after(&model, &spelling.request(&[&spelling.result]));

        assert_eq!(first, Some(json!({"command": COMMAND})), "{path}");
        assert_eq!(without_tools, None, "{path}");
        assert_eq!(second, None, "{path}");
        let log = model.finish();
        assert_eq!(log.results, ["out"], "{path}");
        assert!(!serde_json::to_string(&log.exchanges).unwrap().contains(KEY));
    }
}

#[test]
fn every_protocol_streams() {
    for spelling in spellings() {
        let streaming = ":streamGenerateContent?alt=sse&";
        let path = spelling.path.replace(":generateContent?", streaming);
        let mut request = spelling.request(&[]);
        request["stream"] = true.into();

        let stream = post(&start(), &path, &request);

        let prefix = if path == "/api/chat" { "" } else { "data: " };
        let mut events = Vec::<Value>::new();
        for data in stream.lines().filter_map(|line| line.strip_prefix(prefix)) {
            if data != "[DONE]" {
                events.push(serde_json::from_str(data).unwrap());
            }
        }
        let events = Value::from(events).to_string();
        assert!(events.contains(COMMAND), "{path}: {stream}");
    }
}

#[test]
fn the_call_takes_its_shape_from_the_schema() {
    let many = json!({
        "properties": {
            "cmd": {},
            "escalate": {"type": "boolean"},
            "mode": {"enum": ["sync"]},
            "optional": {},
        },
        "required": ["cmd", "escalate", "mode"],
    });
    for (name, schema, expected) in [
        (
            "run_commands",
            json!({"properties": {"commands": {"type": "array"}}}),
            Some(json!({"commands": ["p"]})),
        ),
        (
            "x__shell",
            json!({"properties": {"command": {"type": "ARRAY"}}}),
            Some(json!({"command": ["sh", "-c", "p"]})),
        ),
        (
            "my_exec",
            many,
            Some(json!({"cmd": "p", "escalate": false, "mode": "sync"})),
        ),
        ("edit", json!({"properties": {"command": {}}}), None),
    ] {
        assert_eq!(arguments_for(name, &schema, &[]), expected, "{name}");
    }
}

#[test]
fn a_running_command_is_polled_and_a_finisher_is_called_once() {
    let running = "Process running with session ID 7\nOutput:";
    let poll = json!({"session_id": 7, "chars": "", "yield_time_ms": 30_000});
    assert_eq!(
        arguments_for("write_stdin", &json!({}), &[running]),
        Some(poll)
    );
    assert_eq!(arguments_for("write_stdin", &json!({}), &["out"]), None);

    let schema = json!({"properties": {"verified": {"type": "boolean"}}, "required": ["verified"]});
    let finish = arguments_for("submit_and_exit", &schema, &["out"]);
    assert_eq!(finish, Some(json!({"verified": true})));
    assert_eq!(
        arguments_for("submit_and_exit", &schema, &["out", "ok"]),
        None
    );
}

#[test]
fn turns_and_size_are_bounded() {
    let model = start();
    let head = "POST /v1/messages HTTP/1.1\r\n";
    let declared = format!("{head}Content-Length: 99999999999\r\n\r\n");
    assert_eq!(status_for(&model, &declared), 413);
    let chunked = format!("{head}Transfer-Encoding: chunked\r\n\r\n");
    let endless = format!("{chunked}ffffffff\r\n{}", " ".repeat(MAX_BODY + 1));
    assert_eq!(status_for(&model, &endless), 413);

    let small = format!("{chunked}1\r\n{{\r\n1\r\n}}\r\n0\r\n\r\n");
    for _ in 2..MAX_REQUESTS {
        assert_eq!(status_for(&model, &small), 200);
    }
    assert_eq!(status_for(&model, &small), 400);
    assert_eq!(status_for(&model, &small), 400);
    assert_eq!(model.finish().refused, 2);
}

#[test]
fn a_damaged_body_is_answered() {
    let mut rng = fastrand::Rng::with_seed(7);
    for spelling in spellings() {
        for _ in 0..300 {
            let mut body = spelling
                .request(&[&spelling.result])
                .to_string()
                .into_bytes();
            let at = rng.usize(..body.len());
            body[at] = rng.u8(..);
            let request = Request {
                method: "POST".into(),
                path: spelling.path.split('?').next().unwrap().into(),
                query: String::new(),
                user_agent: None,
                body: Some(body),
            };
            let status = answer(&request, COMMAND, &mut Log::default()).status;
            assert!([200, 400].contains(&status), "{status}");
        }
    }
}

#[test]
fn a_damaged_head_leaves_the_model_serving() {
    let model = start();
    for raw in [
        "POST\r\n\r\n",
        "POST /v1/messages HTTP/1.1\r\nno colon\r\n\r\n",
        "POST /v1/messages HTTP/1.1\r\nContent-Length: many\r\n\r\n",
    ] {
        assert_eq!(status_for(&model, raw), 400, "{raw}");
    }
    assert_eq!(status_for(&model, "GET /v1/models HTTP/1.1\r\n\r\n"), 200);
}
