//! Turns Grok's events into Claude Code's.

pub mod payload;

use super::table::{OWN, TABLE};
use super::{calls, sent_context, transcript};
use crate::claude::{Agent, HookEvent};
use crate::env::Env;
use crate::host::{EventEnvelope, Incoming, Role, SessionState, Turn, tools};
use crate::json::{LazyObject, Object, read_fields};
use crate::sys::paths::absolute;
use crate::tables::Event;
use anyhow::{Result, bail, ensure};
use payload::{Common, Notification, StopReason, Subjects, Submission, TurnEnd};

pub fn envelope(env: &Env, payload: &LazyObject) -> Result<EventEnvelope> {
    let common: Common = read_fields(payload)?;
    ensure!(common.cwd.is_absolute(), "it has no absolute `cwd`");
    let subjects: Subjects = read_fields(payload)?;
    let subject = match common.event {
        "SubagentStart" | "SubagentStop" => common.subagent_type,
        "StopFailure" => subjects.error,
        "Stop" | "UserPromptSubmit" => None,
        _ => subjects
            .tool_name
            .or(subjects.notification_type)
            .or(subjects.source)
            .or(subjects.reason),
    };
    let subject = subject.unwrap_or_default();
    let role = match common.event {
        "SessionStart" => Role::Starts,
        "SubagentStart" => Role::Spawns,
        _ if common.subagent_type.is_some() => Role::Subagent,
        "PreToolUse" if starts_subagent(subject) => Role::Spawns,
        _ => Role::Ordinary,
    };
    // Grok goes on without waiting for these, and its first prompt can overtake the start.
    let turn = match common.event {
        "SubagentStart" | "PostCompact" => Turn::HoldsOthers,
        "UserPromptSubmit" if role == Role::Ordinary => Turn::AwaitsStart,
        _ => Turn::Any,
    };
    let event_id = [
        common.event,
        common.session_id,
        common.tool_use_id.unwrap_or_default(),
        common.timestamp.unwrap_or_default(),
    ];
    let entry_name = env.var(OWN.variables.hook_name).unwrap_or_default();
    Ok(EventEnvelope {
        turn,
        entry_key: None,
        delivery: Some((event_id.join(" "), entry_name.to_owned())),
        session_id: common.session_id.to_owned(),
        project: absolute(common.cwd, common.workspace_root),
        transcript: transcript::history_beside(common.transcript_path),
        cwd: common.cwd.to_owned(),
        permission_mode: common.permission_mode.unwrap_or("default").to_owned(),
        event: common.event.to_owned(),
        subject: subject.to_owned(),
        role,
        is_cut_off: common.tool_input_truncated,
    })
}

fn starts_subagent(tool: &str) -> bool {
    TABLE.rows_of(tool).any(|row| row.claude == "Agent")
}

pub fn events(incoming: Incoming, session: &mut SessionState) -> Result<Vec<HookEvent>> {
    let Incoming {
        payload, envelope, ..
    } = incoming;
    let common: Common = read_fields(payload)?;
    let agent = common.subagent_type.map(|kind| Agent {
        id: common.subagent_id.unwrap_or(common.session_id).to_owned(),
        kind: tools::agent_type(&TABLE, kind).to_owned(),
    });
    let subject = envelope.subject.as_str();
    let events = match common.event {
        "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => {
            calls::events(incoming)?
        }
        "SubagentStart" => vec![HookEvent::new(Event::SubagentStart)],
        "SubagentStop" => vec![stop(
            read_fields(payload)?,
            envelope,
            agent.as_ref(),
            session,
        )],
        "Notification" => {
            let Notification { message } = read_fields(payload)?;
            return Ok(session.on_notification(subject, message.unwrap_or_default()));
        }
        other if !TABLE.own_events.contains(&other) => {
            bail!("`{other}` is not an event of {}", TABLE.title)
        }
        _ if envelope.role == Role::Subagent => Vec::new(),
        "UserPromptSubmit" => Vec::from_iter(prompt(&read_fields(payload)?)),
        "Stop" if read_fields::<StopReason>(payload)?.reason == "end_turn" => {
            vec![stop(read_fields(payload)?, envelope, None, session)]
        }
        "StopFailure" => vec![stop_failure(&read_fields(payload)?, subject)],
        "StopCancelled" => Vec::from_iter(interrupt(&read_fields(payload)?, subject)),
        "SessionStart" => vec![lifecycle(Event::SessionStart, subject, "startup")],
        "SessionEnd" => vec![lifecycle(Event::SessionEnd, subject, "other")],
        "PreCompact" => vec![HookEvent::about(Event::PreCompact, subject)],
        "PostCompact" => {
            let summary = transcript::fresh_summary(&envelope.transcript).unwrap_or_default();
            HookEvent::after_compaction(subject, &summary).into()
        }
        _ => Vec::new(),
    };
    let events = events.into_iter().map(|event| event.by(agent.clone()));
    Ok(events.collect())
}

fn lifecycle(event: Event, subject: &str, default: &str) -> HookEvent {
    HookEvent::about(event, TABLE.claude_value(event, subject).unwrap_or(default))
}

/// `None` for a prompt that Grok wrote itself, to wake the model.
fn prompt(fields: &Submission) -> Option<HookEvent> {
    if let Some(id) = fields.prompt_id
        && OWN.wake_prompt_ids.iter().any(|own| id.starts_with(own))
    {
        return None;
    }
    Some(HookEvent::prompt(transcript::typed_part(fields.prompt)))
}

fn stop(
    fields: TurnEnd,
    envelope: &EventEnvelope,
    agent: Option<&Agent>,
    session: &mut SessionState,
) -> HookEvent {
    if fields.stop_hook_active {
        session
            .stop_state(agent.map(|it| it.id.as_str()))
            .note_retry();
    }
    let reply = fields.last_assistant_message.unwrap_or_default();
    let reply = transcript::await_reply(&envelope.transcript, reply);
    let agent_id = agent.map(|it| it.id.as_str());
    sent_context::put_back_dropped(&envelope.transcript, agent_id, session);
    let mut event = HookEvent::stop(agent.cloned(), &reply)
        .with("background_tasks", in_snake_case(fields.background_tasks))
        .with("session_crons", in_snake_case(fields.session_crons));
    if agent.is_some() {
        event.agent_transcript = Some(envelope.transcript.clone());
    }
    event
}

/// The items of a stop have Claude Code's keys, but for this one.
fn in_snake_case(mut items: Vec<Object>) -> Vec<Object> {
    for item in &mut items {
        if let Some(kind) = item.shift_remove("agentType") {
            item.insert("agent_type".to_owned(), kind);
        }
    }
    items
}

fn stop_failure(fields: &TurnEnd, error: &str) -> HookEvent {
    let reply = fields.last_assistant_message.unwrap_or_default();
    HookEvent::about(Event::StopFailure, error)
        .with("error_details", fields.error_details.unwrap_or_default())
        .with("last_assistant_message", reply)
}

fn interrupt(fields: &TurnEnd, cause: &str) -> Option<HookEvent> {
    if fields.cancelled_by != Some("user") {
        return None;
    }
    let reason = if cause.starts_with("permission") {
        "permission_denied"
    } else {
        "stop"
    };
    let event = HookEvent::new(Event::Interrupt).with("source", "user");
    Some(event.with("reason", reason))
}
