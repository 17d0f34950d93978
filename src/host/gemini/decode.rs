//! Turns Gemini CLI's events into Claude Code's.

pub mod hook_texts;
pub mod wire;

use super::paths::Workspace;
use super::state::GeminiState;
use super::table::{OWN, TABLE};
use super::{calls, compaction, subagents, transcript};
use crate::claude::HookEvent;
use crate::host::{EventEnvelope, Incoming, Role, SessionState};
use crate::json::{LazyObject, read_fields};
use crate::tables::Event;
use anyhow::{Result, bail, ensure};
use hook_texts::HookTexts;
use wire::ToolRequest;

pub fn envelope(payload: &LazyObject) -> Result<EventEnvelope> {
    let common: wire::Common = read_fields(payload)?;
    ensure!(common.cwd.is_absolute(), "its `cwd` is not absolute");
    let subject = common
        .tool_name
        .or(common.source)
        .or(common.reason)
        .or(common.trigger);
    let subject = subject.unwrap_or_default();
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
        ..EventEnvelope::default()
    })
}

pub fn events(incoming: Incoming, session: &mut SessionState) -> Result<Vec<HookEvent>> {
    let Incoming {
        payload, envelope, ..
    } = incoming;
    let mut state: GeminiState = session.host_state();
    let events = match envelope.event.as_str() {
        "BeforeTool" => before_tool(incoming, session, &mut state)?,
        "AfterTool" => after_tool(incoming, &mut state)?,
        "BeforeAgent" => {
            let fields: wire::BeforeAgent = read_fields(payload)?;
            Vec::from_iter(prompt(fields.prompt, incoming, session, &mut state))
        }
        "AfterAgent" => {
            state.agents.clear();
            vec![stop(&read_fields(payload)?, envelope, session)]
        }
        "SessionStart" => vec![lifecycle(Event::SessionStart, envelope, "startup")],
        // It fires three times on `/quit`.
        "SessionEnd" if state.has_ended => Vec::new(),
        "SessionEnd" => {
            state.has_ended = true;
            vec![lifecycle(Event::SessionEnd, envelope, "other")]
        }
        "Notification" => notification(&read_fields(payload)?, session),
        "PreCompress" => Vec::from_iter(compaction::before(incoming, &mut state.compaction)),
        "BeforeModel" => compaction::after(wire::request_messages(payload)?, &mut state.compaction),
        other if TABLE.own_events.contains(&other) => Vec::new(),
        other => bail!("`{other}` is not an event of {}", TABLE.title),
    };
    session.set_host_state(&state);
    Ok(events)
}

fn before_tool(
    incoming: Incoming,
    session: &mut SessionState,
    state: &mut GeminiState,
) -> Result<Vec<HookEvent>> {
    let Incoming {
        payload, envelope, ..
    } = incoming;
    let request = ToolRequest::of(payload)?;
    let caller = subagents::caller(&request, envelope, &mut state.agents);
    if request.name == OWN.subagents.stop_tool {
        let stop =
            subagents::announce_stop(&request, &caller, envelope, &mut state.agents, session);
        return Ok(Vec::from_iter(stop));
    }
    let id = state.call_ids.start(&request, &caller, envelope);
    let mut workspace = Workspace::new(incoming, &mut state.folders);
    let mut events = Vec::new();
    for event in calls::before(&request, &mut workspace) {
        events.push(event.with("tool_use_id", &*id).by(caller.agent.clone()));
    }
    if request.name == OWN.subagents.start_tool {
        events.push(subagents::start(&request, &id, &mut state.agents));
    }
    Ok(events)
}

fn after_tool(incoming: Incoming, state: &mut GeminiState) -> Result<Vec<HookEvent>> {
    let Incoming {
        payload, envelope, ..
    } = incoming;
    let request = ToolRequest::of(payload)?;
    if TABLE.event_tools.contains(&request.name) {
        return Ok(Vec::new());
    }
    let response = wire::tool_response(payload)?;
    let mut events = Vec::new();
    if request.name == OWN.subagents.start_tool {
        events.extend(subagents::end(&request, envelope, &mut state.agents));
    }
    let caller = subagents::caller(&request, envelope, &mut state.agents);
    let id = state.call_ids.finish(&request, &caller, envelope);
    let mut workspace = Workspace::new(incoming, &mut state.folders);
    for event in calls::after(&request, response, &mut workspace) {
        events.push(event.with("tool_use_id", &*id).by(caller.agent.clone()));
    }
    Ok(events)
}

fn lifecycle(event: Event, envelope: &EventEnvelope, default: &'static str) -> HookEvent {
    let value = TABLE.claude_value(event, &envelope.subject);
    HookEvent::about(event, value.unwrap_or(default))
}

fn notification(fields: &wire::Notification, session: &mut SessionState) -> Vec<HookEvent> {
    let kind = TABLE
        .claude_value(Event::Notification, fields.notification_type)
        .unwrap_or(fields.notification_type);
    session.on_notification(kind, fields.message.unwrap_or_default())
}

/// `None` for the reason of a blocked stop, which comes back as a prompt.
fn prompt(
    text: &str,
    incoming: Incoming,
    session: &mut SessionState,
    state: &mut GeminiState,
) -> Option<HookEvent> {
    let Incoming { env, envelope, .. } = incoming;
    let is_first = !std::mem::replace(&mut state.has_seen_prompt, true);
    if HookTexts::stop_reasons(env, &envelope.session_id).take_whole(text, &mut state.last_reason) {
        session.stop_state(None).note_retry();
        return None;
    }
    state.agents.clear();
    if is_first {
        let split = hook_texts::split_start_context(env, &envelope.cwd, text);
        return Some(HookEvent::prompt(&split.prompt));
    }
    Some(HookEvent::prompt(text))
}

fn stop(
    fields: &wire::AfterAgent,
    envelope: &EventEnvelope,
    session: &mut SessionState,
) -> HookEvent {
    // The flag falls back to false after a tool call, which is also when Claude Code starts counting anew.
    if fields.stop_hook_active == Some(true) {
        session.stop_state(None).note_retry();
    } else {
        session.stop_state(None).note_work();
    }
    let whole_turn = fields.prompt_response.unwrap_or_default();
    let last = transcript::last_reply(&envelope.transcript)
        .filter(|last| whole_turn.trim_end().ends_with(last.trim()));
    HookEvent::stop(None, last.as_deref().unwrap_or(whole_turn))
}
