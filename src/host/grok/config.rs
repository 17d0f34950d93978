//! How Grok loads, starts and hears the hooks in its own files and in Claude's.

use super::{Grok, TABLE, calls};
use crate::claude::{Decision, ExitStatus, HookEvent, JsRegex, Matcher, ProcessOutput, Verdict};
use crate::host::{HostFile, Loader, Payload, Setup, Trust};
use crate::json::{Fields, lazy_object, object, parse_wire};
use crate::jsonc::{Document, RawHook, Shape};
use crate::places::{self, Scope};
use crate::sys::git;
use crate::sys::shell::Script;
use crate::tables::{CLAUDE, Event, backward, forward};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

fn toml_file(name: &str) -> Value {
    std::fs::read_to_string(TABLE.home().join(name))
        .ok()
        .and_then(|text| toml::from_str(&text).ok())
        .unwrap_or_default()
}

fn is_switched_off(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| value == "0" || value == "false")
}

/// Each path, and whether it is one of Claude's.
fn files_in(folder: &Path, entries: &Path, with_claudes: bool) -> Vec<(PathBuf, bool)> {
    let own = entries
        .parent()
        .and_then(|hooks| hooks.read_dir().ok())
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut files: Vec<_> = own
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
        .map(|path| (path, false))
        .collect();
    files.sort();
    let claudes = [CLAUDE.files.shared, CLAUDE.files.local]
        .map(|name| (folder.join(CLAUDE.files.folder).join(name), true));
    files.extend(claudes.into_iter().filter(|_| with_claudes));
    files
}

/// The variable for want of which Grok skips a command.
pub fn unset_variable(hook: &RawHook, script: &Script) -> Option<String> {
    let line = hook.command();
    let is_set = |name: &str| {
        TABLE.variables.set_for_hooks.contains(&name)
            || hook.handler["env"].get(name).is_some()
            || std::env::var_os(name).is_some()
    };
    let is_plain = |written: &str, name: &str| written.trim_matches(['$', '{', '}', ' ']) == name;
    let mut unset = script.inherited().filter(|variable| {
        is_plain(&line[variable.range.clone()], &variable.name) && !is_set(&variable.name)
    });
    unset.next().map(|variable| variable.name.clone())
}

impl Loader for Grok {
    fn trust(&self, project: &Path) -> Trust {
        if is_switched_off(TABLE.variables.trusted)
            || toml_file(TABLE.files.config)["folder_trust"]["enabled"] == false
        {
            return Trust::Trusted;
        }
        let root = git::root_of(project).unwrap_or(project);
        let (store, main) = (toml_file(TABLE.files.trust), git::main_checkout(project));
        match [Some(project), Some(root), main.as_deref()]
            .into_iter()
            .flatten()
            .find_map(|folder| store["folders"][&*folder.to_string_lossy()]["trusted"].as_bool())
        {
            Some(true) => Trust::Trusted,
            Some(false) => Trust::Untrusted,
            None => TABLE.trust_unless_asked(),
        }
    }

    fn setup(&self, project: &Path) -> Setup {
        let root = super::repository_root(project);
        let with_claudes = !is_switched_off(TABLE.variables.claude_hooks)
            && toml_file(TABLE.files.config)["compat"]["claude"]["hooks"] != false;
        let mut setup = Setup {
            ignores_project: root.is_none(),
            runs_in_turn: true,
            ..Setup::default()
        };
        let (home, root) = (places::home(), root.unwrap_or(project));
        for (folder, scope) in [(home.as_path(), Scope::User), (root, Scope::Project)] {
            let files = files_in(folder, &TABLE.entries_file(root, scope), with_claudes);
            for (path, is_claudes) in files
                .into_iter()
                .filter(|_| scope == Scope::User || !places::is_home(root))
            {
                match Document::read(&path) {
                    Ok(found) => setup.files.extend(found.map(|document| HostFile {
                        rejection: self.rejection(&document),
                        document,
                        scope,
                        is_claudes,
                    })),
                    Err(error) => setup.unreadable.extend((!is_claudes).then_some(error)),
                }
            }
        }
        setup
    }

