//! Turns Gemini CLI's events into Claude Code's.

pub mod hook_texts;
mod state;
pub mod wire;

pub use state::GeminiState;

use super::paths::Workspace;
use super::{TABLE, calls, compaction, subagents, transcript};
use crate::bridge::SessionState;
use crate::claude::HookEvent;
use crate::host::{EventEnvelope, Role};
use crate::json::LazyObject;
use crate::tables::Event;
use anyhow::{Result, bail, ensure};
use hook_texts::HookTexts;
use wire::ToolRequest;

pub fn envelope(payload: &LazyObject) -> Result<EventEnvelope> {
    let common: wire::Common = wire::read(payload)?;
    ensure!(common.cwd.is_absolute(), "its `cwd` is not absolute");
    let subject = common.subject.unwrap_or_default();
    let role = match (common.hook_event_name.as_str(), subject.as_str()) {
        ("SessionStart", "clear") => Role::Restarts,
        ("SessionStart", _) => Role::Starts,
        _ => Role::Ordinary,
    };
    Ok(EventEnvelope {
        session_id: common.session_id,
        project: common.cwd.clone(),
        cwd: common.cwd,
        transcript: common.transcript_path.unwrap_or_default(),
        permission_mode: "default".into(),
        event: common.hook_event_name,
        subject,
        role,
        is_cut_off: false,
    })
}

pub fn moments(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
) -> Result<Vec<HookEvent>> {
    let mut state: GeminiState = memory.host_state();
    let events = match envelope.event.as_str() {
        "BeforeTool" => before_tool(payload, envelope, memory, &mut state)?,
        "AfterTool" => after_tool(payload, envelope, memory, &mut state)?,
        "BeforeAgent" => {
            let fields: wire::BeforeAgent = wire::read(payload)?;
            Vec::from_iter(prompt(fields.prompt, envelope, memory, &mut state))
        }
        "AfterAgent" => vec![stop(&wire::read(payload)?, envelope, memory)],
        "SessionStart" => vec![lifecycle(Event::SessionStart, envelope, "startup")],
        // It fires three times on `/quit`.
        "SessionEnd" if memory.has_ended => Vec::new(),
        "SessionEnd" => {
            memory.has_ended = true;
            vec![lifecycle(Event::SessionEnd, envelope, "other")]
        }
        "Notification" => notification(&wire::read(payload)?, memory),
        "PreCompress" => Vec::from_iter(compaction::before(envelope, memory)),
        "BeforeModel" => compaction::after(wire::request_messages(payload)?, memory),
        other if TABLE.own_events.contains(&other) => Vec::new(),
        other => bail!("`{other}` is not an event of {}", TABLE.title),
    };
    memory.set_host_state(&state);
    Ok(events)
}

fn before_tool(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
    state: &mut GeminiState,
) -> Result<Vec<HookEvent>> {
    let request = ToolRequest::of(payload)?;
    let caller = subagents::caller(&request, envelope, memory);
    if request.name == TABLE.subagents.stop_tool {
        let stop = subagents::announce_stop(&request, &caller, envelope, memory);
        return Ok(Vec::from_iter(stop));
    }
    let id = state.call_ids.start(&request, &caller, envelope);
    let mut workspace = Workspace::new(envelope, &mut state.folders);
    let mut events = Vec::new();
    for event in calls::before(&request, &mut workspace) {
        events.push(event.with("tool_use_id", &*id).by(caller.agent.clone()));
    }
    if request.name == TABLE.subagents.start_tool {
        events.push(subagents::start(&request, &id, memory));
    }
    Ok(events)
}

fn after_tool(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
    state: &mut GeminiState,
) -> Result<Vec<HookEvent>> {
    let request = ToolRequest::of(payload)?;
    if request.name == TABLE.subagents.stop_tool {
        return Ok(Vec::new());
    }
    let response = wire::tool_response(payload)?;
    let mut events = Vec::new();
    if request.name == TABLE.subagents.start_tool {
        events.extend(subagents::end(&request, envelope, memory));
    }
    let caller = subagents::caller(&request, envelope, memory);
    let id = state.call_ids.finish(&request, &caller, envelope);
    let mut workspace = Workspace::new(envelope, &mut state.folders);
    for event in calls::after(&request, response, &mut workspace) {
        events.push(event.with("tool_use_id", &*id).by(caller.agent.clone()));
    }
    Ok(events)
}

fn lifecycle(event: Event, envelope: &EventEnvelope, default: &'static str) -> HookEvent {
    let value = TABLE.claude_value(event, &envelope.subject);
    HookEvent::about(event, value.unwrap_or(default))
}

fn notification(fields: &wire::Notification, memory: &mut SessionState) -> Vec<HookEvent> {
    let kind = TABLE
        .claude_value(Event::Notification, fields.notification_type)
        .unwrap_or(fields.notification_type);
    memory.on_notification(kind, fields.message.unwrap_or_default())
}

/// `None` for the reason of a blocked stop, which comes back as a prompt.
fn prompt(
    text: &str,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
    state: &mut GeminiState,
) -> Option<HookEvent> {
    let is_first = !std::mem::replace(&mut state.has_seen_prompt, true);
    if HookTexts::stop_reasons(&envelope.session_id).take_whole(text, &mut state.last_reason) {
        memory.gate(None).is_active = true;
        return None;
    }
    memory.agents.clear();
    if is_first {
        let split = hook_texts::split_start_context(&envelope.cwd, text);
        return Some(HookEvent::prompt(&split.prompt));
    }
    Some(HookEvent::prompt(text))
}

fn stop(
    fields: &wire::AfterAgent,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
) -> HookEvent {
    memory.agents.clear();
    // The flag falls back to false after a tool call, which is also when Claude Code starts counting anew.
    let gate = memory.gate(None);
    if fields.stop_hook_active == Some(true) {
        gate.is_active = true;
    } else {
        gate.blocks = 0;
    }
    let whole_turn = fields.prompt_response.unwrap_or_default();
    let last = transcript::last_reply(&envelope.transcript)
        .filter(|last| whole_turn.trim_end().ends_with(last.trim()));
    HookEvent::stop(None, last.as_deref().unwrap_or(whole_turn))
}
