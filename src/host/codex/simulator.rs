//! Stands in for Codex in `hookmigrate test`.

use super::calls::{COMMAND, PATCH, SHELL};
use super::table::{OWN, TABLE};
use super::{Codex, mcp, review};
use crate::claude::{Decision, HookEvent, ToolCall, Verdict};
use crate::env::Env;
use crate::host::patch::{FileChange, Hunk, Patch};
use crate::host::{Config, Payload, Simulator, Trust, tools};
use crate::json::{Fields, Object, lazy_object, object, parse_wire};
use crate::jsonc::{Document, RawHook};
use crate::sys::{ExitStatus, OrLog, ProcessOutput, shell};
use crate::tables::{Event, backward};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

const CALL_ID: &str = "call_1";

impl Simulator for Codex {
    fn payloads_for(
        &self,
        _env: &Env,
        event: &HookEvent,
        project: &Path,
        scratch: &Path,
    ) -> Vec<Payload> {
        let Some((name, fields)) = host_event(event) else {
            return Vec::new();
        };
        let rollout = scratch.join("rollout.jsonl");
        if event.kind == Event::PostToolUseFailure {
            record_failure(&rollout);
        }
        let mut payload = object(json!({
            "session_id": "hookmigrate-test",
            "transcript_path": rollout.to_string_lossy(),
            "cwd": project.to_string_lossy(),
            "hook_event_name": name,
            "permission_mode": "default",
        }));
        payload.extend(fields);
        vec![Payload(lazy_object(payload))]
    }

    fn command_for(&self, env: &Env, hook: &RawHook, project: &Path) -> Result<Command, String> {
        if hook.handler["type"] != "command" || hook.command().is_empty() {
            return Err("it is not a command".into());
        }
        if self.trust(env, project) != Trust::NotAsked
            && let Ok(Some(document)) = Document::read(&hook.span.file)
        {
            for (other, skip) in review::skipped(env, &document) {
                if other.span == hook.span {
                    return Err(skip.cause().into());
                }
            }
        }
        let mut command = crate::host::shell::command(env, OWN.shell, hook.command())?;
        command.current_dir(project);
        Ok(command)
    }

    fn verdict_of(&self, event: &str, output: &ProcessOutput) -> Verdict {
        let stderr = String::from_utf8_lossy(&output.stderr);
        match output.status {
            ExitStatus::Exited(0) => read_answer(event, &output.stdout),
            ExitStatus::Exited(2) => blocking(&stderr),
            _ => Verdict::default(),
        }
    }

    fn runs_hooks_in_turn(&self) -> bool {
        false
    }
}

/// A block with no reason is a failure, which allows.
fn blocking(reason: &str) -> Verdict {
    let mut verdict = Verdict::default();
    if !reason.trim().is_empty() {
        verdict.decision = Decision::Block(reason.trim().to_owned());
    }
    verdict
}

fn read_answer(event: &str, stdout: &[u8]) -> Verdict {
    let answer: Value = parse_wire(stdout).unwrap_or_default();
    let specific = &answer["hookSpecificOutput"];
    let is_rejected = answer.is_true("suppressOutput") || answer["continue"] == false;
    if (event == "PreToolUse" && is_rejected)
        || (specific.is_object() && specific["hookEventName"] != event)
    {
        return Verdict::default();
    }
    let mut verdict = Verdict::default();
    if specific["permissionDecision"] == "deny" {
        verdict = blocking(specific.text("permissionDecisionReason"));
    } else if answer["decision"] == "block" {
        verdict = blocking(answer.text("reason"));
    } else if specific["permissionDecision"] == "allow" {
        verdict.updated_input = specific["updatedInput"].as_object().cloned();
    }
    let context = specific["additionalContext"].as_str();
    verdict.context.extend(context.map(str::to_owned));
    verdict
}

/// Only the rollout tells that a command failed.
fn record_failure(rollout: &Path) {
    let line = json!({
        "type": "event_msg",
        "payload": { "type": "item_completed", "item": { "id": CALL_ID, "exit_code": 2 } },
    });
    std::fs::write(rollout, format!("{line}\n")).or_log("write a made-up rollout");
}

/// The name of the host's event, and the fields that are its own.
fn host_event(event: &HookEvent) -> Option<(&'static str, Object)> {
    let (row, subject) = TABLE.row_for(event.kind, event.subject().unwrap_or_default())?;
    let last_message = event.text("last_assistant_message");
    let fields = match event.kind {
        kind if kind.is_about_a_tool() => tool_fields(event)?,
        Event::UserPromptSubmit => json!({ "prompt": event.text("prompt") }),
        Event::Stop => json!({ "stop_hook_active": false, "last_assistant_message": last_message }),
        Event::SubagentStart | Event::SubagentStop => json!({
            "agent_id": "1",
            "agent_type": backward(TABLE.agent_types, subject).unwrap_or(subject),
            "last_assistant_message": last_message,
        }),
        Event::Interrupt => json!({}),
        other => json!({ other.facts().subject?: subject }),
    };
    Some((row.host, object(fields)))
}

fn tool_fields(event: &HookEvent) -> Option<Value> {
    let (name, input) = host_call(event.views.first()?)?;
    let mut fields = json!({ "tool_name": name, "tool_input": input, "tool_use_id": CALL_ID });
    if let Some(result) = &event.result {
        fields["tool_response"] = result.text.as_str().into();
    } else if event.kind == Event::PostToolUseFailure {
        if name != SHELL {
            return None;
        }
        fields["tool_response"] = event.text("error").into();
    }
    Some(fields)
}

/// What the model would do in Codex in place of a Claude call.
fn host_call(call: &ToolCall) -> Option<(String, Value)> {
    if tools::mcp_parts(&call.name).is_some() {
        return Some((mcp::as_codex_spells(&call.name), json!(call.input)));
    }
    let input = &call.input;
    let path = input.text("file_path");
    let (tool, command) = match call.name.as_str() {
        "Read" => (SHELL, format!("cat {}", shell::quote(path))),
        "Grep" => {
            let folder = input.field("path").as_str().unwrap_or(".");
            let (pattern, folder) = (shell::quote(input.text("pattern")), shell::quote(folder));
            (SHELL, format!("rg -e {pattern} {folder}"))
        }
        "Write" => {
            let content = input.text("content").to_owned();
            (PATCH, patch_of(FileChange::Add { path, content }))
        }
        "Edit" => {
            let mut hunk = Hunk::default();
            hunk.replace(input.text("old_string"), input.text("new_string"));
            let change = FileChange::Update {
                path,
                move_to: None,
                hunks: vec![hunk],
            };
            (PATCH, patch_of(change))
        }
        _ => {
            let (name, input) = tools::to_host_call(&TABLE, call)?;
            return Some((name.to_owned(), input.into()));
        }
    };
    Some((tool.to_owned(), json!({ COMMAND: command })))
}

fn patch_of(change: FileChange) -> String {
    let files = vec![change];
    Patch { files }.text()
}
