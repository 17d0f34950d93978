//! Puts the bridge's reply in Grok's words.

use super::{TABLE, calls};
use crate::bridge::SessionState;
use crate::claude::Decision;
use crate::hosts::{EventEnvelope, Reply, entries};
use crate::json::LazyObject;
use crate::platform;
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
        envelope.permission_mode != "bypassPermissions"
            && platform::parent_is_attended(UNATTENDED_FLAGS)
    });
    let agent = reply.agent_id.as_deref();
    let mut specific = json!({ "hookEventName": envelope.event });
    let mut answer = match (envelope.event.as_str(), reply.decision) {
        ("PreToolUse", Decision::Block(reason)) => refusal(reason, agent, memory),
        ("PreToolUse", decision) => {
            if let Decision::Ask(reason) = decision {
                (
                    specific["permissionDecision"],
                    specific["permissionDecisionReason"],
                ) = ("ask".into(), reason.into());
            }
            if let Some(input) = reply.input {
                specific["updatedInput"] = input.into();
            }
            // Grok ignores a longer answer, and would run the call as it was.
            if specific.to_string().len() > TABLE.max_answer_bytes / 100 * 95 {
                return entries::refusal(
                    &TABLE,
                    "A hook rewrote this call, and the result is too long to hand to Grok.",
                );
            }
            json!({})
        }
        ("PostToolUse" | "PostToolUseFailure", _) => {
            if let Some(text) = reply.output {
                let text: String = text.chars().take(TABLE.max_output_chars).collect();
                match calls::with_output(payload, &text) {
                    Some(result) => specific["updatedToolOutput"] = result,
                    None => memory.tell(
                        agent,
                        format!("A hook replaced the result above. Use only this:\n{text}"),
                    ),
                }
            }
            if let Some(context) = memory
                .halt_notice(agent)
                .or_else(|| memory.take_context(agent, TABLE.max_context_chars))
            {
                specific["additionalContext"] = context.into();
            }
            json!({})
        }
        ("UserPromptSubmit" | "Stop" | "SubagentStop", Decision::Block(reason)) => {
            json!({ "decision": "block", "reason": reason })
        }
        ("Stop", _) => memory.take_main_halt().map_or(
            json!({}),
            |reason| json!({ "continue": false, "stopReason": reason }),
        ),
        _ => json!({}),
    };
    if specific.as_object().is_some_and(|fields| fields.len() > 1) {
        answer["hookSpecificOutput"] = specific;
    }
    if !reply.messages.is_empty() {
        answer["systemMessage"] = reply
            .messages
            .join("\n")
            .chars()
            .take(TABLE.max_context_chars)
            .collect::<String>()
            .into();
    }
    answer
}

/// Grok cuts a reason short, so a long one also waits for the next event that carries context.
fn refusal(reason: String, agent: Option<&str>, memory: &mut SessionState) -> Value {
    if reason.chars().count() <= TABLE.max_reason_chars {
        return entries::refusal(&TABLE, &reason);
    }
    let start: String = reason
        .chars()
        .take(TABLE.max_reason_chars - TO_BE_CONTINUED.chars().count())
        .collect();
    memory.tell(
        agent,
        format!("The whole reason for which a hook denied an earlier call:\n{reason}"),
    );
    entries::refusal(&TABLE, &(start + TO_BE_CONTINUED))
}
