//! Reads the finished items of a session's rollout. Its other lines hold only the model's script.

use super::calls::{self, COMMAND, SHELL};
use crate::claude::{Block, Message, ToolCall};
use crate::host::changes;
use crate::host::patch::{BEGIN, Patch};
use crate::host::tail::find_last;
use crate::json::{Fields, Lazy, LazyObject, lazy_object, object, parse_wire};
use memchr::memmem;
use serde_json::Value;
use std::path::Path;

/// `None` for any other line. Most are passed over without parsing.
fn finished_item(line: &[u8]) -> Option<Value> {
    memmem::find(line, b"\"item_completed\"")?;
    let record: Value = parse_wire(line).ok()?;
    let is_item = record["type"] == "event_msg" && record["payload"]["type"] == "item_completed";
    is_item.then_some(record)
}

/// How the command with this id ended. Codex has written that before it tells hooks.
pub fn exit_code(rollout: &Path, id: &str) -> Option<i64> {
    find_last(rollout, |line| {
        memmem::find(line, id.as_bytes())?;
        let record = finished_item(line)?;
        let item = &record["payload"]["item"];
        if item["id"] != id {
            return None;
        }
        item["exit_code"].as_i64()
    })
}

pub fn messages(line: &[u8]) -> Vec<Message> {
    let Some(record) = finished_item(line) else {
        return Vec::new();
    };
    let blocks = blocks(&record["payload"]["item"]).into_iter();
    let messages = blocks.map(|block| Message {
        timestamp: record.text("timestamp").to_owned(),
        ..Message::of(block)
    });
    messages.collect()
}

pub fn content_text(item: &Value) -> String {
    let parts = item.items("content").iter();
    let texts: Vec<_> = parts.filter_map(|part| part["text"].as_str()).collect();
    texts.join("\n")
}

fn blocks(item: &Value) -> Vec<Block> {
    match item.text("type") {
        "UserMessage" => vec![Block::Prompt(content_text(item))],
        "AgentMessage" => vec![Block::Text(content_text(item))],
        "CommandExecution" => {
            // The words before the last one start the shell.
            let command = item.texts("command").last().unwrap_or_default();
            let call = call_with(SHELL, COMMAND, command);
            uses(item, vec![call], item.text("aggregated_output"))
        }
        "FileChange" => uses(item, file_calls(item), item.text("stdout")),
        "McpToolCall" => {
            let input = lazy_object(object(item["arguments"].clone()));
            let call = ToolCall::of_mcp(item.text("server"), item.text("tool"), input);
            uses(item, vec![call], &calls::result_text(&item["result"]))
        }
        "SubAgentActivity" if item["kind"] == "started" => {
            let call = call_with("Agent", "description", item.text("agent_path"));
            uses(item, vec![call], "")
        }
        _ => Vec::new(),
    }
}

fn call_with(tool: &str, key: &str, value: &str) -> ToolCall {
    let input = LazyObject::from_iter([(key.to_owned(), Lazy::of(value))]);
    ToolCall::new(tool, input)
}

fn uses(item: &Value, calls: Vec<ToolCall>, result: &str) -> Vec<Block> {
    let id = item.text("id");
    let mut blocks = Vec::new();
    for call in calls {
        let id = id.to_owned();
        blocks.push(Block::ToolUse { id, call });
    }
    blocks.push(Block::ToolResult {
        id: id.to_owned(),
        text: result.to_owned(),
        is_error: matches!(item.text("status"), "failed" | "declined"),
    });
    blocks
}

fn file_calls(item: &Value) -> Vec<ToolCall> {
    let mut actions = Vec::new();
    for (path, change) in item.entries("changes") {
        let path = Path::new(change["move_path"].as_str().unwrap_or(path));
        match change.text("type") {
            "add" => actions.push(changes::write(path, change.text("content"))),
            "delete" => actions.push(changes::write(path, "")),
            _ => actions.extend(edits(path, change.text("unified_diff"))),
        }
    }
    let first_views = actions.into_iter().map(|views| views.into_iter().next());
    first_views.flatten().collect()
}

/// The hunks of a unified diff read like those of a patch.
fn edits(path: &Path, diff: &str) -> Vec<changes::Views> {
    let lines = diff
        .lines()
        .filter(|it| it.starts_with(['@', ' ', '+', '-']));
    let hunks = lines.collect::<Vec<_>>().join("\n");
    let text = format!("{BEGIN}\n*** Update File: file\n{hunks}\n*** End Patch");
    match Patch::parse(&text).and_then(|patch| patch.actions(|_| path.to_owned())) {
        Ok(actions) => actions.into_iter().map(|action| action.views).collect(),
        Err(_) => vec![changes::edit(path, "", "")],
    }
}
