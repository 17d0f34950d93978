//! What a verdict means at each kind of moment, in Claude Code's terms.

use super::SessionState;
use crate::claude::{Decision, HookEvent, Verdict};
use crate::host::Reply;
use crate::places;
use crate::sys;
use crate::tables::{CLAUDE, Event};
use std::path::Path;

const LATE_CONTEXT: &str = "Hooks gave this context earlier in the turn. If it changes your answer, act on it; if not, just end.";

/// Brings the memory up to date before hooks run. Returns a decision that makes running them pointless.
pub fn prepare(
    moment: &mut HookEvent,
    memory: &mut SessionState,
    keeps_calls: bool,
) -> Option<Decision> {
    let agent = moment.agent.clone();
    let agent_id = agent.as_ref().map(|agent| agent.id.as_str());
    match moment.event {
        Event::UserPromptSubmit => memory.open_gate(None),
        Event::PreToolUse if memory.halt(agent_id).is_some() => {
            return memory.halt(agent_id).cloned().map(Decision::Block);
        }
        Event::PreToolUse => {
            memory.note_work(agent.as_ref());
            if keeps_calls {
                memory.last_call = moment.views.iter().map(|call| call.copy()).collect();
            }
        }
        Event::PostToolUse | Event::PostToolUseFailure => memory.last_call.clear(),
        Event::Stop | Event::SubagentStop if memory.halt(agent_id).is_some() => {
            return Some(Decision::Pass);
        }
        Event::Stop | Event::SubagentStop
            if !moment.is_past && memory.has_due_context(agent_id) =>
        {
            memory.gate(agent.as_ref()).was_held = true;
            let context =
                memory.take_context(agent_id, CLAUDE.max_context_chars - LATE_CONTEXT.len() - 2);
            return context.map(|context| Decision::Block(format!("{LATE_CONTEXT}\n\n{context}")));
        }
        Event::Stop | Event::SubagentStop => {
            let gate = memory.gate(agent.as_ref());
            if std::mem::take(&mut gate.was_held) {
                gate.is_active = gate.blocks > 0;
            }
            moment.set("stop_hook_active", gate.is_active);
        }
        _ => {}
    }
    None
}

/// `can_count` is false when nothing can be remembered, and a gate could then block for ever.
pub fn settle(
    moment: &HookEvent,
    mut verdict: Verdict,
    memory: &mut SessionState,
    can_count: bool,
    folder: &Path,
    reply: &mut Reply,
) {
    let facts = moment.event.facts();
    let agent_id = moment.agent.as_ref().map(|agent| agent.id.as_str());
    reply.messages.append(&mut verdict.messages);

    let decision = match (verdict.decision, verdict.halt) {
        (_, Some(reason)) if moment.event == Event::UserPromptSubmit => Decision::Block(reason),
        (_, Some(reason)) if facts.gates => {
            // It must outrank the other scope's block too, which only the host can see to.
            memory.open_gate(moment.agent.as_ref());
            memory.gate(moment.agent.as_ref()).halt = Some(reason);
            return;
        }
        (decision, Some(reason)) if facts.complains || moment.event == Event::PreToolUse => {
            memory.gate(moment.agent.as_ref()).halt = Some(reason);
            decision
        }
        (decision, None) if facts.gates => {
            let feedback = std::mem::take(&mut verdict.context);
            let blocked = if let Decision::Block(reason) = decision {
                Some(reason)
            } else {
                None
            };
            let reasons: Vec<_> = blocked.into_iter().chain(feedback).collect();
            let gate = memory.gate(moment.agent.as_ref());
            let may_block = !moment.is_past
                && gate.blocks < CLAUDE.max_stop_blocks
                && (can_count || !gate.is_active);
            (gate.is_active, gate.blocks) = (true, gate.blocks + 1);
            if reasons.is_empty() || !may_block {
                Decision::Pass
            } else {
                Decision::Block(reasons.join("\n"))
            }
        }
        (decision, _) => decision,
    };
    if facts.gates && decision == Decision::Pass {
        memory.open_gate(moment.agent.as_ref());
        return;
    }

    match decision {
        Decision::Block(reason) if facts.blocks => {
            reply.decision = Decision::Block(shortened(reason, folder))
        }
        Decision::Block(reason) if facts.complains => verdict.context.insert(
            0,
            format!("A {} hook objects:\n{reason}", moment.event.name()),
        ),
        Decision::Block(reason) => reply.messages.push(shortened(reason, folder)),
        Decision::Ask(reason) if moment.event == Event::PreToolUse => {
            reply.decision = Decision::Ask(shortened(reason, folder))
        }
        _ => {}
    }
    let is_dropped_prompt =
        moment.event == Event::UserPromptSubmit && reply.decision != Decision::Pass;
    for context in verdict.context.into_iter().filter(|_| !is_dropped_prompt) {
        memory.hold(
            agent_id,
            shortened(context, folder),
            moment.event != Event::PreCompact,
        );
    }
}

/// Like Claude Code, gives the model the start of a very long text and a file with all of it.
pub fn shortened(text: String, folder: &Path) -> String {
    if text.chars().nth(CLAUDE.max_context_chars).is_none() {
        return text;
    }
    let file = folder.join(format!("output-{}.txt", places::digest(&text)));
    let whereabouts = sys::write_private(&file, text.as_bytes())
        .map(|()| format!(" All of it is in {}.", file.display()));
    let start: String = text
        .chars()
        .take(CLAUDE.max_context_chars * 4 / 5)
        .collect();
    format!(
        "{start}\n[The hook's output is too long to show.{}]",
        whereabouts.unwrap_or_default()
    )
}
