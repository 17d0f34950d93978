//! Grok's tool calls, where a row of the table is not enough.

mod hashline;
mod input;
mod patch;
mod paths;
mod results;

pub use results::with_output;

use super::decode::payload::{Common, ToolUse};
use super::table::{OWN, TABLE, own_rows};
use super::transcript;
use crate::claude::{HookEvent, ToolCall};
use crate::env::Env;
use crate::host::changes::{self, Views};
use crate::host::{Incoming, tools};
use crate::json::{Fields, Lazy, LazyObject, Object, decoded_object, object, read_fields};
use crate::sys::paths::{Base, absolute};
use crate::tables::{CLAUDE, Event};
use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use std::path::PathBuf;

/// The payload of an event about a tool.
struct Call<'a> {
    env: &'a Env,
    payload: &'a LazyObject,
    common: Common<'a>,
    tool: ToolUse<'a>,
}

impl<'a> Call<'a> {
    fn of(incoming: Incoming<'a>) -> Result<Self> {
        let Incoming { env, payload, .. } = incoming;
        Ok(Self {
            env,
            payload,
            common: read_fields(payload)?,
            tool: read_fields(payload)?,
        })
    }

    fn id(&self) -> &str {
        self.common.tool_use_id.unwrap_or_default()
    }

    fn cwd(&self) -> Base<'a> {
        Base {
            env: self.env,
            folder: self.common.cwd,
        }
    }

    fn history(&self) -> PathBuf {
        transcript::history_beside(self.common.transcript_path)
    }

    fn recorded(&self) -> Option<transcript::RecordedCall> {
        let has_ended = self.common.event != "PreToolUse";
        transcript::current_call(&self.history(), self.id(), has_ended)
    }

    fn has_run(&self) -> bool {
        self.common.event.starts_with("PostToolUse")
    }
}

/// One event for each action of the call. Only a patch or a batch of edits has several.
pub fn events(incoming: Incoming) -> Result<Vec<HookEvent>> {
    let call = Call::of(incoming)?;
    let (name, cwd) = (call.tool.tool_name, call.cwd());
    let (input, translated) = match input::whole(&call) {
        Ok(input) => {
            let translated = actions(&call, &input.arguments);
            (input.arguments, translated)
        }
        Err(cause) => (LazyObject::new(), Err(cause)),
    };
    let (actions, why_unknown) = match translated {
        Ok(actions) => (actions, None),
        Err(cause) => (vec![every_view(name, &input, cwd)], Some(cause.to_string())),
    };

    let mut events = Vec::new();
    for views in actions {
        let mut event = if call.has_run() {
            let outcome = results::outcome(&call, &views[0]);
            HookEvent::after_tool(views, outcome)
        } else if call.common.event == "PermissionDenied" {
            HookEvent::of_tool(Event::PermissionDenied, views)
                .with("reason", "Denied by a permission rule")
        } else {
            HookEvent::before_tool(views)
        };
        event.set("tool_use_id", call.id());
        if let Some(milliseconds) = call.tool.duration_ms {
            event.set("duration_ms", milliseconds);
        }
        event.cwd = working_folder(name, &input, cwd);
        event.why_unknown.clone_from(&why_unknown);
        events.push(event);
    }
    Ok(events)
}

/// `Err` says why a guard cannot be shown what will run, and what the model can do about it.
fn actions(call: &Call, input: &LazyObject) -> Result<Vec<Views>> {
    let (name, cwd) = (call.tool.tool_name, call.cwd());
    match name {
        patch::TOOL => patch::actions(input, cwd.folder),
        hashline::TOOL if call.has_run() => {
            hashline::actions_after(input, cwd, call.payload.field("toolResult"))
        }
        hashline::TOOL => hashline::actions_before(input, cwd),
        _ => {
            check_unambiguous(name, input)?;
            let views = views(name, input, cwd);
            for view in &views {
                check_complete(name, view)?;
            }
            Ok(vec![views])
        }
    }
}

/// Tool sets name one field differently, and the payload does not say which set is in use.
fn check_unambiguous(name: &str, input: &LazyObject) -> Result<()> {
    for row in TABLE.rows_of(name) {
        for (usual, meaning) in row.fields {
            for (other, other_meaning) in row.other_fields {
                if meaning != other_meaning {
                    continue;
                }
                let (first, second) = (input.field(usual), input.field(other));
                ensure!(
                    first.is_null() || second.is_null() || first == second,
                    "This call has both `{usual}` and `{other}`, so its guard cannot tell which counts. Give only one."
                );
            }
        }
    }
    Ok(())
}

