//! The lines of a Claude Code transcript.

use super::ToolCall;
use crate::json::Verbatim;
use serde::Serialize;
use std::borrow::Cow;
use std::path::Path;

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "few blocks exist at a time")]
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

    /// For `write_line`.
    pub fn line<'a>(&'a self, session_id: &'a str, cwd: &'a Path, number: u64) -> impl Serialize {
        let message = self.body(number);
        let r#type = match message {
            Body::User { .. } => "user",
            Body::Assistant { .. } => "assistant",
        };
        Line {
            parent_uuid: number.checked_sub(1).map(uuid),
            is_sidechain: false,
            is_meta: matches!(self.block, Block::Notice(_)),
            r#type,
            uuid: uuid(number),
            timestamp: match self.timestamp.as_str() {
                "" => format!("{:.3}", jiff::Timestamp::now()),
                given => given.to_owned(),
            },
            cwd: cwd.to_string_lossy(),
            session_id,
            message,
        }
    }

    fn body(&self, number: u64) -> Body<'_> {
        match &self.block {
            Block::Prompt(text) | Block::Notice(text) => Body::User {
                content: Content::Text(text),
            },
            Block::ToolResult { id, text, is_error } => Body::User {
                content: Content::Parts([Part::ToolResult {
                    tool_use_id: id,
                    content: text,
                    is_error: *is_error,
                }]),
            },
            Block::Text(text) => self.assistant_body(Part::Text { text }, number),
            Block::ToolUse { id, call } => {
                let part = Part::ToolUse {
                    id,
                    name: &call.name,
                    input: Verbatim(&call.input),
                };
                self.assistant_body(part, number)
            }
        }
    }

    fn assistant_body<'a>(&'a self, part: Part<'a>, number: u64) -> Body<'a> {
        let id = if self.id.is_empty() {
            uuid(number)
        } else {
            self.id.clone()
        };
        Body::Assistant {
            id,
            r#type: "message",
            model: &self.model,
            usage: self.usage,
            content: [part],
        }
    }
}

/// Made from the line's number, so that a line can name its parent without reading it.
fn uuid(number: u64) -> String {
    format!("00000000-0000-4000-8000-{number:012x}")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    parent_uuid: Option<String>,
    is_sidechain: bool,
    is_meta: bool,
    r#type: &'static str,
    uuid: String,
    timestamp: String,
    cwd: Cow<'a, str>,
    session_id: &'a str,
    message: Body<'a>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Body<'a> {
    User {
        content: Content<'a>,
    },
    Assistant {
        id: String,
        r#type: &'static str,
        model: &'a str,
        usage: Usage,
        content: [Part<'a>; 1],
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts([Part<'a>; 1]),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text {
        text: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: Verbatim<'a>,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
        is_error: bool,
    },
}
