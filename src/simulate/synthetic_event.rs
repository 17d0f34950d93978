//! Makes up a Claude Code event from the words of a command line.

use crate::claude::{self, Agent, HookEvent, ToolCall, ToolResult};
use crate::json::{Fields, Object, lazy_object};
use crate::sys::paths;
use crate::tables::{CLAUDE, Event, forward};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::Path;

/// `words` are a tool's name if the event is about one, then `FIELD=TEXT` or `FIELD:=JSON`.
pub fn synthetic_event(event: Event, words: &[String], cwd: &Path) -> Result<HookEvent> {
    // A first word that is no field names the tool, or else the value that matchers test.
    let (first_word, assignments) = match words.split_first() {
        Some((first, rest)) if !first.contains('=') => (Some(first.as_str()), rest),
        _ => (None, words),
    };
    if event.is_about_a_tool() {
        let tool = first_word.context("name a tool first, as in `test Bash command=ls`")?;
        return tool_event(event, tool, fields_of(assignments, cwd)?);
    }
    let fields = fields_of(assignments, cwd)?;
    let facts = event.facts();
    let subject = first_word.or_else(|| fields.field(facts.subject?).as_str());
    let mut hook_event = match event {
        Event::UserPromptSubmit => HookEvent::prompt(first_word.unwrap_or_default()),
        Event::Stop => HookEvent::stop(None, ""),
        Event::SubagentStop => HookEvent::stop(Some(agent(subject)), ""),
        Event::SubagentStart => HookEvent::new(event).by(Some(agent(subject))),
        Event::Notification => HookEvent::notification(subject.unwrap_or("permission_prompt"), ""),
        Event::SessionEnd => HookEvent::about(event, subject.unwrap_or("other")),
        _ => {
            let usual = facts.values.first().copied().unwrap_or_default();
            HookEvent::about(event, subject.unwrap_or(usual))
        }
    };
    for (key, value) in fields {
        if Some(key.as_str()) != facts.subject {
            hook_event.set(&key, value);
        }
    }
    Ok(hook_event)
}

fn agent(kind: Option<&str>) -> Agent {
    Agent {
        id: "a1".into(),
        kind: kind.unwrap_or("general-purpose").into(),
    }
}

fn tool_event(event: Event, tool: &str, mut input: Object) -> Result<HookEvent> {
    if let Some(problem) = claude::nothing_named(event, tool) {
        bail!("`{tool}` is no tool of {}. {}", CLAUDE.title, problem.fix);
    }
    let name = forward(CLAUDE.old_tool_names, tool).unwrap_or(tool);
    if let Some(facts) = CLAUDE.tool(name) {
        if let Some(field) = facts.if_field {
            ensure!(input.contains_key(field), "`{name}` needs `{field}=…`");
        }
        for field in facts.required {
            input.entry(*field).or_insert("".into());
        }
    }
    // Once the tool has run, these two fields describe its result and are not its input.
    let mut output = String::new();
    let mut error = "It failed.".to_owned();
    if event != Event::PreToolUse {
        if let Some(Value::String(text)) = input.shift_remove("output") {
            output = text;
        }
        if let Some(Value::String(text)) = input.shift_remove("error") {
            error = text;
        }
    }
    let views = vec![ToolCall::new(name, lazy_object(input))];
    let hook_event = match event {
        Event::PostToolUse => HookEvent::after_tool(views, Ok(ToolResult::of(output))),
        Event::PostToolUseFailure => HookEvent::after_tool(views, Err(error)),
        _ => HookEvent::of_tool(event, views),
    };
    Ok(hook_event.with("tool_use_id", "toolu_1"))
}

fn fields_of(words: &[String], cwd: &Path) -> Result<Object> {
    let mut fields = Object::new();
    for word in words {
        let Some((key, text)) = word.split_once('=') else {
            bail!("`{word}` is not FIELD=VALUE; quote a value that has spaces");
        };
        let name = key.trim_end_matches(':');
        let value: Value = if key.ends_with(':') || CLAUDE.non_text_fields.contains(&key) {
            serde_json::from_str(text).with_context(|| format!("`{name}` must be JSON"))?
        } else if CLAUDE.path_fields.contains(&key) {
            paths::absolute(cwd, text).to_string_lossy().into()
        } else {
            text.into()
        };
        fields.insert(name.to_owned(), value);
    }
    Ok(fields)
}
