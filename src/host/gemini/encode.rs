//! Puts the bridge's reply in Gemini CLI's words.

use super::decode::GeminiState;
use super::decode::hook_texts::{self, HookTexts};
use super::decode::wire::{self, ToolRequest};
use super::{TABLE, compaction};
use crate::bridge::SessionState;
use crate::claude::Decision;
use crate::host::{EventEnvelope, Reply, Role, entries};
use crate::json::{Fields, LazyObject, decoded_object, lazy_object};
use crate::sys;
use crate::tables::CLAUDE;
use serde_json::{Value, json};

const UNATTENDED_FLAGS: &[&str] = &["-p", "--prompt", "--acp", "--experimental-acp"];

pub fn answer(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    mut reply: Reply,
    memory: &mut SessionState,
) -> Value {
    let mut answer = match envelope.event.as_str() {
        "BeforeTool" => before_tool(payload, envelope, &mut reply, memory),
        "AfterTool" => after_tool(envelope, &reply, memory),
        "BeforeAgent" => match &reply.decision {
            Decision::Block(reason) => entries::refusal(&TABLE, reason),
            _ => with_context(envelope, take_context(&reply, memory)),
        },
        "AfterAgent" => after_agent(envelope, &reply, memory),
        "SessionStart" if envelope.role == Role::Starts => {
            let context = take_context(&reply, memory);
            if let Some(context) = &context {
                hook_texts::note_start_context(&envelope.cwd, context);
            }
            with_context(envelope, context)
        }
        "BeforeModel" if !reply.is_contested => {
            let messages = wire::request_messages(payload).unwrap_or_default();
            specific(
                envelope,
                "llm_request",
                compaction::with_context(messages, memory),
            )
        }
        _ => json!({}),
    };
    if !reply.messages.is_empty() {
        answer["systemMessage"] = reply.messages.join("\n").into();
    }
    answer
}

fn before_tool(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    reply: &mut Reply,
    memory: &mut SessionState,
) -> Value {
    reply.refuse_unless_asked(can_ask);
    if envelope.subject == TABLE.subagents.start_tool
        && let Ok(request) = ToolRequest::of(payload)
    {
        brief_subagent(&request, reply, memory);
    }
    note_fate_of_call(payload, reply, memory);

    if let Decision::Block(reason) = &reply.decision {
        let answer = refusal_with_context(reason, reply, memory);
        return with_halt(answer, reply, memory);
    }
    let mut answer = specific(envelope, "tool_input", reply.input.take().map(Value::from));
    if let Decision::Ask(reason) = &reply.decision {
        answer["decision"] = "ask".into();
        answer["reason"] = reason.as_str().into();
        reply.messages.push(reason.clone());
    }
    answer
}

fn can_ask() -> bool {
    let is_in_ci = ["CI", "GITHUB_ACTIONS"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| value == "true"));
    !is_in_ci && sys::parent_is_attended(UNATTENDED_FLAGS)
}

/// Puts context in front of the prompt of a subagent that is to start, or forgets one that is refused.
fn brief_subagent(request: &ToolRequest, reply: &mut Reply, memory: &mut SessionState) {
    let prompt = request.input.text("prompt");
    let Some(index) = memory
        .agents
        .iter()
        .rposition(|running| prompt.ends_with(&running.task))
    else {
        return;
    };
    let id = memory.agents[index].agent.id.clone();
    if matches!(reply.decision, Decision::Block(_)) {
        memory.agents.remove(index);
    } else if !reply.is_contested
        && let Some(context) = memory.take_context(Some(&id), usize::MAX)
    {
        let input = reply
            .input
            .get_or_insert_with(|| decoded_object(&request.input));
        let prompt = format!("{context}\n\n{}", input.text("prompt"));
        input.insert("prompt".into(), prompt.into());
    }
}

/// Lets the call keep its id through a rewrite, and frees an equal call from a refused one's.
fn note_fate_of_call(payload: &LazyObject, reply: &Reply, memory: &mut SessionState) {
    let is_refused = matches!(reply.decision, Decision::Block(_));
    if !is_refused && reply.input.is_none() {
        return;
    }
    let Ok(request) = ToolRequest::of(payload) else {
        return;
    };
    let mut state: GeminiState = memory.host_state();
    if is_refused {
        state.call_ids.note_refusal(&request);
    } else if let Some(input) = &reply.input {
        state
            .call_ids
            .note_rewrite(&request, &lazy_object(input.clone()));
    }
    memory.set_host_state(&state);
}

fn after_tool(envelope: &EventEnvelope, reply: &Reply, memory: &mut SessionState) -> Value {
    // Hiding the result is the only way to replace it.
    if let Some(output) = &reply.output {
        let reason = format!("a hook replaced it with:\n{output}");
        let answer = refusal_with_context(&reason, reply, memory);
        return with_halt(answer, reply, memory);
    }
    let halt_notice = match &reply.agent_id {
        Some(id) => memory.halt_notice(Some(id)),
        None => None,
    };
    let context = halt_notice.or_else(|| take_context(reply, memory));
    let mut answer = with_context(envelope, context.clone());
    // If another entry hides the result, the model gets only the entries' reasons.
    if let Some(context) = context {
        answer["reason"] = context.into();
    }
    with_halt(answer, reply, memory)
}

fn after_agent(envelope: &EventEnvelope, reply: &Reply, memory: &mut SessionState) -> Value {
    let Decision::Block(reason) = &reply.decision else {
        return with_halt(json!({}), reply, memory);
    };
    let answer = entries::refusal(&TABLE, &format!("{}:\n{reason}", CLAUDE.stop_feedback));
    // The reason comes back as a prompt, which must not be taken for the user's.
    HookTexts::stop_reasons(&envelope.session_id).note(answer.text("reason"));
    answer
}

/// Ends the main agent's turn, if a hook has asked for that.
fn with_halt(mut answer: Value, reply: &Reply, memory: &mut SessionState) -> Value {
    if reply.agent_id.is_none()
        && let Some(reason) = memory.take_main_halt()
    {
        answer["continue"] = false.into();
        answer["stopReason"] = reason.into();
    }
    answer
}

fn take_context(reply: &Reply, memory: &mut SessionState) -> Option<String> {
    memory.take_context(reply.agent_id.as_deref(), usize::MAX)
}

fn refusal_with_context(reason: &str, reply: &Reply, memory: &mut SessionState) -> Value {
    match take_context(reply, memory) {
        Some(context) => entries::refusal(&TABLE, &format!("{reason}\n\n{context}")),
        None => entries::refusal(&TABLE, reason),
    }
}

fn with_context(envelope: &EventEnvelope, context: Option<String>) -> Value {
    specific(envelope, "additionalContext", context.map(Value::from))
}

fn specific(envelope: &EventEnvelope, key: &str, value: Option<Value>) -> Value {
    let mut answer = json!({});
    if let Some(value) = value {
        answer["hookSpecificOutput"] = json!({ "hookEventName": envelope.event });
        answer["hookSpecificOutput"][key] = value;
    }
    answer
}
