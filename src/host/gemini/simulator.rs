//! Stands in for Gemini CLI in `hookmigrate test`.

use super::table::{OWN, TABLE};
use super::{Gemini, calls};
use crate::claude::{Decision, HookEvent, Verdict};
use crate::env::Env;
use crate::host::{self, Payload, Simulator};
use crate::json::{Fields, lazy_object, object, parse_wire};
use crate::jsonc::RawHook;
use crate::sys::{ExitStatus, ProcessOutput, shell};
use crate::tables::{Event, backward};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// An event's name, and the fields that are its own.
type HostEvent = (&'static str, Value);

impl Simulator for Gemini {
    fn payloads_for(
        &self,
        _env: &Env,
        event: &HookEvent,
        project: &Path,
        scratch: &Path,
    ) -> Vec<Payload> {
        let mut payloads = Vec::new();
        for (name, fields) in host_events(event).unwrap_or_default() {
            let mut payload = object(json!({
                "session_id": "hookmigrate-test",
                "transcript_path": scratch.join("gemini.jsonl").to_string_lossy(),
                "cwd": project.to_string_lossy(),
                "hook_event_name": name,
                "timestamp": jiff::Timestamp::now(),
            }));
            payload.extend(object(fields));
            payloads.push(Payload(lazy_object(payload)));
        }
        payloads
    }

    fn command_for(&self, env: &Env, hook: &RawHook, project: &Path) -> Result<Command, String> {
        if hook.handler["type"] != "command" || hook.command().is_empty() {
            return Err("it has no `type` or no `command`".into());
        }
        let quoted_folder = host::shell::quote(&project.to_string_lossy());
        let mut line = as_loaded(env, hook.command());
        let names = OWN.variables.set_for_hooks.iter();
        let folder_names = names.filter(|name| name.ends_with("_DIR") || name.ends_with("_CWD"));
        for name in folder_names.clone() {
            line = line.replace(&format!("${name}"), &quoted_folder);
        }
        if cfg!(windows) {
            line.push_str(OWN.powershell_suffix);
        }
        let mut command = host::shell::command(env, OWN.shell, &line)?;
        command.env(OWN.variables.session, "hookmigrate-test");
        command.envs(folder_names.map(|name| (name, project)));
        // A real session keeps these from the entry of its start.
        for (name, value) in OWN.start_entry_env {
            command.env(name, as_loaded(env, value));
        }
        for (name, value) in hook.handler.entries("env") {
            if let Some(value) = value.as_str() {
                command.env(name, as_loaded(env, value));
            }
        }
        command.current_dir(project);
        Ok(command)
    }

    fn verdict_of(&self, _event: &str, output: &ProcessOutput) -> Verdict {
        let mut verdict = Verdict::default();
        let ExitStatus::Exited(code) = output.status else {
            return verdict;
        };
        let mut text = output.stdout.trim_ascii();
        if text.is_empty() {
            text = output.stderr.trim_ascii();
        }
        let Ok(answer) = parse_wire::<Value>(text) else {
            if code > 1 && !text.is_empty() {
                verdict.decision = Decision::Block(String::from_utf8_lossy(text).into_owned());
            }
            return verdict;
        };
        let reason = answer.text("reason").to_owned();
        if matches!(answer.text("decision"), "deny" | "block") {
            verdict.decision = Decision::Block(reason);
        } else if answer["continue"] == false {
            verdict.decision = Decision::Block(answer.text("stopReason").to_owned());
        } else if answer["decision"] == "ask" {
            verdict.decision = Decision::Ask(reason);
        }
        if let Some(message) = answer["systemMessage"].as_str() {
            verdict.messages.push(message.to_owned());
        }
        let specific = &answer["hookSpecificOutput"];
        if let Some(context) = specific["additionalContext"].as_str() {
            verdict.context.push(context.to_owned());
        }
        verdict.updated_input = specific["tool_input"].as_object().cloned();
        verdict
    }

    fn runs_hooks_in_turn(&self) -> bool {
        false
    }
}

/// Gemini CLI fills in variables when it loads a file.
fn as_loaded(env: &Env, text: &str) -> String {
    shell::substitute(text, |variable| {
        let value = match (env.var(variable.name), variable.default) {
            (None | Some(""), Some(default)) => Some(default),
            (value, _) => value,
        };
        value.map(str::to_owned)
    })
}

/// The host's events that end in this Claude event. Some need another one first.
fn host_events(event: &HookEvent) -> Option<Vec<HostEvent>> {
    let subject = event.subject().unwrap_or_default();
    let (row, host_subject) = TABLE.row_for(event.kind, subject)?;
    let compress = json!({ "trigger": "manual" });
    if row.host == "BeforeModel" {
        let messages = json!([
            { "role": "user", "content": "" },
            { "role": "model", "content": OWN.compaction.acknowledgement },
        ]);
        let request = json!({ "llm_request": { "messages": messages } });
        return Some(vec![("PreCompress", compress), (row.host, request)]);
    }

    let last_message = event.text("last_assistant_message");
    let mut events = Vec::new();
    let fields = match event.kind {
        Event::PreToolUse => tool_call(event, None)?,
        Event::PostToolUse => {
            let text = &event.result.as_ref()?.text;
            tool_call(
                event,
                Some(json!({ "llmContent": text, "returnDisplay": "" })),
            )?
        }
        Event::PostToolUseFailure => {
            let error = json!({ "message": event.text("error") });
            tool_call(event, Some(json!({ "llmContent": "", "error": error })))?
        }
        Event::PermissionRequest => {
            events.push(("BeforeTool", tool_call(event, None)?));
            json!({ "notification_type": "ToolPermission", "message": "" })
        }
        Event::UserPromptSubmit => json!({ "prompt": event.text("prompt") }),
        Event::Stop => {
            json!({ "prompt": "", "prompt_response": last_message, "stop_hook_active": false })
        }
        Event::SubagentStart => subagent_start(subject),
        Event::SubagentStop => {
            events.push(("BeforeTool", subagent_start(subject)));
            let input = json!({ "result": last_message });
            json!({ "tool_name": OWN.subagents.stop_tool, "tool_input": input })
        }
        Event::PreCompact => compress,
        other => json!({ other.facts().subject?: host_subject, "message": event.text("message") }),
    };
    events.push((row.host, fields));
    Some(events)
}

fn tool_call(event: &HookEvent, response: Option<Value>) -> Option<Value> {
    let mut fields = calls::to_host_call(event.views.first()?)?;
    if let Some(response) = response {
        fields.insert("tool_response".into(), response);
    }
    Some(fields.into())
}

fn subagent_start(agent_type: &str) -> Value {
    let name = backward(TABLE.agent_types, agent_type).unwrap_or(agent_type);
    let input = json!({ "agent_name": name, "prompt": "" });
    json!({ "tool_name": OWN.subagents.start_tool, "tool_input": input })
}
