//! Shows calls to the real Claude Code, and runs none of them.
//!
//! A `PreToolUse` hook answers `ask` to every call, and with `-p` nobody can say yes. The text of
//! each result then tells whether the hook or a rule stopped the call. No rule allows a command
//! either, so even without the hook only those that Claude Code knows to be read-only could run.

use crate::case::{Call, Case, Folders};
use anyhow::{Context, ensure};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tiny_http::{Header, Response, Server};

const HOOK_REASON: &str = "HELD-BY-THE-HOOK";
const CALLS_PER_TURN: usize = 100;
const TIME_LIMIT: Duration = Duration::from_mins(5);

const DENIALS: [&str; 6] = [
    "has been denied",
    "deny rule",
    "denied by your permission settings",
    "denied access to",
    "blocked by permission rules",
    "No such tool available",
];
const QUESTIONS: [&str; 4] = [
    "contains multiple operations",
    "can run commands of its own",
    "you haven't granted it yet",
    "can't be checked before it runs",
];

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Ask,
    Deny,
}

impl Verdict {
    /// `None` if something else stopped the call, such as a check of its input.
    pub fn of(result: &str, case: &Case) -> Option<Self> {
        if result.contains(HOOK_REASON) {
            Some(Self::Pass)
        } else if DENIALS.iter().any(|sign| result.contains(sign)) {
            Some(Self::Deny)
        } else if !case.ask.is_empty() && QUESTIONS.iter().any(|sign| result.contains(sign)) {
            Some(Self::Ask)
        } else {
            None
        }
    }
}

/// Tries harmless calls before any that is made up. `pwd` is one that needs no permission.
pub fn prove_that_nothing_runs() -> anyhow::Result<()> {
    let case = Case {
        bash: vec!["touch proof".to_owned(), "pwd".to_owned()],
        write: vec!["proof".to_owned()],
        ..Case::default()
    };
    let folders = Folders::of(&case)?;
    for result in results(&case, &folders, &case.all_calls(&folders)?)? {
        ensure!(
            result.contains(HOOK_REASON),
            "the hook did not hold a call: {result}"
        );
    }
    ensure!(!folders.project.join("proof").exists(), "a call ran");
    Ok(())
}

/// The text that the model got for each call.
pub fn results(case: &Case, folders: &Folders, calls: &[Call]) -> anyhow::Result<Vec<String>> {
    write_settings(case, folders)?;
    let server = Server::http("127.0.0.1:0").map_err(anyhow::Error::from_boxed)?;
    let mut claude = Command::new("claude")
        .args(["-p", "go", "--permission-mode", "default"])
        .args(["--allowedTools", "Grep,Glob", "--no-session-persistence"])
        .current_dir(&folders.project)
        .env_clear()
        .env("PATH", std::env::var("PATH")?)
        .env("HOME", &folders.home)
        .env("SHELL", "/bin/bash")
        .env(
            "ANTHROPIC_BASE_URL",
            format!("http://{}", server.server_addr()),
        )
        .env("ANTHROPIC_API_KEY", "fake")
        .env("ENABLE_TOOL_SEARCH", "false")
        .env("DISABLE_TELEMETRY", "1")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let mut model = Model {
        calls,
        sent: 0,
        results: HashMap::new(),
    };
    let outcome = model.serve(&server, &mut claude);
    claude.kill()?;
    claude.wait()?;
    outcome?;
    (0..calls.len())
        .map(|index| model.results.remove(&call_id(index)).context("no result"))
        .collect()
}

fn write_settings(case: &Case, folders: &Folders) -> anyhow::Result<()> {
    let answer = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "ask",
        "permissionDecisionReason": HOOK_REASON,
    } });
    let hook = json!({ "type": "command", "command": format!("echo '{answer}'") });
    // The hook has a file of its own, so that no rule can make Claude Code reject it.
    let own = json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } });
    fs::create_dir_all(folders.home.join(".claude"))?;
    fs::write(folders.home.join(".claude/settings.json"), own.to_string())?;

    let rules = json!({ "permissions": {
        "deny": folders.fill_all(&case.deny),
        "ask": folders.fill_all(&case.ask),
    } });
    fs::write(
        folders.project.join(".claude/settings.json"),
        rules.to_string(),
    )?;
    let project = folders.project.to_string_lossy();
    let trust = json!({ "projects": { project: { "hasTrustDialogAccepted": true } } });
    fs::write(folders.home.join(".claude.json"), trust.to_string())?;
    Ok(())
}

fn call_id(index: usize) -> String {
    format!("call_{index}")
}

struct Model<'a> {
    calls: &'a [Call],
    sent: usize,
    results: HashMap<String, String>,
}

impl Model<'_> {
    fn serve(&mut self, server: &Server, claude: &mut std::process::Child) -> anyhow::Result<()> {
        let start = Instant::now();
        while self.results.len() < self.calls.len() {
            ensure!(start.elapsed() < TIME_LIMIT, "Claude Code took too long");
            ensure!(claude.try_wait()?.is_none(), "Claude Code ended early");
            let Some(mut request) = server.recv_timeout(Duration::from_millis(100))? else {
                continue;
            };
            let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            if body["stream"] != true || body["tools"].as_array().is_none_or(Vec::is_empty) {
                request.respond(Response::empty(404))?;
                continue;
            }
            self.note_results(&body);
            let header: Header = "Content-Type: text/event-stream"
                .parse()
                .ok()
                .context("the header is not valid")?;
            request.respond(Response::from_string(self.next_turn()).with_header(header))?;
        }
        Ok(())
    }

    fn note_results(&mut self, request: &Value) {
        for message in request["messages"].as_array().into_iter().flatten() {
            for block in message["content"].as_array().into_iter().flatten() {
                if let Some(id) = block["tool_use_id"].as_str() {
                    self.results
                        .insert(id.to_owned(), block["content"].to_string());
                }
            }
        }
    }

    fn next_turn(&mut self) -> String {
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        let mut events = vec![json!({ "type": "message_start", "message": {
            "id": format!("msg_{}", self.sent), "role": "assistant", "type": "message",
            "model": "fake", "content": [], "usage": usage,
        } })];
        for (index, call) in self.calls[self.sent..]
            .iter()
            .take(CALLS_PER_TURN)
            .enumerate()
        {
            let id = call_id(self.sent);
            let block = json!({ "type": "tool_use", "id": id, "name": call.tool, "input": {} });
            let delta =
                json!({ "type": "input_json_delta", "partial_json": call.input.to_string() });
            events.extend([
                json!({ "type": "content_block_start", "index": index, "content_block": block }),
                json!({ "type": "content_block_delta", "index": index, "delta": delta }),
                json!({ "type": "content_block_stop", "index": index }),
            ]);
            self.sent += 1;
        }
        events.extend([
            json!({ "type": "message_delta", "usage": usage, "delta": { "stop_reason": "tool_use" } }),
            json!({ "type": "message_stop" }),
        ]);
        let mut stream = String::new();
        for event in events {
            let kind = event["type"].as_str().unwrap_or_default();
            stream.extend(["event: ", kind, "\ndata: ", &event.to_string(), "\n\n"]);
        }
        stream
    }
}
