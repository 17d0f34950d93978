//! Puts the bridge's reply in Grok's words.

use super::state::GrokState;
use super::table::OWN;
use super::{calls, sent_context};
use crate::claude::Decision;
use crate::host::{Incoming, Reply, SessionState};
use crate::json::Object;
use crate::sys;
use serde::Serialize;
use serde_json::Value;

const TO_BE_CONTINUED: &str = "… (the rest follows)";

/// What a hook prints for Grok.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "hookSpecificOutput")]
    specific: Option<Specific>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "continue")]
    goes_on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    /// For a tool call.
    Deny,
    /// For a prompt or a stop.
    Block,
    Ask,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_tool_output: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
}

impl Output {
    pub fn denial(reason: String) -> Self {
        Self::deciding(Verdict::Deny, reason)
    }

    pub fn message(message: Option<&str>) -> Self {
        Self {
            system_message: message.map(str::to_owned),
            ..Self::default()
        }
    }

    fn deciding(verdict: Verdict, reason: String) -> Self {
        Self {
            decision: Some(verdict),
            reason: Some(reason),
            ..Self::default()
        }
    }

    fn specific_to(event: &str, mut specific: Specific) -> Self {
        let mut output = Self::default();
        if specific != Specific::default() {
            event.clone_into(&mut specific.hook_event_name);
            output.specific = Some(specific);
        }
        output
    }
}

pub fn output(incoming: Incoming, mut reply: Reply, session: &mut SessionState) -> Output {
    let envelope = incoming.envelope;
    reply.refuse_unless_asked(|| {
        envelope.permission_mode != "bypassPermissions"
            && sys::parent_is_attended(OWN.unattended_flags)
    });
    let (event, agent_id) = (envelope.event.as_str(), reply.agent_id.as_deref());
    let mut output = match (event, reply.decision) {
        ("PreToolUse", Decision::Block(reason)) => denial(reason, agent_id, session),
        ("PreToolUse", decision) => {
            let context = sent_context::take_for_call(incoming, agent_id, session);
            before_tool(decision, reply.input, context)
        }
        ("PostToolUse" | "PostToolUseFailure", _) => {
            after_tool(incoming, reply.output, agent_id, session)
        }
        ("UserPromptSubmit" | "Stop" | "SubagentStop", Decision::Block(reason)) => {
            Output::deciding(Verdict::Block, reason)
        }
        ("Stop", _) => match session.stop_state(None).take_halt() {
            Some(reason) => Output {
                goes_on: Some(false),
                stop_reason: Some(reason),
                ..Output::default()
            },
            None => Output::default(),
        },
        _ => Output::default(),
    };
    let messages = with_unshown(event, reply.messages, session);
    if !messages.is_empty() {
        output.system_message = Some(start_of(&messages.join("\n"), OWN.max_context_chars));
    }
    output
}

/// Grok shows nothing of its answer to a session's start, so the next prompt repeats the messages.
fn with_unshown(event: &str, messages: Vec<String>, session: &mut SessionState) -> Vec<String> {
    let mut state: GrokState = session.host_state();
    if event == "SessionStart" && !messages.is_empty() {
        state.unshown_messages.extend_from_slice(&messages);
        session.set_host_state(&state);
    } else if event == "UserPromptSubmit" && !state.unshown_messages.is_empty() {
        let unshown = std::mem::take(&mut state.unshown_messages);
        session.set_host_state(&state);
        return [unshown, messages].concat();
    }
    messages
}

fn before_tool(decision: Decision, input: Option<Object>, context: Option<String>) -> Output {
    let mut specific = Specific {
        updated_input: input,
        additional_context: context,
        ..Specific::default()
    };
    if let Decision::Ask(reason) = decision {
        specific.permission_decision = Some(Verdict::Ask);
        specific.permission_decision_reason = Some(reason);
    }
    let output = Output::specific_to("PreToolUse", specific);
    // Grok ignores a longer answer, and would run the call as it was.
    let room = OWN.max_answer_bytes / 100 * 95;
    if serde_json::to_vec(&output).is_ok_and(|bytes| bytes.len() <= room) {
        return output;
    }
    Output::denial("A hook rewrote this call, and the result is too long to hand to Grok.".into())
}

fn after_tool(
    incoming: Incoming,
    replacement: Option<String>,
    agent_id: Option<&str>,
    session: &mut SessionState,
) -> Output {
    let mut specific = Specific::default();
    if let Some(text) = replacement {
        let text = start_of(&text, OWN.max_output_chars);
        specific.updated_tool_output = calls::with_output(incoming, &text);
        if specific.updated_tool_output.is_none() {
            let notice = format!("A hook replaced the result above. Use only this:\n{text}");
            session.add_context(agent_id, notice, true);
        }
    }
    specific.additional_context = session
        .halt_notice(agent_id)
        .or_else(|| session.take_context(agent_id, OWN.max_context_chars));
    Output::specific_to(&incoming.envelope.event, specific)
}

/// Grok cuts a reason short, so a long one also waits for the next event that carries context.
fn denial(reason: String, agent_id: Option<&str>, session: &mut SessionState) -> Output {
    if reason.chars().count() <= OWN.max_reason_chars {
        return Output::denial(reason);
    }
    let whole = format!("The whole reason for which a hook denied an earlier call:\n{reason}");
    session.add_context(agent_id, whole, true);
    let room = OWN.max_reason_chars - TO_BE_CONTINUED.chars().count();
    Output::denial(start_of(&reason, room) + TO_BE_CONTINUED)
}

fn start_of(text: &str, chars: usize) -> String {
    text.chars().take(chars).collect()
}
