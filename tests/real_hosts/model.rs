//! A model that does what a case says, in each CLI's wire format.

use crate::case::Action;
use crate::cli::{Cli, SUBAGENT_TASK};
use serde_json::{Value, json};
use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

pub const USER_PROMPT: &str = "WORDS-OF-THE-USER";
const MOST_REQUESTS: usize = 60;

pub struct Model {
    pub cli: Cli,
    pub project: PathBuf,
    pub actions: VecDeque<Action>,
    pub delegated: VecDeque<Action>,
    /// Every conversation that an agent sent.
    pub heard: String,
    /// The name of every tool that an agent was offered.
    pub offered: BTreeSet<String>,
    pub finishes: usize,
    pub requests: usize,
}

enum Move {
    Say(String),
    Call(String, Value),
}

impl Model {
    /// The content type and body of the response. `None` refuses the request.
    pub fn respond(&mut self, url: &str, request: &Value) -> Option<(&'static str, String)> {
        if url.to_lowercase().contains("count") {
            return Some((
                "application/json",
                json!({ "input_tokens": 50, "totalTokens": 50 }).to_string(),
            ));
        }
        self.requests += 1;
        let turns = request
            .get("messages")
            .or(request.get("contents"))
            .filter(|_| self.requests <= MOST_REQUESTS)?;
        let (next, tokens) = self.decide(turns.as_array()?, &request["tools"]);
        let id = format!("call_{}", self.requests);
        let data = |chunks: &[Value]| {
            chunks
                .iter()
                .map(|chunk| format!("data: {chunk}\n\n"))
                .collect::<String>()
        };
        let body = match self.cli {
            Cli::Claude => anthropic(next, &id, tokens)
                .iter()
                .map(|event| {
                    format!(
                        "event: {}\ndata: {event}\n\n",
                        event["type"].as_str().unwrap()
                    )
                })
                .collect(),
            Cli::Gemini if !url.contains("stream") => {
                return Some(("application/json", google(next, tokens).to_string()));
            }
            Cli::Gemini => data(&[google(next, tokens)]),
            Cli::Grok => data(&[chat_completion(next, &id, tokens)]) + "data: [DONE]\n\n",
        };
        Some(("text/event-stream", body))
    }

    fn decide(&mut self, turns: &[Value], tools: &Value) -> (Move, u64) {
        let offered = tool_names(tools);
        let latest = turns.last().map(Value::to_string).unwrap_or_default();
        // The CLIs also ask for titles, status lines and summaries.
        let is_chore = !offered.iter().any(|name| self.cli.is_shell_tool(name))
            || ["dashboard line", "<summary>"]
                .iter()
                .any(|sign| latest.contains(sign) && !latest.contains("So far"));
        if is_chore {
            return (
                Move::Say(format!(
                    "<summary><state_snapshot>{}</state_snapshot></summary>",
                    "So far, so good. ".repeat(60)
                )),
                50,
            );
        }
        self.offered.extend(offered);
        self.heard += &Value::from(turns).to_string();
        let said_to_it =
            Value::from_iter(turns.iter().filter(|turn| turn["role"] == "user").cloned())
                .to_string();
        let is_subagent = said_to_it.contains(SUBAGENT_TASK) && !said_to_it.contains(USER_PROMPT);
        let action = if is_subagent {
            self.delegated.pop_front()
        } else {
            self.actions.pop_front()
        }
        .unwrap_or(Action::Finish);
        if let Action::Delegate(actions) = &action {
            self.delegated.extend(actions.iter().cloned());
        }
        let next = match self.cli.call(&action, &self.project) {
            Some((tool, input)) => Move::Call(tool, input),
            None if is_subagent && self.cli == Cli::Gemini => Move::Call(
                "complete_task".into(),
                json!({ "result": { "response": "Task done." } }),
            ),
            None if is_subagent => Move::Say("Task done.".into()),
            None => {
                self.finishes += 1;
                Move::Say("All done.".into())
            }
        };
        (
            next,
            if matches!(action, Action::RunWithFullContext(_)) {
                995_000
            } else {
                50
            },
        )
    }
}

fn tool_names(tools: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for tool in tools.as_array().into_iter().flatten() {
        names.extend(tool_names(&tool["functionDeclarations"]));
        if let Some(name) = tool.get("function").unwrap_or(tool)["name"].as_str() {
            names.push(name.to_owned());
        }
    }
    names
}

fn anthropic(next: Move, id: &str, tokens: u64) -> [Value; 6] {
    let (block, delta, reason) = match next {
        Move::Say(text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        Move::Call(name, input) => (
            json!({ "type": "tool_use", "id": id, "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
    };
    let usage = json!({ "input_tokens": tokens, "output_tokens": 1 });
    [
        json!({ "type": "message_start", "message": { "id": format!("msg_{id}"), "role": "assistant", "type": "message", "model": "fake", "content": [], "usage": usage } }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "usage": usage, "delta": { "stop_reason": reason } }),
        json!({ "type": "message_stop" }),
    ]
}

fn google(next: Move, tokens: u64) -> Value {
    let part = match next {
        Move::Say(text) => json!({ "text": text }),
        Move::Call(name, args) => json!({ "functionCall": { "name": name, "args": args } }),
    };
    json!({
        "candidates": [{ "finishReason": "STOP", "content": { "role": "model", "parts": [part] } }],
        "usageMetadata": { "promptTokenCount": tokens, "totalTokenCount": tokens },
    })
}

fn chat_completion(next: Move, id: &str, tokens: u64) -> Value {
    let (delta, reason) = match next {
        Move::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
        Move::Call(name, input) => {
            let call = json!({ "index": 0, "id": id, "type": "function", "function": { "name": name, "arguments": input.to_string() } });
            (
                json!({ "role": "assistant", "tool_calls": [call] }),
                "tool_calls",
            )
        }
    };
    json!({
        "id": id, "object": "chat.completion.chunk", "created": 0, "model": "fake",
        "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }],
        "usage": { "prompt_tokens": tokens, "completion_tokens": 0, "total_tokens": tokens },
    })
}
