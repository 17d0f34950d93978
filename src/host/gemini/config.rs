//! How Gemini CLI loads, starts and hears the hooks in its own settings.

use super::{Gemini, TABLE, calls};
use crate::claude::{Decision, ExitStatus, HookEvent, JsRegex, ProcessOutput, Verdict};
use crate::host::{HostFile, Loader, Payload, Setup, Trust};
use crate::json::{Fields, lazy_object, object, parse_wire};
use crate::jsonc::{Document, RawHook};
use crate::places::{self, Scope};
use crate::sys::shell;
use crate::tables::{Event, backward};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// From the weakest to the strongest.
fn layers(project: &Path) -> Vec<(PathBuf, Scope)> {
    let system = places::from_variable(TABLE.files.system_variable);
    let system = system.map_or_else(
        || TABLE.files.system.iter().map(PathBuf::from).collect(),
        |path| vec![path],
    );
    let mut layers: Vec<_> = [Scope::User, Scope::Project]
        .map(|scope| (TABLE.entries_file(project, scope), scope))
        .into();
    layers.dedup_by(|project, user| project.0 == user.0);
    layers.extend(system.into_iter().map(|path| (path, Scope::User)));
    layers
}

pub fn setting(project: &Path, pointer: &str) -> Value {
    layers(project)
        .iter()
        .rev()
        .find_map(|(path, _)| Document::value_of(path).pointer(pointer).cloned())
        .unwrap_or_default()
}

fn as_loaded(text: &str) -> String {
    shell::substitute(text, |variable| {
        let value = std::env::var(variable.name)
            .ok()
            .filter(|value| !value.is_empty() || variable.default.is_none());
        value.or(variable.default.map(str::to_owned))
    })
}

impl Loader for Gemini {
    fn trust(&self, project: &Path) -> Trust {
        match std::env::var(TABLE.variables.trusted).as_deref() {
            Ok("true") => return Trust::Trusted,
            Ok("false") => return Trust::Untrusted,
            _ => {}
        }
        if Document::value_of(&TABLE.entries_file(project, Scope::User))["security"]["folderTrust"]
            ["enabled"]
            == false
        {
            return Trust::Trusted;
        }
        let file = places::from_variable(TABLE.files.trust_variable)
            .unwrap_or_else(|| TABLE.home().join(TABLE.files.trust));
        let (rules, project) = (object(Document::value_of(&file)), places::real(project));
        let covers = |(rule, level): &(&String, &Value)| {
            let folder = if *level == "TRUST_PARENT" {
                Path::new(rule).parent()
            } else {
                Some(Path::new(rule))
            };
            folder.is_some_and(|folder| project.starts_with(places::real(folder)))
        };
        match rules
            .iter()
            .filter(covers)
            .max_by_key(|(rule, _)| rule.len())
        {
            Some((_, level)) if level == "DO_NOT_TRUST" => Trust::Untrusted,
            Some(_) => Trust::Trusted,
            None => TABLE.trust_unless_asked(),
        }
    }

    fn setup(&self, project: &Path) -> Setup {
        let mut setup = Setup {
            stops_on_bad_file: true,
            needs_trust_for_user_hooks: true,
            ..Setup::default()
        };
        for (path, scope) in layers(project) {
            let document = match Document::read(&path) {
                Ok(Some(document)) => document,
                Ok(None) => continue,
                Err(error) => {
                    setup.unreadable.push(error);
                    continue;
                }
            };
            let config = &document.root["hooksConfig"];
            if let Some(is_enabled) = config["enabled"].as_bool() {
                setup.all_off =
                    (!is_enabled).then(|| document.span_after("hooksConfig", "enabled"));
            }
            setup.disabled.extend(
                config
                    .texts("disabled")
                    .map(|name| (name.to_owned(), document.span_after("hooksConfig", name))),
            );
            setup.files.push(HostFile {
                rejection: self.rejection(&document),
                document,
                scope,
                is_claudes: false,
            });
        }
        setup
    }

    fn rejection(&self, document: &Document) -> Option<(usize, String)> {
        document
            .flaw_besides(TABLE.accepted_flaws())
            .map(|flaw| (flaw.line, flaw.kind.to_string()))
    }

    fn matches(&self, matcher: &str, event: &str, subject: &str) -> bool {
        match matcher.trim() {
            "" | "*" => true,
            _ if subject.is_empty() => true,
            matcher if TABLE.is_tool_event(event) => {
                JsRegex::new(matcher).map_or(matcher == subject, |regex| regex.is_match(subject))
            }
            matcher => matcher == subject,
        }
    }