    fn rejection(&self, document: &Document) -> Option<(usize, String)> {
        let mistyped = |hook: &RawHook| {
            let wrong = |key: &str, is_right: fn(&Value) -> bool| {
                !hook.handler[key].is_null() && !is_right(&hook.handler[key])
            };
            match &hook.shape {
                Shape::Malformed(cause) => {
                    Some((hook.span.line, format!("a malformed entry ({cause})")))
                }
                _ if wrong("timeout", Value::is_u64) => Some((
                    hook.timeout_line,
                    "a timeout that is not a whole number".into(),
                )),
                _ if !hook.handler["type"].is_string()
                    || wrong("command", Value::is_string)
                    || wrong("env", Value::is_object) =>
                {
                    Some((hook.span.line, "a missing or mistyped field".into()))
                }
                _ => hook
                    .group
                    .get("matcher")
                    .filter(|it| !it.is_string() && !it.is_null())
                    .map(|_| (hook.matcher_line, "a mistyped matcher".into())),
            }
        };
        let flaw = document
            .flaws
            .first()
            .map(|flaw| (flaw.line, flaw.kind.to_string()));
        flaw.or_else(|| {
            document
                .hooks
                .iter()
                .filter(|hook| TABLE.own_event(&hook.event).is_some())
                .find_map(mistyped)
        })
    }

    fn matches(&self, matcher: &str, _event: &str, subject: &str) -> bool {
        let stands_for = |name: &str| {
            name == subject
                || forward(TABLE.matcher_aliases, name)
                    .is_some_and(|tools| tools.split(' ').any(|tool| tool == subject))
        };
        if subject.is_empty() || ["", "*"].contains(&matcher) {
            return true;
        }
        if matcher
            .split('|')
            .all(|name| Matcher::words(name).eq([name]))
        {
            return matcher.split('|').any(stands_for);
        }
        let aliases = TABLE
            .matcher_aliases
            .iter()
            .map(|pair| pair.0)
            .filter(|alias| stands_for(alias));
        let looks_around = ["(?=", "(?!", "(?<"]
            .iter()
            .any(|syntax| matcher.contains(syntax));
        !looks_around
            && JsRegex::new(matcher).is_ok_and(|regex| {
                [subject]
                    .into_iter()
                    .chain(aliases)
                    .any(|name| regex.is_match(name))
            })
    }

    fn program_path(&self, hook: &RawHook) -> Option<PathBuf> {
        let needs_shell = hook
            .command()
            .contains(|letter: char| letter.is_whitespace() || "|&;<>$~`".contains(letter));
        hook.span
            .file
            .parent()
            .filter(|_| !needs_shell && !hook.command().is_empty())
            .map(|folder| places::absolute(folder, hook.command()))
    }

    fn launch(&self, hook: &RawHook, project: &Path) -> Result<(Command, Duration), String> {
        let line = hook.command();
        if hook.handler["type"] != "command" || line.is_empty() {
            return Err("it is not a command".into());
        }
        if let Some(name) = unset_variable(hook, &Script::parse(line)) {
            return Err(format!("${name} is not set"));
        }
        let program = self.program_path(hook);
        let mut command = Command::new(program.as_deref().unwrap_or(Path::new(TABLE.shell)));
        if program.is_none() {
            command.args(["-c", line]);
        }
        let root = git::root_of(project).unwrap_or(project);
        command
            .envs(
                [TABLE.variables.project, CLAUDE.variables.project]
                    .map(|name| (name, root.join(""))),
            )
            .current_dir(root);
        command.envs(
            hook.handler
                .entries("env")
                .filter_map(|(name, value)| Some((name, value.as_str()?))),
        );
        Ok((command, TABLE.timeout_of(hook)))
    }

