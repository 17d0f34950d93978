//! Context that goes with the answer before a call, so that no entry is needed after it.
//!
//! Grok drops it if another hook, a rule or the user refuses the call, and no event says so. It is
//! therefore kept until the history shows what became of it.

use super::state::GrokState;
use super::table::OWN;
use super::transcript::{self, Arrival};
use crate::host::{Incoming, SessionState};
use crate::json::Fields;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// More calls than one message of the model has. Older ones never reached the history.
const MAX_KEPT: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct SentContext {
    agent_id: Option<String>,
    call_id: String,
    text: String,
}

/// What the model should read after this call.
pub fn take_for_call(
    incoming: Incoming,
    agent_id: Option<&str>,
    session: &mut SessionState,
) -> Option<String> {
    if let Some(notice) = session.halt_notice(agent_id) {
        return Some(notice);
    }
    let (history, call_id) = (
        &incoming.envelope.transcript,
        incoming.payload.text("toolUseId"),
    );
    put_back_dropped(history, agent_id, session);
    if needs_history(agent_id, session) {
        await_history(history, call_id, session);
        put_back_dropped(history, agent_id, session);
    }
    let text = session.take_context(agent_id, OWN.max_context_chars)?;
    let mut state: GrokState = session.host_state();
    if state.sent_context.len() >= MAX_KEPT {
        state.sent_context.remove(0);
    }
    state.sent_context.push(SentContext {
        agent_id: agent_id.map(str::to_owned),
        call_id: call_id.to_owned(),
        text: text.clone(),
    });
    session.set_host_state(&state);
    Some(text)
}

fn needs_history(agent_id: Option<&str>, session: &SessionState) -> bool {
    let state: GrokState = session.host_state();
    let mut sent = state.sent_context.iter();
    !state.history_is_stuck && sent.any(|it| it.agent_id.as_deref() == agent_id)
}

/// On a busy disk the history can be several calls behind.
fn await_history(history: &Path, call_id: &str, session: &mut SessionState) {
    if history.is_file() && transcript::current_call(history, call_id, false).is_none() {
        let mut state: GrokState = session.host_state();
        state.history_is_stuck = true;
        session.set_host_state(&state);
    }
}

/// Lets the context that Grok has dropped wait for another event.
pub fn put_back_dropped(history: &Path, agent_id: Option<&str>, session: &mut SessionState) {
    let mut state: GrokState = session.host_state();
    if state.sent_context.is_empty() {
        return;
    }
    for sent in std::mem::take(&mut state.sent_context) {
        let mut arrival = Arrival::Unknown;
        if sent.agent_id.as_deref() == agent_id {
            arrival = transcript::arrival_of_context(history, &sent.call_id, &sent.text);
        }
        if !matches!(arrival, Arrival::Unknown) {
            state.history_is_stuck = false;
        }
        match arrival {
            Arrival::Delivered => {}
            Arrival::Dropped => session.add_context(agent_id, sent.text, true),
            Arrival::Unknown => state.sent_context.push(sent),
        }
    }
    session.set_host_state(&state);
}