    fn launch(&self, hook: &RawHook, project: &Path) -> Result<(Command, Duration), String> {
        if hook.handler["type"] != "command" || hook.command().is_empty() {
            return Err("it has no `type` or no `command`".into());
        }
        let folder = project.to_string_lossy();
        let mut line = as_loaded(hook.command());
        let mut command = Command::new(TABLE.shell);
        for name in TABLE
            .variables
            .set_for_hooks
            .iter()
            .filter(|name| name.ends_with("_DIR") || name.ends_with("_CWD"))
        {
            line = line.replace(&format!("${name}"), &shell::quote(&folder));
            command.env(name, project);
        }
        command.envs(
            hook.handler
                .entries("env")
                .filter_map(|(name, value)| Some((name, as_loaded(value.as_str()?)))),
        );
        command.args(["-c", &line]).current_dir(project);
        Ok((command, TABLE.timeout_of(hook)))
    }

    fn hear(&self, _event: &str, finished: &ProcessOutput) -> Verdict {
        let ExitStatus::Exited(status) = finished.ending else {
            return Verdict::default();
        };
        let text = [&finished.stdout, &finished.stderr]
            .map(|bytes| bytes.trim_ascii())
            .into_iter()
            .find(|text| !text.is_empty());
        let Ok(answer) = parse_wire::<Value>(text.unwrap_or(b"{}")) else {
            let reason = String::from_utf8_lossy(text.unwrap_or_default()).into_owned();
            return Verdict {
                decision: if status > 1 {
                    Decision::Block(reason)
                } else {
                    Decision::Pass
                },
                ..Verdict::default()
            };
        };
        let reason = answer.text("reason").to_owned();
        let decision = match answer.text("decision") {
            "deny" | "block" => Decision::Block(reason),
            _ if answer["continue"] == false => {
                Decision::Block(answer.text("stopReason").to_owned())
            }
            "ask" => Decision::Ask(reason),
            _ => Decision::Pass,
        };
        let specific = &answer["hookSpecificOutput"];
        let context = specific["additionalContext"]
            .as_str()
            .map(str::to_owned)
            .into_iter()
            .collect();
        Verdict {
            decision,
            context,
            updated_input: specific["tool_input"].as_object().cloned(),
            ..Verdict::default()
        }
    }

    fn stage(&self, moment: &HookEvent, project: &Path, scratch: &Path) -> Vec<Payload> {
        let envelope = |(event, fields): (&str, Value)| {
            let mut payload = object(json!({
                "session_id": "hookmigrate-test", "transcript_path": scratch.join("gemini.jsonl").to_string_lossy(),
                "cwd": project.to_string_lossy(), "hook_event_name": event, "timestamp": jiff::Timestamp::now(),
            }));
            payload.extend(object(fields));
            Payload(lazy_object(payload))
        };
        events_for(moment)
            .unwrap_or_default()
            .into_iter()
            .map(envelope)
            .collect()
    }
}

fn events_for(moment: &HookEvent) -> Option<Vec<(&'static str, Value)>> {
    let subject = moment.subject().unwrap_or_default();
    let (row, value) = TABLE.moment_for(moment.event, subject)?;
    let call = || calls::staged(moment.views.first()?).map(Value::from);
    let after = |response: Value| {
        call().map(|mut call| {
            call["tool_response"] = response;
            call
        })
    };
    let start = || {
        let name = backward(TABLE.agent_types, subject).unwrap_or(subject);
        json!({ "tool_name": TABLE.subagents.start_tool, "tool_input": { "agent_name": name, "prompt": "" } })
    };
    let (compress, last) = (
        ("PreCompress", json!({ "trigger": "manual" })),
        moment.text("last_assistant_message"),
    );
    let (lead_in, fields) = match moment.event {
        _ if row.host == "BeforeModel" => {
            let messages = json!([{ "role": "user", "content": "" }, { "role": "model", "content": TABLE.compaction.acknowledgement }]);
            (
                Some(compress),
                json!({ "llm_request": { "messages": messages } }),
            )
        }
        Event::PreToolUse => (None, call()?),
        Event::PostToolUse => (
            None,
            after(json!({ "llmContent": moment.result.as_ref()?.text, "returnDisplay": "" }))?,
        ),
        Event::PostToolUseFailure => (
            None,
            after(json!({ "llmContent": "", "error": { "message": moment.text("error") } }))?,
        ),
        Event::PermissionRequest => (
            Some(("BeforeTool", call()?)),
            json!({ "notification_type": "ToolPermission", "message": "" }),
        ),
        Event::UserPromptSubmit => (None, json!({ "prompt": moment.text("prompt") })),
        Event::Stop => (
            None,
            json!({ "prompt": "", "prompt_response": last, "stop_hook_active": false }),
        ),
        Event::SubagentStart => (None, start()),
        Event::SubagentStop => (
            Some(("BeforeTool", start())),
            json!({ "tool_name": TABLE.subagents.stop_tool, "tool_input": { "result": last } }),
        ),
        Event::PreCompact => (None, compress.1),
        event => (
            None,
            json!({ event.facts().subject: value, "message": moment.text("message") }),
        ),
    };
    Some(lead_in.into_iter().chain([(row.host, fields)]).collect())
}
