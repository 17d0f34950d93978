//! Puts the bridge's reply in Codex's words. An answer that Codex does not accept allows the call,
//! so each event gets only the keys that it takes.

use super::calls;
use super::table::OWN;
use crate::claude::Decision;
use crate::host::{Incoming, Reply, SessionState};
use crate::json::{Object, decoded_object};
use serde::Serialize;

const REPLACED: &str = "The call ran, and a hook replaced its result with this:";

/// What a hook prints for Codex.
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

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Block,
    /// Codex takes a rewrite only with this, and this only with a rewrite.
    Allow,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
}

impl Output {
    pub fn block(mut reason: String) -> Self {
        // Without a reason Codex takes the block for a failure, and goes on.
        if reason.trim().is_empty() {
            reason = "A hook objected, and gave no reason.".into();
        }
        Self {
            decision: Some(Verdict::Block),
            reason: Some(reason),
            ..Self::default()
        }
    }

    pub fn message(message: Option<&str>) -> Self {
        Self {
            system_message: message.map(str::to_owned),
            ..Self::default()
        }
    }

    fn carrying(event: &str, input: Option<Object>, context: Option<String>) -> Self {
        if input.is_none() && context.is_none() {
            return Self::default();
        }
        let specific = Specific {
            hook_event_name: event.to_owned(),
            permission_decision: input.is_some().then_some(Verdict::Allow),
            updated_input: input,
            additional_context: context,
        };
        Self {
            specific: Some(specific),
            ..Self::default()
        }
    }
}

pub fn output(incoming: Incoming, mut reply: Reply, session: &mut SessionState) -> Output {
    reply.refuse_unless_asked(|| false);
    let (event, agent_id) = (incoming.envelope.event.as_str(), reply.agent_id.as_deref());
    let mut output = match (event, reply.decision) {
        ("PreToolUse" | "UserPromptSubmit" | "Stop" | "SubagentStop", Decision::Block(reason)) => {
            Output::block(reason)
        }
        ("PreToolUse", _) => {
            let input = reply.input.filter(|input| is_new(input, incoming));
            Output::carrying(event, input, context(agent_id, session))
        }
        ("PostToolUse", _) => after_tool(reply.output, agent_id, session),
        ("SessionStart" | "UserPromptSubmit" | "SubagentStart", _) => {
            Output::carrying(event, None, context(agent_id, session))
        }
        ("Stop" | "SubagentStop", _) => match session.stop_state(agent_id).take_halt() {
            Some(reason) => Output {
                goes_on: Some(false),
                stop_reason: Some(reason),
                ..Output::default()
            },
            None => Output::default(),
        },
        _ => Output::default(),
    };
    if !reply.messages.is_empty() {
        output.system_message = Some(reply.messages.join("\n"));
    }
    output
}

fn is_new(input: &Object, incoming: Incoming) -> bool {
    calls::input_of(incoming.payload).is_none_or(|original| decoded_object(&original) != *input)
}

fn context(agent_id: Option<&str>, session: &mut SessionState) -> Option<String> {
    session.take_context(agent_id, OWN.max_context_chars)
}

fn after_tool(
    replacement: Option<String>,
    agent_id: Option<&str>,
    session: &mut SessionState,
) -> Output {
    let notice = session.halt_notice(agent_id);
    let context = notice.or_else(|| context(agent_id, session));
    let output = Output::carrying("PostToolUse", None, context);
    match replacement {
        // Only a block keeps a result from the model.
        Some(text) => Output {
            specific: output.specific,
            ..Output::block(format!("{REPLACED}\n{text}"))
        },
        None => output,
    }
}
