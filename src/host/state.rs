//! What is remembered between the events of one session. The bridge stores it.

use crate::claude::{HookEvent, StopState, ToolCall};
use crate::sys::OrLog;
use crate::tables::Event;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Context that no event picks up must not pile up.
const MAX_WAITING: usize = 200;

/// An `agent_id` of `None` stands for the main agent.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The host process that the session runs in, once its start or first prompt has been seen.
    pub process: Option<u32>,
    /// The host starts this scope's entries, and they have their hooks and rules.
    pub is_serving: bool,
    /// A prompt has given up waiting for the start.
    lacks_start: bool,
    /// Kept only for `PermissionRequest` hooks, since a permission prompt does not name its call.
    pub last_call: Vec<ToolCall>,
    stops: BTreeMap<String, StopState>,
    waiting: Vec<WaitingContext>,
    /// State whose type only the host's folder knows.
    host: Value,
}

#[derive(Debug, Serialize, Deserialize)]
struct WaitingContext {
    agent_id: Option<String>,
    text: String,
    /// The turn should not end before the model has read it.
    is_due: bool,
}

impl SessionState {
    /// A start forgets what came before, unless it is only late for its session's first prompt.
    pub fn start_in(&mut self, process: u32) {
        if !(self.lacks_start && self.process == Some(process)) {
            *self = Self::default();
        }
        self.process = Some(process);
        self.lacks_start = false;
    }

    pub fn go_on_without_start(&mut self, process: u32) {
        self.process = Some(process);
        self.lacks_start = true;
    }

    pub(super) fn host_state<T: Default + DeserializeOwned>(&self) -> T {
        if self.host.is_null() {
            return T::default();
        }
        let state = T::deserialize(&self.host).or_log("read the host's state");
        state.unwrap_or_default()
    }

    pub(super) fn set_host_state(&mut self, state: &impl Serialize) {
        self.host = serde_json::to_value(state).unwrap_or_default();
    }

    pub fn stop_state(&mut self, agent_id: Option<&str>) -> &mut StopState {
        let key = agent_id.unwrap_or_default().to_owned();
        self.stops.entry(key).or_default()
    }

    /// Keeps the stored state small, and unchanged by an event that taught nothing.
    pub fn forget_blank_stops(&mut self) {
        self.stops.retain(|_, stop| *stop != StopState::default());
    }

    /// For a host that cannot stop the agent itself.
    pub(super) fn halt_notice(&mut self, agent_id: Option<&str>) -> Option<String> {
        let reason = self.stop_state(agent_id).halt_reason()?;
        Some(format!(
            "A hook ended this turn, so make no more tool calls: {reason}"
        ))
    }

    /// Keeps text for the model until an event can carry it.
    pub fn add_context(&mut self, agent_id: Option<&str>, text: String, is_due: bool) {
        self.waiting.push(WaitingContext {
            agent_id: agent_id.map(str::to_owned),
            text,
            is_due,
        });
        let excess = self.waiting.len().saturating_sub(MAX_WAITING);
        self.waiting.drain(..excess);
    }

    pub fn has_due_context(&self, agent_id: Option<&str>) -> bool {
        let mut waiting = self.waiting.iter();
        waiting.any(|it| it.is_due && it.agent_id.as_deref() == agent_id)
    }

    /// What waits for this agent, oldest first, as far as it fits. The rest keeps waiting.
    pub fn take_context(&mut self, agent_id: Option<&str>, max_chars: usize) -> Option<String> {
        let (mut texts, mut length) = (Vec::new(), 0);
        for waiting in std::mem::take(&mut self.waiting) {
            if waiting.agent_id.as_deref() == agent_id {
                length += waiting.text.chars().count() + 2;
                if texts.is_empty() || length <= max_chars {
                    texts.push(waiting.text);
                    continue;
                }
            }
            self.waiting.push(waiting);
        }
        if texts.is_empty() {
            return None;
        }
        Some(texts.join("\n\n"))
    }

    /// A permission prompt is also a `PermissionRequest` about the last call.
    pub(super) fn on_notification(&mut self, kind: &str, message: &str) -> Vec<HookEvent> {
        let mut events = Vec::new();
        if kind == "permission_prompt" && !self.last_call.is_empty() {
            let call = std::mem::take(&mut self.last_call);
            events.push(HookEvent::of_tool(Event::PermissionRequest, call));
        }
        events.push(HookEvent::notification(kind, message));
        events
    }
}
