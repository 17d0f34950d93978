//! Stage 1: turns the host's payload into Claude Code's events, and brings the state up to date.

use super::serve::Call;
use super::snapshot::Section;
use super::{NOT_UNDERSTOOD, shell_env};
use crate::claude::{Decision, HookEvent, StopState, ToolCall};
use crate::host::SessionState;
use crate::sys::paths::Style;
use crate::tables::{CLAUDE, Event};
use anyhow::{Context, Result};

const LATE_CONTEXT: &str = "Hooks gave this context earlier in the turn. \
                            If it changes your answer, act on it; if not, just end.";

pub struct Decoded {
    pub event: HookEvent,
    /// A decision that makes running the hooks pointless.
    pub early_decision: Option<Decision>,
}

pub fn decode(call: &Call) -> Result<Vec<Decoded>> {
    let keeps_calls = call.snapshot.has(Section::Hooks(Event::PermissionRequest));
    call.session.update(|state| {
        let events = call.host.decode(call.incoming, state);
        let mut decoded = Vec::new();
        for mut event in events.context(NOT_UNDERSTOOD)? {
            let early_decision = note_event(&mut event, state, keeps_calls);
            complete_views(call, &mut event);
            let reads = super::shell_reads::of(call, &event)?;
            decoded.push(Decoded {
                event,
                early_decision,
            });
            decoded.extend(reads.into_iter().map(|event| Decoded {
                event,
                early_decision: None,
            }));
        }
        Ok(decoded)
    })
}

fn complete_views(call: &Call, event: &mut HookEvent) {
    if event.kind != Event::PreToolUse {
        for view in &mut event.views {
            shell_env::hide(view, &call.session.place.folder);
        }
    }
    ToolCall::add_powershell_views(Style::HERE, &mut event.views);
    for server in &call.snapshot.header.plugin_servers {
        server.add_view(&mut event.views);
    }
}

fn note_event(
    event: &mut HookEvent,
    state: &mut SessionState,
    keeps_calls: bool,
) -> Option<Decision> {
    let stop = state.stop_state(event.agent_id());
    match event.kind {
        Event::UserPromptSubmit => *stop = StopState::default(),
        Event::PreToolUse => {
            if let Some(reason) = stop.halt_reason() {
                return Some(Decision::Block(reason.to_owned()));
            }
            stop.note_work();
            if keeps_calls {
                state.last_call = event.views.iter().map(ToolCall::copy).collect();
            }
        }
        Event::PostToolUse | Event::PostToolUseFailure => state.last_call.clear(),
        Event::Stop | Event::SubagentStop => return note_stop(event, state),
        _ => {}
    }
    None
}

fn note_stop(event: &mut HookEvent, state: &mut SessionState) -> Option<Decision> {
    let agent_id = event.agent_id();
    if state.stop_state(agent_id).halt_reason().is_some() {
        return Some(Decision::Pass);
    }
    // Context that no event could carry gets one more round before the turn ends.
    if !event.is_past && state.has_due_context(agent_id) {
        state.stop_state(agent_id).note_held_for_context();
        let room = CLAUDE.max_context_chars - LATE_CONTEXT.len() - 2;
        let context = state.take_context(agent_id, room)?;
        return Some(Decision::Block(format!("{LATE_CONTEXT}\n\n{context}")));
    }
    let is_active = state.stop_state(agent_id).begin_stop();
    event.set("stop_hook_active", is_active);
    None
}