    fn hear(&self, event: &str, finished: &ProcessOutput) -> Verdict {
        let ExitStatus::Exited(status) = finished.ending else {
            return Verdict::default();
        };
        let answer: Value = parse_wire(&finished.stdout).unwrap_or_default();
        let specific = &answer["hookSpecificOutput"];
        let stderr = String::from_utf8_lossy(&finished.stderr);
        let said = [
            specific.text("permissionDecisionReason"),
            answer.text("reason"),
            stderr.lines().next().unwrap_or_default(),
        ];
        let reason = said
            .into_iter()
            .find(|reason| !reason.is_empty())
            .unwrap_or_default()
            .to_owned();
        let decision = match specific["permissionDecision"]
            .as_str()
            .unwrap_or(answer.text("decision"))
        {
            "deny" | "block" => Decision::Block(reason),
            _ if status == 2 => Decision::Block(reason),
            "ask" => Decision::Ask(reason),
            _ => Decision::Pass,
        };
        let takes_context = TABLE.is_tool_event(event) && status == 0;
        let context = specific["additionalContext"]
            .as_str()
            .filter(|_| takes_context)
            .map(str::to_owned)
            .into_iter()
            .collect();
        let updated_input = specific["updatedInput"]
            .as_object()
            .filter(|_| status == 0)
            .cloned();
        Verdict {
            decision,
            context,
            updated_input,
            ..Verdict::default()
        }
    }

    fn stage(&self, moment: &HookEvent, project: &Path, scratch: &Path) -> Vec<Payload> {
        let envelope = |(event, fields): (&str, Value)| {
            let snake = event.chars().enumerate().flat_map(|(at, letter)| {
                (at > 0 && letter.is_uppercase())
                    .then_some('_')
                    .into_iter()
                    .chain(letter.to_lowercase())
            });
            let mut payload = object(json!({
                "hookEventName": snake.collect::<String>(), "sessionId": "hookmigrate-test", "cwd": project.to_string_lossy(),
                "workspaceRoot": git::root_of(project).unwrap_or(project).join("").to_string_lossy(), "timestamp": jiff::Timestamp::now(),
                "transcriptPath": scratch.join("updates.jsonl").to_string_lossy(), "permissionMode": "default", "hook_event_name": event,
            }));
            payload.extend(object(fields));
            for (camel, snake) in TABLE.twin_fields {
                let twin = payload
                    .get(*camel)
                    .map(|value| ((*snake).to_owned(), value.clone()));
                payload.extend(twin);
            }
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
    let value = backward(TABLE.agent_types, value).unwrap_or(value);
    let call = |extra: Value| {
        let (name, input) = calls::staged(moment.views.first()?)?;
        let mut fields = object(
            json!({ "toolName": name, "toolUseId": "call_1", "toolInput": input, "toolInputTruncated": false }),
        );
        fields.extend(object(extra));
        Some(Value::from(fields))
    };
    let last = moment.text("last_assistant_message");
    let fields = match moment.event {
        _ if row.host == "PostCompact" => json!({ "source": "auto" }),
        Event::PreToolUse | Event::PermissionDenied => call(Value::Null)?,
        Event::PostToolUse => call(json!({ "toolResult": moment.result.as_ref()?.text }))?,
        Event::PostToolUseFailure => call(json!({ "error": moment.text("error") }))?,
        Event::PermissionRequest => {
            return Some(vec![
                ("PreToolUse", call(Value::Null)?),
                (row.host, json!({ "notificationType": "permission_prompt" })),
            ]);
        }
        Event::UserPromptSubmit => json!({ "prompt": moment.text("prompt") }),
        Event::Stop => {
            json!({ "reason": "end_turn", "stopHookActive": false, "lastAssistantMessage": last })
        }
        Event::SubagentStart | Event::SubagentStop => {
            json!({ "subagentId": "1", "subagentType": value, "lastAssistantMessage": last })
        }
        Event::Notification => {
            json!({ "notificationType": value, "message": moment.text("message") })
        }
        Event::Interrupt => json!({ "reason": "user_interrupt", "cancelledBy": "user" }),
        Event::PreCompact => json!({ "source": value }),
        event => json!({ event.facts().subject: value }),
    };
    Some(vec![(row.host, fields)])
}
