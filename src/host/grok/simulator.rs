//! Stands in for Grok in `hookmigrate test`.

use super::table::{OWN, TABLE};
use super::{Grok, calls};
use crate::claude::{Decision, HookEvent, Verdict};
use crate::env::Env;
use crate::host::tools::snake_case;
use crate::host::{Config, Payload, Simulator};
use crate::json::{Fields, lazy_object, object, parse_wire};
use crate::jsonc::RawHook;
use crate::sys::shell::Script;
use crate::sys::{ExitStatus, ProcessOutput, git};
use crate::tables::{CLAUDE, Event, backward};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// An event's name, and the fields that are its own.
type HostEvent = (&'static str, Value);

impl Simulator for Grok {
    fn payloads_for(
        &self,
        _env: &Env,
        event: &HookEvent,
        project: &Path,
        scratch: &Path,
    ) -> Vec<Payload> {
        let root = git::root_of(project).unwrap_or(project);
        let mut payloads = Vec::new();
        for (name, fields) in host_events(event).unwrap_or_default() {
            let mut payload = object(json!({
                "hookEventName": snake_case(name),
                "sessionId": "hookmigrate-test",
                "cwd": project.to_string_lossy(),
                "workspaceRoot": root.join("").to_string_lossy(),
                "timestamp": jiff::Timestamp::now(),
                "transcriptPath": scratch.join("updates.jsonl").to_string_lossy(),
                "permissionMode": "default",
                "hook_event_name": name,
            }));
            payload.extend(object(fields));
            for (key, twin) in OWN.twin_fields {
                if let Some(value) = payload.get(*key) {
                    payload.insert((*twin).to_owned(), value.clone());
                }
            }
            payloads.push(Payload(lazy_object(payload)));
        }
        payloads
    }

    fn command_for(&self, env: &Env, hook: &RawHook, project: &Path) -> Result<Command, String> {
        let line = hook.command();
        if hook.handler["type"] != "command" || line.is_empty() {
            return Err("it is not a command".into());
        }
        if let Some(name) = unset_variable(env, hook, &Script::parse(line)) {
            return Err(format!("${name} is not set"));
        }
        let mut command = match self.program_path(hook) {
            Some(program) => Command::new(program),
            None => crate::host::shell::command(env, OWN.shell, line)?,
        };
        let root = git::root_of(project).unwrap_or(project);
        command.current_dir(root);
        for name in TABLE
            .variables
            .project
            .into_iter()
            .chain([CLAUDE.variables.project])
        {
            command.env(name, root.join(""));
        }
        command.env(OWN.variables.hook_name, &hook.span.file);
        command.env(OWN.variables.hook_event, snake_case(&hook.event));
        command.env(OWN.variables.session, "hookmigrate-test");
        for (name, value) in hook.handler.entries("env") {
            if let Some(value) = value.as_str() {
                command.env(name, value);
            }
        }
        Ok(command)
    }

    fn verdict_of(&self, event: &str, output: &ProcessOutput) -> Verdict {
        let mut verdict = Verdict::default();
        let ExitStatus::Exited(code) = output.status else {
            return verdict;
        };
        let answer: Value = parse_wire(&output.stdout).unwrap_or_default();
        let specific = &answer["hookSpecificOutput"];
        let stderr = String::from_utf8_lossy(&output.stderr);
        let reasons = [
            specific.text("permissionDecisionReason"),
            answer.text("reason"),
            stderr.lines().next().unwrap_or_default(),
        ];
        let reason = reasons.into_iter().find(|reason| !reason.is_empty());
        let reason = reason.unwrap_or_default().to_owned();
        let word = specific["permissionDecision"].as_str();
        let word = word.unwrap_or(answer.text("decision"));
        if code == 2 || word == "deny" || word == "block" {
            verdict.decision = Decision::Block(reason);
        } else if word == "ask" {
            verdict.decision = Decision::Ask(reason);
        }
        if code == 0 {
            verdict.updated_input = specific["updatedInput"].as_object().cloned();
            if let Some(context) = specific["additionalContext"].as_str()
                && TABLE.is_tool_event(event)
            {
                verdict.context.push(context.to_owned());
            }
        }
        verdict
    }

    fn runs_hooks_in_turn(&self) -> bool {
        true
    }
}

/// The variable for want of which Grok skips a command.
pub fn unset_variable(env: &Env, hook: &RawHook, script: &Script) -> Option<String> {
    for variable in script.inherited() {
        let name = variable.name.as_str();
        let written = &hook.command()[variable.range.clone()];
        let has_default = written.trim_matches(['$', '{', '}', ' ']) != name;
        let is_set = OWN.variables.set_for_hooks.contains(&name)
            || hook.handler["env"].get(name).is_some()
            || env.var(name).is_some();
        if !has_default && !is_set {
            return Some(name.to_owned());
        }
    }
    None
}

/// The host's events that end in this Claude event. Some need another one first.
fn host_events(event: &HookEvent) -> Option<Vec<HostEvent>> {
    let (row, subject) = TABLE.row_for(event.kind, event.subject().unwrap_or_default())?;
    if row.host == "PostCompact" {
        return Some(vec![(row.host, json!({ "source": "auto" }))]);
    }
    let last_message = event.text("last_assistant_message");
    let mut events = Vec::new();
    let fields = match event.kind {
        Event::PreToolUse | Event::PermissionDenied => tool_call(event, Value::Null)?,
        Event::PostToolUse => {
            tool_call(event, json!({ "toolResult": event.result.as_ref()?.text }))?
        }
        Event::PostToolUseFailure => tool_call(event, json!({ "error": event.text("error") }))?,
        Event::PermissionRequest => {
            events.push(("PreToolUse", tool_call(event, Value::Null)?));
            json!({ "notificationType": "permission_prompt" })
        }
        Event::UserPromptSubmit => json!({ "prompt": event.text("prompt") }),
        Event::Stop => json!({
            "reason": "end_turn",
            "stopHookActive": false,
            "lastAssistantMessage": last_message,
        }),
        Event::SubagentStart | Event::SubagentStop => json!({
            "subagentId": "1",
            "subagentType": backward(TABLE.agent_types, subject).unwrap_or(subject),
            "lastAssistantMessage": last_message,
        }),
        Event::Notification => {
            json!({ "notificationType": subject, "message": event.text("message") })
        }
        Event::Interrupt => json!({ "reason": "user_interrupt", "cancelledBy": "user" }),
        Event::PreCompact => json!({ "source": subject }),
        other => json!({ other.facts().subject?: subject }),
    };
    events.push((row.host, fields));
    Some(events)
}

fn tool_call(event: &HookEvent, more_fields: Value) -> Option<Value> {
    let (name, input) = calls::to_host_call(event.views.first()?)?;
    let mut fields = object(json!({
        "toolName": name,
        "toolUseId": "call_1",
        "toolInput": input,
        "toolInputTruncated": false,
    }));
    fields.extend(object(more_fields));
    Some(fields.into())
}
