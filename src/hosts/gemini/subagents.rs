//! Recognises subagents, whose calls Gemini CLI does not mark.

use super::TABLE;
use super::transcript::{self, Call};
use crate::bridge::{RunningAgent, SessionState};
use crate::claude::{Agent, HookEvent};
use crate::hosts::{EventEnvelope, tools};
use crate::json::{Fields, LazyObject, decoded_object};
use crate::places;
use crate::tables::Event;
use std::path::PathBuf;

pub fn before(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
    calls: Vec<HookEvent>,
) -> Vec<HookEvent> {
    let (name, input) = (payload.text("tool_name"), || payload.field("tool_input"));
    let caller = caller(payload, envelope, memory);
    if name == TABLE.subagents.stop_tool {
        let result = &input()["result"];
        let message = result
            .as_str()
            .or(result["response"].as_str())
            .map_or_else(|| result.to_string(), str::to_owned);
        let Some(index) = caller else {
            return Vec::new();
        };
        let moment = stop(&memory.agents[index], &message, envelope);
        // Any hook of the host's may have sent it back, not only ours.
        memory.gate(moment.agent.as_ref()).is_active |=
            std::mem::replace(&mut memory.agents[index].has_stopped, true);
        return vec![moment];
    }
    let agent = caller.map(|index| memory.agents[index].agent.clone());
    let mut moments: Vec<_> = calls
        .into_iter()
        .map(|moment| moment.by(agent.clone()))
        .collect();
    if name == TABLE.subagents.start_tool {
        let id = format!(
            "a{}",
            places::digest(format!(
                "{}{}{}",
                payload.text("timestamp"),
                input(),
                memory.agents.len()
            ))
        );
        let agent = Agent {
            id,
            kind: tools::agent_type(&TABLE, input().text("agent_name")).to_owned(),
        };
        moments.push(HookEvent::new(Event::SubagentStart).by(Some(agent.clone())));
        memory.agents.push(RunningAgent {
            agent,
            task: ending_of(input().text("prompt")),
            has_stopped: false,
        });
    }
    moments
}

pub fn after(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
    calls: Vec<HookEvent>,
) -> Vec<HookEvent> {
    let name = payload.text("tool_name");
    if name == TABLE.subagents.stop_tool {
        return Vec::new();
    }
    if name != TABLE.subagents.start_tool {
        let agent =
            caller(payload, envelope, memory).map(|index| memory.agents[index].agent.clone());
        return calls
            .into_iter()
            .map(|moment| moment.by(agent.clone()))
            .collect();
    }
    let prompt = payload.field("tool_input").text("prompt");
    let index = memory
        .agents
        .iter()
        .position(|running| prompt.ends_with(&running.task));
    let ended = index
        .or(memory.agents.len().checked_sub(1))
        .map(|index| memory.agents.remove(index));
    // One that ran out of time or turns never said that it was done.
    let unannounced = ended
        .filter(|ended| !ended.has_stopped)
        .map(|ended| stop(&ended, "", envelope).without_recourse());
    unannounced.into_iter().chain(calls).collect()
}

fn stop(running: &RunningAgent, message: &str, envelope: &EventEnvelope) -> HookEvent {
    let mut moment = HookEvent::stop(Some(running.agent.clone()), message);
    moment.agent_transcript = transcript_of(running, envelope);
    moment
}

/// The start of a prompt may gain a hook's context, so an agent is known by the end.
fn ending_of(prompt: &str) -> String {
    prompt[prompt.floor_char_boundary(prompt.len().saturating_sub(200))..].to_owned()
}

/// Which running subagent made the call, checked against the transcripts where there is doubt.
fn caller(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    memory: &mut SessionState,
) -> Option<usize> {
    let latest = memory.agents.len().checked_sub(1)?;
    let name = payload.text("tool_name");
    let input = payload.field("tool_input").as_object();
    let is_this =
        |call: &Call| call.name == name && call.args.as_ref().map(decoded_object).as_ref() == input;
    if let Some(batch) = transcript::last_calls(&envelope.transcript) {
        let is_open =
            |call: &Call| !["success", "error", "cancelled"].contains(&call.status.as_str());
        if !batch
            .iter()
            .any(|call| call.name == TABLE.subagents.start_tool && is_open(call))
        {
            // The user declined or cancelled it, and no event said so.
            memory.agents.clear();
            return None;
        }
        if batch.iter().any(is_this) {
            return None;
        }
    }
    let made_it = |running: &RunningAgent| {
        transcript_of(running, envelope)
            .and_then(|path| transcript::last_calls(&path))
            .is_some_and(|batch| batch.iter().any(is_this))
    };
    let among_several = (latest > 0).then(|| memory.agents.iter().position(made_it));
    among_several
        .flatten()
        .or(Some(latest))
        .filter(|_| name != TABLE.subagents.start_tool)
}

fn transcript_of(running: &RunningAgent, envelope: &EventEnvelope) -> Option<PathBuf> {
    let folder = envelope
        .transcript
        .parent()?
        .join(std::path::Path::new(&envelope.session_id).file_name()?);
    let entries = folder.read_dir().ok()?.flatten();
    let mut files: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    files.sort();
    let mut newest_first = files.into_iter().rev().map(|(_, path)| path);
    newest_first.find(|path| {
        transcript::first_prompt(path).is_some_and(|prompt| prompt.contains(&running.task))
    })
}
