//! A reply, as each protocol spells it. A stream is sent whole, which every client accepts.

use schema::trajectory::{Protocol, Reply};
use serde_json::{Value, json};

use crate::http::{Request, Response};

pub const MODEL: &str = "mock-model";

/// `turn` makes the ids of one conversation differ.
pub fn encode(
    protocol: Protocol,
    request: &Request,
    body: &Value,
    reply: &Reply,
    turn: usize,
) -> Response {
    let (model, stream) = (
        body["model"].as_str().unwrap_or(MODEL),
        body["stream"].as_bool(),
    );
    match protocol {
        Protocol::AnthropicMessages => anthropic(model, reply, turn, stream == Some(true)),
        Protocol::OpenaiResponses => responses(model, reply, turn, stream == Some(true)),
        Protocol::OpenaiChat => chat(model, reply, turn, stream == Some(true)),
        Protocol::Gemini => gemini(request, reply),
        Protocol::OllamaChat => ollama(model, reply, stream != Some(false)),
    }
}

/// The answer to a request that is no turn of the conversation.
pub fn aside(path: &str) -> Response {
    let answers = [
        (
            "/models",
            json!({"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": "mock"}]}),
        ),
        (
            "/api/tags",
            json!({"models": [{"name": MODEL, "model": MODEL}]}),
        ),
        ("/count_tokens", json!({"input_tokens": 1})),
        (":countTokens", json!({"totalTokens": 1})),
    ];
    let found = answers.iter().find(|(ending, _)| path.ends_with(ending));
    found.map_or_else(
        || Response::error(404, "the mock model has no such path"),
        |(_, answer)| Response::json(answer),
    )
}

fn events(events: impl IntoIterator<Item = Value>) -> Response {
    let spell = |event: Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    Response {
        status: 200,
        content_type: "text/event-stream",
        body: events.into_iter().map(spell).collect(),
    }
}

/// `object`, with the keys of `changes` replaced.
fn with(object: &Value, changes: Value) -> Value {
    let both = [object, &changes]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten();
    both.map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn anthropic(model: &str, reply: &Reply, turn: usize, stream: bool) -> Response {
    let (block, emptied, delta, stop) = match reply {
        Reply::Text(text) => (
            json!({"type": "text", "text": text}),
            json!({"text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Reply::ToolCall { name, arguments } => (
            json!({"type": "tool_use", "id": format!("toolu_{turn}"), "name": name, "input": arguments}),
            json!({"input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{turn}"), "type": "message", "role": "assistant", "model": model,
        "content": [block], "stop_reason": stop, "stop_sequence": null, "usage": usage,
    });
    if !stream {
        return Response::json(&message);
    }
    events([
        json!({"type": "message_start", "message": with(&message, json!({"content": [], "stop_reason": null}))}),
        json!({"type": "content_block_start", "index": 0, "content_block": with(&block, emptied)}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": null}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}

fn responses(model: &str, reply: &Reply, turn: usize, stream: bool) -> Response {
    let (item, emptied, middle) = match reply {
        Reply::Text(text) => {
            let part = json!({"type": "output_text", "text": text, "annotations": []});
            let middle = vec![
                json!({"type": "response.content_part.added", "content_index": 0, "part": with(&part, json!({"text": ""}))}),
                json!({"type": "response.output_text.delta", "content_index": 0, "delta": text}),
                json!({"type": "response.output_text.done", "content_index": 0, "text": text}),
                json!({"type": "response.content_part.done", "content_index": 0, "part": part}),
            ];
            (
                json!({"type": "message", "role": "assistant", "content": [part]}),
                json!({"content": []}),
                middle,
            )
        }
        Reply::ToolCall { name, arguments } => {
            let (arguments, id) = (arguments.to_string(), format!("call_{turn}"));
            let middle = vec![
                json!({"type": "response.function_call_arguments.delta", "delta": arguments}),
                json!({"type": "response.function_call_arguments.done", "name": name, "arguments": arguments}),
            ];
            let item = json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
            (item, json!({"arguments": ""}), middle)
        }
    };
    let item = with(
        &item,
        json!({"id": format!("item_{turn}"), "status": "completed"}),
    );
    let response = json!({
        "id": format!("resp_{turn}"), "object": "response", "created_at": 0, "model": model, "status": "completed",
        "output": [item], "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
    });
    if !stream {
        return Response::json(&response);
    }
    let begun = with(&response, json!({"status": "in_progress", "output": []}));
    let mut all = vec![
        json!({"type": "response.created", "response": begun}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": with(&item, emptied)}),
    ];
    all.extend(
        middle
            .iter()
            .map(|event| with(event, json!({"output_index": 0, "item_id": item["id"]}))),
    );
    all.push(json!({"type": "response.output_item.done", "output_index": 0, "item": item}));
    all.push(json!({"type": "response.completed", "response": response}));
    events(
        all.iter()
            .enumerate()
            .map(|(index, event)| with(event, json!({"sequence_number": index}))),
    )
}

fn chat(model: &str, reply: &Reply, turn: usize, stream: bool) -> Response {
    let (message, stop) = match reply {
        Reply::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Reply::ToolCall { name, arguments } => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": format!("call_{turn}"), "type": "function", "function": function});
            (
                json!({"role": "assistant", "content": null, "tool_calls": [call]}),
                "tool_calls",
            )
        }
    };
    let usage = json!({"usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}});
    let body = |object: &str, choice: Value| json!({"id": format!("chatcmpl-{turn}"), "object": object, "created": 0, "model": model, "choices": [choice]});
    if !stream {
        let whole = body(
            "chat.completion",
            json!({"index": 0, "message": message, "finish_reason": stop}),
        );
        return Response::json(&with(&whole, usage));
    }
    let chunk = |delta, stop| {
        body(
            "chat.completion.chunk",
            json!({"index": 0, "delta": delta, "finish_reason": stop}),
        )
    };
    let mut response = events([
        chunk(message, None),
        with(&chunk(json!({}), Some(stop)), usage),
    ]);
    response.body += "data: [DONE]\n\n";
    response
}

fn gemini(request: &Request, reply: &Reply) -> Response {
    let part = match reply {
        Reply::Text(text) => json!({"text": text}),
        Reply::ToolCall { name, arguments } => {
            json!({"functionCall": {"name": name, "args": arguments}})
        }
    };
    let body = json!({
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    });
    match (
        request.path.ends_with(":streamGenerateContent"),
        request.wants_events,
    ) {
        (true, true) => events([body]),
        (true, false) => Response::json(&json!([body])),
        (false, _) => Response::json(&body),
    }
}

fn ollama(model: &str, reply: &Reply, stream: bool) -> Response {
    let empty = json!({"role": "assistant", "content": ""});
    let said = match reply {
        Reply::Text(text) => json!({"content": text}),
        Reply::ToolCall { name, arguments } => {
            json!({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]})
        }
    };
    let first = json!({"model": model, "created_at": "1970-01-01T00:00:00Z", "message": with(&empty, said), "done": false});
    let whole = with(
        &first,
        json!({"done": true, "done_reason": "stop", "prompt_eval_count": 1, "eval_count": 1}),
    );
    if !stream {
        return Response::json(&whole);
    }
    let last = with(&whole, json!({"message": empty}));
    Response {
        status: 200,
        content_type: "application/x-ndjson",
        body: format!("{first}\n{last}\n"),
    }
}
