//! Reads Gemini CLI's transcript, in which a message is written again each time that it grows.

use super::calls;
use super::decode::hook_texts;
use super::decode::wire::ToolRequest;
use crate::claude::{Block, Message, Usage};
use crate::env::Env;
use crate::host::tail::find_last;
use crate::json::{Fields, Lazy, LazyObject, parse_wire};
use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// The id of the message in which Gemini CLI describes the surroundings, the same in every session.
const SESSION_CONTEXT_ID: &str = "d04923d38bb0f6017037e74183378ef4";
const FOLDERS_HEADING: &str = "- **Workspace Directories:**";
const LINES_BEFORE_FIRST_PROMPT: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    id: String,
    timestamp: String,
    r#type: String,
    content: Value,
    model: Option<String>,
    tokens: Option<Tokens>,
    tool_calls: Vec<Call>,
}

/// A line that changes what the transcript says of the whole session.
#[derive(Deserialize)]
struct Update {
    #[serde(rename = "$set")]
    set: Directories,
}

#[derive(Deserialize)]
struct Directories {
    directories: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input: u64,
    output: u64,
    cached: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// Whatever the model sent, which need not be an object.
    args: Lazy,
    status: String,
}

impl Call {
    pub fn is_open(&self) -> bool {
        !["success", "error", "cancelled"].contains(&self.status.as_str())
    }

    pub fn may_be(&self, request: &ToolRequest) -> bool {
        self.is_open() && self.name == request.name
    }

    pub fn is(&self, request: &ToolRequest) -> bool {
        if !self.may_be(request) {
            return false;
        }
        let input = self.input();
        input.len() == request.input.len()
            && input
                .iter()
                .all(|(key, field)| field.value() == request.input.field(key))
    }

    /// Two points for each field that the request has too, and one for each that it has added to.
    pub fn likeness(&self, request: &ToolRequest) -> usize {
        let mut points = 0;
        for (key, field) in &self.input() {
            if field.value() == request.input.field(key) {
                points += 2;
            } else if let Some(text) = field.value().as_str()
                && request.input.text(key).contains(text)
            {
                points += 1;
            }
        }
        points
    }

    fn input(&self) -> LazyObject {
        self.args.object().unwrap_or_default()
    }
}

fn record(line: &[u8]) -> Option<Record> {
    if !line.starts_with(b"{") {
        return None;
    }
    parse_wire(line).ok()
}

fn model_record(line: &[u8]) -> Option<Record> {
    record(line).filter(|record| record.r#type == "gemini")
}

fn user_text(line: &[u8]) -> Option<String> {
    let record = record(line).filter(|record| record.r#type == "user")?;
    Some(calls::content_text(&record.content))
}

pub fn last_reply(path: &Path) -> Option<String> {
    let text = calls::content_text(&find_last(path, model_record)?.content);
    if text.trim().is_empty() {
        return None;
    }
    Some(text)
}

/// The calls of the model's latest message.
pub fn last_calls(path: &Path) -> Option<Vec<Call>> {
    Some(find_last(path, model_record)?.tool_calls)
}

/// The latest message with a token count, and the size of its prompt.
pub fn last_usage(path: &Path) -> Option<(String, u64)> {
    find_last(path, |line| {
        let record = model_record(line)?;
        Some((record.id, record.tokens?.input))
    })
}

pub fn first_prompt(path: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(path).ok()?).split(b'\n');
    lines
        .map_while(Result::ok)
        .take(LINES_BEFORE_FIRST_PROMPT)
        .find_map(|line| user_text(&line))
}

/// The folders that a line lists. Gemini CLI writes them at the start, and when one is added.
pub fn workspace_folders(line: &[u8]) -> Vec<PathBuf> {
    if line.starts_with(br#"{"$set""#)
        && let Ok(update) = parse_wire::<Update>(line)
    {
        return update.set.directories;
    }
    if memmem::find(line, FOLDERS_HEADING.as_bytes()).is_none() {
        return Vec::new();
    }
    let text = user_text(line).unwrap_or_default();
    text.lines()
        .skip_while(|line| *line != FOLDERS_HEADING)
        .skip(1)
        .map_while(|line| line.strip_prefix("  - "))
        .map(PathBuf::from)
        .collect()
}

pub fn messages(env: &Env, line: &[u8], cwd: &Path) -> Vec<Message> {
    let Some(record) = record(line) else {
        return Vec::new();
    };
    let blocks = match record.r#type.as_str() {
        "user" if record.id != SESSION_CONTEXT_ID => user_blocks(env, &record, cwd),
        "gemini" => model_blocks(&record, cwd),
        _ => Vec::new(),
    };
    let tokens = record.tokens.unwrap_or_default();
    let usage = Usage {
        input_tokens: tokens.input.saturating_sub(tokens.cached),
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: tokens.cached,
        output_tokens: tokens.output,
    };
    let mut messages = Vec::new();
    for (key, block) in blocks {
        messages.push(Message {
            block,
            key: Some(key),
            id: record.id.clone(),
            timestamp: record.timestamp.clone(),
            model: record.model.clone().unwrap_or_default(),
            usage,
        });
    }
    messages
}

/// Each block comes with a key, by which it is known when the message is written again.
fn model_blocks(record: &Record, cwd: &Path) -> Vec<(String, Block)> {
    let mut blocks = Vec::new();
    let text = calls::content_text(&record.content);
    if !text.trim().is_empty() {
        blocks.push((record.id.clone(), Block::Text(text)));
    }
    for recorded in &record.tool_calls {
        let views = calls::plain(&recorded.name, &recorded.input(), cwd);
        if let Some(call) = views.into_iter().next() {
            let id = recorded.id.clone();
            blocks.push((id.clone(), Block::ToolUse { id, call }));
        }
    }
    blocks
}

fn user_blocks(env: &Env, record: &Record, cwd: &Path) -> Vec<(String, Block)> {
    let parts = match &record.content {
        Value::Array(parts) => parts.as_slice(),
        only => std::slice::from_ref(only),
    };
    let mut blocks = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        if part["functionResponse"].is_object() {
            blocks.push(result_block(&part["functionResponse"]));
            continue;
        }
        let key = format!("{}.{index}", record.id);
        let text = calls::content_text(part);
        // What a prompt's hooks add is a last part of its own, which typing cannot make.
        if index > 0
            && index + 1 == parts.len()
            && let Some((context, "")) = hook_texts::context_block(&text)
        {
            blocks.push((key, Block::Notice(context.to_owned())));
            continue;
        }
        let split = hook_texts::split_start_context(env, cwd, &text);
        if let Some(context) = split.context {
            blocks.push((format!("{key}.context"), Block::Notice(context.to_owned())));
        }
        if !split.prompt.is_empty() {
            blocks.push((key, Block::Prompt(split.prompt)));
        }
    }
    blocks
}

fn result_block(function_response: &Value) -> (String, Block) {
    let id = function_response.text("id").to_owned();
    let response = &function_response["response"];
    let error = response.get("error");
    let text = calls::content_text(error.unwrap_or(&response["output"]));
    let is_error = error.is_some();
    (
        format!("{id}.result"),
        Block::ToolResult { id, text, is_error },
    )
}
