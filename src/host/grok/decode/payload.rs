//! The fields of Grok's payloads. A tool's input and result are not here: they stay undecoded.

use crate::json::Object;
use serde::Deserialize;
use std::path::Path;

/// What every event has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Common<'a> {
    #[serde(rename = "hook_event_name")]
    pub event: &'a str,
    pub session_id: &'a str,
    pub cwd: &'a Path,
    pub workspace_root: &'a Path,
    /// Absent until Grok has written the file.
    pub transcript_path: Option<&'a Path>,
    pub permission_mode: Option<&'a str>,
    pub timestamp: Option<&'a str>,
    pub tool_use_id: Option<&'a str>,
    pub subagent_type: Option<&'a str>,
    pub subagent_id: Option<&'a str>,
    #[serde(default)]
    pub tool_input_truncated: bool,
}

/// The fields that Grok's own matchers test. Each event has its own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subjects<'a> {
    pub tool_name: Option<&'a str>,
    pub notification_type: Option<&'a str>,
    pub source: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub error: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolUse<'a> {
    pub tool_name: &'a str,
    pub duration_ms: Option<u64>,
    pub error: Option<&'a str>,
    #[serde(default)]
    pub tool_result_truncated: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Submission<'a> {
    pub prompt: &'a str,
    pub prompt_id: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct StopReason<'a> {
    pub reason: &'a str,
}

/// Any end of a turn: `Stop`, `SubagentStop`, `StopFailure` or `StopCancelled`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnEnd<'a> {
    pub last_assistant_message: Option<&'a str>,
    pub error_details: Option<&'a str>,
    pub cancelled_by: Option<&'a str>,
    #[serde(default)]
    pub stop_hook_active: bool,
    #[serde(default)]
    pub background_tasks: Vec<Object>,
    #[serde(default)]
    pub session_crons: Vec<Object>,
}

#[derive(Deserialize)]
pub struct Notification<'a> {
    pub message: Option<&'a str>,
}
