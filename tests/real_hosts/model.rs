//! A script for the library's model that does what a case says, and Claude Code's wire format.

use crate::cli::{Action, Cli, SUBAGENT_TASK};
use hookmigrate::verify::model::{
    ModelMove, ModelRequest, ModelResponse, ModelTurn, ModelWire, Script, ToolUse, wire_of,
};
use serde_json::{Value, json};
use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;
use std::path::PathBuf;

pub const USER_PROMPT: &str = "WORDS-OF-THE-USER";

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
}

impl Model {
    pub fn wire(&self) -> &'static dyn ModelWire {
        match self.cli {
            Cli::Claude => &Messages,
            host => wire_of(host.program()).unwrap(),
        }
    }

    /// The CLIs also ask for titles, status lines and summaries.
    fn is_chore(&self, request: &ModelRequest) -> bool {
        let latest = request.messages.last().map(Value::to_string);
        let latest = latest.unwrap_or_default();
        !request
            .tools
            .iter()
            .any(|name| self.cli.is_shell_tool(name))
            || ["dashboard line", "<summary>"]
                .iter()
                .any(|sign| latest.contains(sign) && !latest.contains("So far"))
    }
}

impl Script for Model {
    fn next(&mut self, request: &ModelRequest) -> ModelTurn {
        if self.is_chore(request) {
            let summary = "So far, so good. ".repeat(60);
            let text = format!("<summary><state_snapshot>{summary}</state_snapshot></summary>");
            return ModelMove::Say(text).into();
        }
        self.offered.extend(request.tools.iter().cloned());
        self.heard += &request.text();
        let of_user = request.messages.iter().filter(|it| it["role"] == "user");
        let said_to_it = of_user.cloned().collect::<Value>().to_string();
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
            Some((tool, input)) => ModelMove::Call(ToolUse::new(&tool, input)),
            None if is_subagent && self.cli == Cli::Gemini => ModelMove::Call(ToolUse::new(
                "complete_task",
                json!({ "result": { "response": "Task done." } }),
            )),
            None if is_subagent => ModelMove::Say("Task done.".into()),
            None => {
                self.finishes += 1;
                ModelMove::Say("All done.".into())
            }
        };
        let mut turn = ModelTurn::from(next);
        if matches!(action, Action::RunWithFullContext(_)) {
            turn.tokens = 995_000;
        }
        turn
    }
}

/// Anthropic's API. Claude Code is no host, so the library does not speak it.
struct Messages;

impl ModelWire for Messages {
    fn read(&self, body: &Value) -> Option<ModelRequest> {
        ModelRequest::of(body, "messages")
    }

    fn write(&self, _url: &str, id: &str, turn: ModelTurn) -> ModelResponse {
        let mut body = String::new();
        for event in anthropic(turn.next, id, turn.tokens) {
            let kind = event["type"].as_str().unwrap();
            write!(body, "event: {kind}\ndata: {event}\n\n").unwrap();
        }
        ModelResponse::event_stream(body)
    }
}

fn anthropic(next: ModelMove, id: &str, tokens: u64) -> [Value; 6] {
    let (block, delta, reason) = match next {
        ModelMove::Say(text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        ModelMove::Call(ToolUse { name, input }) => (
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