/// Grok checks a call before hooks see it, so a missing field has a name that the table lacks.
fn check_complete(name: &str, view: &ToolCall) -> Result<()> {
    let Some(tool) = CLAUDE.tool(&view.name) else {
        return Ok(());
    };
    for key in tool.required.iter().chain(&tool.if_field) {
        let is_text = view.input.get(*key).is_some_and(is_text);
        if !is_text && !CLAUDE.cosmetic_fields.contains(key) {
            bail!(
                "The guard of `{name}` needs the call's `{key}`, and hookmigrate cannot find it. Use the fields that the tool lists, or ask the user to update hookmigrate."
            );
        }
    }
    Ok(())
}

fn is_text(field: &Lazy) -> bool {
    field.json().starts_with('"')
}

fn views(name: &str, input: &LazyObject, cwd: Base) -> Views {
    if let Some((server, tool)) = name.split_once(TABLE.mcp_separator) {
        return vec![ToolCall::of_mcp(server, tool, input.clone())];
    }
    let mut views = tools::views(&TABLE, name, input, |typed| paths::locate(name, cwd, typed));
    if TABLE.rows_of(name).next().is_some() {
        for view in &mut views {
            input::coerce(&mut view.input);
        }
    }
    views
}

/// A call that is not understood could be any of its tool's rows, and must meet the guards of each.
fn every_view(name: &str, input: &LazyObject, cwd: Base) -> Views {
    let mut views = views(name, input, cwd);
    for row in TABLE.rows_of(name) {
        let is_ruled_out = row
            .when_empty
            .is_some_and(|key| !input.text(key).is_empty());
        if !is_ruled_out && !views.iter().any(|view| view.name == row.claude) {
            views.push(ToolCall::new(row.claude, LazyObject::new()));
        }
    }
    views
}

fn working_folder(name: &str, input: &LazyObject, cwd: Base) -> Option<PathBuf> {
    let key = own_rows(name).find_map(|row| row.folder_field)?;
    Some(absolute(cwd.folder, input.field(key).as_str()?))
}

/// The Claude calls that a call in the history amounts to.
pub fn recorded(name: &str, input: &LazyObject, cwd: Base) -> Vec<ToolCall> {
    if OWN.mcp_wrappers.contains(&name)
        && let Some(target) = input.field("tool_name").as_str()
        && let Some((server, tool)) = target.split_once(TABLE.mcp_separator)
    {
        let arguments = input::unwrap_arguments(input).unwrap_or_default();
        return vec![ToolCall::of_mcp(server, tool, arguments)];
    }
    let actions = match name {
        patch::TOOL => patch::actions(input, cwd.folder).ok(),
        hashline::TOOL => hashline::actions_after(input, cwd, &Value::Null).ok(),
        _ => None,
    };
    actions
        .unwrap_or_else(|| vec![views(name, input, cwd)])
        .into_iter()
        .filter_map(|views| views.into_iter().next())
        .collect()
}

pub fn rewrite(incoming: Incoming, shown: &ToolCall, updated: &Object) -> Result<Object> {
    let call = Call::of(incoming)?;
    let (name, input) = (call.tool.tool_name, input::whole(&call)?);
    if input.is_wrapped {
        Ok(object(json!({ "tool_name": name, "tool_input": updated })))
    } else if name == hashline::TOOL {
        hashline::rewrite(&input.arguments, shown, updated)
    } else {
        let arguments = decoded_object(&input.arguments);
        tools::rewrite(&TABLE, name, arguments, shown, updated)
    }
}

/// Grok's name and input for a Claude call.
pub fn to_host_call(call: &ToolCall) -> Option<(String, Value)> {
    let Some((server, tool)) = tools::mcp_parts(&call.name) else {
        return tools::to_host_call(&TABLE, call)
            .map(|(name, input)| (name.to_owned(), input.into()));
    };
    let name = format!("{server}{}{tool}", TABLE.mcp_separator);
    let input = json!({ "tool_name": name, "tool_input": call.input });
    Some((name, input))
}
