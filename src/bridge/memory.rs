//! What the bridge remembers between the events of one session.

use crate::claude::{Agent, HookEvent, ToolCall};
use crate::tables::Event;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Context that no event picks up must not pile up.
const MAX_WAITING: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The host process that this is the memory of.
    pub process: u32,
    pub has_ended: bool,
    pub agents: Vec<RunningAgent>,
    pub compaction: Compaction,
    /// Kept only for `PermissionRequest` hooks, since a prompt does not say what it is about.
    pub last_call: Vec<ToolCall>,
    gates: BTreeMap<String, StopState>,
    waiting: Vec<Waiting>,
    /// State whose type only the host's module knows.
    host: Value,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StopState {
    pub is_active: bool,
    pub blocks: u64,
    /// The last stop was held only to deliver context, which is no block.
    pub was_held: bool,
    /// Why the agent must stop at the next event that can stop it.
    pub halt: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RunningAgent {
    pub agent: Agent,
    /// The end of its prompt.
    pub task: String,
    pub has_stopped: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Compaction {
    /// Set between the start of a compaction and the first request after it.
    pub trigger: Option<String>,
    /// The message whose token count last announced one.
    pub counted_at: String,
    pub has_seen_request: bool,
    /// A digest of the current summary.
    pub summary: String,
    pub message_count: usize,
    /// What hooks had to add to the current summary.
    pub context: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Waiting {
    agent_id: Option<String>,
    text: String,
    /// The turn should not end before the model has read it.
    is_due: bool,
}

impl SessionState {
    pub fn of_process(process: u32) -> Self {
        Self {
            process,
            ..Self::default()
        }
    }

    pub fn host_state<T: Default + DeserializeOwned>(&self) -> T {
        T::deserialize(&self.host).unwrap_or_default()
    }

    pub fn set_host_state(&mut self, state: &impl Serialize) {
        self.host = serde_json::to_value(state).unwrap_or_default();
    }

    pub fn gate(&mut self, agent: Option<&Agent>) -> &mut StopState {
        self.gates
            .entry(agent.map(|agent| agent.id.clone()).unwrap_or_default())
            .or_default()
    }

    pub fn open_gate(&mut self, agent: Option<&Agent>) {
        self.gates.remove(agent.map_or("", |agent| &agent.id));
    }

    pub fn halt(&self, agent_id: Option<&str>) -> Option<&String> {
        self.gates.get(agent_id.unwrap_or_default())?.halt.as_ref()
    }

    /// For a host that cannot stop the agent itself.
    pub fn halt_notice(&self, agent_id: Option<&str>) -> Option<String> {
        self.halt(agent_id)
            .map(|reason| format!("A hook ended this turn, so make no more tool calls: {reason}"))
    }

    pub fn take_main_halt(&mut self) -> Option<String> {
        self.gates.get_mut("")?.halt.take()
    }

    /// A tool call starts the count of blocked stops anew.
    pub fn note_work(&mut self, agent: Option<&Agent>) {
        if let Some(gate) = self.gates.get_mut(agent.map_or("", |agent| &agent.id)) {
            gate.blocks = 0;
        }
    }

    pub fn tell(&mut self, agent_id: Option<&str>, text: String) {
        self.hold(agent_id, text, true);
    }

    pub fn hold(&mut self, agent_id: Option<&str>, text: String, is_due: bool) {
        self.waiting.push(Waiting {
            agent_id: agent_id.map(str::to_owned),
            text,
            is_due,
        });
        self.waiting
            .drain(..self.waiting.len().saturating_sub(MAX_WAITING));
    }

    pub fn has_due_context(&self, agent_id: Option<&str>) -> bool {
        self.waiting
            .iter()
            .any(|waiting| waiting.is_due && waiting.agent_id.as_deref() == agent_id)
    }

    /// What waits for this agent, oldest first, as far as it fits. The rest keeps waiting.
    pub fn take_context(&mut self, agent_id: Option<&str>, max_chars: usize) -> Option<String> {
        let mut length = 0;
        let mut texts = Vec::new();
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
        (!texts.is_empty()).then(|| texts.join("\n\n"))
    }

    pub fn on_notification(&mut self, kind: &str, message: &str) -> Vec<HookEvent> {
        let mut events = Vec::new();
        if kind == "permission_prompt" && !self.last_call.is_empty() {
            let call = std::mem::take(&mut self.last_call);
            events.push(HookEvent::of_tool(Event::PermissionRequest, call));
        }
        events.push(HookEvent::notification(kind, message));
        events
    }
}
