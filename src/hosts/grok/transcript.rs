//! Reads the history that Grok keeps beside its transcript.

use super::{TABLE, calls};
use crate::claude::{Block, Message};
use crate::hosts::tail::find_last;
use crate::json::{Fields, LazyObject, parse_wire};
use crate::places;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub fn path_in(payload: &LazyObject) -> PathBuf {
    let transcript = Path::new(payload.text("transcriptPath"));
    if transcript.is_absolute() { transcript.with_file_name(TABLE.files.history) } else { PathBuf::new() }
}

/// The user's own words, if the text wraps them.
pub fn typed_part(text: &str) -> Option<&str> {
    let inside = text.trim().strip_prefix("<user_query>")?.strip_suffix("</user_query>")?;
    Some(inside.trim_matches('\n'))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    r#type: String,
    content: Value,
    model_id: Value,
    prompt_index: Value,
    synthetic_reason: Value,
    tool_call_id: String,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    id: String,
    name: String,
    /// `None` if the model wrote something other than a JSON object.
    #[serde(deserialize_with = "encoded_object")]
    arguments: Option<LazyObject>,
}

fn encoded_object<'de, D: Deserializer<'de>>(json: D) -> Result<Option<LazyObject>, D::Error> {
    Ok(parse_wire(String::deserialize(json)?.as_bytes()).ok())
}

thread_local! {
    /// The line of a cut-off call and its record, which the transcript needs again in the same process.
    static RECOVERED: Cell<Option<(String, Record)>> = const { Cell::new(None) };
}

fn record(line: &[u8]) -> Option<Record> {
    match RECOVERED.take() {
        Some((digest, record)) if digest == places::digest(line) => Some(record),
        other => {
            RECOVERED.set(other);
            parse_wire(line).ok()
        }
    }
}

pub fn arguments_of(history: &Path, call_id: &str) -> Option<LazyObject> {
    // Ids can repeat across turns, so only the latest batch of calls counts.
    let in_latest_calls = |line: &[u8]| {
        memchr::memmem::find(line, b"\"tool_calls\"")?;
        let record = record(line).filter(|record| record.r#type == "assistant")?;
        let call = record.tool_calls.iter().flatten().find(|call| call.id == call_id);
        let arguments = call.and_then(|call| call.arguments.clone());
        RECOVERED.set(Some((places::digest(line), record)));
        Some(arguments)
    };
    patiently(history, || find_last(history, in_latest_calls).flatten())
}

/// The summary of a compaction that has just ended, and not that of an earlier one.
pub fn fresh_summary(history: &Path) -> Option<String> {
    let summary_or_older_work = |line: &[u8]| {
        let record = record(line)?;
        let is_summary = record.synthetic_reason.as_str().is_some_and(|reason| reason.contains("compaction"));
        (is_summary || record.r#type != "user").then(|| is_summary.then(|| text_of(record.content)))
    };
    patiently(history, || find_last(history, summary_or_older_work).flatten())
}

/// Grok writes the history in the background.
fn patiently<T>(history: &Path, look: impl Fn() -> Option<T>) -> Option<T> {
    let mut pauses = [0, 10, 50, 200, 500].into_iter().take_while(|_| history.is_file());
    pauses.find_map(|pause| {
        std::thread::sleep(Duration::from_millis(pause));
        look()
    })
}

fn text_of(content: Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().map(|part| part.text("text")).collect::<Vec<_>>().join("\n"),
        Value::String(text) => text,
        _ => String::new(),
    }
}

pub fn messages(line: &[u8], cwd: &Path) -> Vec<Message> {
    let record = record(line).unwrap_or_default();
    let text = text_of(record.content);
    let blocks = match record.r#type.as_str() {
        "user" if record.prompt_index.is_null() => Vec::new(),
        "user" => vec![Block::Prompt(typed_part(&text).unwrap_or(&text).to_owned())],
        "tool_result" => {
            let is_error = text.starts_with("Error")
                || text.starts_with("Hook denied")
                || text.starts_with("exit: ") && !text.starts_with("exit: 0");
            vec![Block::ToolResult { id: record.tool_call_id, text, is_error }]
        }
        "assistant" => {
            let calls = record.tool_calls.into_iter().flatten().filter_map(|Call { id, name, arguments }| {
                let input = arguments.unwrap_or_default();
                let name = input.field("tool_name").as_str().filter(|_| name == "use_tool").map_or(name, str::to_owned);
                Some(Block::ToolUse { id, call: calls::views(&name, &input, cwd).into_iter().next()? })
            });
            (!text.trim().is_empty()).then_some(Block::Text(text)).into_iter().chain(calls).collect()
        }
        _ => Vec::new(),
    };
    let model = record.model_id.as_str().unwrap_or_default();
    blocks.into_iter().map(|block| Message { model: model.to_owned(), ..Message::of(block) }).collect()
}
