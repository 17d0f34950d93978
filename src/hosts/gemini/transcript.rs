//! Reads Gemini CLI's transcript, in which a message is written again each time that it grows.

use super::calls;
use crate::claude::{Block, Message, Usage};
use crate::hosts::tail::find_last;
use crate::json::{Fields, LazyObject, parse_wire};
use serde::Deserialize;
use serde_json::Value;
use std::io::BufRead;
use std::path::Path;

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
    id: String,
    pub name: String,
    pub args: Option<LazyObject>,
    pub status: String,
}

fn record(line: &[u8], kind: &str) -> Option<Record> {
    line.starts_with(b"{")
        .then(|| parse_wire::<Record>(line).ok())?
        .filter(|record| record.r#type.starts_with(kind))
}

pub fn last_reply(path: &Path) -> Option<String> {
    find_last(path, |line| record(line, "gemini"))
        .map(|record| calls::content_text(&record.content))
        .filter(|text| !text.trim().is_empty())
}

/// The calls of the model's latest message.
pub fn last_calls(path: &Path) -> Option<Vec<Call>> {
    find_last(path, |line| record(line, "gemini")).map(|record| record.tool_calls)
}

/// The latest message with a token count, and the size of its prompt.
pub fn last_usage(path: &Path) -> Option<(String, u64)> {
    find_last(path, |line| {
        record(line, "gemini").and_then(|record| Some((record.id, record.tokens?.input)))
    })
}

pub fn first_prompt(path: &Path) -> Option<String> {
    let mut lines = std::io::BufReader::new(std::fs::File::open(path).ok()?)
        .split(b'\n')
        .map_while(Result::ok)
        .take(8);
    lines
        .find_map(|line| record(&line, "user"))
        .map(|record| calls::content_text(&record.content))
}

pub fn messages(line: &[u8], cwd: &Path) -> Vec<Message> {
    let Some(record) = record(line, "") else {
        return Vec::new();
    };
    let mut blocks = Vec::new();
    match record.r#type.as_str() {
        "user" => {
            let parts = record
                .content
                .as_array()
                .map_or(std::slice::from_ref(&record.content), Vec::as_slice);
            for (index, part) in parts.iter().enumerate() {
                user_blocks(part, &format!("{}.{index}", record.id), &mut blocks);
            }
        }
        "gemini" => {
            let text = calls::content_text(&record.content);
            blocks
                .extend((!text.trim().is_empty()).then(|| (record.id.clone(), Block::Text(text))));
            for Call { id, name, args, .. } in record.tool_calls {
                let view =
                    args.and_then(|input| calls::plain(&name, &input, cwd).into_iter().next());
                blocks.extend(view.map(|call| (id.clone(), Block::ToolUse { id, call })));
            }
        }
        _ => {}
    }
    let tokens = record.tokens.unwrap_or_default();
    let usage = Usage {
        input_tokens: tokens.input.saturating_sub(tokens.cached),
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: tokens.cached,
        output_tokens: tokens.output,
    };
    let message = |(key, block)| Message {
        block,
        key: Some(key),
        id: record.id.clone(),
        timestamp: record.timestamp.clone(),
        model: record.model.clone().unwrap_or_default(),
        usage,
    };
    blocks.into_iter().map(message).collect()
}

fn user_blocks(part: &Value, key: &str, blocks: &mut Vec<(String, Block)>) {
    let response = &part["functionResponse"];
    if response.is_object() {
        let (id, error) = (
            response.text("id").to_owned(),
            response["response"].get("error"),
        );
        let text = calls::content_text(error.unwrap_or(&response["response"]["output"]));
        return blocks.push((
            format!("{id}.result"),
            Block::ToolResult {
                id,
                text,
                is_error: error.is_some(),
            },
        ));
    }
    let text = calls::content_text(part);
    let (context, prompt) = super::decode::split_context(&text);
    blocks.extend(
        (!context.is_empty())
            .then(|| (format!("{key}.context"), Block::Notice(context.to_owned()))),
    );
    blocks.extend(
        (!prompt.is_empty() && !prompt.starts_with("<session_context>"))
            .then(|| (key.to_owned(), Block::Prompt(prompt.to_owned()))),
    );
}
