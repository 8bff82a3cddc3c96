//! The library's errors and warnings, as the `Message` of `page/protocol.ts`.

use flamereel::{Message, Part};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// Thrown as a string of JSON, which tells it from a crash.
pub struct Refusal(pub Message);

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(Message::new(&error.to_string()))
    }
}

impl From<Refusal> for JsValue {
    fn from(Refusal(message): Refusal) -> Self {
        to_json(&message).to_string().into()
    }
}

pub fn to_json(message: &Message) -> Value {
    let part = |part: &Part| match part {
        Part::Text(text) => json!({ "text": text }),
        Part::Option(option) => json!({ "option": option }),
        Part::Command(command) => json!({ "command": command }),
        Part::Code(code) => json!({ "code": code }),
        _ => json!({ "text": "" }),
    };
    let clause = |parts: &Vec<Part>| Value::from_iter(parts.iter().map(part));
    json!({ "cause": clause(&message.cause), "advice": Value::from_iter(message.advice.iter().map(clause)) })
}
