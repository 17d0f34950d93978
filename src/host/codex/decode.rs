//! Turns Codex's events into Claude Code's.

use super::table::TABLE;
use super::{calls, files};
use crate::claude::{Agent, HookEvent};
use crate::env::Env;
use crate::host::{EventEnvelope, Incoming, Role, SessionState, tools};
use crate::json::{LazyObject, read_fields};
use crate::tables::Event;
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::path::Path;

/// What every event has.
#[derive(Deserialize)]
pub struct Common<'a> {
    #[serde(rename = "hook_event_name")]
    pub event: &'a str,
    session_id: &'a str,
    /// For a tool call, the folder that the model chose for it.
    pub cwd: &'a Path,
    /// Null in a session that is not recorded.
    transcript_path: Option<&'a Path>,
    permission_mode: Option<&'a str>,
    agent_id: Option<&'a str>,
    agent_type: Option<&'a str>,
}

/// The fields that Codex's own matchers test. Each event has its own.
#[derive(Deserialize)]
struct Subjects<'a> {
    tool_name: Option<&'a str>,
    source: Option<&'a str>,
    trigger: Option<&'a str>,
    reason: Option<&'a str>,
}

#[derive(Deserialize)]
struct Submission<'a> {
    prompt: &'a str,
}

#[derive(Deserialize)]
struct TurnEnd<'a> {
    last_assistant_message: Option<&'a str>,
    agent_transcript_path: Option<&'a Path>,
    #[serde(default)]
    stop_hook_active: bool,
}

pub fn envelope(env: &Env, payload: &LazyObject) -> Result<EventEnvelope> {
    let common: Common = read_fields(payload)?;
    ensure!(common.cwd.is_absolute(), "it has no absolute `cwd`");
    let subjects: Subjects = read_fields(payload)?;
    let subject = match common.event {
        "SubagentStart" | "SubagentStop" => common.agent_type,
        "SessionStart" => subjects.source,
        "SessionEnd" => subjects.reason,
        "PreCompact" | "PostCompact" => subjects.trigger,
        _ => subjects.tool_name,
    };
    let subject = subject.unwrap_or_default();
    let role = match (common.event, subject) {
        ("SessionStart", "compact") => Role::Ordinary,
        ("SessionStart", "clear") => Role::Restarts,
        ("SessionStart", _) => Role::Starts,
        _ => Role::Ordinary,
    };
    // The model chooses the payload's `cwd`, so that must not decide whose hooks run. Codex starts
    // a hook in the folder in which the session started.
    let start = std::env::current_dir().context("the session's folder is gone")?;
    Ok(EventEnvelope {
        session_id: common.session_id.to_owned(),
        project: files::served_project(env, &start),
        entry_key: Some(files::entry_key(env, &start)),
        cwd: start,
        transcript: common.transcript_path.unwrap_or(Path::new("")).to_owned(),
        permission_mode: common.permission_mode.unwrap_or("default").to_owned(),
        event: common.event.to_owned(),
        subject: subject.to_owned(),
        role,
        ..EventEnvelope::default()
    })
}

pub fn events(incoming: Incoming, session: &mut SessionState) -> Result<Vec<HookEvent>> {
    let payload = incoming.payload;
    let common: Common = read_fields(payload)?;
    let agent = common.agent_id.map(|id| Agent {
        id: id.to_owned(),
        kind: tools::agent_type(&TABLE, common.agent_type.unwrap_or_default()).to_owned(),
    });
    let subject = incoming.envelope.subject.as_str();
    let event = match common.event {
        "PreToolUse" | "PermissionRequest" | "PostToolUse" => {
            let events = calls::events(incoming)?.into_iter();
            return Ok(events.map(|event| event.by(agent.clone())).collect());
        }
        "UserPromptSubmit" => HookEvent::prompt(read_fields::<Submission>(payload)?.prompt),
        "Stop" => stop(&read_fields(payload)?, None, session),
        "SubagentStop" => stop(&read_fields(payload)?, agent.as_ref(), session),
        "SubagentStart" => HookEvent::new(Event::SubagentStart),
        "Interrupt" => HookEvent::new(Event::Interrupt)
            .with("source", "user")
            .with("reason", "stop"),
        "SessionStart" => HookEvent::about(Event::SessionStart, subject),
        "SessionEnd" => HookEvent::about(Event::SessionEnd, "other"),
        "PreCompact" => HookEvent::about(Event::PreCompact, subject),
        "PostCompact" => HookEvent::about(Event::PostCompact, subject).with("compact_summary", ""),
        other => bail!("`{other}` is not an event of {}", TABLE.title),
    };
    Ok(vec![event.by(agent)])
}

fn stop(fields: &TurnEnd, agent: Option<&Agent>, session: &mut SessionState) -> HookEvent {
    if fields.stop_hook_active {
        let agent_id = agent.map(|agent| agent.id.as_str());
        session.stop_state(agent_id).note_retry();
    }
    let reply = fields.last_assistant_message.unwrap_or_default();
    let mut event = HookEvent::stop(agent.cloned(), reply);
    event.agent_transcript = fields.agent_transcript_path.map(Path::to_owned);
    event
}
