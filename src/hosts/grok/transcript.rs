//! Reads the history that Grok keeps beside its transcript.

use super::{TABLE, calls};
use crate::claude::{Block, Message};
use crate::hosts::tail::find_last;
use crate::json::{Fields, LazyObject, parse_wire};
use crate::places;
use serde_json::Value;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub fn path_in(payload: &LazyObject) -> PathBuf {
    let transcript = Path::new(payload.text("transcriptPath"));
    if transcript.is_absolute() {
        transcript.with_file_name(TABLE.files.history)
    } else {
        PathBuf::new()
    }
}

/// The user's own words, if the text wraps them.
pub fn typed_part(text: &str) -> Option<&str> {
    let inside = text
        .trim()
        .strip_prefix("<user_query>")?
        .strip_suffix("</user_query>")?;
    Some(inside.trim_matches('\n'))
}

struct Record {
    /// Null if the line is not JSON.
    fields: Value,
    calls: Vec<Call>,
}

struct Call {
    id: String,
    name: String,
    /// `None` if the model wrote something other than a JSON object.
    input: Option<LazyObject>,
}

impl Record {
    fn parse(line: &[u8]) -> Self {
        let mut fields: Value = parse_wire(line).unwrap_or_default();
        let call = |call: &Value| Call {
            id: call.text("id").to_owned(),
            name: call.text("name").to_owned(),
            input: parse_wire(call.text("arguments").as_bytes()).ok(),
        };
        let calls = fields
            .get_mut("tool_calls")
            .map(Value::take)
            .unwrap_or_default();
        Self {
            fields,
            calls: calls.as_array().into_iter().flatten().map(call).collect(),
        }
    }
}

thread_local! {
    /// The record of a cut-off call and the digest of its line, to spare `messages` a second parse of it.
    static RECOVERED: RefCell<Option<(String, Record)>> = const { RefCell::new(None) };
}

pub fn arguments_of(history: &Path, call_id: &str) -> Option<LazyObject> {
    // Ids can repeat across turns, so only the latest batch of calls counts, even if it is still being written.
    let latest_batch = |line: &[u8]| {
        memchr::memmem::find(line, b"\"tool_calls\"")?;
        let record = Record::parse(line);
        (record.fields.is_null() || record.fields["type"] == "assistant")
            .then(|| (places::digest(line), record))
    };
    let look = || {
        let (digest, record) = find_last(history, latest_batch)?;
        let input = record
            .calls
            .iter()
            .find(|call| call.id == call_id)?
            .input
            .clone();
        RECOVERED.set(Some((digest, record)));
        input
    };
    patiently(history, look)
}

/// The summary of a compaction that has just ended, and not that of an earlier one.
pub fn fresh_summary(history: &Path) -> Option<String> {
    let summary_or_older_work = |line: &[u8]| {
        let record: Value = parse_wire(line).ok()?;
        let is_summary = record.text("synthetic_reason").contains("compaction");
        (is_summary || record["type"] != "user")
            .then(|| is_summary.then(|| text_of(&record["content"])))
    };
    patiently(history, || {
        find_last(history, summary_or_older_work).flatten()
    })
}

/// Grok writes the history in the background.
fn patiently<T>(history: &Path, look: impl Fn() -> Option<T>) -> Option<T> {
    let mut pauses = [0, 10, 50, 200, 500]
        .into_iter()
        .take_while(|_| history.is_file());
    pauses.find_map(|pause| {
        std::thread::sleep(Duration::from_millis(pause));
        look()
    })
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts
            .iter()
            .map(|part| part.text("text"))
            .collect::<Vec<_>>()
            .join("\n"),
        _ => content.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn messages(line: &[u8], cwd: &Path) -> Vec<Message> {
    let recovered = RECOVERED
        .with_borrow_mut(|kept| kept.take_if(|(digest, _)| *digest == places::digest(line)));
    let Record { fields, calls } =
        recovered.map_or_else(|| Record::parse(line), |(_, record)| record);
    let text = text_of(&fields["content"]);
    let blocks = match fields.text("type") {
        "user" if fields["prompt_index"].is_null() => Vec::new(),
        "user" => vec![Block::Prompt(typed_part(&text).unwrap_or(&text).to_owned())],
        "tool_result" => {
            let is_error = text.starts_with("Error")
                || text.starts_with("Hook denied")
                || text.starts_with("exit: ") && !text.starts_with("exit: 0");
            vec![Block::ToolResult {
                id: fields.text("tool_call_id").to_owned(),
                text,
                is_error,
            }]
        }
        "assistant" => {
            let calls = calls.into_iter().filter_map(|Call { id, name, input }| {
                let input = input.unwrap_or_default();
                let name = input
                    .field("tool_name")
                    .as_str()
                    .filter(|_| name == "use_tool")
                    .map_or(name, str::to_owned);
                Some(Block::ToolUse {
                    id,
                    call: calls::views(&name, &input, cwd).into_iter().next()?,
                })
            });
            (!text.trim().is_empty())
                .then_some(Block::Text(text))
                .into_iter()
                .chain(calls)
                .collect()
        }
        _ => Vec::new(),
    };
    let model = fields.text("model_id");
    blocks
        .into_iter()
        .map(|block| Message {
            model: model.to_owned(),
            ..Message::of(block)
        })
        .collect()
}
