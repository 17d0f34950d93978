//! Turns Grok's events into Claude Code's.

use super::{TABLE, calls, transcript};
use crate::bridge::SessionState;
use crate::claude::{Agent, HookEvent};
use crate::hosts::{EventEnvelope, Role, tools};
use crate::json::{Fields, LazyObject};
use crate::places;
use crate::tables::Event;
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

pub fn envelope(payload: &LazyObject) -> Result<EventEnvelope> {
    let (event, cwd) = (
        payload.text("hook_event_name"),
        PathBuf::from(payload.text("cwd")),
    );
    ensure!(cwd.is_absolute(), "it has no `cwd`");
    let subject = match event {
        "SubagentStart" | "SubagentStop" => payload.text("subagentType"),
        "StopFailure" => payload.text("error"),
        "Stop" | "UserPromptSubmit" => "",
        _ => ["toolName", "notificationType", "source", "reason"]
            .iter()
            .find_map(|key| payload.field(key).as_str())
            .unwrap_or_default(),
    };
    let role = match event {
        "SessionStart" => Role::Starts,
        "SubagentStart" => Role::Spawns,
        _ if payload.field("subagentType").is_string() => Role::Subagent,
        "PreToolUse" if subject == TABLE.subagents.start_tool => Role::Spawns,
        _ => Role::Ordinary,
    };
    Ok(EventEnvelope {
        session_id: payload.text("sessionId").to_owned(),
        project: places::absolute(&cwd, payload.text("workspaceRoot")),
        transcript: transcript::path_in(payload),
        cwd,
        permission_mode: payload
            .field("permissionMode")
            .as_str()
            .unwrap_or("default")
            .to_owned(),
        event: event.to_owned(),
        subject: subject.to_owned(),
        role,
        is_cut_off: payload.is_true("toolInputTruncated"),
    })
}

pub fn moments(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
) -> Result<Vec<HookEvent>> {
    let agent = payload.field("subagentType").as_str().map(|kind| Agent {
        id: payload
            .field("subagentId")
            .as_str()
            .unwrap_or(&envelope.session_id)
            .to_owned(),
        kind: tools::agent_type(&TABLE, kind).to_owned(),
    });
    let subject = envelope.subject.as_str();
    let lifecycle = |event, default| {
        HookEvent::about(event, TABLE.claude_value(event, subject).unwrap_or(default))
    };
    let last_message = payload.text("lastAssistantMessage");
    let in_subagent = envelope.role == Role::Subagent;

    if payload.is_true("stopHookActive") {
        memory.gate(agent.as_ref()).is_active = true;
    }
    let moment = match envelope.event.as_str() {
        "PreToolUse" => calls::moment(payload, &envelope.cwd, HookEvent::before_tool)?,
        "PostToolUse" | "PostToolUseFailure" => calls::moment(payload, &envelope.cwd, |views| {
            let outcome = calls::outcome(payload, &views[0]);
            HookEvent::after_tool(views, outcome)
        })?,
        "PermissionDenied" => calls::moment(payload, &envelope.cwd, |views| {
            HookEvent::of_tool(Event::PermissionDenied, views)
                .with("reason", "Denied by a permission rule")
        })?,
        "SubagentStart" => HookEvent::new(Event::SubagentStart),
        "SubagentStop" => {
            let mut moment = HookEvent::stop(agent.clone(), last_message);
            moment.agent_transcript = Some(envelope.transcript.clone());
            moment
        }
        "Notification" => return Ok(memory.on_notification(subject, payload.text("message"))),
        other if !TABLE.own_events.contains(&other) => {
            bail!("`{other}` is not an event of {}", TABLE.title)
        }
        _ if in_subagent => return Ok(Vec::new()),
        "UserPromptSubmit" if !payload.text("promptId").starts_with("task-completed-") => {
            HookEvent::prompt(
                transcript::typed_part(payload.text("prompt")).unwrap_or(payload.text("prompt")),
            )
        }
        "Stop" if payload.field("reason") == "end_turn" => HookEvent::stop(None, last_message),
        "StopFailure" => HookEvent::about(Event::StopFailure, subject)
            .with("error_details", payload.text("errorDetails"))
            .with("last_assistant_message", last_message),
        "StopCancelled" if payload.field("cancelledBy") == "user" => {
            let reason = if subject.starts_with("permission") {
                "permission_denied"
            } else {
                "stop"
            };
            HookEvent::new(Event::Interrupt)
                .with("source", "user")
                .with("reason", reason)
        }
        "SessionStart" => lifecycle(Event::SessionStart, "startup"),
        "SessionEnd" => lifecycle(Event::SessionEnd, "other"),
        "PreCompact" => HookEvent::about(Event::PreCompact, subject),
        "PostCompact" => {
            return Ok(HookEvent::after_compaction(
                subject,
                &transcript::fresh_summary(&envelope.transcript).unwrap_or_default(),
            )
            .into());
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![moment.by(agent)])
}
