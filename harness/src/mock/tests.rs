use std::io::{Read, Write};

use serde_json::json;

use super::*;

const COMMAND: &str = "./probe 'a b'";

fn send(model: &Model, raw: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(model.address).unwrap();
    stream.write_all(raw.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    (
        answer[9..12].parse().unwrap(),
        answer.split_once("\r\n\r\n").unwrap().1.to_owned(),
    )
}

fn post(model: &Model, path: &str, body: &Value) -> (u16, String) {
    let body = body.to_string();
    let head = format!(
        "POST {path} HTTP/1.1\r\nX-Api-Key: hunter2\r\nContent-Length: {}",
        body.len()
    );
    send(model, &format!("{head}\r\n\r\n{body}"))
}

/// For each protocol: its path, a first request, the key of its history, a tool result, and where the call is.
fn protocols() -> Vec<(&'static str, Value, &'static str, Value, &'static str)> {
    let schema = json!({"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]});
    let function = json!({"name": "bash", "parameters": schema});
    let (chat, result) = (
        json!([{"type": "function", "function": function}]),
        json!({"role": "tool", "content": "out"}),
    );
    vec![
        (
            "/v1/messages?beta=true",
            json!([{"name": "Bash", "input_schema": schema}]),
            "messages",
            json!({"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "out"}]}]}),
            "/content/0/input",
        ),
        (
            "/v1/responses",
            json!([function]),
            "input",
            json!({"type": "function_call_output", "output": "out"}),
            "/output/0/arguments",
        ),
        (
            "/v1/chat/completions",
            chat.clone(),
            "messages",
            result.clone(),
            "/choices/0/message/tool_calls/0/function/arguments",
        ),
        (
            "/v1beta/models/m:generateContent?key=hunter2",
            json!([{"functionDeclarations": [function]}]),
            "contents",
            json!({"role": "user", "parts": [{"functionResponse": {"response": {"output": "out"}}}]}),
            "/candidates/0/content/parts/0/functionCall/args",
        ),
        (
            "/api/chat",
            chat,
            "messages",
            result,
            "/message/tool_calls/0/function/arguments",
        ),
    ]
}

#[test]
fn every_protocol_calls_the_shell_once_and_keeps_no_key() {
    for (path, tools, history, result, pointer) in protocols() {
        let model = Model::start(COMMAND.into()).unwrap();
        let ask =
            |body: Value| serde_json::from_str::<Value>(&post(&model, path, &body).1).unwrap();
        let call = ask(json!({"stream": false, "tools": tools, history: []}))
            .pointer(pointer)
            .unwrap()
            .clone();
        let call = call
            .as_str()
            .map_or(call.clone(), |text| serde_json::from_str(text).unwrap());
        assert_eq!(call, json!({"command": COMMAND}), "{path}");
        assert_eq!(
            ask(json!({"stream": false, history: []})).pointer(pointer),
            None,
            "{path}"
        );
        assert_eq!(
            ask(json!({"stream": false, "tools": tools, history: [result]})).pointer(pointer),
            None,
            "{path}"
        );
        let log = model.finish();
        assert_eq!(log.results, ["out"], "{path}");
        assert!(
            !serde_json::to_string(&log.exchanges)
                .unwrap()
                .contains("hunter2")
        );
    }
}

#[test]
fn every_protocol_streams() {
    for (path, tools, history, ..) in protocols() {
        let path = path.replace(":generateContent?", ":streamGenerateContent?alt=sse&");
        let model = Model::start(COMMAND.into()).unwrap();
        let (_, stream) = post(
            &model,
            &path,
            &json!({"stream": true, "tools": tools, history: []}),
        );
        let prefix = if path == "/api/chat" { "" } else { "data: " };
        let data = stream
            .lines()
            .filter_map(|line| line.strip_prefix(prefix))
            .filter(|data| *data != "[DONE]");
        let events: Vec<Value> = data
            .map(|data| serde_json::from_str(data).unwrap())
            .collect();
        assert!(
            events
                .iter()
                .any(|event| event.to_string().contains(COMMAND)),
            "{path}: {stream}"
        );
    }
}

#[test]
fn the_call_takes_its_shape_from_the_schema() {
    let reply = |name: &str, properties: Value, required: Value| {
        let request = json!({"tools": [{"name": name, "parameters": {"properties": properties, "required": required}}]});
        serde_json::to_value(Conversation::of(&request).reply("p")).unwrap()["tool_call"]["arguments"].clone()
    };
    assert_eq!(
        reply(
            "run_commands",
            json!({"commands": {"type": "array"}}),
            json!([])
        ),
        json!({"commands": ["p"]})
    );
    assert_eq!(
        reply("x__shell", json!({"command": {"type": "ARRAY"}}), json!([])),
        json!({"command": ["sh", "-c", "p"]})
    );
    let properties = json!({"cmd": {}, "escalate": {"type": "boolean"}, "mode": {"enum": ["sync"]}, "optional": {}});
    let expected = json!({"cmd": "p", "escalate": false, "mode": "sync"});
    assert_eq!(
        reply("my_exec", properties, json!(["cmd", "escalate", "mode"])),
        expected
    );
    assert_eq!(
        reply("edit", json!({"command": {}}), json!([])),
        Value::Null
    );
}

#[test]
fn turns_and_size_are_bounded() {
    let model = Model::start(COMMAND.into()).unwrap();
    assert_eq!(
        send(
            &model,
            "POST /v1/messages HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"
        )
        .0,
        413
    );
    let chunked = "POST /v1/messages HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
    assert_eq!(send(&model, &format!("{chunked}ffffffff\r\n")).0, 413);
    assert_eq!(
        send(&model, &format!("{chunked}1\r\n{{\r\n1\r\n}}\r\n0\r\n\r\n")).0,
        200
    );
    let statuses: Vec<_> = (3..MAX_REQUESTS + 2)
        .map(|_| post(&model, "/v1/messages", &json!({})).0)
        .collect();
    assert!(statuses.ends_with(&[200, 400, 400]));
    assert_eq!(model.finish().refused, 2);
}

#[test]
fn a_damaged_request_is_answered_or_dropped() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (path, tools, history, result, _) in protocols() {
        let body = json!({"tools": tools, history: [result]}).to_string();
        for _ in 0..300 {
            let mut raw = format!(
                "POST {path} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .into_bytes();
            let at = rng.usize(..raw.len());
            raw[at] = rng.u8(..);
            if let Ok(request) = http::read(raw.as_slice(), io::sink()) {
                assert!(
                    [200, 400, 404]
                        .contains(&answer(&request, COMMAND, &mut Log::default()).status)
                );
            }
        }
    }
}
