//! Reads the history that Grok keeps beside its transcript.

use super::calls;
use super::table::OWN;
use crate::claude::{Block, Message};
use crate::host::tail::find_last;
use crate::json::{Fields, LazyObject, parse_object, parse_wire};
use crate::sys::paths::Base;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Grok writes the history in the background, so on a busy machine it lags behind the events.
const LONGEST_LAG: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// Context is looked for at the next call, so one that is further back was compacted away.
const MESSAGES_SEARCHED: usize = 16;

/// Empty if Grok has no transcript yet.
pub fn history_beside(transcript: Option<&Path>) -> PathBuf {
    match transcript {
        Some(path) if path.is_absolute() => path.with_file_name(OWN.files.history),
        _ => PathBuf::new(),
    }
}

/// The user's own words, without the tags that Grok may put around them.
pub fn typed_part(text: &str) -> &str {
    text.trim()
        .strip_prefix("<user_query>")
        .and_then(|rest| rest.strip_suffix("</user_query>"))
        .map_or(text, |inside| inside.trim_matches('\n'))
}

/// A tool call as the model wrote it.
pub struct RecordedCall {
    id: String,
    pub name: String,
    /// `None` if the model wrote something other than a JSON object.
    pub input: Option<LazyObject>,
}

/// Takes the calls out of the record, so that long arguments are not copied.
fn take_calls(record: &mut Value) -> Vec<RecordedCall> {
    let mut calls = Vec::new();
    let written = record.get_mut("tool_calls").and_then(Value::as_array_mut);
    for call in written.into_iter().flatten() {
        let input = match call.get_mut("arguments").map(Value::take) {
            Some(Value::String(arguments)) => parse_object(arguments).ok(),
            _ => None,
        };
        calls.push(RecordedCall {
            id: call.text("id").to_owned(),
            name: call.text("name").to_owned(),
            input,
        });
    }
    calls
}

/// The call with this id in the latest batch. `None` if there is none, or more than one.
pub fn current_call(history: &Path, id: &str, has_ended: bool) -> Option<RecordedCall> {
    let mut calls = patiently(history, || {
        find_last(history, |line| open_calls(line, id, has_ended)).filter(|calls| !calls.is_empty())
    })?;
    if calls.len() > 1 { None } else { calls.pop() }
}

/// Ids can repeat across turns, so the search ends at the latest batch of calls, at a line that
/// is still being written, and at a result which shows that the call with this id is an old one.
fn open_calls(line: &[u8], id: &str, has_ended: bool) -> Option<Vec<RecordedCall>> {
    memchr::memmem::find(line, b"\"tool_call")?;
    let Ok(mut record) = parse_wire::<Value>(line) else {
        return Some(Vec::new());
    };
    match record.text("type") {
        "assistant" => {
            let mut calls = take_calls(&mut record);
            calls.retain(|call| call.id == id);
            Some(calls)
        }
        "tool_result" if !has_ended && record["tool_call_id"] == id => Some(Vec::new()),
        _ => None,
    }
}

pub enum Arrival {
    Delivered,
    Dropped,
    /// The history does not yet reach the model's next message.
    Unknown,
}

/// What became of context that went with a call. Grok records it after the results of the call's
/// batch, and before the model's next message.
pub fn arrival_of_context(history: &Path, call_id: &str, context: &str) -> Arrival {
    // Grok may alter tags and line ends, so only the first plain words are looked for.
    let mut runs = context.split(['<', '>', '&', '\n', '\r']).map(str::trim);
    let first_words = runs.find(|run| !run.is_empty()).unwrap_or_default();
    let (mut later_messages, mut is_recorded) = (0, false);
    let arrival = find_last(history, |line| {
        let record: Value = parse_wire(line).ok()?;
        if record["synthetic_reason"].is_string() {
            is_recorded |= text_of(&record["content"]).contains(first_words);
        } else if record["type"] == "assistant" {
            if record
                .items("tool_calls")
                .iter()
                .any(|call| call["id"] == call_id)
            {
                return Some(match (is_recorded, later_messages > 0) {
                    (true, _) => Arrival::Delivered,
                    (false, true) => Arrival::Dropped,
                    (false, false) => Arrival::Unknown,
                });
            }
            later_messages += 1;
            if later_messages > MESSAGES_SEARCHED {
                return Some(Arrival::Delivered);
            }
        }
        None
    });
    arrival.unwrap_or(Arrival::Unknown)
}

