//! Turns Gemini CLI's events into Claude Code's.

use super::{TABLE, calls, compaction, subagents, transcript};
use crate::bridge::SessionState;
use crate::claude::HookEvent;
use crate::hosts::{EventEnvelope, Role};
use crate::json::{Fields, LazyObject};
use crate::places;
use crate::tables::{CLAUDE, Event};
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

pub fn envelope(payload: &LazyObject) -> Result<EventEnvelope> {
    let (event, cwd) = (
        payload.text("hook_event_name"),
        PathBuf::from(payload.text("cwd")),
    );
    ensure!(cwd.is_absolute(), "it has no `cwd`");
    let subject = ["tool_name", "source", "reason", "trigger"]
        .map(|key| payload.text(key))
        .concat();
    let role = match (event, subject.as_str()) {
        ("SessionStart", "clear") => Role::Restarts,
        ("SessionStart", _) => Role::Starts,
        _ => Role::Ordinary,
    };
    Ok(EventEnvelope {
        session_id: payload.text("session_id").to_owned(),
        project: cwd.clone(),
        cwd,
        transcript: payload.text("transcript_path").into(),
        permission_mode: "default".into(),
        event: event.to_owned(),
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
    let lifecycle = |event, default| {
        HookEvent::about(
            event,
            TABLE
                .claude_value(event, &envelope.subject)
                .unwrap_or(default),
        )
    };
    Ok(match envelope.event.as_str() {
        "BeforeTool" => subagents::before(
            payload,
            envelope,
            memory,
            calls::before(payload, &envelope.cwd)?,
        ),
        "AfterTool" => subagents::after(
            payload,
            envelope,
            memory,
            calls::after(payload, &envelope.cwd)?,
        ),
        "BeforeAgent" => prompt(payload.text("prompt"), envelope, memory)
            .into_iter()
            .collect(),
        "AfterAgent" => vec![stop(payload, envelope, memory)],
        "SessionStart" => vec![lifecycle(Event::SessionStart, "startup")],
        "SessionEnd" if std::mem::replace(&mut memory.has_ended, true) => Vec::new(),
        "SessionEnd" => vec![lifecycle(Event::SessionEnd, "other")],
        "Notification" => {
            let kind = payload.text("notification_type");
            let kind = TABLE
                .claude_value(Event::Notification, kind)
                .unwrap_or(kind);
            memory.on_notification(kind, payload.text("message"))
        }
        "PreCompress" => compaction::before(envelope, memory).into_iter().collect(),
        "BeforeModel" => compaction::after(payload, memory),
        other if TABLE.own_events.contains(&other) => Vec::new(),
        other => bail!("`{other}` is not an event of {}", TABLE.title),
    })
}

/// Opens the reason of a blocked stop, which comes back as a prompt.
/// The session's mark keeps typed text from posing as one and slipping past the prompt's guards.
pub fn retry_heading(envelope: &EventEnvelope) -> String {
    format!(
        "{} ({}):\n",
        CLAUDE.stop_feedback,
        &places::digest(&envelope.session_id)[..8]
    )
}

fn prompt(text: &str, envelope: &EventEnvelope, memory: &mut SessionState) -> Option<HookEvent> {
    if text.contains(&retry_heading(envelope)) {
        memory.gate(None).is_active = true;
        return None;
    }
    memory.agents.clear();
    Some(HookEvent::prompt(split_context(text).1))
}

/// With `-p`, the context of the session's start stands in front of the prompt.
pub fn split_context(text: &str) -> (&str, &str) {
    let parts = text
        .strip_prefix("<hook_context>")
        .and_then(|rest| rest.split_once("</hook_context>"));
    parts.map_or(("", text), |(context, rest)| {
        (context, rest.strip_prefix("\n\n").unwrap_or(rest))
    })
}

fn stop(payload: &LazyObject, envelope: &EventEnvelope, memory: &mut SessionState) -> HookEvent {
    memory.agents.clear();
    // The flag falls back to false after a tool call, which is also when Claude Code starts counting anew.
    let gate = memory.gate(None);
    if payload.is_true("stop_hook_active") {
        gate.is_active = true
    } else {
        gate.blocks = 0
    }
    let whole_turn = payload.text("prompt_response");
    let last = transcript::last_reply(&envelope.transcript)
        .filter(|last| whole_turn.trim_end().ends_with(last.trim()));
    HookEvent::stop(None, last.as_deref().unwrap_or(whole_turn))
}
