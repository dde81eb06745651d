//! Google's Gemini API.

use dialects::loopback::Response;
use schema::trajectory::Reply;
use serde_json::{Value, json};

use crate::mock::conversation::{Conversation, either, items};
use crate::mock::response::{self, Turn};

pub fn read(body: &Value) -> Conversation<'_> {
    let mut conversation = Conversation::default();
    for group in items(&body["tools"]) {
        for tool in items(either(
            group,
            "functionDeclarations",
            "function_declarations",
        )) {
            let schema = either(tool, "parameters", "parametersJsonSchema");
            conversation.offer(&tool["name"], schema);
        }
    }
    for message in items(&body["contents"]) {
        let mut results = Vec::new();
        for part in items(&message["parts"]) {
            results.extend(part.pointer("/functionResponse/response"));
        }
        conversation.hear(&message["role"], &message["parts"], &results);
    }
    conversation
}

pub fn write(turn: &Turn) -> Response {
    let part = match turn.reply {
        Reply::Text(text) => json!({"text": text}),
        Reply::ToolCall { name, arguments } => {
            json!({"functionCall": {"name": name, "args": arguments}})
        }
    };
    let content = json!({"role": "model", "parts": [part]});
    let body = json!({
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    });
    if !turn.request.path.ends_with(":streamGenerateContent") {
        response::whole(&body)
    } else if turn.request.query.split('&').any(|pair| pair == "alt=sse") {
        response::events(&[body])
    } else {
        response::whole(&json!([body]))
    }
}

pub fn aside(path: &str) -> Option<Value> {
    path.ends_with(":countTokens")
        .then(|| json!({"totalTokens": 1}))
}
