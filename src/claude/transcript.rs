//! The lines of a Claude Code transcript.

use super::ToolCall;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;

#[derive(Debug)]
pub enum Block {
    Prompt(String),
    /// Text that the host added to the conversation in the user's role.
    Notice(String),
    Text(String),
    ToolUse {
        id: String,
        call: ToolCall,
    },
    ToolResult {
        id: String,
        text: String,
        is_error: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub cache_creation_input_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub output_tokens: u64,
}

/// Claude Code writes one line for each block.
#[derive(Debug)]
pub struct Message {
    pub block: Block,
    /// Tells a block from its repetition, if the host repeats them.
    pub key: Option<String>,
    pub id: String,
    pub timestamp: String,
    pub model: String,
    pub usage: Usage,
}

impl Message {
    pub fn of(block: Block) -> Self {
        Self {
            block,
            key: None,
            id: String::new(),
            timestamp: String::new(),
            model: String::new(),
            usage: Usage::default(),
        }
    }

    pub fn into_line(self, session_id: &str, cwd: &Path, number: u64) -> Value {
        let uuid = |number: u64| format!("00000000-0000-4000-8000-{number:012x}");
        let is_meta = matches!(self.block, Block::Notice(_));
        let (role, content) = match self.block {
            Block::Prompt(text) | Block::Notice(text) => ("user", text.into()),
            Block::ToolResult { id, text, is_error } => {
                let block = [
                    ("type", "tool_result".into()),
                    ("tool_use_id", id.into()),
                    ("content", text.into()),
                    ("is_error", is_error.into()),
                ];
                ("user", Value::from(vec![Value::from_iter::<[(_, Value); 4]>(block)]))
            }
            Block::Text(text) => ("assistant", json!([{ "type": "text", "text": text }])),
            Block::ToolUse { id, call } => {
                ("assistant", json!([{ "type": "tool_use", "id": id, "name": call.name, "input": call.input }]))
            }
        };
        let mut message = match role {
            "user" => json!({ "role": role }),
            _ => {
                let id = if self.id.is_empty() { uuid(number) } else { self.id };
                json!({ "id": id, "type": "message", "role": role, "model": self.model, "usage": self.usage })
            }
        };
        message["content"] = content;
        let timestamp =
            if self.timestamp.is_empty() { format!("{:.3}", jiff::Timestamp::now()) } else { self.timestamp };
        let mut line = json!({
            "parentUuid": number.checked_sub(1).map(uuid), "isSidechain": false, "isMeta": is_meta, "type": role,
            "uuid": uuid(number), "timestamp": timestamp, "cwd": cwd.to_string_lossy(), "sessionId": session_id,
        });
        line["message"] = message;
        line
    }
}
