//! The replies inside what a harness or a chat service wrote.

use super::symbols::Key;
use crate::text::REPLY_FIELDS;
use crate::text::value::tokens::is_prose;
use crate::{Grid, Puzzle, Size};
use serde_json::{Map, Value};
use std::borrow::Cow;

/// Beside [`REPLY_FIELDS`], the keys under which services and structured output put the reply.
const WRAPPERS: [&str; 10] =
    ["solution", "answer", "body", "choices", "candidates", "messages", "message", "content", "parts", "text"];
const MODEL_ROLES: [&str; 2] = ["assistant", "model"];
const TEXT_BLOCKS: [&str; 2] = ["text", "output_text"];

/// The answers to `board` that a value holds, of which there is at least one. A missing one is null.
///
/// Of chat messages that is the assistant's last, and of content blocks their text. Any other list of replies or grids
/// is a list of samples.
pub fn samples<'a>(puzzle: &dyn Puzzle, board: &Grid, value: &'a Value) -> Vec<Cow<'a, Value>> {
    let inside = |inner: Option<&'a Value>| samples(puzzle, board, inner.unwrap_or(&Value::Null));
    let any_has = |items: &[Value], key: &str| items.iter().any(|item| item.get(key).is_some());
    match value {
        Value::Object(message) if message.contains_key("role") => {
            inside(message.get("content").or(message.get("parts")).filter(|_| is_models(value)))
        }
        // A batch service's record of a request that failed.
        Value::Object(fields)
            if wrapped(fields).is_none() && (fields.contains_key("error") || fields.contains_key("type")) =>
        {
            inside(None)
        }
        Value::Object(fields) => wrapped(fields).map_or(vec![Cow::Borrowed(value)], |inner| inside(Some(inner))),
        Value::Array(messages) if any_has(messages, "role") => inside(messages.iter().rfind(|item| is_models(item))),
        Value::Array(blocks) if any_has(blocks, "type") || any_has(blocks, "thought") => {
            vec![Cow::Owned(blocks.iter().filter_map(text_of_block).collect::<String>().into())]
        }
        Value::Array(items) if items.is_empty() => inside(None),
        Value::Array(items)
            if items.iter().any(|item| is_sample(puzzle.area(board.size), item)) && !is_grid(puzzle, board, value) =>
        {
            items.iter().flat_map(|item| inside(Some(item))).collect()
        }
        _ => vec![Cow::Borrowed(value)],
    }
}

fn is_models(message: &Value) -> bool {
    message["role"].as_str().is_some_and(|role| MODEL_ROLES.contains(&role))
}

fn text_of_block(block: &Value) -> Option<&str> {
    let is_text = block["type"].as_str().is_none_or(|kind| TEXT_BLOCKS.contains(&kind));
    block["text"].as_str().filter(|_| is_text && block["thought"] != true)
}

/// The value under the one known key. With several, only the user can say which is meant.
fn wrapped(fields: &Map<String, Value>) -> Option<&Value> {
    // Some services keep the settings of the text's format under `text`.
    let holds_reply = |key: &str, value: &Value| !value.is_null() && (key != "text" || !value.is_object());
    let keys = REPLY_FIELDS.iter().chain(&WRAPPERS);
    let mut found = keys.filter_map(|&key| fields.get(key).filter(|value| holds_reply(key, value)));
    found.next().filter(|_| found.next().is_none())
}

/// Whether an item of a list is more than a row of the board.
fn is_sample(area: Size, item: &Value) -> bool {
    match item {
        Value::Object(fields) => !fields.values().all(Value::is_number),
        Value::String(text) => text.len() >= area.cells() || is_prose(text),
        Value::Array(inner) => {
            let is_row = |part: &Value| part.is_array() || part.as_str().is_some_and(|text| text.len() > 2);
            inner.len() >= area.cells() || inner.iter().any(|part| is_row(part) || part.is_object())
        }
        _ => false,
    }
}

fn is_grid(puzzle: &dyn Puzzle, board: &Grid, value: &Value) -> bool {
    Key::new(puzzle, board).read_whole(value).is_ok_and(|answer| answer.into_grid().size == board.size)
}
