//! The fields of Gemini CLI's payloads. One of another type is an error, and so is a
//! missing one on which a verdict depends.

use crate::json::{Lazy, LazyObject, read_fields};
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use std::path::PathBuf;

/// These can be megabytes long, so they are decoded only where something looks at them.
fn large_field<'a>(payload: &'a LazyObject, key: &str) -> Result<&'a Lazy> {
    payload
        .get(key)
        .with_context(|| format!("it has no `{key}`"))
}

#[derive(Deserialize)]
pub struct Common {
    pub hook_event_name: String,
    pub session_id: String,
    pub cwd: PathBuf,
    pub transcript_path: Option<PathBuf>,
    // What a matcher tests. Each event has at most one of these.
    pub tool_name: Option<String>,
    pub source: Option<String>,
    pub reason: Option<String>,
    pub trigger: Option<String>,
}

#[derive(Deserialize)]
pub struct BeforeAgent<'a> {
    pub prompt: &'a str,
}

/// A stop gate must run even without these.
#[derive(Deserialize)]
pub struct AfterAgent<'a> {
    pub prompt_response: Option<&'a str>,
    pub stop_hook_active: Option<bool>,
}

#[derive(Deserialize)]
pub struct Notification<'a> {
    pub notification_type: &'a str,
    pub message: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct McpContext<'a> {
    pub server_name: &'a str,
    pub tool_name: &'a str,
}

/// The call of a `BeforeTool` or `AfterTool` payload.
#[derive(Deserialize)]
pub struct ToolRequest<'a> {
    #[serde(rename = "tool_name")]
    pub name: &'a str,
    #[serde(borrow, rename = "mcp_context")]
    pub mcp: Option<McpContext<'a>>,
    #[serde(skip)]
    pub input: LazyObject,
}

impl<'a> ToolRequest<'a> {
    pub fn of(payload: &'a LazyObject) -> Result<Self> {
        let mut request: Self = read_fields(payload)?;
        request.input = large_field(payload, "tool_input")?
            .object()
            .context("its `tool_input` is not an object")?;
        Ok(request)
    }
}

pub fn tool_response(payload: &LazyObject) -> Result<&Value> {
    Ok(large_field(payload, "tool_response")?.value())
}

pub fn request_messages(payload: &LazyObject) -> Result<&[Value]> {
    let messages = large_field(payload, "llm_request")?.value()["messages"]
        .as_array()
        .context("its `llm_request` has no `messages`")?;
    Ok(messages)
}
