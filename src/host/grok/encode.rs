//! Puts the bridge's reply in Grok's words.

use super::{TABLE, calls};
use crate::bridge::SessionState;
use crate::claude::Decision;
use crate::host::{EventEnvelope, Reply, entries};
use crate::json::{LazyObject, Object};
use crate::sys;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const UNATTENDED_FLAGS: &[&str] = &[
    "-p",
    "--single",
    "--prompt",
    "--prompt-file",
    "--prompt-json",
];
const TO_BE_CONTINUED: &str = "… (the rest follows)";

pub fn answer(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    mut reply: Reply,
    memory: &mut SessionState,
) -> Value {
    reply.refuse_unless_asked(|| {
        envelope.permission_mode != "bypassPermissions" && sys::parent_is_attended(UNATTENDED_FLAGS)
    });
    let (event, agent) = (envelope.event.as_str(), reply.agent_id.as_deref());
    let mut answer = match (event, reply.decision) {
        ("PreToolUse", Decision::Block(reason)) => refusal(&reason, agent, memory),
        ("PreToolUse", decision) => before_tool(decision, reply.input),
        ("PostToolUse" | "PostToolUseFailure", _) => {
            specific(event, after_tool(payload, reply.output, agent, memory))
        }
        ("UserPromptSubmit" | "Stop" | "SubagentStop", Decision::Block(reason)) => {
            json!({ "decision": "block", "reason": reason })
        }
        ("Stop", _) => match memory.take_main_halt() {
            Some(reason) => json!({ "continue": false, "stopReason": reason }),
            None => json!({}),
        },
        _ => json!({}),
    };
    let messages = with_unshown(event, reply.messages, memory);
    if !messages.is_empty() {
        let message = messages.join("\n");
        answer["systemMessage"] = start_of(&message, TABLE.max_context_chars).into();
    }
    answer
}

/// What the bridge remembers of a session for Grok alone.
#[derive(Default, Serialize, Deserialize)]
struct GrokState {
    unshown_messages: Vec<String>,
}

/// Grok shows nothing of its answer to a session's start, so the next prompt repeats the messages.
fn with_unshown(event: &str, messages: Vec<String>, memory: &mut SessionState) -> Vec<String> {
    let mut state: GrokState = memory.host_state();
    if event == "SessionStart" && !messages.is_empty() {
        state.unshown_messages.extend_from_slice(&messages);
        memory.set_host_state(&state);
    } else if event == "UserPromptSubmit" && !state.unshown_messages.is_empty() {
        memory.set_host_state(&GrokState::default());
        return [state.unshown_messages, messages].concat();
    }
    messages
}

/// An answer with these fields under `hookSpecificOutput`.
fn specific(event: &str, mut fields: Object) -> Value {
    if fields.is_empty() {
        return json!({});
    }
    fields.shift_insert(0, "hookEventName".to_owned(), event.into());
    let mut answer = json!({});
    answer["hookSpecificOutput"] = fields.into();
    answer
}

fn before_tool(decision: Decision, input: Option<Object>) -> Value {
    let mut fields = Object::new();
    if let Decision::Ask(reason) = decision {
        fields.insert("permissionDecision".to_owned(), "ask".into());
        fields.insert("permissionDecisionReason".to_owned(), reason.into());
    }
    if let Some(input) = input {
        fields.insert("updatedInput".to_owned(), input.into());
    }
    let answer = specific("PreToolUse", fields);
    // Grok ignores a longer answer, and would run the call as it was.
    if answer.to_string().len() > TABLE.max_answer_bytes / 100 * 95 {
        return entries::refusal(
            &TABLE,
            "A hook rewrote this call, and the result is too long to hand to Grok.",
        );
    }
    answer
}

fn after_tool(
    payload: &LazyObject,
    output: Option<String>,
    agent: Option<&str>,
    memory: &mut SessionState,
) -> Object {
    let mut fields = Object::new();
    if let Some(text) = output {
        let text = start_of(&text, TABLE.max_output_chars);
        if let Some(result) = calls::with_output(payload, &text) {
            fields.insert("updatedToolOutput".to_owned(), result);
        } else {
            let notice = format!("A hook replaced the result above. Use only this:\n{text}");
            memory.tell(agent, notice);
        }
    }
    let context = memory
        .halt_notice(agent)
        .or_else(|| memory.take_context(agent, TABLE.max_context_chars));
    if let Some(context) = context {
        fields.insert("additionalContext".to_owned(), context.into());
    }
    fields
}

/// Grok cuts a reason short, so a long one also waits for the next event that carries context.
fn refusal(reason: &str, agent: Option<&str>, memory: &mut SessionState) -> Value {
    if reason.chars().count() <= TABLE.max_reason_chars {
        return entries::refusal(&TABLE, reason);
    }
    memory.tell(
        agent,
        format!("The whole reason for which a hook denied an earlier call:\n{reason}"),
    );
    let room = TABLE.max_reason_chars - TO_BE_CONTINUED.chars().count();
    entries::refusal(&TABLE, &(start_of(reason, room) + TO_BE_CONTINUED))
}

fn start_of(text: &str, chars: usize) -> String {
    text.chars().take(chars).collect()
}
