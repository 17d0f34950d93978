//! Puts the bridge's reply in Gemini CLI's words.

use super::{TABLE, compaction, decode};
use crate::bridge::SessionState;
use crate::claude::Decision;
use crate::hosts::{EventEnvelope, Reply, Role, entries};
use crate::json::{Fields, LazyObject, object};
use crate::platform;
use serde_json::{Value, json};

const UNATTENDED_FLAGS: &[&str] = &["-p", "--prompt", "--acp", "--experimental-acp"];

pub fn answer(
    payload: &LazyObject,
    envelope: &EventEnvelope,
    mut reply: Reply,
    memory: &mut SessionState,
) -> Value {
    let agent = reply.agent_id.take();
    let context = |memory: &mut SessionState| memory.take_context(agent.as_deref(), usize::MAX);
    let refusal = |reason: &str| entries::refusal(&TABLE, reason);
    let with_context =
        |context: Option<String>| specific(envelope, "additionalContext", context.map(Value::from));
    if envelope.event == "BeforeTool" {
        settle_subagents(payload, &mut reply, memory);
    }

    let mut ends_turn = false;
    let mut answer = match (envelope.event.as_str(), reply.decision) {
        ("BeforeTool", Decision::Block(reason)) => {
            ends_turn = true;
            refusal(&joined([Some(reason), context(memory)]))
        }
        ("BeforeTool", decision) => {
            let mut answer = specific(envelope, "tool_input", reply.input.map(Value::from));
            if let Decision::Ask(reason) = decision {
                (answer["decision"], answer["reason"]) = ("ask".into(), reason.as_str().into());
                reply.messages.push(reason);
            }
            answer
        }
        ("AfterTool", _) => {
            ends_turn = true;
            match reply.output {
                // Hiding the result is the only way to replace it.
                Some(output) => refusal(&joined([
                    Some(format!("a hook replaced it with:\n{output}")),
                    context(memory),
                ])),
                None => {
                    let context = agent
                        .as_deref()
                        .and_then(|id| memory.halt_notice(Some(id)))
                        .or_else(|| context(memory));
                    // If another entry hides the result, the model gets only the entries' reasons.
                    let mut answer = with_context(context.clone());
                    if let Some(context) = context {
                        answer["reason"] = context.into();
                    }
                    answer
                }
            }
        }
        ("BeforeAgent", Decision::Block(reason)) => refusal(&reason),
        ("AfterAgent", Decision::Block(reason)) => {
            refusal(&(decode::retry_heading(envelope) + &reason))
        }
        ("AfterAgent", _) => {
            ends_turn = true;
            json!({})
        }
        ("BeforeAgent", _) => with_context(context(memory)),
        ("SessionStart", _) if envelope.role == Role::Starts => with_context(context(memory)),
        ("BeforeModel", _) if !reply.is_contested => specific(
            envelope,
            "llm_request",
            compaction::with_context(payload, memory),
        ),
        _ => json!({}),
    };
    if let Some(reason) = (ends_turn && agent.is_none())
        .then(|| memory.take_main_halt())
        .flatten()
    {
        (answer["continue"], answer["stopReason"]) = (false.into(), reason.into());
    }
    if !reply.messages.is_empty() {
        answer["systemMessage"] = reply.messages.join("\n").into();
    }
    answer
}

/// Refuses a question that nobody can answer, then briefs a subagent that is to start.
fn settle_subagents(payload: &LazyObject, reply: &mut Reply, memory: &mut SessionState) {
    let is_in_ci = ["CI", "GITHUB_ACTIONS"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| value == "true"));
    reply.refuse_unless_asked(|| !is_in_ci && platform::parent_is_attended(UNATTENDED_FLAGS));
    let (name, is_refused) = (
        payload.text("tool_name"),
        matches!(reply.decision, Decision::Block(_)),
    );
    if name == TABLE.subagents.start_tool {
        let prompt = payload.field("tool_input").text("prompt");
        let Some(index) = memory
            .agents
            .iter()
            .rposition(|running| prompt.ends_with(&running.task))
        else {
            return;
        };
        let id = memory.agents[index].agent.id.clone();
        if is_refused {
            memory.agents.remove(index);
        } else if !reply.is_contested
            && let Some(context) = memory.take_context(Some(&id), usize::MAX)
        {
            let input = reply
                .input
                .get_or_insert_with(|| object(payload.field("tool_input").clone()));
            input.insert(
                "prompt".into(),
                format!("{context}\n\n{}", input.text("prompt")).into(),
            );
        }
    }
}

fn specific(envelope: &EventEnvelope, key: &str, value: Option<Value>) -> Value {
    let mut answer = json!({});
    if let Some(value) = value {
        answer["hookSpecificOutput"] = json!({ "hookEventName": envelope.event });
        answer["hookSpecificOutput"][key] = value;
    }
    answer
}

fn joined(texts: [Option<String>; 2]) -> String {
    texts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
