//! Puts the bridge's reply in Gemini CLI's words.

use super::compaction;
use super::decode::hook_texts::{self, HookTexts};
use super::decode::wire::{self, ToolRequest};
use super::state::GeminiState;
use super::table::OWN;
use crate::claude::Decision;
use crate::env::{Env, PROGRAM};
use crate::host::{Incoming, Reply, Role, SessionState};
use crate::json::{Fields, Object, decoded_object, lazy_object};
use crate::sys;
use crate::tables::CLAUDE;
use serde::Serialize;
use serde_json::Value;

/// The model gets the whole reason for a denial, and the screen this much.
const SHOWN_REASON_CHARS: usize = 500;

/// What a hook prints for Gemini CLI.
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
    Deny,
    Ask,
}

#[derive(Serialize)]
struct Specific {
    #[serde(rename = "hookEventName")]
    event: String,
    #[serde(flatten)]
    change: Change,
}

#[derive(Serialize)]
enum Change {
    #[serde(rename = "additionalContext")]
    Context(String),
    #[serde(rename = "tool_input")]
    ToolInput(Object),
    #[serde(rename = "llm_request")]
    Request { messages: Vec<Value> },
}

impl Output {
    pub fn denial(reason: String) -> Self {
        Self {
            decision: Some(Verdict::Deny),
            reason: Some(reason),
            ..Self::default()
        }
    }

    /// A denial of the bridge's own, which the user sees too.
    pub fn shown_denial(reason: &str) -> Self {
        Self {
            system_message: Some(reason.to_owned()),
            ..Self::denial(reason.to_owned())
        }
    }

    pub fn message(message: Option<&str>) -> Self {
        Self {
            system_message: message.map(str::to_owned),
            ..Self::default()
        }
    }

    fn changing(incoming: Incoming, change: Option<Change>) -> Self {
        let event = incoming.envelope.event.clone();
        Self {
            specific: change.map(|change| Specific { event, change }),
            ..Self::default()
        }
    }

    /// Ends the main agent's turn, if a hook has asked for that.
    fn with_halt(mut self, reply: &Reply, session: &mut SessionState) -> Self {
        if reply.agent_id.is_none()
            && let Some(reason) = session.stop_state(None).take_halt()
        {
            self.goes_on = Some(false);
            self.stop_reason = Some(reason);
        }
        self
    }
}

pub fn output(incoming: Incoming, mut reply: Reply, session: &mut SessionState) -> Output {
    let Incoming { env, envelope, .. } = incoming;
    let mut output = match envelope.event.as_str() {
        "BeforeTool" => before_tool(incoming, &mut reply, session),
        "AfterTool" => after_tool(incoming, &reply, session),
        "BeforeAgent" => match &reply.decision {
            Decision::Block(reason) => Output::denial(reason.clone()),
            _ => Output::changing(incoming, take_context(&reply, session).map(Change::Context)),
        },
        "AfterAgent" => after_agent(incoming, &reply, session),
        "SessionStart" if envelope.role == Role::Starts => {
            let context = take_context(&reply, session);
            if let Some(context) = &context {
                hook_texts::note_start_context(env, &envelope.cwd, context);
            }
            Output::changing(incoming, context.map(Change::Context))
        }
        "BeforeModel" if !reply.is_contested => before_model(incoming, session),
        _ => Output::default(),
    };
    if !reply.messages.is_empty() {
        output.system_message = Some(reply.messages.join("\n"));
    }
    output
}

fn before_tool(incoming: Incoming, reply: &mut Reply, session: &mut SessionState) -> Output {
    reply.refuse_unless_asked(|| can_ask(incoming.env));
    let starts_subagent = incoming.envelope.subject == OWN.subagents.start_tool;
    if (starts_subagent || reply.is_refusal() || reply.input.is_some())
        && let Ok(request) = ToolRequest::of(incoming.payload)
    {
        let mut state: GeminiState = session.host_state();
        if starts_subagent {
            brief_subagent(&request, reply, &mut state, session);
        }
        note_fate_of_call(&request, reply, &mut state);
        session.set_host_state(&state);
    }

    if let Decision::Block(reason) = &reply.decision {
        reply
            .messages
            .push(denial_notice(&reply.blocked_by, reason));
        return denial_with_context(reason, reply, session).with_halt(reply, session);
    }
    let mut output = Output::changing(incoming, reply.input.take().map(Change::ToolInput));
    if let Decision::Ask(reason) = &reply.decision {
        output.decision = Some(Verdict::Ask);
        output.reason = Some(reason.clone());
        reply.messages.push(reason.clone());
    }
    // In Claude Code the call would still run, but then nothing could end the turn.
    if reply.lacks_entry_after {
        return output.with_halt(reply, session);
    }
    output
}

