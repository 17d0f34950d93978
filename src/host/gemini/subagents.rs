//! Recognises subagents, whose calls Gemini CLI does not mark.

use super::decode::wire::ToolRequest;
use super::table::{OWN, TABLE};
use super::transcript::{self, Call};
use crate::claude::{Agent, HookEvent};
use crate::host::{EventEnvelope, SessionState, tools};
use crate::json::Fields;
use crate::sys;
use crate::tables::Event;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const TASK_ENDING_BYTES: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
pub struct RunningAgent {
    pub agent: Agent,
    /// The end of its prompt.
    pub task: String,
    has_stopped: bool,
}

/// Who made a call.
pub struct Caller {
    /// `None` for the main agent.
    pub agent: Option<Agent>,
    /// The calls of its latest message, as far as its transcript tells.
    pub batch: Vec<Call>,
}

pub fn caller(
    request: &ToolRequest,
    envelope: &EventEnvelope,
    agents: &mut Vec<RunningAgent>,
) -> Caller {
    let batch = transcript::last_calls(&envelope.transcript);
    if let Some(batch) = &batch
        && !batch.iter().any(runs_a_subagent)
    {
        // The user declined or cancelled it, and no event said so.
        agents.clear();
    }
    let main = Caller {
        agent: None,
        batch: batch.unwrap_or_default(),
    };
    if agents.is_empty() || request.name == OWN.subagents.start_tool || main.made(request) {
        return main;
    }

    let mut callers = Vec::new();
    for running in &*agents {
        let batch = transcript_of(running, envelope).and_then(|path| transcript::last_calls(&path));
        let subagent = Caller {
            agent: Some(running.agent.clone()),
            batch: batch.unwrap_or_default(),
        };
        if subagent.made(request) {
            return subagent;
        }
        callers.push(subagent);
    }
    // No transcript has a call that a hook rewrote, so the closest call decides.
    callers.insert(0, main);
    let closest = (0..callers.len()).max_by_key(|index| callers[*index].likeness(request));
    callers.swap_remove(closest.unwrap_or_default())
}

impl Caller {
    pub fn runs_subagents(&self) -> bool {
        self.batch.iter().any(runs_a_subagent)
    }

    fn made(&self, request: &ToolRequest) -> bool {
        self.batch.iter().any(|call| call.is(request))
    }

    fn likeness(&self, request: &ToolRequest) -> Option<usize> {
        let open = self.batch.iter().filter(|call| call.may_be(request));
        open.map(|call| call.likeness(request)).max()
    }
}

fn runs_a_subagent(call: &Call) -> bool {
    call.name == OWN.subagents.start_tool && call.is_open()
}

pub fn start(request: &ToolRequest, call_id: &str, agents: &mut Vec<RunningAgent>) -> HookEvent {
    let agent = Agent {
        id: format!("a{}", sys::digest(call_id)),
        kind: tools::agent_type(&TABLE, request.input.text("agent_name")).to_owned(),
    };
    agents.push(RunningAgent {
        agent: agent.clone(),
        task: ending_of(request.input.text("prompt")),
        has_stopped: false,
    });
    HookEvent::new(Event::SubagentStart).by(Some(agent))
}

/// The subagent says that it is done.
pub fn announce_stop(
    request: &ToolRequest,
    caller: &Caller,
    envelope: &EventEnvelope,
    agents: &mut [RunningAgent],
    session: &mut SessionState,
) -> Option<HookEvent> {
    let agent = caller.agent.as_ref()?;
    let running = agents.iter_mut().find(|running| running.agent == *agent)?;
    let result = request.input.field("result");
    let message = match result.as_str().or(result["response"].as_str()) {
        Some(text) => text.to_owned(),
        None => result.to_string(),
    };
    let event = stop(running, &message, envelope);
    // Any hook of the host's may have sent it back, not only ours.
    if std::mem::replace(&mut running.has_stopped, true) {
        session.stop_state(Some(&agent.id)).note_retry();
    }
    Some(event)
}

/// Forgets a subagent that has ended. One that ran out of time or turns gets its stop only now.
pub fn end(
    request: &ToolRequest,
    envelope: &EventEnvelope,
    agents: &mut Vec<RunningAgent>,
) -> Option<HookEvent> {
    let prompt = request.input.text("prompt");
    let latest = agents.len().checked_sub(1)?;
    let index = agents
        .iter()
        .position(|running| prompt.ends_with(&running.task));
    let ended = agents.remove(index.unwrap_or(latest));
    if ended.has_stopped {
        return None;
    }
    Some(stop(&ended, "", envelope).without_recourse())
}

fn stop(running: &RunningAgent, message: &str, envelope: &EventEnvelope) -> HookEvent {
    let mut event = HookEvent::stop(Some(running.agent.clone()), message);
    event.agent_transcript = transcript_of(running, envelope);
    event
}

/// The start of a prompt may gain a hook's context, so an agent is known by the end.
fn ending_of(prompt: &str) -> String {
    let start = prompt.floor_char_boundary(prompt.len().saturating_sub(TASK_ENDING_BYTES));
    prompt[start..].to_owned()
}

fn transcript_of(running: &RunningAgent, envelope: &EventEnvelope) -> Option<PathBuf> {
    let session = Path::new(&envelope.session_id).file_name()?;
    let folder = envelope.transcript.parent()?.join(session);
    let mut files = Vec::new();
    for entry in folder.read_dir().ok()?.flatten() {
        if let Ok(modified) = entry.metadata().and_then(|about| about.modified()) {
            files.push((modified, entry.path()));
        }
    }
    files.sort();
    let mut newest_first = files.into_iter().rev().map(|(_, path)| path);
    newest_first.find(|path| {
        transcript::first_prompt(path).is_some_and(|prompt| prompt.contains(&running.task))
    })
}