/// Waits until the history ends in the model's reply, and returns the whole of that reply.
pub fn await_reply(history: &Path, reported: &str) -> String {
    if reported.is_empty() {
        return String::new();
    }
    let recorded = patiently(history, || find_last(history, closing_reply)?);
    // Grok clips a long reply in the payload, and appends `… [+N chars]`.
    if let Some(recorded) = recorded
        && let Some((start, _)) = reported.rsplit_once("… [+")
        && recorded.trim_start().starts_with(start.trim_start())
    {
        return recorded;
    }
    reported.to_owned()
}

/// `None` reads on, and `Some(None)` means that the reply is yet to be written.
#[allow(clippy::option_option)]
fn closing_reply(line: &[u8]) -> Option<Option<String>> {
    if line.is_empty() {
        return None;
    }
    let record: Value = parse_wire(line).unwrap_or_default();
    let is_reply = record["type"] == "assistant" && record.items("tool_calls").is_empty();
    if is_reply && line.ends_with(b"\n") {
        Some(Some(text_of(&record["content"])))
    } else {
        Some(None)
    }
}

/// The summary of a compaction that has just ended, and not that of an earlier one.
pub fn fresh_summary(history: &Path) -> Option<String> {
    patiently(history, || {
        let record = find_last(history, |line| {
            let record: Value = parse_wire(line).ok()?;
            (is_summary(&record) || record["type"] != "user").then_some(record)
        })?;
        is_summary(&record).then(|| text_of(&record["content"]))
    })
}

fn is_summary(record: &Value) -> bool {
    record.text("synthetic_reason").contains("compaction")
}

fn patiently<T>(history: &Path, look: impl Fn() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    let mut pause = Duration::from_millis(1);
    while history.is_file() {
        let found = look();
        if found.is_some() || started.elapsed() > LONGEST_LAG {
            return found;
        }
        std::thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    None
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => {
            let texts: Vec<_> = parts.iter().map(|part| part.text("text")).collect();
            texts.join("\n")
        }
        _ => content.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn messages(line: &[u8], cwd: Base) -> Vec<Message> {
    let mut record: Value = parse_wire(line).unwrap_or_default();
    let text = text_of(&record["content"]);
    let blocks = match record.text("type") {
        "user" if record["prompt_index"].is_null() => Vec::new(),
        "user" if record["synthetic_reason"].is_string() => vec![Block::Notice(text)],
        "user" => vec![Block::Prompt(typed_part(&text).to_owned())],
        "tool_result" => vec![Block::ToolResult {
            id: record.text("tool_call_id").to_owned(),
            is_error: is_error(&text),
            text,
        }],
        "assistant" => model_blocks(take_calls(&mut record), text, cwd),
        _ => Vec::new(),
    };
    let messages = blocks.into_iter().map(|block| Message {
        model: record.text("model_id").to_owned(),
        ..Message::of(block)
    });
    messages.collect()
}

fn model_blocks(recorded: Vec<RecordedCall>, text: String, cwd: Base) -> Vec<Block> {
    let mut blocks = Vec::new();
    if !text.trim().is_empty() {
        blocks.push(Block::Text(text));
    }
    for RecordedCall { id, name, input } in recorded {
        for call in calls::recorded(&name, &input.unwrap_or_default(), cwd) {
            let id = id.clone();
            blocks.push(Block::ToolUse { id, call });
        }
    }
    blocks
}

/// The history has no flag for a failure, only the words that the model reads.
fn is_error(result: &str) -> bool {
    let first_line = result.lines().next().unwrap_or_default();
    for label in ["exit: ", "Exit code: "] {
        if let Some(status) = first_line.strip_prefix(label) {
            return !status.starts_with('0');
        }
    }
    let starts = ["Error", "Hook denied", "Failed to parse arguments"];
    starts.iter().any(|start| first_line.starts_with(start))
        || first_line.starts_with("Tool `") && first_line.contains("` failed")
}
