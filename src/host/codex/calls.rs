//! Codex's tool calls and their results, in Claude Code's terms.

use super::decode::Common;
use super::table::TABLE;
use super::{mcp, shell_patch, transcript};
use crate::claude::{HookEvent, Outcome, ToolCall, ToolResult};
use crate::host::changes::{self, Views};
use crate::host::patch::{Action, Kind, Patch};
use crate::host::{Incoming, tools};
use crate::json::{Fields, Lazy, LazyObject, read_fields};
use crate::sys::paths::absolute;
use crate::tables::Event;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::Path;

pub const SHELL: &str = "Bash";
pub const PATCH: &str = "apply_patch";
/// The input field of both.
pub const COMMAND: &str = "command";

/// One event for each action of the call. Only a patch has several.
pub fn events(incoming: Incoming) -> Result<Vec<HookEvent>> {
    let (payload, name) = (incoming.payload, incoming.envelope.subject.as_str());
    ensure!(!name.is_empty(), "it has no `tool_name`");
    let common: Common = read_fields(payload)?;
    let (actions, why_unknown) = match actions(incoming, &common) {
        Ok(actions) => (actions, None),
        Err(cause) => (vec![every_view(name)], Some(cause.to_string())),
    };

    let mut events = Vec::new();
    for views in actions {
        let mut event = match common.event {
            "PostToolUse" => {
                let outcome = outcome(incoming, &views[0]);
                HookEvent::after_tool(views, outcome)
            }
            "PermissionRequest" => HookEvent::of_tool(Event::PermissionRequest, views),
            _ => HookEvent::before_tool(views),
        };
        if let Some(id) = payload.field("tool_use_id").as_str() {
            event.set("tool_use_id", id);
        }
        event.cwd = Some(common.cwd.to_owned());
        event.why_unknown.clone_from(&why_unknown);
        events.push(event);
    }
    if name == SHELL && events.iter().any(hides_a_patch) {
        let mut unseen = HookEvent::before_tool(every_view(PATCH));
        unseen.why_unknown = Some(shell_patch::HIDDEN.to_owned());
        unseen.stands_for = Some(PATCH);
        events.insert(0, unseen);
    }
    Ok(events)
}

fn hides_a_patch(event: &HookEvent) -> bool {
    event.kind == Event::PreToolUse && event.views.iter().any(shell_patch::is_hidden_in)
}

pub fn input_of(payload: &LazyObject) -> Option<LazyObject> {
    payload.get("tool_input")?.object()
}

/// `Err` says why a guard cannot be shown what will run.
fn actions(incoming: Incoming, common: &Common) -> Result<Vec<Views>> {
    let name = incoming.envelope.subject.as_str();
    let input = input_of(incoming.payload).with_context(|| {
        format!("The guard of `{name}` cannot read this call. Give its arguments as an object.")
    })?;
    if name == PATCH {
        let mut actions = patch_actions(&Patch::parse(input.text(COMMAND))?, common.cwd)?;
        if common.event == "PostToolUse" {
            actions = actions.into_iter().filter_map(as_done).collect();
        }
        return Ok(actions.into_iter().map(|action| action.views).collect());
    }
    if let Some(views) = mcp::views(incoming, name, &input) {
        return Ok(vec![views]);
    }
    let mut views = tools::views(&TABLE, name, &input, |typed| absolute(common.cwd, typed));
    if name == SHELL {
        let command = input.get(COMMAND).map(Lazy::json);
        ensure!(
            command.is_some_and(|json| json.starts_with('"')),
            "The guard of `{name}` cannot find this call's `{COMMAND}`. Ask the user to update hookmigrate."
        );
        // The bridge works out what the command reads, and only where a hook wants to know.
        views.retain(|view| view.name == SHELL);
    }
    Ok(vec![views])
}

/// Codex drops the white space after a path, and `..` without asking the file system.
pub fn patch_actions(patch: &Patch, cwd: &Path) -> Result<Vec<Action>> {
    let mut actions = patch.actions(|typed| absolute(cwd, typed.trim_end()))?;
    for action in &mut actions {
        // Claude Code would have made a `Write`, which no `Edit` hook sees.
        if action.kind == Kind::Addition {
            action.views.truncate(1);
        }
    }
    Ok(actions)
}

/// Hooks that run after a change expect to find its file.
fn as_done(mut action: Action) -> Option<Action> {
    match action.kind {
        Kind::Removal => return None,
        Kind::Arrival => {
            let path = Path::new(action.views[0].input.text("file_path"));
            let content = changes::read_lossy(path).unwrap_or_default();
            action.views = changes::write(path, &content);
        }
        Kind::Addition | Kind::Hunk(_) => {}
    }
    Some(action)
}

/// A call that is not understood could be any of its tool's rows, and must meet the guards of each.
fn every_view(name: &str) -> Views {
    let mut views = Vec::new();
    for row in TABLE.rows_of(name) {
        views.push(ToolCall::new(row.claude, LazyObject::new()));
    }
    if views.is_empty() {
        views.push(ToolCall::new(name, LazyObject::new()));
    }
    views
}

fn outcome(incoming: Incoming, view: &ToolCall) -> Outcome {
    let (payload, envelope) = (incoming.payload, incoming.envelope);
    let text = result_text(payload.field("tool_response"));
    if envelope.subject == SHELL {
        // The payload has no sign of a failure.
        let status = transcript::exit_code(&envelope.transcript, payload.text("tool_use_id"));
        return ToolResult::of_command(view, &text, status.unwrap_or(0));
    }
    Ok(ToolResult {
        // A patch that adds a file also overwrites one, and Codex does not tell the two apart.
        is_new_file: view.name == "Write",
        ..ToolResult::of(text)
    })
}

/// The text of a tool's result, which may be that of an MCP tool.
pub fn result_text(result: &Value) -> String {
    match result {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ if result["content"].is_array() => transcript::content_text(result),
        _ => result.to_string(),
    }
}