/// Gemini CLI itself shows the user nothing of a denied call.
fn denial_notice(hooks: &[String], reason: &str) -> String {
    let by = if hooks.is_empty() {
        PROGRAM.to_owned()
    } else {
        hooks.join(", ")
    };
    let mut notice = format!("Blocked by {by}: ");
    let mut letters = reason.chars();
    notice.extend(letters.by_ref().take(SHOWN_REASON_CHARS));
    if letters.next().is_some() {
        notice.push('…');
    }
    // A reason may quote the model's command, which must not act on the terminal.
    notice.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

fn can_ask(env: &Env) -> bool {
    let mut variables = OWN.variables.unattended.iter();
    !variables.any(|name| env.var(name) == Some("true"))
        && sys::parent_is_attended(OWN.unattended_flags)
}

/// Puts context in front of a subagent's prompt, or forgets a subagent that is refused.
fn brief_subagent(
    request: &ToolRequest,
    reply: &mut Reply,
    state: &mut GeminiState,
    session: &mut SessionState,
) {
    let prompt = request.input.text("prompt");
    let mut agents = state.agents.iter();
    let Some(index) = agents.rposition(|running| prompt.ends_with(&running.task)) else {
        return;
    };
    if reply.is_refusal() {
        state.agents.remove(index);
    } else if !reply.is_contested
        && let Some(context) = session.take_context(Some(&state.agents[index].agent.id), usize::MAX)
    {
        let input = reply
            .input
            .get_or_insert_with(|| decoded_object(&request.input));
        let prompt = format!("{context}\n\n{}", input.text("prompt"));
        input.insert("prompt".into(), prompt.into());
    }
}

/// Lets the call keep its id through a rewrite, and frees an equal call from a refused one's.
fn note_fate_of_call(request: &ToolRequest, reply: &Reply, state: &mut GeminiState) {
    if reply.is_refusal() {
        state.call_ids.note_refusal(request);
    } else if let Some(input) = &reply.input {
        state
            .call_ids
            .note_rewrite(request, &lazy_object(input.clone()));
    }
}

fn after_tool(incoming: Incoming, reply: &Reply, session: &mut SessionState) -> Output {
    // Hiding the result is the only way to replace it.
    if let Some(replacement) = &reply.output {
        let reason = format!("a hook replaced it with:\n{replacement}");
        return denial_with_context(&reason, reply, session).with_halt(reply, session);
    }
    let halt_notice = match &reply.agent_id {
        Some(id) => session.halt_notice(Some(id)),
        None => None,
    };
    let context = halt_notice.or_else(|| take_context(reply, session));
    let mut output = Output::changing(incoming, context.clone().map(Change::Context));
    // If another entry hides the result, the model gets only the entries' reasons.
    output.reason = context;
    output.with_halt(reply, session)
}

fn after_agent(incoming: Incoming, reply: &Reply, session: &mut SessionState) -> Output {
    let Decision::Block(reason) = &reply.decision else {
        return Output::default().with_halt(reply, session);
    };
    let feedback = format!("{}:\n{reason}", CLAUDE.stop_feedback);
    // It comes back as a prompt, which must not be taken for the user's.
    HookTexts::stop_reasons(incoming.env, &incoming.envelope.session_id).note(&feedback);
    Output::denial(feedback)
}

fn before_model(incoming: Incoming, session: &mut SessionState) -> Output {
    let mut state: GeminiState = session.host_state();
    let messages = wire::request_messages(incoming.payload).unwrap_or_default();
    let opening = compaction::with_context(messages, &mut state.compaction, session);
    session.set_host_state(&state);
    Output::changing(
        incoming,
        opening.map(|messages| Change::Request { messages }),
    )
}

fn take_context(reply: &Reply, session: &mut SessionState) -> Option<String> {
    session.take_context(reply.agent_id.as_deref(), usize::MAX)
}

fn denial_with_context(reason: &str, reply: &Reply, session: &mut SessionState) -> Output {
    match take_context(reply, session) {
        Some(context) => Output::denial(format!("{reason}\n\n{context}")),
        None => Output::denial(reason.to_owned()),
    }
}
