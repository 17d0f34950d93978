//! Gemini CLI's tool calls, where a row of the table is not enough.

mod ids;
mod results;
mod targets;
mod urls;
mod wrappers;

pub use ids::CallIds;
pub use results::content_text;

use super::decode::wire::ToolRequest;
use super::paths::{self, Workspace};
use super::table::TABLE;
use crate::claude::{HookEvent, ToolCall};
use crate::host::tools;
use crate::json::{Fields, Lazy, LazyObject, Object, decoded_object, object};
use crate::sys::paths::absolute;
use anyhow::Result;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::Path;
use targets::Target;

const SHELL_TOOL: &str = "run_shell_command";
/// Gemini CLI cuts a tool's name off at 64 characters, so a real one has fewer ways to be split.
const MAX_MCP_SPLITS: usize = 64;

/// One event for each file or URL that the call touches.
pub fn before(request: &ToolRequest, workspace: &mut Workspace) -> Vec<HookEvent> {
    let targets = targets::before(request, workspace);
    events(request, workspace.cwd, targets, HookEvent::before_tool)
}

pub fn after(request: &ToolRequest, response: &Value, workspace: &mut Workspace) -> Vec<HookEvent> {
    let targets = targets::after(request, response, workspace);
    events(request, workspace.cwd, targets, |views| {
        let outcome = results::outcome(response, &views[0]);
        HookEvent::after_tool(views, outcome)
    })
}

fn events(
    request: &ToolRequest,
    cwd: &Path,
    targets: Result<Vec<Target>>,
    make_event: impl Fn(Vec<ToolCall>) -> HookEvent,
) -> Vec<HookEvent> {
    let (targets, why_unknown) = match targets {
        Ok(targets) => (targets, None),
        Err(cause) => (vec![Target::AsGiven], Some(cause.to_string())),
    };
    let mut events = Vec::new();
    for target in targets {
        let mut views = views(request, cwd);
        if let Target::Field(key, value) = target {
            for view in &mut views {
                view.input
                    .shift_insert(0, key.to_owned(), Lazy::of(&*value));
            }
        }
        let mut event = make_event(views);
        event.why_unknown.clone_from(&why_unknown);
        if request.name == SHELL_TOOL
            && let Some(folder) = request.input.field("dir_path").as_str()
        {
            event.cwd = Some(absolute(cwd, folder));
        }
        events.push(event);
    }
    events
}

fn views(request: &ToolRequest, cwd: &Path) -> Vec<ToolCall> {
    if let Some(mcp) = &request.mcp {
        let input = tools::public_part(&TABLE, &request.input);
        return vec![ToolCall::of_mcp(mcp.server_name, mcp.tool_name, input)];
    }
    let mut views = plain(request.name, &request.input, cwd);
    if request.name == SHELL_TOOL
        && let Some(command) = wrappers::unwrapped(request.input.text("command"))
    {
        let mut input = request.input.clone();
        input.insert("command".into(), Lazy::of(command));
        views.extend(plain(request.name, &input, cwd));
    }
    views
}

/// The Claude calls that a call amounts to, from its name and input alone.
pub fn plain(name: &str, input: &LazyObject, cwd: &Path) -> Vec<ToolCall> {
    let mcp_calls = possible_mcp_calls(name, input);
    if !mcp_calls.is_empty() {
        return mcp_calls;
    }
    let mut input = input.clone();
    if let Some(count) = shifted_last_line(&input, -1) {
        input.insert("end_line".into(), Lazy::of(count));
    }
    tools::views(&TABLE, name, &input, |typed| {
        paths::locate(name, cwd, typed)
    })
}

/// Without an `mcp_context`, the server's name may end at any separator.
fn possible_mcp_calls(name: &str, input: &LazyObject) -> Vec<ToolCall> {
    let Some(joined) = name.strip_prefix(TABLE.mcp_prefix) else {
        return Vec::new();
    };
    let mut calls = Vec::new();
    for (at, separator) in joined
        .match_indices(TABLE.mcp_separator)
        .take(MAX_MCP_SPLITS)
    {
        let (server, tool) = (&joined[..at], &joined[at + separator.len()..]);
        calls.push(ToolCall::of_mcp(
            server,
            tool,
            tools::public_part(&TABLE, input),
        ));
    }
    calls
}

/// Claude Code counts lines where Gemini CLI names the last one.
fn shifted_last_line(input: &impl Fields, direction: i64) -> Option<i64> {
    let first = input.field("start_line").as_i64()?;
    let last = input.field("end_line").as_i64()?;
    Some(last.saturating_add((first.max(1) - 1) * direction))
}

fn shift_last_line(input: &mut Object, direction: i64) {
    if let Some(line) = shifted_last_line(input, direction) {
        input.insert("end_line".into(), line.into());
    }
}

pub fn rewrite(
    payload: &LazyObject,
    earlier: Option<Object>,
    shown: &ToolCall,
    updated: &Object,
) -> Result<Object> {
    let request = ToolRequest::of(payload)?;
    let mut input = earlier.unwrap_or_else(|| decoded_object(&request.input));
    if shown.mcp_server.is_some() {
        return tools::rewrite(&TABLE, "", input, shown, updated);
    }
    if request.name == "web_fetch" {
        return urls::rewrite(input, shown, updated);
    }
    shift_last_line(&mut input, -1);
    let mut input = tools::rewrite(&TABLE, request.name, input, shown, updated)?;
    shift_last_line(&mut input, 1);
    if request.name == "write_todos" {
        repair_todos(&mut input, request.input.items("todos"), shown, updated);
    }
    Ok(input)
}

/// Claude Code has fewer statuses, so an item whose status the hook left alone gets its own back.
fn repair_todos(input: &mut Object, originals: &[Value], shown: &ToolCall, updated: &Object) {
    let Some(Value::Array(todos)) = input.get_mut("todos") else {
        return;
    };
    let mut before = HashMap::new();
    for (shown, original) in shown.input.items("todos").iter().zip(originals) {
        before.insert((shown.text("content"), shown.text("status")), original);
    }
    for (todo, answer) in todos.iter_mut().zip(updated.items("todos")) {
        let Some(todo) = todo.as_object_mut() else {
            continue;
        };
        // Claude Code requires this field, and Gemini CLI rejects it.
        todo.shift_remove("activeForm");
        if let Some(original) = before.get(&(answer.text("content"), answer.text("status"))) {
            todo.insert("status".into(), original["status"].clone());
        }
    }
}

/// Gemini CLI's name, input and MCP context for a Claude call.
pub fn to_host_call(call: &ToolCall) -> Option<Object> {
    if let Some((server, tool)) = tools::mcp_parts(&call.name) {
        return Some(object(json!({
            "tool_name": format!("{}{server}{}{tool}", TABLE.mcp_prefix, TABLE.mcp_separator),
            "tool_input": call.input,
            "mcp_context": { "server_name": server, "tool_name": tool },
        })));
    }
    let (name, mut input) = tools::to_host_call(&TABLE, call)?;
    if let Some(url) = input.shift_remove("url") {
        let prompt = format!("{} {}", url.as_str()?, call.input.text("prompt"));
        input.insert("prompt".into(), prompt.into());
    }
    shift_last_line(&mut input, 1);
    Some(object(json!({ "tool_name": name, "tool_input": input })))
}
