//! Reads the history that Grok keeps beside its transcript.

use super::{TABLE, calls};
use crate::claude::{Block, Message};
use crate::hosts::tail::find_last;
use crate::json::{Fields, Object, parse_wire};
use serde_json::Value;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub fn path_in(payload: &Object) -> PathBuf {
    let transcript = Path::new(payload.text("transcriptPath"));
    if transcript.is_absolute() { transcript.with_file_name(TABLE.files.history) } else { PathBuf::new() }
}

/// The user's own words, if the text wraps them.
pub fn typed_part(text: &str) -> Option<&str> {
    let inside = text.trim().strip_prefix("<user_query>")?.strip_suffix("</user_query>")?;
    Some(inside.trim_matches('\n'))
}

pub fn arguments_of(history: &Path, call_id: &str) -> Option<Object> {
    // Ids can repeat across turns, so only the latest batch of calls counts.
    let latest_calls = |line: &[u8]| {
        let record: Value = memchr::memmem::find(line, b"\"tool_calls\"").and_then(|_| parse_wire(line).ok())?;
        (record["type"] == "assistant").then_some(record)
    };
    let look = || {
        let record = find_last(history, latest_calls)?;
        let call = record.items("tool_calls").iter().find(|call| call["id"] == call_id)?;
        parse_wire(call.text("arguments").as_bytes()).ok()
    };
    patiently(history, look)
}

/// The summary of a compaction that has just ended, and not that of an earlier one.
pub fn fresh_summary(history: &Path) -> Option<String> {
    let summary_or_older_work = |line: &[u8]| {
        let record: Value = parse_wire(line).ok()?;
        let is_summary = record.text("synthetic_reason").contains("compaction");
        (is_summary || record["type"] != "user").then(|| is_summary.then(|| text_of(&record["content"])))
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

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().map(|part| part.text("text")).collect::<Vec<_>>().join("\n"),
        _ => content.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn messages(line: &[u8], cwd: &Path) -> Vec<Message> {
    let record: Value = parse_wire(line).unwrap_or_default();
    let text = text_of(&record["content"]);
    let blocks = match record.text("type") {
        "user" if record["prompt_index"].is_null() => Vec::new(),
        "user" => vec![Block::Prompt(typed_part(&text).unwrap_or(&text).to_owned())],
        "tool_result" => {
            let is_error = text.starts_with("Error")
                || text.starts_with("Hook denied")
                || text.starts_with("exit: ") && !text.starts_with("exit: 0");
            vec![Block::ToolResult { id: record.text("tool_call_id").to_owned(), text, is_error }]
        }
        "assistant" => {
            let calls = record.items("tool_calls").iter().filter_map(|call| {
                let input: Object = parse_wire(call.text("arguments").as_bytes()).unwrap_or_default();
                let name = input
                    .field("tool_name")
                    .as_str()
                    .filter(|_| call["name"] == "use_tool")
                    .unwrap_or(call.text("name"));
                Some(Block::ToolUse {
                    id: call.text("id").to_owned(),
                    call: calls::views(name, Cow::Borrowed(&input), cwd).into_iter().next()?,
                })
            });
            (!text.trim().is_empty()).then_some(Block::Text(text)).into_iter().chain(calls).collect()
        }
        _ => Vec::new(),
    };
    blocks
        .into_iter()
        .map(|block| Message { model: record.text("model_id").to_owned(), ..Message::of(block) })
        .collect()
}
