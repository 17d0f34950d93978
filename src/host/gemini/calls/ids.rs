//! Gives each call a `tool_use_id`.
//!
//! Payloads have none, but Gemini CLI writes a message's calls to the transcript, with their ids,
//! before it runs them. Both scopes' entries read the same id there.

use crate::host::EventEnvelope;
use crate::host::gemini::decode::wire::ToolRequest;
use crate::host::gemini::subagents::Caller;
use crate::host::gemini::transcript::Call;
use crate::json::LazyObject;
use crate::sys;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A call whose end no entry sees must not be kept for ever.
const MAX_TRACKED: usize = 256;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CallIds {
    /// The latest calls, oldest first.
    tracked: Vec<TrackedCall>,
    /// For each tool, how many calls were not in a transcript.
    unrecorded: BTreeMap<String, u64>,
}

#[derive(Debug, Serialize, Deserialize)]
struct TrackedCall {
    id: String,
    tool: String,
    /// A digest of its input, after our own rewrite.
    input: String,
    agent_id: Option<String>,
    is_recorded: bool,
    is_over: bool,
}

impl CallIds {
    /// Gemini CLI starts a message's calls in their order, so equal ones take their ids in turn.
    pub fn start(
        &mut self,
        request: &ToolRequest,
        caller: &Caller,
        envelope: &EventEnvelope,
    ) -> String {
        self.forget_earlier_messages(caller);
        let recorded = closest(request, caller, |id| self.find(id).is_none());
        self.track(request, caller, recorded, envelope).id.clone()
    }

    /// The entry may not have seen the call start, and any hook may have rewritten it since.
    pub fn finish(
        &mut self,
        request: &ToolRequest,
        caller: &Caller,
        envelope: &EventEnvelope,
    ) -> String {
        self.forget_earlier_messages(caller);
        let recorded = closest(request, caller, |id| {
            self.find(id)
                .is_none_or(|index| !self.tracked[index].is_over)
        });
        let index = match (self.running_with_input(request).next(), recorded) {
            (Some(index), _) => Some(index),
            (None, Some(call)) => self.find(&call.id),
            (None, None) => self.running(request).next_back(),
        };
        let call = match index {
            Some(index) => &mut self.tracked[index],
            None => self.track(request, caller, recorded, envelope),
        };
        call.is_over = true;
        call.id.clone()
    }

    /// A refused call has no end that an equal call could be taken for.
    pub fn note_refusal(&mut self, request: &ToolRequest) {
        let latest = self.running_with_input(request).next_back();
        if let Some(index) = latest {
            self.tracked[index].is_over = true;
        }
    }

    pub fn note_rewrite(&mut self, request: &ToolRequest, input: &LazyObject) {
        let latest = self.running_with_input(request).next_back();
        if let Some(index) = latest {
            self.tracked[index].input = digest(input);
        }
    }

    fn find(&self, id: &str) -> Option<usize> {
        self.tracked.iter().position(|call| call.id == id)
    }

    fn running(&self, request: &ToolRequest) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.tracked.len()).filter(|index| {
            let call = &self.tracked[*index];
            !call.is_over && call.tool == request.name
        })
    }

    fn running_with_input(&self, request: &ToolRequest) -> impl DoubleEndedIterator<Item = usize> {
        let input = digest(&request.input);
        self.running(request)
            .filter(move |index| self.tracked[*index].input == input)
    }

    fn forget_earlier_messages(&mut self, caller: &Caller) {
        let agent_id = caller.agent.as_ref().map(|agent| &agent.id);
        self.tracked.retain(|tracked| {
            if tracked.agent_id.as_ref() != agent_id {
                // A subagent lasts no longer than the main agent's message that started it.
                return agent_id.is_some() || !tracked.is_over || caller.runs_subagents();
            }
            if tracked.is_recorded {
                caller.batch.iter().any(|call| call.id == tracked.id)
            } else {
                !tracked.is_over
            }
        });
    }

    fn track(
        &mut self,
        request: &ToolRequest,
        caller: &Caller,
        recorded: Option<&Call>,
        envelope: &EventEnvelope,
    ) -> &mut TrackedCall {
        let id = match recorded {
            Some(call) => call.id.clone(),
            None => self.counted_id(request.name, envelope),
        };
        if self.tracked.len() >= MAX_TRACKED {
            self.tracked.remove(0);
        }
        let index = self.tracked.len();
        self.tracked.push(TrackedCall {
            id,
            tool: request.name.to_owned(),
            input: digest(&request.input),
            agent_id: caller.agent.as_ref().map(|agent| agent.id.clone()),
            is_recorded: recorded.is_some(),
            is_over: false,
        });
        &mut self.tracked[index]
    }

    /// Counts by tool, because the two scopes' entries may be started for different tools.
    fn counted_id(&mut self, tool: &str, envelope: &EventEnvelope) -> String {
        let count = self.unrecorded.entry(tool.to_owned()).or_default();
        *count += 1;
        let (session, transcript) = (&envelope.session_id, envelope.transcript.display());
        let digest = sys::digest(format!("{session}\0{transcript}\0{tool}\0{count}"));
        format!("toolu_{digest}")
    }
}

/// The first of the caller's free calls that is most like the request.
fn closest<'a>(
    request: &ToolRequest,
    caller: &'a Caller,
    is_free: impl Fn(&str) -> bool,
) -> Option<&'a Call> {
    let candidates: Vec<_> = caller
        .batch
        .iter()
        .filter(|call| call.may_be(request) && !call.id.is_empty() && is_free(&call.id))
        .collect();
    if let [only] = candidates[..] {
        return Some(only);
    }
    candidates
        .into_iter()
        .min_by_key(|call| (!call.is(request), Reverse(call.likeness(request))))
}

fn digest(input: &LazyObject) -> String {
    let mut fields = Vec::new();
    for (key, field) in input {
        fields.push(format!("{key}{}", sys::digest(field.json())));
    }
    fields.sort();
    sys::digest(fields.concat())
}
